package desk

import (
	"context"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/similar"
)

// Inbox lists the cases that match, most urgent first.
func (d *Desk) Inbox(ctx context.Context, who Person, q cases.Query) (cases.Page, error) {
	if _, err := d.wake(ctx); err != nil {
		return cases.Page{}, err
	}
	q.PublicOnly = who.PublicOnly
	return d.ledger.List(ctx, q)
}

// Tally counts the cases by kind and state.
func (d *Desk) Tally(ctx context.Context, who Person) (cases.Tally, error) {
	return d.ledger.Tally(ctx, who.PublicOnly)
}

// A File is one case with all that is known about it.
type File struct {
	*cases.Case
	// Reasons repeats the case's evidence as lists give it.
	Reasons []string        `json:"reasons"`
	Log     []cases.Event   `json:"log"`
	Effects []*cases.Effect `json:"effects"`
	// Brief is left to a door that wants it; see [Desk.Brief].
	Brief *Briefing `json:"brief,omitzero"`
}

// Show returns the case with an id, ref or alias.
func (d *Desk) Show(ctx context.Context, who Person, name string) (*File, error) {
	if _, err := d.wake(ctx); err != nil {
		return nil, err
	}
	c, err := d.ledger.Find(ctx, name, who.PublicOnly)
	if err != nil {
		return nil, err
	}
	file := &File{Case: c, Reasons: cases.Lines(c.Reasons)}
	if file.Log, err = d.ledger.Log(ctx, c.ID); err != nil {
		return nil, err
	}
	if file.Effects, err = d.ledger.EffectsOf(ctx, c.ID); err != nil {
		return nil, err
	}
	file.Effects = who.visible(file.Effects)
	return file, nil
}

// wake brings back the cases whose date has come, and returns them. Every look
// at the inbox starts here, so that a deferral ends on its day, not at the next
// pass.
func (d *Desk) wake(ctx context.Context) ([]*cases.Case, error) {
	due, err := d.ledger.Awake(ctx, d.now())
	if err != nil || len(due) == 0 {
		return nil, err
	}
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		if due, err = tx.Awake(ctx, tx.Now()); err != nil {
			return err
		}
		for _, c := range due {
			if err := d.save(ctx, tx, c, c.Wake(tx.Now())...); err != nil {
				return err
			}
		}
		return nil
	})
	return due, err
}

// Neighbours returns the ids of the cases that match, most urgent first.
func (d *Desk) Neighbours(ctx context.Context, who Person, q cases.Query) ([]cases.ID, error) {
	q.PublicOnly = who.PublicOnly
	return d.ledger.IDs(ctx, q)
}

// Related returns the cases that a person should know of when deciding c.
func (d *Desk) Related(ctx context.Context, who Person, c *cases.Case) ([]similar.Relation, error) {
	return similar.Related(ctx, d.ledger, c, who.PublicOnly)
}

// findOfKind finds a case by a name that several kinds may have, as a GHSA id
// can name a CVE, a report that we sent and one that we received.
func (d *Desk) findOfKind(ctx context.Context, who Person, kind cases.Kind, name string) (*cases.Case, error) {
	c, err := d.ledger.Named(ctx, kind, name)
	if err == nil && (c == nil || who.PublicOnly) {
		c, err = d.ledger.Find(ctx, name, who.PublicOnly)
	}
	if err != nil {
		return nil, err
	}
	if c.Kind != kind {
		return nil, cases.Refuse(`%s is no report that you %s: "docket inbox --kind %[2]s --state all" lists those`, c.Label(), kind.Label())
	}
	return c, who.checkSeen(c, name)
}
