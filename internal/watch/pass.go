package watch

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/scope"
	"docket/internal/vuln"
)

// A pass holds what one [Watch.Read] remembers between batches.
type pass struct {
	*Watch
	opts     Options
	keywords scope.Keywords
	report   *Report

	// known has the names of all CVE cases, and stored the digests of their
	// records, so that most records of a feed cost no query. See [pass.recall].
	known  nameSet
	stored map[ledger.Digest]struct{}
	// passedOver has the names of the local records that had no keyword.
	passedOver []nameHash
	// rivals holds local records that differ from a stored copy of the same date,
	// until allRead is set.
	rivals  map[recordKey]rival
	allRead bool
	// firstNew is the first case that this pass created, or zero. A pass that
	// was cut short counts as part of this one.
	firstNew cases.ID

	// settled is what the last pass left of a [settlement]. Digests holds that of each
	// feed, and skipped the indexes of those that were not read in their turn.
	settled map[string]settledFeed
	digests []string
	skipped []int
	// news is set once a record was neither stored already nor unrelated, and contested
	// once one differed from a stored copy of the same date.
	news, contested bool

	exploited map[string]vuln.Exploited
	forecasts map[string]vuln.EPSS
}

// unfinished holds what a pass hands to the next one if it is cut short.
const unfinished ledger.Topic[cases.ID] = "watch-pass"

const firstNewMark = "first-new"

func (w *Watch) newPass(ctx context.Context, opts Options) (*pass, error) {
	p := &pass{
		Watch:     w,
		opts:      opts,
		keywords:  scope.NewKeywords(w.Keywords),
		report:    &Report{Filtered: Mentions{}, Reopened: Mentions{}},
		known:     nameSet{seed: maphash.MakeSeed(), hashes: map[nameHash]struct{}{}},
		rivals:    map[recordKey]rival{},
		exploited: map[string]vuln.Exploited{},
		forecasts: map[string]vuln.EPSS{},
	}
	var err error
	if p.settled, err = w.settledFeeds(ctx); err != nil {
		return nil, err
	}
	p.firstNew, err = unfinished.Get(ctx, w.Ledger.Reader, firstNewMark)
	return p, err
}

// recall fills in known and stored when they are first needed, which a pass that
// reads nothing is spared.
func (p *pass) recall(ctx context.Context) error {
	if p.stored != nil {
		return nil
	}
	for name, err := range p.Ledger.Names(ctx, cases.KindCVE) {
		if err != nil {
			return fmt.Errorf("list known CVEs: %w", err)
		}
		p.known.add(name)
	}
	p.stored = map[ledger.Digest]struct{}{}
	for digest, err := range p.Ledger.Digests(ctx) {
		if err != nil {
			return fmt.Errorf("list stored records: %w", err)
		}
		p.stored[digest] = struct{}{}
	}
	return nil
}

// finish notes that the cases which the pass created are new no longer.
func (p *pass) finish(ctx context.Context) error {
	if p.firstNew == 0 {
		return nil
	}
	return p.Ledger.Update(ctx, func(tx *ledger.Tx) error { return unfinished.Delete(ctx, tx, firstNewMark) })
}

// read stores one feed and accounts for it.
func (p *pass) read(ctx context.Context, feed Feed) (*Account, error) {
	account := &Account{Feed: feed.Name}
	source, err := p.resume(ctx, feed)
	if err != nil {
		return nil, err
	}
	since := source.Cursor
	if !feed.Local && !p.opts.Since.IsZero() {
		since = p.opts.Since
	}
	account.Since = since

	for batch, feedErr := range feed.Read(ctx, since) {
		if feedErr != nil {
			account.Error = feedErr.Error()
			break
		}
		if err := p.storeBatch(ctx, feed, batch, account); err != nil {
			return nil, err
		}
		// A read that began after the cursor leaves a gap, which must stay ahead of it.
		if !feed.Local && !since.After(source.Cursor) && batch.Covered.After(source.Cursor) {
			source.Cursor = batch.Covered
			if err := p.saveSource(ctx, source); err != nil {
				return nil, err
			}
		}
		p.progress(feed, batch)
	}
	if feed.Rolling && account.Error == "" {
		return account, p.noteGap(ctx, account)
	}
	return account, ctx.Err()
}

func (p *pass) progress(feed Feed, batch vuln.Batch) {
	if p.opts.Progress != nil {
		p.opts.Progress(feed.Name, batch.Done, batch.Total)
	}
}

// resume returns a feed's standing. It pins the start of a first read at once,
// so that a feed that stays down for a month is still read from that start.
func (p *pass) resume(ctx context.Context, feed Feed) (cases.Source, error) {
	if feed.Local {
		return cases.Source{}, nil
	}
	source, err := ledger.Sources.Get(ctx, p.Ledger.Reader, feed.Name)
	if err != nil || (!source.Cursor.IsZero() && source.Selection == p.selection()) {
		return source, err
	}
	start := p.opts.Since
	if start.IsZero() {
		start = p.Now().Add(-LookBack).UTC().Truncate(time.Minute)
	}
	if source.Cursor.IsZero() || start.Before(source.Cursor) {
		source.Cursor = start
	}
	source.Name, source.Selection = feed.Name, p.selection()
	return source, p.saveSource(ctx, source)
}

func (p *pass) saveSource(ctx context.Context, source cases.Source) error {
	return p.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		return ledger.Sources.Put(ctx, tx, source.Name, source)
	})
}

// collectLateAliases reads the local feeds again while a record that was passed
// over has since become an alias of a case. Otherwise the next pass would find
// news in files that have not changed.
func (p *pass) collectLateAliases(ctx context.Context, feeds []Feed) error {
	anyKnown := func() bool { return slices.ContainsFunc(p.passedOver, p.known.hasHash) }
	for late := anyKnown() || p.skippedAnAlias(ctx, feeds); late; late = anyKnown() {
		p.passedOver = nil
		for i, feed := range feeds {
			if !feed.Local {
				continue
			}
			again, err := p.read(ctx, feed)
			if err != nil {
				return err
			}
			account := p.report.Feeds[i]
			if again.Error != "" {
				account.Error = again.Error
				continue
			}
			account.Updated += account.Unrelated - again.Unrelated
			account.Unrelated = again.Unrelated
		}
	}
	return nil
}

// inBatches runs change on each item, in transactions of bounded size.
func inBatches[T any](ctx context.Context, l *ledger.Ledger, items []T, change func(*ledger.Tx, T) error) error {
	for batch := range slices.Chunk(items, batchSize) {
		err := l.Update(ctx, func(tx *ledger.Tx) error {
			for _, item := range batch {
				if err := change(tx, item); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A nameSet holds names, in any letter case, as 64-bit hashes: a large feed has
// millions. A collision costs one needless query.
type nameSet struct {
	seed   maphash.Seed
	hashes map[nameHash]struct{}
}

type nameHash uint64

func (s nameSet) hash(name string) nameHash {
	return nameHash(maphash.String(s.seed, strings.ToLower(name)))
}

func (s nameSet) add(name string)      { s.hashes[s.hash(name)] = struct{}{} }
func (s nameSet) has(name string) bool { return s.hasHash(s.hash(name)) }

func (s nameSet) hasHash(h nameHash) bool {
	_, ok := s.hashes[h]
	return ok
}
