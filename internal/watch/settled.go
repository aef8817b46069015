package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// A settlement lists the local feeds that hold no news for the ledger as it stands,
// so that a pass can skip them. What is news in one feed depends on what the others
// have stored, so any news voids all of it. Its JSON form is also its stored form.
type settlement struct {
	// Rules and Cases are what it holds for: a mirror can add a case between passes.
	Rules string `json:"rules"`
	Cases int    `json:"cases"`
	// Feeds is keyed by name.
	Feeds map[string]settledFeed `json:"feeds"`
}

type settledFeed struct {
	Digest string `json:"digest"`
	// Account is what reading it again would come to.
	Account Account `json:"account"`
}

const (
	settlements    ledger.Topic[settlement] = "watch-settled"
	settlementMark string                   = "files"
)

// settlementOf returns an empty settlement for the ledger as it stands.
func (w *Watch) settlementOf(ctx context.Context) (settlement, error) {
	tally, err := w.Ledger.Tally(ctx, false)
	return settlement{Rules: w.rules(), Cases: tally.Count(cases.KindCVE, "")}, err
}

// settledFeeds returns those of the stored settlement, if it still holds.
func (w *Watch) settledFeeds(ctx context.Context) (map[string]settledFeed, error) {
	now, err := w.settlementOf(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := settlements.Get(ctx, w.Ledger.Reader, settlementMark)
	if err != nil || stored.Rules != now.Rules || stored.Cases != now.Cases {
		return nil, err
	}
	return stored.Feeds, nil
}

// readAll reads the feeds in order, and skips the settled ones while there is no news.
func (p *pass) readAll(ctx context.Context, feeds []Feed) error {
	for i, feed := range feeds {
		digest := feed.digest(ctx)
		p.digests = append(p.digests, digest)
		if last := p.settled[feed.Name]; digest != "" && digest == last.Digest {
			p.skipped, p.report.Feeds = append(p.skipped, i), append(p.report.Feeds, &last.Account)
			continue
		}
		account, err := p.read(ctx, feed)
		if err != nil {
			return err
		}
		p.report.Feeds = append(p.report.Feeds, account)
	}
	return nil
}

// skippedAnAlias reports whether the news of this pass names a record that a skipped
// feed has passed over. Nothing else would have come of reading that feed in its turn.
func (p *pass) skippedAnAlias(ctx context.Context, feeds []Feed) bool {
	return p.news && slices.ContainsFunc(p.skipped, func(i int) bool {
		unknown := 0
		for batch, err := range feeds[i].Read(ctx, time.Time{}) {
			if err != nil {
				return true // reading it again will tell of the fault
			}
			for j := range batch.Records {
				if !slices.ContainsFunc(batch.Records[j].Names(), p.known.has) {
					unknown++
				}
			}
			p.progress(feeds[i], batch)
		}
		return unknown != p.report.Feeds[i].Unrelated
	})
}

// unsettle voids the stored settlement. It comes before a pass stores its first
// news, so that a killed pass leaves none behind.
func (p *pass) unsettle(ctx context.Context) error {
	if p.news {
		return nil
	}
	p.news, p.settled = true, nil
	return p.Ledger.Update(ctx, func(tx *ledger.Tx) error { return settlements.Delete(ctx, tx, settlementMark) })
}

// settle stores the settlement that a finished pass has reached. There is none
// among rivals: one that lost would win if a later feed dropped the record.
func (p *pass) settle(ctx context.Context, feeds []Feed) error {
	if p.contested {
		return nil
	}
	reached, err := p.settlementOf(ctx)
	if err != nil {
		return err
	}
	reached.Feeds = map[string]settledFeed{}
	for i, feed := range feeds {
		a := *p.report.Feeds[i]
		// KEV entries and EPSS scores are kept only on cases, and so needed by each pass.
		if p.digests[i] == "" || a.Error != "" || a.KEVEntries+a.EPSSScores > 0 {
			continue
		}
		if wasRead := p.news || !slices.Contains(p.skipped, i); wasRead && feed.digest(ctx) != p.digests[i] {
			continue // it changed while it was read
		}
		a.Candidates, a.Filtered, a.Updated, a.Unchanged = 0, 0, 0, a.Records-a.Unrelated-a.Broken
		reached.Feeds[feed.Name] = settledFeed{p.digests[i], a}
	}
	if maps.EqualFunc(reached.Feeds, p.settled, func(a, b settledFeed) bool { return a.Digest == b.Digest }) {
		return nil
	}
	return p.Ledger.Update(ctx, func(tx *ledger.Tx) error { return settlements.Put(ctx, tx, settlementMark, reached) })
}

// digest returns "" for a feed that has none. Reading it will tell of any fault.
func (f Feed) digest(ctx context.Context) string {
	if f.Digest == nil {
		return ""
	}
	digest, _ := f.Digest(ctx)
	return digest
}
