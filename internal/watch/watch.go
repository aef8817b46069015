// Package watch turns vulnerability feeds into cases: one for each flaw that
// names the project, kept current as its records change.
//
// A pass has two steps. [Watch.Read] stores what the feeds say, which leaves new
// candidates held, and [Watch.Admit] then opens the worst of them that fit under
// the limit. Each batch is its own transaction, so a pass that is killed has
// lost nothing, and the next one finishes it.
package watch

import (
	"context"
	"iter"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/scope"
	"docket/internal/vuln"
)

// LookBack is how far into the past the first read of an online feed goes.
const LookBack = 30 * 24 * time.Hour

// A Watch reads feeds into a ledger. Only one pass may run on a ledger at a time.
type Watch struct {
	Ledger   *ledger.Ledger
	Profile  *scope.Profile
	Keywords []string
	// Limit caps the open and waiting CVE cases; 0 is no limit.
	Limit int
	// Build identifies the code that reads and judges, as [config.Build] does.
	Build string
	Now   ledger.Clock
}

// A Feed is a source of records, KEV entries or EPSS scores.
type Feed struct {
	Name string
	// Local is set for a file, which has no cursor and can be read again.
	Local bool
	// Rolling is set for the NVD's "recent" and "modified" files, which drop records as they age.
	Rolling bool
	// Read yields what changed since a time.
	Read func(ctx context.Context, since time.Time) iter.Seq2[vuln.Batch, error]
	// Digest, which a local feed may have, identifies all that Read would yield.
	Digest func(context.Context) (string, error)
}

// Options adjust one pass.
type Options struct {
	// Since, if set, replaces the cursor of every online feed.
	Since    time.Time
	Progress cases.Progress
}

// Read stores what the feeds say. A feed that fails is reported in its account,
// and the others are still read; an error means that the ledger failed or that
// ctx ended.
func (w *Watch) Read(ctx context.Context, feeds []Feed, opts Options) (*Report, error) {
	p, err := w.newPass(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := p.judgeAgain(ctx); err != nil {
		return nil, err
	}
	if err := p.readAll(ctx, feeds); err != nil {
		return nil, err
	}
	if err := p.collectLateAliases(ctx, feeds); err != nil {
		return nil, err
	}
	if err := p.storeRivals(ctx); err != nil {
		return nil, err
	}
	if err := p.enrich(ctx); err != nil {
		return nil, err
	}
	if err := p.finish(ctx); err != nil {
		return nil, err
	}
	return p.report, p.settle(ctx, feeds)
}

// selection fingerprints what decides which records are kept. A cursor that was
// reached under other keywords has passed over records that now matter.
func (w *Watch) selection() string { return strings.ToLower(strings.Join(w.Keywords, "\n")) }

// rules fingerprints all that decides what becomes of a record.
func (w *Watch) rules() string { return cases.Fingerprint(w.Build, w.Profile.Digest(), w.selection()) }

// batchSize bounds a transaction, and so how long another command waits for it.
const batchSize = 1000
