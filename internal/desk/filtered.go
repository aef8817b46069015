package desk

import (
	"context"
	"math/rand/v2"

	"docket/internal/cases"
	"docket/internal/journal"
	"docket/internal/ledger"
)

// An Audit is how the rules' verdicts have held up under review.
type Audit struct {
	journal.Reviews
	// Sample is drawn evenly from the filtered cases that nobody has looked at.
	Sample []*cases.Case
}

// Audit counts the reviews of filtered cases, and draws up to size more to review.
func (d *Desk) Audit(ctx context.Context, who Person, size int) (Audit, error) {
	reviews, pool, err := d.journal.Reviews(ctx, d.ledger.Reader, who.PublicOnly)
	if err != nil {
		return Audit{}, err
	}
	audit := Audit{Reviews: reviews}
	for i := range min(size, len(pool)) {
		drawn := i + rand.N(len(pool)-i)
		pool[i], pool[drawn] = pool[drawn], pool[i]
		c, err := d.ledger.Case(ctx, pool[i])
		if err != nil {
			return Audit{}, err
		}
		if who.sees(c) {
			audit.Sample = append(audit.Sample, c)
		}
	}
	return audit, nil
}

func (p Person) sees(c *cases.Case) bool { return !p.PublicOnly || !c.Confidential }

// Uphold records that a person read filtered cases and agrees with the rule.
// [Desk.Reopen] overturns one.
func (d *Desk) Uphold(ctx context.Context, who Person, names []string) (Outcome, error) {
	return d.change(ctx, who, names, func(_ *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		if c.State != cases.Filtered {
			return nil, cases.Refuse("%s is %s, so no rule's verdict stands on it", c.ID, c.State)
		}
		return []cases.Event{{Actor: who.Name, Type: cases.EventUpheld, Text: "rightly filtered"}}, nil
	})
}
