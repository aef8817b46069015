package outbox

import (
	"context"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// Approve lets an effect go out at the next flush, on a person's word. One whose
// outcome is unknown is still looked for first, unless its sender has already
// said that it cannot look.
func Approve(ctx context.Context, tx *ledger.Tx, e *cases.Effect, by cases.Actor) error {
	if err := reviewable(e); err != nil {
		return err
	}
	if e.State != cases.EffectUnknown || e.RetryAt.IsZero() {
		e.State = cases.EffectApproved
	}
	e.ApprovedBy = by
	if err := tx.SaveEffect(ctx, e); err != nil {
		return err
	}
	return note(ctx, tx, e, by, "approved")
}

// Discard gives up on an effect, which stays in the ledger.
func Discard(ctx context.Context, tx *ledger.Tx, e *cases.Effect, by cases.Actor) error {
	if err := reviewable(e); err != nil {
		return err
	}
	e.State, e.RetryAt = cases.EffectDiscarded, time.Time{}
	if err := tx.SaveEffect(ctx, e); err != nil {
		return err
	}
	return note(ctx, tx, e, by, "discarded")
}

// Withdraw discards the proposed effects of a saved case for which stale returns
// true. That adds to the case's log, so it then reads c again.
func Withdraw(ctx context.Context, tx *ledger.Tx, c *cases.Case, by cases.Actor, stale func(*cases.Effect) bool) error {
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return err
	}
	effects = slices.DeleteFunc(effects, func(e *cases.Effect) bool { return e.State != cases.EffectProposed || !stale(e) })
	if len(effects) == 0 {
		return nil
	}
	for _, e := range effects {
		if err := Discard(ctx, tx, e, by); err != nil {
			return err
		}
	}
	current, err := tx.Case(ctx, c.ID)
	if err == nil {
		*c = *current
	}
	return err
}

func reviewable(e *cases.Effect) error {
	switch {
	case e.State.Settled():
		return cases.Refuse("%s is already %s", e.ID, e.State)
	case e.State == cases.EffectSending:
		return cases.Refuse("%s is being sent; if that was cut short, \"docket outbox send\" finds out how it ended", e.ID)
	}
	return nil
}
