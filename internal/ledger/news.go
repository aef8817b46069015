package ledger

import (
	"context"
	"fmt"

	"docket/internal/cases"
)

// A LogPosition is a place in the log of all cases. Zero is its start.
type LogPosition int64

// OpenedAfter returns the cases that arrived in the inbox, or that a rule put back
// there, after a position; and the position to ask from next time.
func (r Reader) OpenedAfter(ctx context.Context, after LogPosition) ([]cases.ID, LogPosition, error) {
	end, err := first(ctx, r.db, scanValue[LogPosition], `SELECT COALESCE(MAX(id), 0) FROM events`)
	var ids []cases.ID
	if err == nil && end > after {
		ids, err = all(ctx, r.db, scanValue[cases.ID], `
			SELECT DISTINCT case_id FROM events
			WHERE id > $1 AND id <= $2 AND state = $3 AND (type = $4 OR (actor = $5 AND type IN ($6, $7)))
			ORDER BY case_id`,
			after, end, cases.Open, cases.EventCreated, cases.Docket, cases.EventOpened, cases.EventReopened)
	}
	if err != nil {
		return nil, after, fmt.Errorf("ledger: read what was opened: %w", err)
	}
	return ids, end, nil
}
