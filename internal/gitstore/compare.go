package gitstore

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
)

// A Comparison lists what a commit changed against its first parent.
type Comparison func(*Commit) ([]Change, error)

// A Comparer makes comparisons for one goroutine. They share a cache, so a
// second look at a commit costs far less than the first.
type Comparer func(ChangeOptions) Comparison

// A Lister chooses the changes of a commit, and notes whatever else it learns.
type Lister[T any] func(*Commit) (changes []Change, note T, err error)

// Compare is [Repo.Changes] for a caller that looks at a commit in several ways,
// or whose commits are still being read. It calls newLister once for each of its
// goroutines, and returns a changeset and a note for each commit, in order.
func Compare[T any](ctx context.Context, repo *Repo, commits Commits, workers int, newLister func(Comparer) Lister[T]) ([]Changeset, []T, error) {
	next, stop := iter.Pull2(commits)
	defer stop()
	c := &comparing[T]{next: next, budget: repo.newBudget()}
	var group sync.WaitGroup
	for range workersFor(workers) {
		reader := repo.NewReader()
		list := newLister(func(options ChangeOptions) Comparison {
			d := reader.newDiffer(ctx, options.Filter)
			return func(commit *Commit) ([]Change, error) { return d.commit(commit, options) }
		})
		group.Go(func() {
			for b := c.take(); b != nil && ctx.Err() == nil; b = c.take() {
				if b.err = cmp.Or(c.fill(b, reader, list), b.err); b.err != nil {
					c.over.Store(true)
				}
			}
		})
	}
	group.Wait()
	sets, notes := make([]Changeset, 0, c.taken), make([]T, 0, c.taken)
	for _, b := range c.batches {
		if err := cmp.Or(b.err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		sets, notes = append(sets, b.sets...), append(notes, b.notes...)
	}
	return sets, notes, nil
}

// comparing is what the goroutines of [Compare] share.
type comparing[T any] struct {
	budget  *budget
	changes atomic.Int64
	over    atomic.Bool

	mu      sync.Mutex // guards the rest
	next    func() (*Commit, error, bool)
	batches []*batch[T]
	taken   int
}

// A batch is a run of commits for one goroutine. None is abandoned, so the first
// error is the same however many goroutines there are.
type batch[T any] struct {
	sets  []Changeset
	notes []T
	err   error
}

// take reads the next batch, or returns nil after the last.
func (c *comparing[T]) take() *batch[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.over.Load() {
		return nil
	}
	// A long batch lets a cache pay off, since neighboring commits share trees and
	// their delta chains. The first are short, to share out a small history.
	size := min(1024, max(128, c.taken/4))
	b := &batch[T]{sets: make([]Changeset, 0, size)}
	for len(b.sets) < size {
		commit, err, ok := c.next()
		if b.err = err; !ok || err != nil {
			c.over.Store(true)
			break
		}
		b.sets = append(b.sets, Changeset{Commit: commit})
	}
	c.batches, c.taken = append(c.batches, b), c.taken+len(b.sets)
	return b
}

func (c *comparing[T]) fill(b *batch[T], reader *Reader, list Lister[T]) error {
	b.notes = make([]T, len(b.sets))
	for i := range b.sets {
		set := &b.sets[i]
		set.Changes, b.notes[i], set.Err = list(set.Commit)
		if err := cmp.Or(c.budget.charge(reader), set.Err); err != nil && !Skippable(err) {
			return fmt.Errorf("compare commit %s: %w", set.Commit.ID.Short(), err)
		}
		if c.changes.Add(int64(len(set.Changes))) > MaxChanges {
			return fmt.Errorf("%w; choose fewer paths", tooMany(MaxChanges, "changed files"))
		}
	}
	return nil
}
