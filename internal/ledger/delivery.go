package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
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

// Receipts is a set that recognises a delivery by either part of its receipt.
type Receipts struct{ payloads, deliveries map[string]bool }

// Has reports whether the set holds the receipt's payload or its id.
func (s Receipts) Has(r Receipt) bool {
	return s.payloads[r.payload] || (r.delivery != "" && s.deliveries[r.delivery])
}

// Add puts a receipt in the set.
func (s Receipts) Add(r Receipt) { s.payloads[r.payload], s.deliveries[r.delivery] = true, true }

// Received returns a set that has those of some receipts whose deliveries were
// accepted before.
func (r Reader) Received(ctx context.Context, receipts []Receipt) (Receipts, error) {
	payloads, deliveries := make([]string, len(receipts)), make([]string, len(receipts))
	for i, receipt := range receipts {
		payloads[i], deliveries[i] = receipt.payload, receipt.delivery
	}
	seen := Receipts{map[string]bool{}, map[string]bool{}}
	add := func(rows *sql.Rows) error {
		var found Receipt
		err := rows.Scan(&found.payload, &found.delivery)
		seen.Add(found)
		return err
	}
	const query = `SELECT payload, COALESCE(delivery, '') FROM receipts WHERE `
	err := collectAmong(ctx, r.db, add, query+`payload IN`, payloads)
	if err == nil {
		err = collectAmong(ctx, r.db, add, query+`delivery IN`, deliveries)
	}
	if err != nil {
		return Receipts{}, fmt.Errorf("ledger: look for deliveries: %w", err)
	}
	return seen, nil
}

// Receive stores a new delivery's receipt, and its event behind all others.
func (tx *Tx) Receive(ctx context.Context, receipt Receipt, a Arrival) error {
	id, err := tx.nextID(ctx, "arrivals")
	if err == nil {
		err = tx.put(ctx, insertion{table: "arrivals", columns: "(id, event, doc)"}, id, a.Event, string(a.Doc))
	}
	if err == nil {
		err = tx.put(ctx, insertion{table: "receipts", columns: "(payload, delivery, at)"},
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

// TakeArrivals returns what [Reader.Arrivals] does, and removes it; the receipts
// stay. The two are one step because the id of an event that has gone may be
// given to a new one.
func (tx *Tx) TakeArrivals(ctx context.Context, after int64, limit int) ([]Arrival, error) {
	arrivals, err := tx.Arrivals(ctx, after, limit)
	if len(arrivals) == 0 {
		return nil, err
	}
	if err := tx.exec(ctx, `DELETE FROM arrivals WHERE id > $1 AND id <= $2`, after, arrivals[len(arrivals)-1].ID); err != nil {
		return nil, fmt.Errorf("ledger: remove deliveries: %w", err)
	}
	return arrivals, nil
}

// A Window counts the deliveries under one cap until it ends.
type Window struct {
	Ends time.Time
	Used int
}

// Windows returns those of the named windows that there are.
func (r Reader) Windows(ctx context.Context, names []string) (map[string]Window, error) {
	byFingerprint, windows := map[string]string{}, map[string]Window{}
	for _, name := range names {
		byFingerprint[fingerprint([]byte(name))] = name
	}
	err := collectAmong(ctx, r.db, func(rows *sql.Rows) error {
		var stored string
		var ends int64
		var used int
		err := rows.Scan(&stored, &ends, &used)
		windows[byFingerprint[stored]] = Window{Ends: time.UnixMilli(ends), Used: used}
		return err
	}, `SELECT name, ends_at, used FROM windows WHERE name IN`, slices.Collect(maps.Keys(byFingerprint)))
	if err != nil {
		return nil, fmt.Errorf("ledger: read the caps: %w", err)
	}
	return windows, nil
}

// PutWindow stores a window, in place of any with the same name.
func (tx *Tx) PutWindow(ctx context.Context, name string, w Window) error {
	err := tx.put(ctx, insertion{
		table: "windows", columns: "(name, ends_at, used)", keyWidth: 1,
		onConflict: "ON CONFLICT (name) DO UPDATE SET ends_at = excluded.ends_at, used = excluded.used",
	}, fingerprint([]byte(name)), w.Ends.UnixMilli(), w.Used)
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
