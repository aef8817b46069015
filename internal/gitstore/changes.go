package gitstore

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
)

// ChangeOptions say what [Repo.Changes] looks for.
type ChangeOptions struct {
	// Filter chooses the paths. Nil takes all.
	Filter Filter
	// Renames pairs deleted and added files as [Reader.FindRenames] does.
	Renames bool
	// Merges compares a merge with its first parent. Otherwise it has no changes.
	Merges bool
	// Workers is the number of goroutines. Zero suits the machine.
	Workers int
}

// A Changeset is what one commit changed. A commit without parents adds every file.
type Changeset struct {
	Commit  *Commit
	Changes []Change
	// Err says why the changes are unknown. It is nil or [Skippable].
	Err error
}

// commitsPerTask is long enough for a worker's cache to pay off, since
// neighboring commits share trees and their delta chains, and short enough to
// share out a small history.
func commitsPerTask(commits int) int { return min(1024, max(128, commits/8)) }

// Changes returns a changeset for each commit, in the same order.
func (r *Repo) Changes(ctx context.Context, commits []*Commit, options ChangeOptions) ([]Changeset, error) {
	return r.Compare(ctx, commits, options.Workers, func(c Comparer) func(int) ([]Change, error) {
		compare := c.With(options)
		return func(i int) ([]Change, error) { return compare(commits[i]) }
	})
}

// A Comparison lists what a commit changed against its first parent.
type Comparison func(*Commit) ([]Change, error)

// A Comparer makes comparisons for one goroutine. They share a cache, so a
// second look at a commit costs far less than the first.
type Comparer struct{ newComparison func(ChangeOptions) Comparison }

// With returns the comparison that some options ask for.
func (c Comparer) With(options ChangeOptions) Comparison { return c.newComparison(options) }

// Compare is [Repo.Changes] for a caller that looks at a commit in several ways.
// It calls newLister once for each of its goroutines, and takes the changes of
// commits[i] from what that returns.
func (r *Repo) Compare(ctx context.Context, commits []*Commit, workers int, newLister func(Comparer) func(i int) ([]Change, error)) ([]Changeset, error) {
	trees := make(map[ID]ID, len(commits))
	for _, c := range commits {
		trees[c.ID] = c.Tree
	}
	sets := make([]Changeset, len(commits))
	var total atomic.Int64
	budget := r.newBudget()
	size := commitsPerTask(len(commits))
	tasks := (len(commits) + size - 1) / size
	err := forEach(ctx, tasks, workers, func() func(int) error {
		reader := r.NewReader()
		list := newLister(Comparer{func(options ChangeOptions) Comparison {
			d := reader.newDiffer(ctx, options.Filter)
			return func(c *Commit) ([]Change, error) { return d.commit(c, trees, options) }
		}})
		return func(task int) error {
			for i := task * size; i < min((task+1)*size, len(commits)); i++ {
				changes, err := list(i)
				if err := cmp.Or(budget.charge(reader), err); err != nil && !Skippable(err) {
					return fmt.Errorf("compare commit %s: %w", commits[i].ID.Short(), err)
				}
				if total.Add(int64(len(changes))) > MaxChanges {
					return fmt.Errorf("%w; choose fewer paths", tooMany(MaxChanges, "changed files"))
				}
				sets[i] = Changeset{commits[i], changes, err}
			}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	return sets, nil
}

// commit compares a commit with its first parent, whose tree may be in trees.
func (d *differ) commit(c *Commit, trees map[ID]ID, options ChangeOptions) ([]Change, error) {
	if len(c.Parents) > 1 && !options.Merges {
		return nil, nil
	}
	var parentTree ID
	if len(c.Parents) > 0 {
		if parentTree = trees[c.Parents[0]]; parentTree.IsZero() {
			parent, err := d.reader.Commit(c.Parents[0])
			if err != nil {
				return nil, err
			}
			parentTree = parent.Tree
		}
	}
	changes, err := d.diff(parentTree, c.Tree)
	if err != nil || !options.Renames {
		return changes, err
	}
	return d.reader.FindRenames(d.ctx, changes)
}
