package outbox

import (
	"context"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// Resume lets a restored ledger send again. The original may have sent what was
// approved, so the outcome of each such effect becomes unknown, and it is looked
// for first.
func Resume(ctx context.Context, tx *ledger.Tx, by cases.Actor) error {
	origin, err := tx.Origin(ctx)
	if err != nil {
		return err
	}
	if !origin.Paused() {
		return cases.Refuse("sending is not paused")
	}
	waiting, err := tx.Unsettled(ctx)
	if err != nil {
		return err
	}
	for _, e := range waiting {
		leftToPerson := e.State != cases.EffectApproved && e.State != cases.EffectSending && e.RetryAt.IsZero()
		if leftToPerson {
			continue
		}
		e.State, e.RetryAt, e.Error = cases.EffectUnknown, tx.Now(), "it may have been sent since the backup"
		if err := tx.SaveEffect(ctx, e); err != nil {
			return err
		}
		if err := note(ctx, tx, e, by, "resumed after a restore"); err != nil {
			return err
		}
	}
	origin.Resumed = tx.Now()
	return tx.SetOrigin(ctx, origin)
}
