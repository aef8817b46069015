package intake

import (
	"context"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// Take makes or updates the case of each event in a watched repository.
func (in *Intake) Take(ctx context.Context, tx *ledger.Tx, events []Event) error {
	for _, e := range events {
		if !in.Settings.Watches(e.Repo.String()) {
			continue
		}
		c, err := tx.Named(ctx, e.Kind, e.Ref())
		if err != nil {
			return err
		}
		var log []cases.Event
		if c == nil {
			c = &cases.Case{Kind: e.Kind, Ref: e.Ref(), State: cases.Open, Issue: &cases.Issue{Author: e.Opener.Login}}
			log = append(log, cases.Logged(cases.EventCreated, "opened by "+e.Opener.Login))
		} else if !e.Updated.After(c.Issue.Seen) {
			continue
		}
		c.Title, c.Body, c.URL, c.Issue.Seen = e.Title, e.Body, e.URL, e.Updated
		if err := tx.Save(ctx, c, log...); err != nil {
			return err
		}
	}
	return nil
}
