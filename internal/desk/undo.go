package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// A standing is the part of a case that deciding and reopening change.
type standing struct {
	State      cases.State       `json:"state"`
	Decision   *cases.Decision   `json:"decision,omitzero"`
	Suggestion *cases.Suggestion `json:"suggestion,omitzero"`
	Due        time.Time         `json:"due,omitzero"`
	Overdue    bool              `json:"overdue,omitzero"`
	// Proposed holds the effects that waited for approval.
	Proposed []cases.EffectID `json:"proposed,omitempty"`
}

func standingOf(ctx context.Context, tx *ledger.Tx, c *cases.Case) (standing, error) {
	effects, err := tx.EffectsOf(ctx, c.ID)
	return standing{c.State, c.Decision, c.Suggestion, c.Due, c.Overdue, idsOf(proposed(effects))}, err
}

// A move is what one change did to one case.
type move struct {
	Case   cases.ID `json:"case"`
	Before standing `json:"before"`
	// Version is the case's version once moved.
	Version int `json:"version"`
}

// lastMoves holds each person's latest decision or reopening, under their name.
const lastMoves ledger.Topic[[]move] = "last-move"

// rememberMoves leaves the last moves alone for a change that made none, such as a note.
func rememberMoves(ctx context.Context, tx *ledger.Tx, who Person, moves []move) error {
	if len(moves) == 0 {
		return nil
	}
	return lastMoves.Put(ctx, tx, string(who.Name), moves)
}

func (s standing) differsFrom(c *cases.Case) bool {
	return s.State != c.State || s.Decision != c.Decision
}

// Undo puts the named cases back as they stood before the person's latest
// decision or reopening, unless one has changed since. The log keeps both
// steps, and nothing that was sent is called back.
func (d *Desk) Undo(ctx context.Context, who Person, names []string) (Outcome, error) {
	var moves []move
	return d.change(ctx, who, names, func(tx *ledger.Tx, c *cases.Case) (_ []cases.Event, err error) {
		if moves == nil {
			if moves, err = lastMoves.Get(ctx, tx.Reader, string(who.Name)); err != nil {
				return nil, err
			}
		}
		for _, m := range moves {
			if m.Case == c.ID {
				return m.undo(ctx, tx, c, who)
			}
		}
		return nil, cases.Refuse("your latest decision was not about %s, so %w: decide it anew, or reopen it", c.ID, ErrStale)
	})
}

func (m move) undo(ctx context.Context, tx *ledger.Tx, c *cases.Case, who Person) ([]cases.Event, error) {
	log, err := tx.Log(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	for _, event := range log[max(0, len(log)-(c.Version-m.Version)):] {
		if event.Type != cases.EventEffect && event.Type != cases.EventNote && event.Type != cases.EventAssigned {
			return nil, cases.Refuse("%s has changed since you decided it, so %w: decide it anew, or reopen it", c.ID, ErrStale)
		}
	}
	b := m.Before
	if b.State == cases.Open && b.Suggestion == nil && len(b.Proposed) == 0 {
		// With nothing to bring back, the jobs should see it as any reopened case.
		c.Due, c.Overdue = b.Due, b.Overdue
		return []cases.Event{c.Reopen(who.Name, "undone")}, nil
	}
	c.State, c.Decision, c.Suggestion, c.Due, c.Overdue = b.State, b.Decision, b.Suggestion, b.Due, b.Overdue
	text := "back to " + string(c.State)
	if c.Decision != nil {
		text += ": " + c.Decision.Disposition.String()
	}
	events, err := restoreProposals(ctx, tx, c, b.Proposed, who.Name)
	return append(events, cases.Event{Actor: who.Name, Type: cases.EventUndone, Text: text}), err
}

// restoreProposals withdraws what a decision offered to send, and brings back
// the drafts that it displaced.
func restoreProposals(ctx context.Context, tx *ledger.Tx, c *cases.Case, before []cases.EffectID, by cases.Actor) (events []cases.Event, _ error) {
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	for _, e := range effects {
		switch waited := slices.Contains(before, e.ID); {
		case waited && e.State == cases.EffectDiscarded && e.Attempts == 0:
			e.State, e.ApprovedBy = cases.EffectProposed, ""
		case !waited && e.State == cases.EffectProposed:
			e.State = cases.EffectDiscarded
		default:
			continue
		}
		if err := tx.SaveEffect(ctx, e); err != nil {
			return nil, err
		}
		events = append(events, cases.Event{Actor: by, Type: cases.EventEffect, Text: fmt.Sprintf("%s %s: %s", e.ID, e.State, e.Action)})
	}
	return events, nil
}
