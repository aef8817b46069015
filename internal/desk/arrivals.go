package desk

import (
	"context"
	"errors"
	"fmt"
	"time"

	"docket/internal/cases"
	"docket/internal/intake"
	"docket/internal/ledger"
	"docket/internal/remote"
)

const (
	// arrivalBatch is how many events one transaction takes to their cases.
	// Deliveries wait for that transaction before they are answered.
	arrivalBatch = 16
	// Deliveries that come closer together than floodGap are a flood, during which
	// each batch is followed by a pause giveWay times as long.
	floodGap = 20 * time.Millisecond
	giveWay  = 10
	// receiptAge is twice as long as GitHub lets a delivery be sent again.
	receiptAge = 14 * 24 * time.Hour
)

func (d *Desk) arrivalsWait(ctx context.Context) (bool, error) {
	arrivals, err := d.ledger.Arrivals(ctx, 0, 1)
	return len(arrivals) > 0, err
}

// takeArrivals takes the events of accepted deliveries to their cases, in the
// order in which they came. One that cannot be taken stays, and holds up no other.
func (d *Desk) takeArrivals(ctx context.Context, p *pass) error {
	reading := cases.Reading{Source: "webhook"}
	var taken int
	var stuck int64 // the last event that could not be taken
	for {
		batch, err := d.ledger.Arrivals(ctx, stuck, arrivalBatch)
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			break
		}
		if n, err := d.takeGivingWay(ctx, stuck); err == nil {
			taken += n
			continue
		}
		for _, a := range batch {
			n, err := d.takeBatch(ctx, stuck, 1)
			if taken += n; err != nil {
				stuck, reading.Error = a.ID, fmt.Sprintf("an accepted %s event waits: %v", a.Event, err)
			}
		}
	}
	reading.Account = fmt.Sprintf("%d taken to their cases", taken)
	if err := d.report(ctx, p, reading); err != nil || stuck == 0 {
		return err
	}
	return errors.New("not every accepted event has reached its case")
}

// takeGivingWay takes a batch, and then leaves the ledger to the deliveries if
// they are still coming: those have a deadline, and what is on disk has none.
func (d *Desk) takeGivingWay(ctx context.Context, after int64) (int, error) {
	start := time.Now()
	taken, err := d.takeBatch(ctx, after, arrivalBatch)
	if err != nil {
		return 0, err
	}
	took := time.Since(start)
	// Should this fail, so does the next read.
	if newest, _ := d.ledger.LastReceived(ctx); d.now().Sub(newest).Abs() < took+floodGap {
		_ = remote.Sleep(ctx, min(giveWay*took, time.Second)) // the next read tells if ctx has ended
	}
	return taken, nil
}

// takeBatch takes up to limit of the events behind an id, all or none.
func (d *Desk) takeBatch(ctx context.Context, after int64, limit int) (int, error) {
	kinds := d.eventKinds()
	var batch []ledger.Arrival
	err := d.ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
		if batch, err = tx.TakeArrivals(ctx, after, limit); err != nil {
			return err
		}
		for _, a := range batch {
			kind, known := kinds[a.Event]
			if !known {
				return errors.New("this docket does not know the event")
			}
			if err := kind.take(ctx, tx, a.Doc); err != nil {
				return err
			}
		}
		// Assessing competes for the ledger too, so it waits for the last batch.
		if rest, err := tx.Arrivals(ctx, after, 1); err != nil || len(rest) > 0 {
			return err
		}
		return askFor(ctx, tx, taskAssess)
	})
	if err != nil {
		return 0, err
	}
	return len(batch), nil
}

// assessArrivals is a task of its own, so that a slow model keeps no event from
// the inbox.
func (d *Desk) assessArrivals(ctx context.Context, p *pass) error {
	return d.assess(ctx, p, intake.AssessOptions{Patient: true})
}

func (d *Desk) pruneDeliveries(ctx context.Context, _ *pass) error {
	return d.ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.PruneDeliveries(ctx, receiptAge) })
}
