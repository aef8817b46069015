// Package history mines a repository that may be hostile for what already went
// wrong in it: announced fixes, reverts, guards that came and went, churn, the
// fixes of a fork's parent, and earlier reports. Its rows are leads, never verdicts.
//
// [Collect] gathers a [Report], and [Report.Files] renders it for a run
// directory. The repository is only read, and the network is used only for an
// https URL in the [Options].
package history

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history/auditmem"
	"docket/internal/history/inputs"
	"docket/internal/lineage"
)

// A RepositoryError reports a target that cannot be read.
type RepositoryError struct{ Err error }

func (e *RepositoryError) Error() string { return e.Err.Error() }
func (e *RepositoryError) Unwrap() error { return e.Err }

// A collector holds the checked options of one run, and its target.
type collector struct {
	Options
	guards   *guard.Set
	keywords keywords
	target   *lineage.Source
}

// Collect reads a target's history and inputs. It fails with a
// [cases.RefusedError] or a [RepositoryError]; a parent or an input that cannot
// be read is recorded in the report.
func Collect(ctx context.Context, opts Options) (*Report, error) {
	c, err := newCollector(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer c.target.Close()
	report, err := c.collect(ctx)
	if err == nil {
		err = ctx.Err()
	}
	return report, blameRepository(err)
}

// Detect evaluates the triggers alone, which takes no pass over history.
func Detect(ctx context.Context, opts Options) (Triggers, error) {
	c, err := newCollector(ctx, opts)
	if err != nil {
		return Triggers{}, err
	}
	defer c.target.Close()
	provenance, _, err := c.provenance(ctx)
	return provenance.triggers(c.currentAudit()), blameRepository(err)
}

func newCollector(ctx context.Context, opts Options) (*collector, error) {
	c := &collector{Options: opts}
	err := opts.check()
	if err == nil {
		c.keywords, err = newKeywords(opts.Keywords)
	}
	if err == nil {
		c.guards, err = guard.Load(opts.Packs...)
	}
	if err == nil {
		c.Dir, err = filepath.Abs(opts.Dir)
	}
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	c.target, err = lineage.OpenSource(ctx, c.path(opts.Repo), opts.Pin, opts.Paths)
	return c, blameRepository(err)
}

// blameRepository puts an error down to the target, unless the input was refused.
func blameRepository(err error) error {
	if _, refused := errors.AsType[*cases.RefusedError](err); err == nil || refused || errors.Is(err, context.Canceled) {
		return err
	}
	return &RepositoryError{err}
}

func (c *collector) collect(ctx context.Context) (*Report, error) {
	imported, err := c.importCommit(ctx)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Version: FormatVersion, Target: c.target.Dir, Pin: c.target.Pin.ID, Scope: c.target.Scope,
		Shallow: c.target.Repo.Shallow(), Offline: c.Offline, Limits: c.Limits, Keywords: c.keywords.String(),
	}
	var unreadAtPin []lineage.Unread
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if r.Provenance, unreadAtPin, err = c.provenance(groupCtx); err == nil {
			r.Inputs, r.Memory = c.inputs(groupCtx, r.Provenance.Reports), c.memory(groupCtx)
		}
		return err
	})
	group.Go(func() error { return c.readHistory(groupCtx, r) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.Unread = append(r.Unread, unreadAtPin...)
	if err := c.drawLists(ctx, r); err != nil {
		return nil, err
	}
	r.Triggers = r.Provenance.triggers(c.currentAudit())
	for i := range min(firstCommits, len(r.Commits)) {
		r.Provenance.FirstCommits = append(r.Provenance.FirstCommits, r.Commits[len(r.Commits)-1-i].Ref())
	}
	if c.Parent != "" {
		r.Fork = c.compareWithParent(ctx, r, imported)
	}
	return r, nil
}

// readHistory mines the target's own commits.
func (c *collector) readHistory(ctx context.Context, r *Report) (err error) {
	if r.Commits, err = c.mine(ctx, c.target, c.target.Repo.Ancestry(ctx, c.target.Pin.ID)); err != nil {
		return err
	}
	for _, commit := range r.Commits {
		r.Unread = append(r.Unread, commit.unread...)
		if commit.InScope {
			r.CommitsInScope++
		}
	}
	return nil
}

// drawLists fills the sections that follow from the commits and the inputs.
func (c *collector) drawLists(ctx context.Context, r *Report) (err error) {
	var lists sync.WaitGroup
	defer lists.Wait()
	lists.Go(func() { r.Announced, r.Reverts, r.Churn = announced(r.Commits), reverts(r.Commits), churn(r.Commits) })
	lists.Go(func() { r.Fixes = c.likelyFixes(ctx, r) })
	r.Guards = sortGuards(guardRows(r.Commits, c.target, c.Limits))
	r.Diffs, err = saveDiffs(c.target, "target", r.Guards.Removed, r.Guards.AddedQuiet, r.Guards.Changed)
	return err
}

// importCommit returns the zero id if the options name none.
func (c *collector) importCommit(ctx context.Context) (gitstore.ID, error) {
	if c.Import == "" {
		return gitstore.ID{}, nil
	}
	id, err := c.target.Repo.Resolve(ctx, c.Import)
	if errors.Is(err, gitstore.ErrUnknownRevision) {
		err = cases.Refuse("--import is not a commit of the target: %w", err)
	}
	return id, err
}

func (c *collector) inputs(ctx context.Context, reports []ReportFile) []inputs.Input {
	files := make([]inputs.TreeFile, len(reports))
	for i, report := range reports {
		files[i] = inputs.TreeFile{Path: report.Path, Link: report.Link, Read: func() ([]byte, error) {
			return c.target.Repo.NewReader().Blob(report.id)
		}}
	}
	reader := inputs.Reader{Dir: c.Dir, Target: c.target.Dir, Offline: c.Offline, HTTP: c.HTTP, Path: c.getenv("PATH")}
	return reader.Read(ctx, c.Vulns, files)
}

func (c *collector) memory(ctx context.Context) Memory {
	store := c.path(c.AuditMemDB)
	switch {
	case c.ProgramID == "":
		return Memory{Absent: "no --program-id given"}
	case c.AuditMemDB == "":
		return Memory{Absent: "no --audit-mem-db given, and no other store is read"}
	case inputs.ThroughLink(store, c.target.Dir):
		return Memory{Absent: "the store is a symbolic link, or is reached through one inside the target", Failed: true}
	}
	if err := inputs.CheckUntracked(ctx, c.target.Dir, store); err != nil {
		return Memory{Absent: "the store is skipped: " + err.Error(), Failed: true}
	}
	warm, err := auditmem.Read(ctx, store, c.ProgramID)
	if err != nil {
		return Memory{Absent: err.Error(), Failed: true}
	}
	return Memory{Warm: warm}
}
