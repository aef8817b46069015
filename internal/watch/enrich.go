package watch

import (
	"context"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// enrich gives known cases the KEV entries and EPSS scores that the pass read.
// It comes last, so that the order of the feeds does not matter. Neither ever
// creates a case, and a CVE that leaves a list keeps what it had.
func (p *pass) enrich(ctx context.Context) error {
	names := slices.Concat(knownKeys(p.known, p.exploited), knownKeys(p.known, p.forecasts))
	slices.Sort(names)
	return inBatches(ctx, p.Ledger, slices.Compact(names), func(tx *ledger.Tx, name string) error {
		c, err := tx.Named(ctx, cases.KindCVE, name)
		if err != nil || c == nil {
			return err
		}
		entry, forecast := p.worstOf(c)
		if sameEntry(entry, c.CVE.KEV) && forecast == c.CVE.EPSS {
			return nil
		}
		c.CVE.KEV, c.CVE.EPSS, c.Likelihood = entry, forecast, forecast.Percentile
		if entry.ID == "" || c.Exploited {
			return tx.Save(ctx, c)
		}
		c.Exploited = true
		return tx.Save(ctx, c, p.enterKEV(c))
	})
}

func knownKeys[T any](known nameSet, byName map[string]T) []string {
	var names []string
	for name := range byName {
		if known.has(name) {
			names = append(names, name)
		}
	}
	return names
}

// worstOf picks among a case's CVE ids the first KEV entry and the highest EPSS
// score, falling back on those that the case has.
func (p *pass) worstOf(c *cases.Case) (vuln.Exploited, vuln.EPSS) {
	entry, forecast := c.CVE.KEV, c.CVE.EPSS
	fresh := false
	for _, name := range slices.Backward(c.Names()) {
		if listed, ok := p.exploited[name]; ok {
			entry = listed
		}
		if scored, ok := p.forecasts[name]; ok && (!fresh || scored.Probability >= forecast.Probability) {
			forecast, fresh = scored, true
		}
	}
	return entry, forecast
}

func sameEntry(a, b vuln.Exploited) bool {
	sameDay := a.Added.Equal(b.Added)
	a.Added, b.Added = time.Time{}, time.Time{}
	return sameDay && a == b
}

// enterKEV reacts to the news that a flaw is exploited, which overrides an
// earlier decision or filter. A case that this pass created has neither: it was
// in the catalog all along, and the profile's verdict stands.
func (p *pass) enterKEV(c *cases.Case) cases.Event {
	const text = "it entered CISA's catalog of known exploited vulnerabilities"
	isNew := p.firstNew != 0 && c.ID >= p.firstNew
	if c.Decision != nil || (c.State == cases.Filtered && !isNew && !c.CVE.Rejected) {
		return p.reopen(c, text)
	}
	return cases.Logged(cases.EventChanged, text)
}
