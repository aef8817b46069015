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
}

// Entries yields the events that follow the one with a Seq, oldest first.
func (r Reader) Entries(ctx context.Context, after int64) iter.Seq2[Entry, error] {
	// Scanning into any other types would go through reflection, and through text.
	var seq, id, at int64
	var kind, state string
	var byRule bool
	scan := func(rows *sql.Rows) (Entry, error) {
		err := rows.Scan(&seq, &id, &at, &kind, &state, &byRule)
		return Entry{
			Seq: seq, Case: cases.ID(id), At: time.UnixMilli(at).UTC(), //nolint:gosec // it was stored from an ID
			Type: cases.EventType(kind), State: cases.State(state), ByRule: byRule,
		}, err
	}
	return stream(ctx, r.db, scan, `SELECT id, case_id, at, type, state, actor = $2 FROM events WHERE id > $1 ORDER BY id`, after, cases.Docket)
}

// Confidential returns the ids of the confidential cases. It passes over each
// kind that has none, as the many CVE cases usually do.
func (r Reader) Confidential(ctx context.Context) ([]cases.ID, error) {
	ids, err := all(ctx, r.db, scanValue[cases.ID], `
		SELECT `+idField.in("place")+` FROM cases
		WHERE kind IN (SELECT kind FROM tallies WHERE confidential = 1 AND tallies.cases > 0) AND `+confidentialField.in("place")+` = 1`)
	if err != nil {
		return nil, fmt.Errorf("ledger: list confidential cases: %w", err)
	}
	return ids, nil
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
