package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"time"

	"docket/internal/cases"
)

// An Entry is an event of any case's log, without its text.
type Entry struct {
	// Seq grows with each event, in the order of their commits.
	Seq   int64
	Case  cases.ID
	At    time.Time
	Type  cases.EventType
	State cases.State
	// ByRule is set for what docket did by itself.
	ByRule bool
	// Confidential is as the case is now.
	Confidential bool
}

// Entries yields the events that follow the one with a Seq, oldest first.
func (r Reader) Entries(ctx context.Context, after int64) iter.Seq2[Entry, error] {
	scan := func(rows *sql.Rows) (e Entry, err error) {
		var at int64
		var p place
		err = rows.Scan(&e.Seq, &e.Case, &at, &e.Type, &e.State, &e.ByRule, &p)
		e.At, e.Confidential = time.UnixMilli(at).UTC(), confidentialField.get(p) == 1
		return e, err
	}
	return stream(ctx, r.db, scan, `
		SELECT events.id, case_id, at, type, state, actor = $2, place
		FROM events JOIN cases ON cases.id = case_id
		WHERE events.id > $1 AND place IS NOT NULL ORDER BY events.id`, after, cases.Docket)
}

// Merged returns the ids of the cases that were merged into others.
func (r Reader) Merged(ctx context.Context) ([]cases.ID, error) {
	ids, err := all(ctx, r.db, scanValue[cases.ID], `SELECT id FROM cases WHERE merged_into IS NOT NULL`)
	if err != nil {
		return nil, fmt.Errorf("ledger: list merged cases: %w", err)
	}
	return ids, nil
}

// Upcoming returns the cases whose [cases.Case.NextWake] is nearest, in that order.
func (r Reader) Upcoming(ctx context.Context, publicOnly bool, limit int) ([]*cases.Case, error) {
	next, err := all(ctx, r.db, scanDoc[cases.Case], `
		SELECT doc FROM cases WHERE wake_at IS NOT NULL AND `+confidentialField.in("place")+` <= $1
		ORDER BY wake_at LIMIT $2`, bit(!publicOnly), limit)
	if err != nil {
		return nil, fmt.Errorf("ledger: find the next deadlines: %w", err)
	}
	return next, nil
}
