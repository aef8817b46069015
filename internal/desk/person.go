package desk

import (
	"context"
	"errors"
	"maps"

	"docket/internal/cases"
	"docket/internal/ledger"
)

var (
	// ErrForbidden is wrapped by the refusal of what a person may not do.
	ErrForbidden = errors.New("not allowed")
	// ErrStale is wrapped by the refusal to change a case that is no longer as
	// the person saw it.
	ErrStale = errors.New("nothing was saved")
)

// A Person is whoever is at the desk.
type Person struct {
	Name cases.Actor
	// Role is empty for someone who opened the workspace themselves, and so can
	// do anything to it. Everyone who signed in has one.
	Role cases.Role
	// PublicOnly hides confidential cases, as if they did not exist.
	PublicOnly bool
	// Saw holds the versions of the cases that the person has in front of them.
	// A change to one that has moved on since is refused.
	Saw map[cases.ID]int
}

// May reports whether the person may do what a role may.
func (p Person) May(role cases.Role) bool { return p.Role == "" || p.Role.Covers(role) }

// Require refuses a person who lacks a role.
func (p Person) Require(role cases.Role) error {
	if p.May(role) {
		return nil
	}
	return cases.Refuse("%w: this takes the role %s, and %s has the role %s", ErrForbidden, role, p.Name, p.Role)
}

// RequireConfidential refuses a person who may not see confidential text.
func (p Person) RequireConfidential() error {
	if p.PublicOnly {
		return cases.Refuse("%w: this is confidential, and %s has no grant for that", ErrForbidden, p.Name)
	}
	return nil
}

// take returns the case that the person is about to change, if they may change
// it and have seen it as it is.
func (p Person) take(ctx context.Context, tx *ledger.Tx, name string) (*cases.Case, error) {
	if err := p.Require(cases.Triager); err != nil {
		return nil, err
	}
	return p.find(ctx, tx.Reader, name)
}

// Seen returns the person as having a case in front of them at a version. It
// refuses at once if that is stale, and so does any later change.
func (d *Desk) Seen(ctx context.Context, who Person, name string, version int) (Person, error) {
	c, err := d.ledger.Find(ctx, name, who.PublicOnly)
	if err != nil {
		return who, err
	}
	saw := map[cases.ID]int{}
	maps.Copy(saw, who.Saw)
	saw[c.ID], who.Saw = version, saw
	return who, who.checkSeen(c, name)
}

// find returns a case, if the person may know of it and has seen it as it is.
func (p Person) find(ctx context.Context, r ledger.Reader, name string) (*cases.Case, error) {
	c, err := r.Find(ctx, name, p.PublicOnly)
	if err != nil {
		return nil, err
	}
	return c, p.checkSeen(c, name)
}

func (p Person) checkSeen(c *cases.Case, name string) error {
	version, saw := p.Saw[c.ID]
	if id, ok := cases.ParseID(name); ok && !saw {
		version, saw = p.Saw[id] // the id that it had before a merge
	}
	if saw && version != c.Version {
		return cases.Refuse("%s has changed since you opened it, so %w: read it as it is now, then try again", c.ID, ErrStale)
	}
	return nil
}
