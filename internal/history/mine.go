package history

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history/shown"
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

	// alarm is how much the message speaks of a vulnerability, from 0 to 100.
	alarm  int
	unread []Unread
}

// Ref names the commit for a row.
func (c *Commit) Ref() CommitRef { return refOf(c.Commit) }

func refOf(c *gitstore.Commit) CommitRef {
	return CommitRef{c.ID, c.Author.When.Format(time.DateOnly), shown.URLs(c.Subject())}
}

// A scan is what the pass made of one changed file.
type scan struct {
	guard.FileChange
	generated bool
	err       error
}

// mine makes the one pass over the files that some commits changed.
func (c *collector) mine(ctx context.Context, source *Source, log []*gitstore.Commit, observe Observer) ([]*Commit, error) {
	sets, err := source.Repo.Changes(ctx, log, gitstore.ChangeOptions{Filter: source.Scope, Renames: true, Workers: c.Workers})
	if err != nil {
		return nil, err
	}
	scans, err := gitstore.MapEdits(ctx, source.Repo, sets, c.Workers, func() func(gitstore.Edit) scan {
		return c.newScanner(source.Scope, observe)
	})
	if err != nil {
		return nil, err
	}
	commits := make([]*Commit, len(sets))
	err = c.inParallel(ctx, source, len(sets), func(reader *gitstore.Reader, i int) (err error) {
		commit := summarize(sets[i], scans[i])
		commits[i], scans[i] = commit, nil
		if len(commit.Parents) > 1 {
			commit.InScope, err = differsFromParents(ctx, reader, commit.Commit, source.Scope)
		}
		if commit.InScope {
			commit.Keyword, commit.alarm = c.keywords.read(commit.Message)
		}
		if gitstore.Skippable(err) {
			commit.unread, err = append(commit.unread, Unread{Commit: commit.ID, Reason: err.Error()}), nil
		}
		return err
	})
	return commits, err
}

func (c *collector) newScanner(scope Scope, observe Observer) func(gitstore.Edit) scan {
	scanner := c.guards.NewScanner()
	tell := func(gitstore.Edit, guard.FileChange) {}
	if observe != nil {
		tell = observe()
	}
	return func(edit gitstore.Edit) scan {
		path := edit.Change.Path()
		if edit.Err != nil {
			return scan{err: edit.Err}
		}
		// Both sides must be generated, or one added notice would hide a change.
		if (len(edit.Old) == 0 || !scope.holds(path, edit.Old)) && (len(edit.New) == 0 || !scope.holds(path, edit.New)) && len(edit.Old)+len(edit.New) > 0 {
			return scan{generated: true}
		}
		var change guard.FileChange
		if len(edit.Commit.Parents) > 0 {
			change = scanner.Compare(path, edit.Old, edit.New)
		} else { // a root makes no rows, and may hold a whole project
			change = guard.FileChange{Path: path, Added: bytes.Count(edit.New, []byte("\n"))}
		}
		tell(edit, change)
		return scan{FileChange: change}
	}
}

func summarize(set gitstore.Changeset, scans []scan) *Commit {
	commit := &Commit{Commit: set.Commit, Changes: set.Changes[:0]}
	if set.Err != nil {
		commit.unread = []Unread{{Commit: commit.ID, Reason: set.Err.Error()}}
	}
	files := make([]guard.FileChange, 0, len(scans))
	for i, file := range scans {
		if file.generated {
			continue
		}
		if file.err != nil {
			commit.unread = append(commit.unread, Unread{commit.ID, set.Changes[i].Path(), file.err.Error()})
		}
		files = append(files, file.FileChange)
		commit.Changes = append(commit.Changes, set.Changes[i])
		commit.Size += file.Added + file.Removed
		commit.Functions = append(commit.Functions, file.Functions...)
	}
	slices.Sort(commit.Functions)
	commit.Functions = slices.Compact(commit.Functions)
	commit.InScope = len(commit.Changes) > 0
	if len(commit.Parents) > 0 {
		commit.Rows = guard.Net(files...)
	}
	return commit
}

// differsFromParents is git's rule for listing a merge under some paths.
func differsFromParents(ctx context.Context, reader *gitstore.Reader, merge *gitstore.Commit, scope Scope) (bool, error) {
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
func (c *collector) inParallel(ctx context.Context, source *Source, n int, work func(*gitstore.Reader, int) error) error {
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
