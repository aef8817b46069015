package desk

import (
	"context"
	"errors"
	"sync"
	"time"

	"docket/internal/ledger"
)

// storeTimeout bounds the wait for the ledger. GitHub hangs up after 10 seconds,
// but what is stored later still counts.
const storeTimeout = 20 * time.Second

// A Delivery is a webhook request whose signature has been checked.
type Delivery struct {
	ID, Event string
	// Payload is JSON. It is neither stored nor logged.
	Payload []byte
}

// An Answer says what became of a delivery.
type Answer struct {
	Status DeliveryStatus
	// Reason says why it was ignored or refused, and holds nothing of the payload.
	Reason string
	// RetryAfter is how long the cap that refused it lasts.
	RetryAfter time.Duration
}

// A DeliveryStatus is the gist of an [Answer].
type DeliveryStatus string

// The ends of a delivery. Only an accepted one is remembered.
const (
	Accepted  DeliveryStatus = "accepted"
	Duplicate DeliveryStatus = "duplicate"
	Ignored   DeliveryStatus = "ignored"
	Capped    DeliveryStatus = "capped"
)

// A Reception stores webhook deliveries. Those that come while the disk is busy
// share the next transaction, and so one sync. It is safe for concurrent use.
type Reception struct {
	desk  *Desk
	kinds map[string]eventKind
	// turn is held by the caller who is storing a group.
	turn chan struct{}

	mu      sync.Mutex
	waiting []*guest
}

// A guest is a delivery that waits for its answer.
type guest struct {
	receipt  ledger.Receipt
	arrival  ledger.Arrival
	author   string
	uncapped bool

	// done is closed once answer and err are final.
	done   chan struct{}
	answer Answer
	err    error
}

// Reception returns a reception for the desk.
func (d *Desk) Reception() *Reception {
	return &Reception{desk: d, kinds: d.eventKinds(), turn: make(chan struct{}, 1)}
}

// Receive stores the redacted event of a delivery, which is on disk when it is
// answered as [Accepted]. A payload that cannot be read is a refusal.
func (r *Reception) Receive(ctx context.Context, delivery Delivery) (Answer, error) {
	kind, known := r.kinds[delivery.Event]
	if !known {
		return Answer{Status: Ignored, Reason: "docket has no use for this event"}, nil
	}
	event, err := kind.parse(delivery)
	if err != nil {
		return Answer{}, err
	}
	if event.ignored != "" {
		return Answer{Status: Ignored, Reason: event.ignored}, nil
	}
	g := &guest{
		receipt: ledger.ReceiptOf(delivery.ID, delivery.Payload),
		arrival: ledger.Arrival{Event: delivery.Event, Doc: event.doc},
		author:  event.author, uncapped: kind.uncapped,
		done: make(chan struct{}),
	}
	r.mu.Lock()
	r.waiting = append(r.waiting, g)
	r.mu.Unlock()

	select {
	case <-g.done:
	case r.turn <- struct{}{}:
		r.storeWaiting(ctx)
	}
	return g.answer, g.err
}

// storeWaiting answers every guest who waits, and gives up the turn. It outlives
// the request that began it, since the others depend on it.
func (r *Reception) storeWaiting(ctx context.Context) {
	defer func() { <-r.turn }()
	r.mu.Lock()
	group := r.waiting
	r.waiting = nil
	r.mu.Unlock()
	if len(group) == 0 {
		return
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	// A server survives a panic, which must not pass for success with the others.
	err := errors.New("storing was cut short")
	defer func() {
		for _, g := range group {
			if err != nil {
				g.answer, g.err = Answer{}, err
			}
			close(g.done)
		}
	}()
	err = r.desk.ledger.Update(ctx, func(tx *ledger.Tx) error { return r.admit(ctx, tx, group) })
}

// admit answers each guest. It looks for a repeat before it counts, so that
// replays use no allowance.
func (r *Reception) admit(ctx context.Context, tx *ledger.Tx, group []*guest) error {
	receipts, authors := make([]ledger.Receipt, len(group)), make([]string, len(group))
	for i, g := range group {
		receipts[i], authors[i] = g.receipt, g.author
	}
	seen, err := tx.Received(ctx, receipts)
	if err != nil {
		return err
	}
	caps, err := r.desk.readCaps(ctx, tx, authors)
	if err != nil {
		return err
	}
	for _, g := range group {
		switch {
		case seen.Has(g.receipt):
			g.answer = Answer{Status: Duplicate}
		case g.uncapped:
			g.answer = Answer{Status: Accepted}
		default:
			g.answer = caps.count(g.author)
		}
		if g.answer.Status != Accepted {
			continue
		}
		seen.Add(g.receipt)
		if err := tx.Receive(ctx, g.receipt, g.arrival); err != nil {
			return err
		}
	}
	return caps.store(ctx)
}
