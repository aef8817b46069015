package desk

import (
	"context"
	"path/filepath"
	"slices"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/history"
	"docket/internal/rank"
)

// A PathRequest asks for a stretch of the history of a file or folder.
type PathRequest struct {
	Repo, Path    string
	Limit, Offset int
}

// A PathHistory holds commits that changed a path, likeliest security fix first.
type PathHistory struct {
	Commits []history.Fix `json:"commits"`
	// Total counts the commits that the person may know of, listed or not.
	Total    int      `json:"total"`
	Withheld string   `json:"withheld,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// HistoryOf ranks the commits that changed a path. It creates no ledger.
//
// A fix that nobody announced may point at an open flaw, so whoever sees only
// what is public gets only the commits that are tied to a published advisory.
func HistoryOf(ctx context.Context, workspace *config.Workspace, opts Options, who Person, request PathRequest) (*PathHistory, error) {
	if !filepath.IsLocal(request.Path) {
		return nil, cases.Refuse("%q is not a path from the top of the repository", request.Path)
	}
	known, err := AdvisoriesOf(ctx, workspace, opts, who)
	if err != nil {
		return nil, err
	}
	ranking, err := rankOffline(ctx, workspace, history.Options{Repo: request.Repo, Paths: []string{request.Path}, Known: known})
	if err != nil {
		return nil, err
	}
	result, commits := &PathHistory{Problems: ranking.Problems}, ranking.Commits
	if who.PublicOnly {
		commits = slices.DeleteFunc(commits, func(c *rank.Commit) bool { return len(history.FixOf(c).Advisories) == 0 })
		result.Withheld = "commits that no published advisory is tied to, since their ranking is confidential"
	}
	result.Total, result.Commits = len(commits), fixesOf(commits[min(request.Offset, len(commits)):], request.Limit)
	return result, nil
}
