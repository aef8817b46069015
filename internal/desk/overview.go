package desk

import (
	"context"

	"docket/internal/cases"
	"docket/internal/journal"
	"docket/internal/ledger"
)

const (
	maxDeadlines   = 8
	maxDisclosures = 12
)

// An Overview says how the desk is doing, as far as one person may know.
type Overview struct {
	Tally cases.Tally
	journal.Trends

	Overdue cases.Page
	// Upcoming holds the cases whose due time or return is nearest.
	Upcoming []*cases.Case
	// Disclosures holds the most urgent reports that we sent and still follow.
	Disclosures []*cases.Case
	Sources     []*cases.Source
	Effects     []*cases.Effect
}

// Overview gathers the figures of the desk.
func (d *Desk) Overview(ctx context.Context, who Person) (*Overview, error) {
	o := new(Overview)
	var err error
	if o.Overdue, err = d.Inbox(ctx, who, cases.Query{State: cases.Open, Overdue: true, Limit: maxDeadlines}); err != nil {
		return nil, err
	}
	if o.Tally, err = d.Tally(ctx, who); err != nil {
		return nil, err
	}
	if o.Upcoming, err = d.ledger.Upcoming(ctx, who.PublicOnly, maxDeadlines); err != nil {
		return nil, err
	}
	if o.Disclosures, err = d.liveDisclosures(ctx, who); err != nil {
		return nil, err
	}
	if o.Sources, err = d.Standings(ctx, who); err != nil {
		return nil, err
	}
	if o.Effects, err = d.Outbox(ctx, who, false); err != nil {
		return nil, err
	}
	o.Trends, err = d.journal.Trends(ctx, d.ledger.Reader, who.PublicOnly, d.now())
	return o, err
}

func (d *Desk) liveDisclosures(ctx context.Context, who Person) (live []*cases.Case, _ error) {
	for c, err := range d.ledger.Each(ctx, cases.Query{Kind: cases.KindDisclosure, PublicOnly: who.PublicOnly, Limit: maxDisclosures}) {
		if err != nil {
			return nil, err
		}
		if c.State != cases.Closed && c.Disclosure != nil {
			live = append(live, c)
		}
	}
	return live, nil
}

// Standings returns how each source last fared. An error may name a
// confidential case, so its words are only for those who may see one.
func (d *Desk) Standings(ctx context.Context, who Person) ([]*cases.Source, error) {
	sources, err := ledger.Sources.All(ctx, d.ledger.Reader)
	for _, source := range sources {
		if who.PublicOnly && source.LastError != "" {
			source.LastError = "it could not be read; the cause is shown to those who may see confidential cases"
		}
	}
	return sources, err
}
