package desk

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/outbox"
	"docket/internal/redact"
)

const (
	maxNote  = 64 << 10
	maxOwner = 100
)

// An Outcome is what a change to cases came to.
type Outcome struct {
	Cases []*cases.Case
	// Effects holds the sends that the change set off, as they ended.
	Effects []*cases.Effect
	// Offered holds the effects that match a decision, and wait for approval.
	Offered []*cases.Effect
}

// Decide records one disposition, in its full or short form, on every named
// case, or on none if any is refused.
func (d *Desk) Decide(ctx context.Context, who Person, names []string, line string) (Outcome, error) {
	disposition, err := d.parseRuling(line)
	if err != nil {
		return Outcome{}, err
	}
	return d.change(ctx, who, names, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		ruling, err := resolveRuling(ctx, tx, who, c, disposition)
		if err != nil {
			return nil, err
		}
		if c.Decision != nil && c.Decision.Disposition.Equal(ruling) {
			return nil, nil
		}
		return []cases.Event{c.Decide(ruling, who.Name, tx.Now())}, nil
	})
}

// Reopen undoes decisions, and pulls filtered or held cases into the inbox.
func (d *Desk) Reopen(ctx context.Context, who Person, names []string, why string) (Outcome, error) {
	why = cmp.Or(redact.Secrets(strings.TrimSpace(why)), "by hand")
	return d.change(ctx, who, names, func(_ *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		if c.State == cases.Open {
			return nil, nil
		}
		return []cases.Event{c.Reopen(who.Name, why)}, nil
	})
}

// Note adds to a case's log. A note is never sent anywhere.
func (d *Desk) Note(ctx context.Context, who Person, name, text string) (Outcome, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return Outcome{}, cases.Refuse("the note is empty")
	case len(text) > maxNote:
		return Outcome{}, cases.Refuse("the note is over %d KiB", maxNote>>10)
	}
	note := cases.Event{Actor: who.Name, Type: cases.EventNote, Text: redact.Secrets(text)}
	return d.change(ctx, who, []string{name}, func(*ledger.Tx, *cases.Case) ([]cases.Event, error) {
		return []cases.Event{note}, nil
	})
}

// Assign gives cases an owner. "me" is the person, and "none" is nobody.
func (d *Desk) Assign(ctx context.Context, who Person, names []string, owner string) (Outcome, error) {
	owner = strings.TrimPrefix(strings.Join(strings.Fields(owner), " "), "@")
	switch {
	case strings.EqualFold(owner, "me"):
		owner = string(who.Name)
	case strings.EqualFold(owner, "none"):
		owner = ""
	case len(owner) > maxOwner:
		return Outcome{}, cases.Refuse("an owner's name is at most %d bytes", maxOwner)
	}
	return d.change(ctx, who, names, func(_ *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		if c.Owner == owner {
			return nil, nil
		}
		return []cases.Event{c.Assign(owner, who.Name)}, nil
	})
}

// SetDue sets when cases need an answer, as [cases.ParseDeadline] reads it, or
// clears that for "none".
func (d *Desk) SetDue(ctx context.Context, who Person, names []string, when string) (Outcome, error) {
	due, err := d.parseDeadline(when)
	if err != nil {
		return Outcome{}, err
	}
	return d.change(ctx, who, names, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		if c.Due.Equal(due) {
			return nil, nil
		}
		return append([]cases.Event{c.SetDue(due, who.Name)}, c.Wake(tx.Now())...), nil
	})
}

// parseDeadline returns the zero time for "none".
func (d *Desk) parseDeadline(when string) (time.Time, error) {
	if strings.EqualFold(when, "none") {
		return time.Time{}, nil
	}
	return cases.ParseDeadline(when, d.now())
}

// An edit changes a case and returns the events for its log; none if it had
// nothing to do.
type edit func(*ledger.Tx, *cases.Case) ([]cases.Event, error)

// change applies an edit to the named cases in one transaction, and then sends
// what follows from it.
func (d *Desk) change(ctx context.Context, who Person, names []string, apply edit) (Outcome, error) {
	var outcome Outcome
	var ids []cases.ID
	var moves []move
	err := d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, name := range names {
			c, err := who.take(ctx, tx, name)
			if err != nil {
				return err
			}
			if slices.Contains(ids, c.ID) {
				continue
			}
			before, err := d.edit(ctx, tx, c, apply)
			if err != nil {
				return err
			}
			outcome.Cases, ids = append(outcome.Cases, c), append(ids, c.ID)
			if before.differsFrom(c) {
				moves = append(moves, move{c.ID, before, c.Version})
			}
			if c.Decision != nil || c.Report != nil {
				effects, err := tx.EffectsOf(ctx, c.ID)
				if err != nil {
					return err
				}
				outcome.Offered = append(outcome.Offered, who.visible(proposed(effects))...)
			}
		}
		return rememberMoves(ctx, tx, who, moves)
	})
	if err != nil || len(ids) == 0 {
		return Outcome{}, err
	}
	outcome.Effects, err = d.Send(ctx, who, outbox.Options{Cases: ids})
	return outcome, err
}

// edit applies an edit to one case, and returns how the case stood before.
func (d *Desk) edit(ctx context.Context, tx *ledger.Tx, c *cases.Case, apply edit) (standing, error) {
	before, err := standingOf(ctx, tx, c)
	if err != nil {
		return standing{}, err
	}
	events, err := apply(tx, c)
	if err != nil || len(events) == 0 {
		return before, err
	}
	return before, d.save(ctx, tx, c, events...)
}

// save stores a changed case together with the effects that follow from it.
func (d *Desk) save(ctx context.Context, tx *ledger.Tx, c *cases.Case, events ...cases.Event) error {
	if err := tx.Save(ctx, c, events...); err != nil {
		return err
	}
	for _, follow := range d.followers() {
		if err := follow(ctx, tx, c); err != nil {
			return err
		}
	}
	return nil
}
