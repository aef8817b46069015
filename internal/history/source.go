package history

import (
	"context"

	"docket/internal/lineage"
)

// The parts of a report that it shares with the check of a fork.
type (
	// A Source is a repository at one commit, and the part of it that is in scope.
	Source = lineage.Source
	// A Scope is the filter for the paths that are mined.
	Scope = lineage.Scope
	// A ForkPoint says where a target left its parent.
	ForkPoint = lineage.ForkPoint
	// A CommitRef names a commit in a row.
	CommitRef lineage.CommitRef
	// Unread is an object that is missing or too large, and was left out.
	Unread = lineage.Unread
)

// OpenSource is [lineage.OpenSource].
func OpenSource(ctx context.Context, dir, pin string, paths []string) (*Source, error) {
	return lineage.OpenSource(ctx, dir, pin, paths)
}
