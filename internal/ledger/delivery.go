package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Receipt recognises a webhook delivery that comes again. The signature does
// not cover the id, so a delivery is the same if either part is.
type Receipt struct{ payload, delivery string }

// ReceiptOf returns the receipt of a delivery, whose id may be empty.
func ReceiptOf(id string, payload []byte) Receipt {
	r := Receipt{payload: fingerprint(payload)}
	if id != "" {
		r.delivery = fingerprint([]byte(id))
	}
	return r
}

func fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// An Arrival is the event of an accepted delivery, on the way to its case.
type Arrival struct {
	ID int64
	// Event is the name of the webhook event, which says what Doc holds.
	Event string
	Doc   jsontext.Value
}

// Received reports whether a delivery has been accepted before.
func (r Reader) Received(ctx context.Context, receipt Receipt) (bool, error) {
	n, err := first(ctx, r.db, scanValue[int],
		`SELECT 1 FROM receipts WHERE payload = $1 UNION ALL SELECT 1 FROM receipts WHERE delivery = $2`,
		receipt.payload, receipt.delivery)
	if err != nil {
		return false, fmt.Errorf("ledger: look for a delivery: %w", err)
	}
	return n > 0, nil
}

// Receive stores a new delivery's receipt, and its event behind all others.
func (tx *Tx) Receive(ctx context.Context, receipt Receipt, a Arrival) error {
	id, err := tx.nextID(ctx, "arrivals")
	if err == nil {
		err = tx.exec(ctx, `INSERT INTO arrivals (id, event, doc) VALUES ($1, $2, $3)`, id, a.Event, string(a.Doc))
	}
	if err == nil {
		err = tx.exec(ctx, `INSERT INTO receipts (payload, delivery, at) VALUES ($1, $2, $3)`,
			receipt.payload, orNull(receipt.delivery), tx.now.UnixMilli())
	}
	if err != nil {
		return fmt.Errorf("ledger: store a delivery: %w", err)
	}
	return nil
}

// Arrivals returns up to limit of the events that wait behind an id, oldest first.
func (r Reader) Arrivals(ctx context.Context, after int64, limit int) ([]Arrival, error) {
	scan := func(rows *sql.Rows) (a Arrival, err error) {
		err = rows.Scan(&a.ID, &a.Event, (*[]byte)(&a.Doc))
		return a, err
	}
	arrivals, err := all(ctx, r.db, scan, `SELECT id, event, doc FROM arrivals WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
	if err != nil {
		return nil, fmt.Errorf("ledger: read deliveries: %w", err)
	}
	return arrivals, nil
}

// LastReceived returns when the last delivery was accepted.
func (r Reader) LastReceived(ctx context.Context) (time.Time, error) {
	at, err := first(ctx, r.db, scanValue[int64], `SELECT COALESCE(MAX(at), 0) FROM receipts`)
	if err != nil {
		return time.Time{}, fmt.Errorf("ledger: read deliveries: %w", err)
	}
	return time.UnixMilli(at), nil
}

// Dismiss removes an event that has reached its case. Its receipt stays.
func (tx *Tx) Dismiss(ctx context.Context, a Arrival) error {
	if err := tx.exec(ctx, `DELETE FROM arrivals WHERE id = $1`, a.ID); err != nil {
		return fmt.Errorf("ledger: remove a delivery: %w", err)
	}
	return nil
}

// A Window counts the deliveries under one cap until it ends.
type Window struct {
	Ends time.Time
	Used int
}

// Window returns the window with a name, or a zero one.
func (r Reader) Window(ctx context.Context, name string) (Window, error) {
	scan := func(rows *sql.Rows) (Window, error) {
		var ends int64
		var used int
		err := rows.Scan(&ends, &used)
		return Window{Ends: time.UnixMilli(ends), Used: used}, err
	}
	w, err := first(ctx, r.db, scan, `SELECT ends_at, used FROM windows WHERE name = $1`, fingerprint([]byte(name)))
	if err != nil {
		return Window{}, fmt.Errorf("ledger: read a cap: %w", err)
	}
	return w, nil
}

// PutWindow stores a window, in place of any with the same name.
func (tx *Tx) PutWindow(ctx context.Context, name string, w Window) error {
	err := tx.exec(ctx, `
		INSERT INTO windows (name, ends_at, used) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET ends_at = $2, used = $3`, fingerprint([]byte(name)), w.Ends.UnixMilli(), w.Used)
	if err != nil {
		return fmt.Errorf("ledger: store a cap: %w", err)
	}
	return nil
}

// PruneDeliveries forgets the receipts older than age, and the windows that have ended.
func (tx *Tx) PruneDeliveries(ctx context.Context, age time.Duration) error {
	err := tx.exec(ctx, `DELETE FROM receipts WHERE at < $1`, tx.now.Add(-age).UnixMilli())
	if err == nil {
		err = tx.exec(ctx, `DELETE FROM windows WHERE ends_at < $1`, tx.now.UnixMilli())
	}
	if err != nil {
		return fmt.Errorf("ledger: forget old deliveries: %w", err)
	}
	return nil
}
