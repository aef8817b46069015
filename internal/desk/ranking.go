package desk

import (
	"context"
	"errors"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/fork"
	"docket/internal/gitcmd"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history"
	"docket/internal/rank"
)

// ErrNoRepository is wrapped by the refusal to read a history that is not there.
var ErrNoRepository = errors.New("the workspace has no git history that docket can read")

// Head returns the commit that the workspace's repository is at. What docket
// finds in a history may point at open flaws, so it is confidential.
func (d *Desk) Head(ctx context.Context, who Person) (head gitstore.ID, _ error) {
	if err := who.RequireConfidential(); err != nil {
		return head, err
	}
	top, ok := gitcmd.TopLevel(d.workspace.Root)
	if !ok {
		return head, &cases.RefusedError{Err: ErrNoRepository}
	}
	repo, err := gitstore.Open(ctx, top)
	if err == nil {
		defer repo.Close()
		head, err = repo.Resolve(ctx, "HEAD")
	}
	if err != nil {
		return head, cases.Refuse("%w: %w", ErrNoRepository, err)
	}
	return head, nil
}

// RankedFixes are the likeliest security fixes of the workspace's repository.
type RankedFixes struct {
	Fixes []history.Fix
	// Commits counts all that were ranked.
	Commits  int
	Problems []string
}

// RankFixes ranks the ancestry of a commit, as "docket fixes" does, and returns
// the top of it. It reads the whole history, which can take seconds.
func (d *Desk) RankFixes(ctx context.Context, who Person, pin gitstore.ID, limit int) (*RankedFixes, error) {
	top, known, err := d.beginStudy(ctx, who)
	if err != nil {
		return nil, err
	}
	ranking, err := rankOffline(ctx, d.workspace, history.Options{Repo: top, Pin: pin.String(), Paths: d.workspace.History.Paths, Known: known})
	if err != nil {
		return nil, err
	}
	return &RankedFixes{Fixes: fixesOf(ranking.Commits, limit), Commits: len(ranking.Commits), Problems: ranking.Problems}, nil
}

// beginStudy returns the workspace's repository and the advisories to tie to its commits.
func (d *Desk) beginStudy(ctx context.Context, who Person) (top string, known []rank.Advisory, err error) {
	if err := who.RequireConfidential(); err != nil {
		return "", nil, err
	}
	top, _ = gitcmd.TopLevel(d.workspace.Root) // Head has refused a workspace without one
	known, err = d.Advisories(ctx, who)
	return top, known, err
}

// rankOffline ranks a history with the workspace's keywords and guard packs.
func rankOffline(ctx context.Context, workspace *config.Workspace, opts history.Options) (*history.Ranking, error) {
	opts.Keywords, opts.Packs = workspace.History.Keywords, workspace.History.Packs
	opts.Limits, opts.Offline = history.DefaultLimits(), true
	return history.Rank(ctx, opts)
}

// fixesOf describes the first few commits.
func fixesOf(commits []*rank.Commit, limit int) (fixes []history.Fix) {
	for _, commit := range commits[:min(len(commits), limit)] {
		fixes = append(fixes, history.FixOf(commit))
	}
	return fixes
}

// A ForkStatus says which security fixes the workspace's repository lacks.
type ForkStatus struct {
	// Parent is "" if the repository was checked against its own past.
	Parent string
	Counts map[fork.Status]int
	// Doubts holds the first of the fixes that are missing or unsure.
	Doubts   []fork.Finding
	Problems []string
}

// CheckFork looks for the parent's likely fixes at a commit, as "docket fork"
// does. It reads both histories, which can take seconds.
func (d *Desk) CheckFork(ctx context.Context, who Person, pin gitstore.ID, limit int) (*ForkStatus, error) {
	top, known, err := d.beginStudy(ctx, who)
	if err != nil {
		return nil, err
	}
	settings := d.workspace.History
	opts := fork.Options{
		Repo: top, Pin: pin.String(), Paths: settings.Paths,
		Parent: settings.Parent, ParentPaths: settings.ParentPaths, Import: settings.Import,
		Getenv: func(name string) string { return d.workspace.Env.Lookup(name).Reveal() },
	}
	if opts.Guards, err = guard.Load(settings.Packs...); err != nil {
		return nil, err
	}
	pair, err := fork.Open(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	findings, err := pair.Check(ctx, fork.Choice{Advisories: known})
	if err != nil {
		return nil, err
	}
	status := &ForkStatus{Parent: opts.Parent, Counts: map[fork.Status]int{}, Problems: pair.Problems()}
	for _, finding := range findings {
		status.Counts[finding.Status]++
		if (finding.Status == fork.Missing || finding.Status == fork.Unsure) && len(status.Doubts) < limit {
			status.Doubts = append(status.Doubts, finding)
		}
	}
	return status, nil
}
