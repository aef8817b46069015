package watch

import (
	"context"
	"maps"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// A recordKey tells apart the records of one flaw.
type recordKey struct {
	format vuln.Format
	id     string
}

func keyOf(r *vuln.Record) recordKey { return recordKey{r.Format, strings.ToLower(r.ID)} }

// storeBatch stores the records that are news, and keeps enrichment for later.
func (p *pass) storeBatch(ctx context.Context, feed Feed, batch vuln.Batch, account *Account) error {
	if len(batch.Records)+len(batch.Exploited)+len(batch.Forecasts) > 0 {
		if err := p.recall(ctx); err != nil {
			return err
		}
	}
	account.Records += len(batch.Records)
	for _, problem := range batch.Problems {
		if !problem.Kept {
			account.Records++
			account.Broken++
		}
	}
	account.Problems = append(account.Problems, batch.Problems...)
	account.KEVEntries += len(batch.Exploited)
	account.EPSSScores += len(batch.Forecasts)
	for _, entry := range batch.Exploited {
		p.exploited[entry.ID] = entry
	}
	for _, forecast := range batch.Forecasts {
		p.forecasts[forecast.ID] = forecast
	}

	// Most batches of most feeds hold no news, and need no transaction. From the
	// first news on, screening must see what the records before it have stored.
	var rest []*vuln.Record
	for i := range batch.Records {
		if r := &batch.Records[i]; len(rest) > 0 || p.screen(feed, r, account) {
			rest = append(rest, r)
		}
	}
	if len(rest) == 0 {
		return nil
	}
	if err := p.unsettle(ctx); err != nil {
		return err
	}
	return inBatches(ctx, p.Ledger, rest, func(tx *ledger.Tx, r *vuln.Record) error {
		if !p.screen(feed, r, account) {
			return nil
		}
		return p.storeRecord(ctx, tx, feed, r, account)
	})
}

// screen reports whether a record may be news, and accounts for it if not.
func (p *pass) screen(feed Feed, r *vuln.Record, account *Account) (news bool) {
	names := r.Names()
	// A record of a known flaw counts even without a keyword: a rejection has none.
	if !slices.ContainsFunc(names, p.known.has) {
		if _, ok := p.keywords.Match(r); ok {
			return true
		}
		account.Unrelated++
		if feed.Local {
			for _, name := range names {
				p.passedOver = append(p.passedOver, p.known.hash(name))
			}
		}
		return false
	}
	if _, stored := p.stored[ledger.DigestOf(r)]; !stored {
		return true
	}
	p.outread(feed, r)
	account.Unchanged++
	return false
}

func (p *pass) storeRecord(ctx context.Context, tx *ledger.Tx, feed Feed, r *vuln.Record, account *Account) error {
	c, merged, err := p.caseOf(ctx, tx, r)
	if err != nil {
		return err
	}
	if c == nil {
		return p.create(ctx, tx, feed.Name, r, account)
	}
	records, err := tx.Records(ctx, c.ID)
	if err != nil {
		return err
	}

	var previous *vuln.Record
	if i := slices.IndexFunc(records, func(old *vuln.Record) bool { return keyOf(old) == keyOf(r) }); i >= 0 {
		previous = records[i]
		replaces := r.Modified.After(previous.Modified)
		if replaces {
			delete(p.rivals, keyOf(r))
		} else if r.Modified.Equal(previous.Modified) {
			if replaces, err = p.displaces(ctx, tx, feed, r, previous); err != nil {
				return err
			}
		}
		if !replaces {
			account.Unchanged++
			return p.learnNames(ctx, tx, c, records, r.Names(), merged)
		}
		records = slices.Delete(records, i, i+1)
		delete(p.stored, ledger.DigestOf(previous))
	}
	account.Updated++
	if err := p.update(ctx, tx, c, append(records, r), recordNews(previous, r)); err != nil {
		return err
	}
	return p.remember(ctx, tx, c, r)
}

// learnNames takes the names from a copy that is not stored, so that which
// records make one flaw does not depend on the order in which they are read.
func (p *pass) learnNames(ctx context.Context, tx *ledger.Tx, c *cases.Case, records []*vuln.Record, names []string, merged bool) error {
	unknown := slices.DeleteFunc(names, p.known.has)
	if len(unknown) == 0 && !merged {
		return nil
	}
	for _, name := range unknown {
		p.known.add(name)
	}
	c.Aliases = append(c.Aliases, unknown...)
	return p.update(ctx, tx, c, records, nil)
}

// caseOf returns the case that a record is about, or nil. A record whose names
// lead to several cases shows them to be one, and merges them into the oldest.
func (p *pass) caseOf(ctx context.Context, tx *ledger.Tx, r *vuln.Record) (_ *cases.Case, merged bool, _ error) {
	byID := map[cases.ID]*cases.Case{}
	for _, name := range r.Names() {
		if !p.known.has(name) {
			continue
		}
		c, err := tx.Named(ctx, cases.KindCVE, name)
		if err != nil {
			return nil, false, err
		}
		if c != nil {
			byID[c.ID] = c
		}
	}
	if len(byID) == 0 {
		return nil, false, nil
	}
	ids := slices.Sorted(maps.Keys(byID))
	oldest := byID[ids[0]]
	for _, id := range ids[1:] {
		other := byID[id]
		decided := oldest.Decision != nil || other.Decision != nil
		joinFacts(oldest, other)
		if err := tx.Merge(ctx, oldest, other); err != nil {
			return nil, false, err
		}
		delete(p.report.Filtered, id)
		delete(p.report.Reopened, id)
		if decided && oldest.Decision == nil && oldest.State == cases.Open {
			p.report.Reopened.add(oldest)
		}
	}
	return oldest, len(ids) > 1, nil
}

func (p *pass) create(ctx context.Context, tx *ledger.Tx, feed string, r *vuln.Record, account *Account) error {
	c := &cases.Case{Kind: cases.KindCVE, Ref: r.ID, CVE: &cases.CVE{}}
	p.describe(c, []*vuln.Record{r})
	c.State = p.waitingRoom()
	verdict := "a candidate"
	if c.CVE.Candidate {
		account.Candidates++
	} else {
		c.State, verdict = cases.Filtered, "filtered"
		account.Filtered++
	}
	if err := tx.Save(ctx, c, cases.Logged(cases.EventCreated, "from "+feed+": "+verdict+", as "+c.CVE.Shape)); err != nil {
		return err
	}
	if p.firstNew == 0 {
		p.firstNew = c.ID
		if err := unfinished.Put(ctx, tx, firstNewMark, c.ID); err != nil {
			return err
		}
	}
	if c.State == cases.Filtered {
		p.report.Filtered.add(c)
	}
	return p.remember(ctx, tx, c, r)
}

// waitingRoom is the state of a candidate that has yet to be admitted.
func (w *Watch) waitingRoom() cases.State {
	if w.Limit == 0 {
		return cases.Open
	}
	return cases.Held
}

func (p *pass) remember(ctx context.Context, tx *ledger.Tx, c *cases.Case, r *vuln.Record) error {
	digest, err := tx.PutRecord(ctx, c.ID, r)
	p.stored[digest] = struct{}{}
	for _, name := range r.Names() {
		p.known.add(name)
	}
	return err
}
