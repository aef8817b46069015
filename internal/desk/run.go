package desk

import (
	"context"
	"errors"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/disclosure"
	"docket/internal/ledger"
	"docket/internal/outbox"
	"docket/internal/redact"
	"docket/internal/watch"
)

// RunOptions adjust one pass.
type RunOptions struct {
	// Since, if set, replaces the cursors of the online sources.
	Since time.Time
	// Listed bounds each list of cases in the summary.
	Listed   int
	Progress cases.Progress
}

// A Summary accounts for a pass, and says what then needs a person.
type Summary struct {
	DryRun   bool
	Readings []cases.Reading
	// Feeds gives the readings of the CVE feeds in numbers.
	Feeds []*watch.Account
	// Disclosures says what moved among the reports that we sent. It is nil without
	// any, and for a person who sees only what is public.
	Disclosures *disclosure.Report

	// Filtered is what the rules turned away in this pass, and Reopened what came
	// back because its date came or its basis changed.
	Filtered, Reopened cases.Page
	// Open holds the most urgent open cases of each kind that has any.
	Open  []cases.Page
	Tally cases.Tally

	// Sent holds the effects that were tried, and Unsent those that still wait.
	Sent, Unsent []*cases.Effect
}

// Failed reports whether a source or a send failed.
func (s *Summary) Failed() bool {
	return slices.ContainsFunc(s.Readings, cases.Reading.Failed) || AnyFailed(s.Sent)
}

// AnyFailed reports whether any of the effects was tried without success.
func AnyFailed(effects []*cases.Effect) bool {
	return slices.ContainsFunc(effects, func(e *cases.Effect) bool {
		return e.State == cases.EffectFailed || e.State == cases.EffectUnknown
	})
}

// A pass is what the jobs of one run share.
type pass struct {
	RunOptions
	summary *Summary
	// filtered and reopened collect cases for the summary, worst first.
	filtered, reopened []cases.ID
	// tried holds the effects that a job has sent itself, to act on how they ended.
	tried []*cases.Effect
}

// list adds to the cases that the summary lists.
func (p *pass) list(filtered, reopened []cases.ID) {
	p.filtered, p.reopened = append(p.filtered, filtered...), append(p.reopened, reopened...)
}

// Run makes one pass over every source, sends what is approved, and sums up.
// A source that fails is part of the summary, not an error.
func (d *Desk) Run(ctx context.Context, who Person, opts RunOptions) (*Summary, error) {
	p := &pass{RunOptions: opts, summary: &Summary{DryRun: d.rehearsal}}
	woken, err := d.wake(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range woken {
		p.reopened = append(p.reopened, c.ID)
	}
	for _, job := range d.jobs() {
		if err := d.runJob(ctx, job, p); err != nil {
			return nil, err
		}
	}
	tried := idsOf(p.tried)
	untried := func(e *cases.Effect) bool { return !slices.Contains(tried, e.ID) }
	sent, err := d.Send(ctx, who, outbox.Options{Chosen: untried})
	if err != nil {
		return nil, err
	}
	p.summary.Sent = append(who.visible(p.tried), sent...)
	return p.summary, d.sumUp(ctx, who, p)
}

// runJob runs a job while no other process does.
func (d *Desk) runJob(ctx context.Context, job job, p *pass) error {
	ctx, unlock, err := d.ledger.Hold(ctx, job.name)
	if err != nil {
		return err
	}
	defer unlock()
	return job.run(ctx, p)
}

// report adds the reading of a source to the summary and to the source's standing.
func (d *Desk) report(ctx context.Context, p *pass, reading cases.Reading) error {
	reading.Error = redact.Secrets(reading.Error)
	for i, problem := range reading.Problems {
		reading.Problems[i] = redact.Secrets(problem)
	}
	p.summary.Readings = append(p.summary.Readings, reading)
	return d.ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.RecordReading(ctx, reading) })
}

func (d *Desk) reportAll(ctx context.Context, p *pass, readings []cases.Reading) error {
	for _, reading := range readings {
		if err := d.report(ctx, p, reading); err != nil {
			return err
		}
	}
	return nil
}

func (d *Desk) sumUp(ctx context.Context, who Person, p *pass) (err error) {
	s := p.summary
	if who.PublicOnly {
		s.Disclosures = nil
	}
	if s.Filtered, err = d.pageOf(ctx, who, p.filtered, p.Listed); err != nil {
		return err
	}
	if s.Reopened, err = d.pageOf(ctx, who, p.reopened, p.Listed); err != nil {
		return err
	}
	for _, kind := range cases.Kinds() {
		page, err := d.Inbox(ctx, who, cases.Query{Kind: kind, State: cases.Open, Limit: p.Listed})
		if err != nil {
			return err
		}
		if page.Total > 0 {
			s.Open = append(s.Open, page)
		}
	}
	// Counts give nothing away, and are all that a CI log learns of confidential cases.
	if s.Tally, err = d.ledger.Tally(ctx, false); err != nil {
		return err
	}
	s.Unsent, err = d.Outbox(ctx, who, false)
	return err
}

// pageOf loads the first few of some cases.
func (d *Desk) pageOf(ctx context.Context, who Person, ids []cases.ID, limit int) (cases.Page, error) {
	page := cases.Page{Total: len(ids)}
	for _, id := range ids {
		if limit > 0 && len(page.Cases) == limit {
			break
		}
		c, err := d.ledger.Case(ctx, id)
		if err != nil {
			return cases.Page{}, err
		}
		if who.sees(c) {
			page.Cases = append(page.Cases, c)
		}
	}
	return page, nil
}

// Rehearse makes a pass on a throwaway copy of the workspace's ledger. It reads
// every source, and stores and sends nothing.
func Rehearse(ctx context.Context, workspace *config.Workspace, deskOpts Options, who Person, opts RunOptions) (_ *Summary, err error) {
	d, err := newDesk(workspace, deskOpts)
	if err != nil {
		return nil, err
	}
	if err := d.openScratch(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	d.rehearsal = true

	if workspace.HasLedger() {
		original, err := openLedger(ctx, workspace, false, d.now)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(original.CopyTo(ctx, d.ledger), original.Close()); err != nil {
			return nil, err
		}
	}
	return d.Run(ctx, who, opts)
}
