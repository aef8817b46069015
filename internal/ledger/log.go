package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"docket/internal/cases"
)

// inLogOfCase holds for the events of the case $1, and of those merged into it.
const inLogOfCase = `case_id IN (SELECT id FROM cases WHERE id = $1 UNION ALL SELECT id FROM cases WHERE merged_into = $1)`

// Log returns a case's events, and those of the cases merged into it, oldest first.
func (r Reader) Log(ctx context.Context, id cases.ID) ([]cases.Event, error) {
	events, err := all(ctx, r.db, scanEvent, `SELECT case_id, at, actor, type, text, state FROM events WHERE `+inLogOfCase+` ORDER BY id`, id)
	if err != nil {
		return nil, fmt.Errorf("ledger: read the log of %s: %w", id, err)
	}
	return events, nil
}

// LastEvent returns the time of the newest event in the logs of a kind, which is
// the latest that any of its cases was updated.
func (r Reader) LastEvent(ctx context.Context, kind cases.Kind) (time.Time, error) {
	at, err := first(ctx, r.db, scanValue[int64], `SELECT COALESCE(MAX(at), 0) FROM events WHERE case_id IN (SELECT id FROM cases WHERE kind = $1)`, kind)
	if err != nil {
		return time.Time{}, fmt.Errorf("ledger: find the last event of any %s: %w", kind, err)
	}
	return time.UnixMilli(at).UTC(), nil
}

func scanEvent(rows *sql.Rows) (cases.Event, error) {
	var event cases.Event
	var at int64
	err := rows.Scan(&event.Case, &at, &event.Actor, &event.Type, &event.Text, &event.State)
	event.At = time.UnixMilli(at).UTC()
	return event, err
}

func (tx *Tx) appendEvents(ctx context.Context, c *cases.Case, events []cases.Event) error {
	for _, event := range events {
		id, err := tx.nextID(ctx, "events")
		if err != nil {
			return err
		}
		err = tx.put(ctx, insertion{table: "events", columns: "(id, case_id, at, actor, type, text, state)"},
			id, c.ID, tx.now.UnixMilli(), storable(string(event.Actor)), event.Type, storable(event.Text), c.State)
		if err != nil {
			return err
		}
	}
	return nil
}
