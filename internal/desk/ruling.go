package desk

import (
	"context"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/redact"
)

// parseRuling reads a disposition that could be recorded now.
func (d *Desk) parseRuling(line string) (cases.Disposition, error) {
	ruling, err := cases.ParseDisposition(redact.Secrets(line), d.now())
	if until := ruling.Until; err == nil && !until.IsZero() && !until.After(d.now()) {
		err = cases.Refuse("%s is not in the future: give the date on which the case should come back", until.Format(time.DateOnly))
	}
	return ruling, err
}

// resolveRuling names the original of a duplicate by its id.
func resolveRuling(ctx context.Context, tx *ledger.Tx, who Person, c *cases.Case, ruling cases.Disposition) (cases.Disposition, error) {
	if ruling.Outcome != cases.Duplicate {
		return ruling, nil
	}
	original, err := originalOf(ctx, tx, who, c, ruling.Clause)
	ruling.Clause = original.String()
	return ruling, err
}

// originalOf resolves the case that c duplicates. It refuses a circle, in which
// every case would be closed in favour of another.
func originalOf(ctx context.Context, tx *ledger.Tx, who Person, c *cases.Case, name string) (cases.ID, error) {
	original, err := tx.Find(ctx, name, who.PublicOnly)
	if err != nil {
		return 0, err
	}
	seen := map[cases.ID]bool{}
	for next := original; !seen[next.ID]; {
		if next.ID == c.ID {
			return 0, cases.Refuse("%s cannot be a duplicate of %s, which leads back to it", c.ID, original.ID)
		}
		seen[next.ID] = true
		if next.Decision == nil || next.Decision.Disposition.Outcome != cases.Duplicate {
			break
		}
		if id, ok := cases.ParseID(next.Decision.Disposition.Clause); ok {
			if next, err = tx.Case(ctx, id); err != nil {
				return 0, err
			}
		}
	}
	return original.ID, nil
}
