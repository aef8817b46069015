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
// neighboring commits share trees and their delta chains.
const commitsPerTask = 1024

// Changes returns a changeset for each commit, in the same order.
func (r *Repo) Changes(ctx context.Context, commits []*Commit, options ChangeOptions) ([]Changeset, error) {
	trees := make(map[ID]ID, len(commits))
	for _, c := range commits {
		trees[c.ID] = c.Tree
	}
	sets := make([]Changeset, len(commits))
	var total atomic.Int64
	budget := r.newBudget()
	tasks := (len(commits) + commitsPerTask - 1) / commitsPerTask
	err := forEach(ctx, tasks, options.Workers, func() func(int) error {
		d := r.NewReader().newDiffer(ctx, options.Filter)
		return func(task int) error {
			for i := task * commitsPerTask; i < min((task+1)*commitsPerTask, len(commits)); i++ {
				changes, err := d.commit(commits[i], trees, options)
				if err := cmp.Or(budget.charge(d.reader), err); err != nil && !Skippable(err) {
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
