package gitstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// An Edit is a changed file with its contents.
type Edit struct {
	Commit *Commit
	Change *Change
	// Old and New are as [Reader.Text] gives them. They are empty for a side that is
	// absent or not a regular file, and both are when only the path or mode changed.
	// They are valid only during the call that receives them, and must not be modified.
	Old, New []byte
	// Err says why the contents are unknown. It is nil or [Skippable].
	Err error
}

// MapEdits reads the contents of every change and returns what a visitor makes
// of each: results[i][j] is for sets[i].Changes[j].
//
// It calls newVisitor once for each of its goroutines, of which zero workers
// suits the machine, so a visitor needs no lock for its own buffers. All edits of
// one path go to one visitor, one after another and in the order of sets. That
// keeps delta chains in the cache, and lets a visitor reuse its work on one
// version of a file for the next edit.
func MapEdits[T any](ctx context.Context, repo *Repo, sets []Changeset, workers int, newVisitor func() func(Edit) T) ([][]T, error) {
	results := make([][]T, len(sets))
	for i, set := range sets {
		results[i] = make([]T, len(set.Changes))
	}
	groups, budget := groupByPath(sets), repo.newBudget()
	err := forEach(ctx, len(groups), workers, func() func(int) error {
		reader, visit := repo.NewReader(), newVisitor()
		return func(task int) error {
			for _, at := range groups[task] {
				edit := Edit{Commit: sets[at.set].Commit, Change: &sets[at.set].Changes[at.change]}
				edit.Old, edit.New, edit.Err = reader.contents(edit.Change)
				if err := cmp.Or(ctx.Err(), budget.charge(reader), edit.Err); err != nil && !Skippable(err) {
					return fmt.Errorf("read %q: %w", edit.Change.Path(), err)
				}
				results[at.set][at.change] = visit(edit)
			}
			return nil
		}
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// contents borrows both sides of a change.
func (r *Reader) contents(c *Change) (before, after []byte, err error) {
	r.cache.reclaim()
	if c.Old.ID == c.New.ID && c.Old.Mode.IsRegular() == c.New.Mode.IsRegular() {
		return nil, nil, nil
	}
	if c.New.Mode.IsRegular() {
		after, err = r.borrowText(c.New.ID)
	}
	if c.Old.Mode.IsRegular() && err == nil {
		before, err = r.borrowText(c.Old.ID)
	}
	if err != nil {
		return nil, nil, err
	}
	return before, after, nil
}

type position struct{ set, change int32 }

// groupByPath returns the positions of the changes of each path. Paths are in
// the order of their endings, in which git also looks for the bases of deltas.
// The busiest go before them, or one worker might be left with one at the end.
func groupByPath(sets []Changeset) [][]position {
	const busyShare = 100 // a busy path has more than one in so many changes
	byPath, total := map[string][]position{}, 0
	for i, set := range sets {
		total += len(set.Changes)
		for j := range set.Changes {
			path := set.Changes[j].Path()
			byPath[path] = append(byPath[path], position{int32(i), int32(j)})
		}
	}
	paths := make([]string, 0, len(byPath))
	for path := range byPath {
		paths = append(paths, path)
	}
	slices.SortFunc(paths, compareEndings)
	var busy, others [][]position
	for _, path := range paths {
		if group := byPath[path]; len(group) > total/busyShare {
			busy = append(busy, group)
		} else {
			others = append(others, group)
		}
	}
	slices.SortStableFunc(busy, func(a, b []position) int { return len(b) - len(a) })
	return append(busy, others...)
}

func compareEndings(a, b string) int {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if a[i] != b[j] {
			return cmp.Compare(a[i], b[j])
		}
	}
	return cmp.Compare(len(a), len(b))
}
