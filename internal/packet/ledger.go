package packet

import (
	"context"
	"maps"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/packet/fold"
	"docket/internal/packet/workspace"
	"docket/internal/redact"
)

// AddCases adds the ledger's findings, or as many as a cut needs.
func (c *Collection) AddCases(ctx context.Context, r ledger.Reader, cut Cut) error {
	c.byID = map[string]*Entry{}
	enough, err := c.addLoneCase(ctx, r, cut.Only)
	if err == nil && !enough {
		err = c.addAllCases(ctx, r)
	}
	if err == nil {
		err = c.addReviews(ctx, r)
	}
	if err != nil {
		return err
	}
	c.totals.Read += len(c.entries)
	c.scope = append(c.scope, "The ledger: "+english.Plural(len(c.entries), "finding", ""))
	return c.addFailedImports(ctx, r)
}

func (c *Collection) addAllCases(ctx context.Context, r ledger.Reader) error {
	for known, err := range r.Each(ctx, cases.Query{Kind: cases.KindFinding}) {
		if err != nil {
			return err
		}
		if known.Finding != nil {
			c.addCase(known)
		}
	}
	return nil
}

func (c *Collection) addCase(known *cases.Case) {
	f := known.Finding
	f.Title, f.Description = known.Title, known.Body
	e := &Entry{ShortID: known.Ref, Finding: f}
	e.adopt(known)
	c.entries, c.byID[f.ID] = append(c.entries, e), e
	c.noteDate(known.Updated)
}

func (c *Collection) noteDate(t time.Time) { c.date = max(c.date, t.UTC().Format(time.DateOnly)) }

// A storedReview is what a findings workspace said of itself when it was last imported.
type storedReview struct {
	Pass         int          `json:"pass"`
	Target       string       `json:"target"`
	Dirty        bool         `json:"dirty,omitzero"`
	Snapshot     string       `json:"snapshot,omitempty"`
	SnapshotPass int          `json:"snapshot_pass,omitzero"`
	Pinned       bool         `json:"pinned,omitzero"`
	Halted       bool         `json:"halted,omitzero"`
	Trend        []fold.Point `json:"trend,omitempty"`
}

// storedReviews lets a packet of the ledger carry the warnings of each workspace.
const storedReviews ledger.Topic[storedReview] = "findings-review"

func (c *Collection) recordReview(ctx context.Context, tx *ledger.Tx, name string) error {
	s := c.review
	if s == nil {
		return nil
	}
	return storedReviews.Put(ctx, tx, name, storedReview{
		Pass: s.Pass, Target: redact.Secrets(s.Target), Dirty: s.Dirty, Trend: c.trend,
		Snapshot: redact.Secrets(s.Snapshot), SnapshotPass: s.SnapshotPass, Pinned: s.Pinned, Halted: s.Halted,
	})
}

// addReviews takes the warnings of every review, and the provenance of an only one.
func (c *Collection) addReviews(ctx context.Context, r ledger.Reader) error {
	s := &workspace.State{Target: workspace.UnknownTarget}
	for _, e := range c.entries {
		s.Pass = max(s.Pass, e.LastPass)
	}
	reviews, err := storedReviews.All(ctx, r)
	if err != nil || s.Pass == 0 && len(reviews) == 0 {
		return err
	}
	for _, review := range reviews {
		s.Pass, s.Dirty, s.Halted = max(s.Pass, review.Pass), s.Dirty || review.Dirty, s.Halted || review.Halted
	}
	if len(reviews) == 1 {
		only := reviews[0]
		s.Target, s.Snapshot, s.SnapshotPass, s.Pinned, c.trend = only.Target, only.Snapshot, only.SnapshotPass, only.Pinned, only.Trend
	}
	c.review = s
	return nil
}

// failedImports holds the failures in the last import from each source, so that a
// packet of the ledger does not pass a failed scan off as clean.
const failedImports ledger.Topic[[]string] = "findings-failure"

func (c *Collection) addFailedImports(ctx context.Context, r ledger.Reader) error {
	all, err := failedImports.All(ctx, r)
	for _, failures := range all {
		c.failures = append(c.failures, *failures...)
	}
	return err
}

// recordFailures notes what failed in the import of a file or folder, until that,
// or the same scanner, is imported whole.
func (c *Collection) recordFailures(ctx context.Context, tx *ledger.Tx, file string) error {
	if err := failedImports.Delete(ctx, tx, file); err != nil {
		return err
	}
	failures := make([]string, len(c.failures))
	for i, failure := range c.failures {
		failures[i] = redact.Secrets(failure)
	}
	if len(c.sources) == 0 {
		return failedImports.Put(ctx, tx, file, failures)
	}
	for _, src := range c.sources {
		var err error
		if src.failed {
			err = failedImports.Put(ctx, tx, src.name, failures)
		} else {
			err = failedImports.Delete(ctx, tx, src.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Empty reports whether nothing was read, and nothing failed.
func (c *Collection) Empty() bool { return len(c.entries) == 0 && len(c.failures) == 0 }

// AddDecisions gives the findings that the ledger knows their case, owner and decision.
// It may pass over those that a cut does not show.
func (c *Collection) AddDecisions(ctx context.Context, r ledger.Reader, cut Cut) error {
	if enough, err := c.addLoneDecision(ctx, r, cut.Only); enough || err != nil {
		return err
	}
	var stored []*cases.Case
	byKey := map[string]*cases.Case{}
	for known, err := range r.Each(ctx, cases.Query{Kind: cases.KindFinding}) {
		if err != nil {
			return err
		}
		if known.Finding != nil {
			byKey[known.Finding.Key], stored = known, append(stored, known)
		}
	}
	maps.Copy(byKey, c.moved(stored).cases)
	for _, e := range c.entries {
		if known := byKey[e.Key]; known != nil {
			e.adoptDecision(known)
		}
	}
	return nil
}

// adoptDecision is [Entry.adopt] for a finding that may be newer than its case.
func (e *Entry) adoptDecision(c *cases.Case) {
	if reasonToReopen(c, e.Finding) != "" {
		c.Decision = nil // the next import will undo it
	}
	e.adopt(c)
}

func (e *Entry) adopt(c *cases.Case) {
	e.Case, e.Owner, e.Decision = c.ID, c.Owner, c.Decision
	p := &e.Progression
	overruled := c.Finding.Standing == cases.StandingDismissed && c.State != cases.Filtered && c.State != cases.Closed
	if overruled && p.Standing == cases.StandingDismissed {
		p.Standing, p.Reversed = cases.StandingUnconfirmed, false
		p.Remarks = append(p.Remarks, "Its source says "+string(e.Dismissal)+", but a person keeps it open.")
	}
}
