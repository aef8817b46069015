package desk

import (
	"context"
	"errors"

	"docket/internal/cases"
	"docket/internal/gitcmd"
	"docket/internal/gitstore"
	"docket/internal/history"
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
	if err := who.RequireConfidential(); err != nil {
		return nil, err
	}
	known, err := d.Advisories(ctx, who)
	if err != nil {
		return nil, err
	}
	top, _ := gitcmd.TopLevel(d.workspace.Root)
	settings := d.workspace.History
	ranking, err := history.Rank(ctx, history.Options{
		Repo: top, Pin: pin.String(), Paths: settings.Paths, Keywords: settings.Keywords, Packs: settings.Packs,
		Known: known, Limits: history.DefaultLimits(), Offline: true,
	})
	if err != nil {
		return nil, err
	}
	ranked := &RankedFixes{Commits: len(ranking.Commits), Problems: ranking.Problems}
	for _, commit := range ranking.Commits[:min(len(ranking.Commits), limit)] {
		ranked.Fixes = append(ranked.Fixes, history.FixOf(commit))
	}
	return ranked, nil
}
