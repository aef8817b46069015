package ledger

import (
	"context"
	"fmt"
	"iter"

	"docket/internal/cases"
)

// A LogPosition is a place in the log of all cases. Zero is its start.
type LogPosition int64

// LogEnd returns the position of the last event.
func (r Reader) LogEnd(ctx context.Context) (LogPosition, error) {
	end, err := first(ctx, r.db, scanValue[LogPosition], `SELECT COALESCE(MAX(id), 0) FROM events`)
	if err != nil {
		return 0, fmt.Errorf("ledger: find the end of the log: %w", err)
	}
	return end, nil
}

// OpenedBetween yields the cases that arrived in the inbox, or that a rule put back
// there, after one position and up to another, if they are still open. They come
// oldest first.
func (r Reader) OpenedBetween(ctx context.Context, after, until LogPosition) iter.Seq2[*cases.Case, error] {
	return stream(ctx, r.db, scanDoc[cases.Case], `
		SELECT doc FROM cases
		WHERE `+stateField.in("place")+` = $1 AND id IN (
			SELECT COALESCE(merged_into, case_id) FROM events JOIN cases ON cases.id = case_id
			WHERE events.id > $2 AND events.id <= $3 AND state = $4 AND (type = $5 OR (actor = $6 AND type IN ($7, $8))))
		ORDER BY id`,
		stateIndex(cases.Open), after, until, cases.Open, cases.EventCreated, cases.Docket, cases.EventOpened, cases.EventReopened)
}
