package desk

import (
	"context"
	"strings"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/redact"
)

const maxImpact = 4 << 10

// Justify records why the project is not affected by cases that were dismissed,
// which is what a VEX statement to that effect rests on. The ground "none"
// withdraws a justification.
func (d *Desk) Justify(ctx context.Context, who Person, names []string, ground, impact string) (_ Outcome, err error) {
	var j *cases.Justification
	if !strings.EqualFold(ground, "none") {
		j = &cases.Justification{Impact: redact.Secrets(strings.TrimSpace(impact)), By: who.Name, At: d.now().UTC()}
		if j.Ground, err = cases.ParseGround(ground); err != nil {
			return Outcome{}, err
		}
		if len(j.Impact) > maxImpact {
			return Outcome{}, cases.Refuse("the impact statement is over %d KiB", maxImpact>>10)
		}
	}
	return d.change(ctx, who, names, func(_ *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		if j == nil && (c.Decision == nil || c.Decision.Justification == nil) {
			return nil, nil
		}
		event, err := c.Justify(j, who.Name)
		return []cases.Event{event}, err
	})
}
