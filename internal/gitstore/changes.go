package gitstore

import "context"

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

// Changes returns a changeset for each commit, in the same order.
func (r *Repo) Changes(ctx context.Context, commits []*Commit, options ChangeOptions) ([]Changeset, error) {
	sets, _, err := Compare(ctx, r, Listed(commits), options.Workers, func(comparer Comparer) Lister[struct{}] {
		compare := comparer(options)
		return func(c *Commit) ([]Change, struct{}, error) {
			changes, err := compare(c)
			return changes, struct{}{}, err
		}
	})
	return sets, err
}

// commit compares a commit with its first parent.
func (d *differ) commit(c *Commit, options ChangeOptions) ([]Change, error) {
	if len(c.Parents) > 1 && !options.Merges {
		return nil, nil
	}
	var parentTree ID
	if len(c.Parents) > 0 {
		if parentTree = c.parentTree; parentTree.IsZero() {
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
