package history

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history/shown"
	"docket/internal/lineage"
	"docket/internal/rank"
)

// A Commit is a commit together with what it changed in scope. A merge has no
// changes, and a commit without parents has no rows.
type Commit struct {
	*gitstore.Commit
	// InScope marks a commit that differs in scope from each of its parents.
	InScope bool
	// Keyword marks a commit in scope whose message matches a keyword.
	Keyword   bool
	Changes   []gitstore.Change
	Size      int      // added and removed lines
	Functions []string // each once
	Rows      []guard.Row
	// Scored is the commit as the ranking of fixes sees it.
	Scored *rank.Commit

	// alarm is how much the message speaks of a vulnerability, from 0 to 100.
	alarm  int
	unread []lineage.Unread
}

// Ref names the commit for a row.
func (c *Commit) Ref() lineage.CommitRef { return refOf(c.Commit) }

func refOf(c *gitstore.Commit) lineage.CommitRef {
	ref := lineage.RefOf(c)
	ref.Subject = shown.URLs(ref.Subject)
	return ref
}

// mine makes the one pass over the files that some commits changed.
func (c *collector) mine(ctx context.Context, source *lineage.Source, log gitstore.Commits) ([]*Commit, error) {
	scored, err := rank.MineFrom(ctx, source.Repo, log, rank.Options{
		Scope: source.Scope, KeepGenerated: !source.Scope.SourceOnly, Guards: c.guards, Workers: c.Workers,
	})
	if err != nil {
		return nil, err
	}
	commits := make([]*Commit, len(scored))
	err = c.inParallel(ctx, source, len(scored), func(reader *gitstore.Reader, i int) (err error) {
		commit := summarize(scored[i])
		commits[i] = commit
		if len(commit.Parents) > 1 {
			commit.InScope, err = differsFromParents(ctx, reader, commit.Commit, source.Scope)
		}
		if commit.InScope {
			commit.Keyword, commit.alarm = c.keywords.read(commit.Message)
		}
		if gitstore.Skippable(err) {
			commit.unread, err = append(commit.unread, lineage.Unread{Commit: commit.ID, Reason: err.Error()}), nil
		}
		return err
	})
	return commits, err
}

func summarize(scored *rank.Commit) *Commit {
	commit := &Commit{Commit: scored.Commit, Scored: scored}
	if scored.IsMerge() {
		return commit
	}
	for _, unread := range scored.Unread {
		commit.unread = append(commit.unread, lineage.Unread{Commit: commit.ID, Path: unread.Path, Reason: unread.Err.Error()})
	}
	commit.Changes = make([]gitstore.Change, len(scored.Files))
	for i, file := range scored.Files {
		commit.Changes[i] = file.Change
	}
	commit.InScope = len(commit.Changes) > 0
	commit.Size, commit.Functions, commit.Rows = scored.Size(), scored.Functions(), scored.Rows
	return commit
}

// differsFromParents is git's rule for listing a merge under some paths.
func differsFromParents(ctx context.Context, reader *gitstore.Reader, merge *gitstore.Commit, scope lineage.Scope) (bool, error) {
	// The last parent is the likeliest to be equal.
	for _, id := range slices.Backward(merge.Parents) {
		parent, err := reader.Commit(id)
		if err != nil {
			return false, err
		}
		if changes, err := reader.Diff(ctx, parent.Tree, merge.Tree, scope); len(changes) == 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}

// inParallel calls work for each index below n. Each goroutine has a reader of
// its own and one run of indexes, whose objects tend to share their deltas.
func (c *collector) inParallel(ctx context.Context, source *lineage.Source, n int, work func(*gitstore.Reader, int) error) error {
	workers := cmp.Or(c.Workers, runtime.GOMAXPROCS(0))
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			reader := source.Repo.NewReader()
			for i := n * worker / workers; i < n*(worker+1)/workers; i++ {
				if err := cmp.Or(ctx.Err(), work(reader, i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
