package watch

import (
	"context"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// Admit opens held cases, worst first, until the open and waiting ones reach the
// limit. A case that is being exploited is opened whatever the limit.
func (w *Watch) Admit(ctx context.Context) error {
	for {
		opened := 0
		err := w.Ledger.Update(ctx, func(tx *ledger.Tx) error {
			next, err := w.nextInLine(ctx, tx)
			if err != nil {
				return err
			}
			for _, c := range next {
				if err := tx.Save(ctx, c, c.Reopen(cases.Docket, w.admission(c))); err != nil {
					return err
				}
			}
			opened = len(next)
			return nil
		})
		if err != nil || opened == 0 {
			return err
		}
	}
}

func (w *Watch) nextInLine(ctx context.Context, tx *ledger.Tx) ([]*cases.Case, error) {
	tally, err := tx.Tally(ctx, false)
	if err != nil {
		return nil, err
	}
	query := cases.Query{Kind: cases.KindCVE, State: cases.Held, Limit: batchSize}
	room := w.Limit - tally.Count(cases.KindCVE, cases.Open) - tally.Count(cases.KindCVE, cases.Waiting)
	switch {
	case w.Limit == 0:
	case room > 0:
		query.Limit = min(room, batchSize)
	default:
		query.Exploited = true
	}
	page, err := tx.List(ctx, query)
	return page.Cases, err
}

func (w *Watch) admission(c *cases.Case) string {
	if c.Exploited {
		return "a known exploited vulnerability is never held"
	}
	return "there is room under the limit"
}
