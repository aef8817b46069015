package desk

import (
	"context"
	"errors"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/rank"
)

// Advisories returns the CVE cases that a person may see, in any state, as
// advisories to tie to commits.
func (d *Desk) Advisories(ctx context.Context, who Person) ([]rank.Advisory, error) {
	var advisories []rank.Advisory
	for c, err := range d.ledger.Each(ctx, cases.Query{Kind: cases.KindCVE, PublicOnly: who.PublicOnly}) {
		if err != nil {
			return nil, err
		}
		if c.CVE != nil && !c.CVE.Rejected {
			advisories = append(advisories, rank.Advisory{Names: c.Names(), References: c.CVE.References})
		}
	}
	return advisories, nil
}

// AdvisoriesOf is [Desk.Advisories] for a workspace that may have no ledger.
func AdvisoriesOf(ctx context.Context, workspace *config.Workspace, opts Options, who Person) ([]rank.Advisory, error) {
	d, err := Open(ctx, workspace, opts)
	if errors.Is(err, ErrNoLedger) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer d.Close()
	return d.Advisories(ctx, who)
}
