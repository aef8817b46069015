package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"maps"

	"docket/internal/cases"
)

// A tallyKey names one row of the tallies.
type tallyKey struct {
	kind         cases.Kind
	state        cases.State
	confidential int
}

// Tally counts the cases, or only those that are not confidential.
func (r Reader) Tally(ctx context.Context, publicOnly bool) (cases.Tally, error) {
	counts := map[tallyKey]int{}
	if r.writing != nil {
		maps.Copy(counts, r.writing.uncounted)
	}
	err := collect(ctx, r.db, func(rows *sql.Rows) error {
		var key tallyKey
		var n int
		err := rows.Scan(&key.kind, &key.state, &key.confidential, &n)
		counts[key] += n
		return err
	}, `SELECT kind, state, confidential, cases FROM tallies`)
	if err != nil {
		return nil, fmt.Errorf("ledger: count cases: %w", err)
	}
	tally := cases.Tally{}
	for key, n := range counts {
		if n == 0 || (publicOnly && key.confidential != 0) {
			continue
		}
		if tally[key.kind] == nil {
			tally[key.kind] = map[cases.State]int{}
		}
		tally[key.kind][key.state] += n
	}
	return tally, nil
}

func (tx *Tx) count(p place, change int) {
	tx.writing.uncounted[tallyKey{cases.Kinds()[kindField.get(p)], cases.States()[stateField.get(p)], confidentialField.get(p)}] += change
}

func (tx *Tx) storeTallies(ctx context.Context) error {
	for key, change := range tx.writing.uncounted {
		if change == 0 {
			continue
		}
		err := tx.exec(ctx, `
			INSERT INTO tallies (kind, state, confidential, cases) VALUES ($1, $2, $3, $4)
			ON CONFLICT (kind, state, confidential) DO UPDATE SET cases = tallies.cases + $4`,
			key.kind, key.state, key.confidential, change)
		if err != nil {
			return fmt.Errorf("update the tallies: %w", err)
		}
	}
	return nil
}
