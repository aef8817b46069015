package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"docket/internal/ledger"
	"docket/internal/vuln"
)

// A rival is a local record that differs from the stored copy, with no later
// date to say which is right. The last one read wins, but only at the end of
// the pass: two files that disagree must not change the case on every run.
type rival struct {
	record *vuln.Record
	feed   string
}

// A contest is the outcome among the differing copies of a record that have one
// date. Files are compared anew in each pass, but an online feed gives a copy in
// some passes only, so that who won has to be kept. Its JSON form is also its
// stored form.
type contest struct {
	Date time.Time `json:"date"`
	// Winner names the feed that gave the stored copy.
	Winner string `json:"winner"`
	Online bool   `json:"online,omitzero"`
	// Displaced are the copies that were stored before, oldest first.
	Displaced []ledger.Digest `json:"displaced"`
}

const contests ledger.Topic[contest] = "watch-contest"

// maxDisplaced bounds what a file that is edited every day leaves behind.
const maxDisplaced = 32

func (k recordKey) mark() string { return string(k.format) + "/" + k.id }

// lost reports whether a feed repeats a copy that was displaced. The winner may go
// back to one, as after an edit that is undone.
func (c contest) lost(feed Feed, copied ledger.Digest) bool {
	return feed.Name != c.Winner && (c.Online || !feed.Local) && slices.Contains(c.Displaced, copied)
}

// displaces reports whether r is to replace the stored copy of the same date now.
func (p *pass) displaces(ctx context.Context, tx *ledger.Tx, feed Feed, r, stored *vuln.Record) (bool, error) {
	p.contested = true
	key, digest := keyOf(r), ledger.DigestOf(r)
	c, err := contests.Get(ctx, tx.Reader, key.mark())
	if err != nil {
		return false, err
	}
	if !c.Date.Equal(r.Modified) {
		c = contest{Date: r.Modified}
	}
	switch {
	case c.lost(feed, digest), digest == ledger.DigestOf(stored):
		p.outread(feed, r)
		return false, nil
	case feed.Local && !p.allRead:
		held := *r // a pointer into the batch would keep all of it in memory
		p.rivals[key] = rival{&held, feed.Name}
		return false, nil
	}
	c.Winner, c.Online = feed.Name, !feed.Local
	c.Displaced = append(c.Displaced[max(0, len(c.Displaced)-maxDisplaced+1):], ledger.DigestOf(stored))
	return true, contests.Put(ctx, tx, key.mark(), c)
}

// outread drops the rival of a copy that a file gives after it. An online feed
// drops none, since the rival would win in the next pass that lacks its copy.
func (p *pass) outread(feed Feed, r *vuln.Record) {
	if feed.Local {
		delete(p.rivals, keyOf(r))
	}
}

// storeRivals stores each rival that no later record displaced.
func (p *pass) storeRivals(ctx context.Context) error {
	p.allRead = true
	rivals := slices.SortedFunc(maps.Values(p.rivals), func(a, b rival) int { return compareRecords(a.record, b.record) })
	return inBatches(ctx, p.Ledger, rivals, func(tx *ledger.Tx, r rival) error {
		account := p.report.Feeds[slices.IndexFunc(p.report.Feeds, func(a *Account) bool { return a.Feed == r.feed })]
		if account.Unchanged == 0 {
			account = &Account{} // as a late alias, it counts as an update already
		}
		account.Unchanged--
		return p.storeRecord(ctx, tx, Feed{Name: r.feed, Local: true}, r.record, account)
	})
}
