package gitstore

import (
	"cmp"
	"container/heap"
	"context"
	"iter"
)

// Log returns the commits that are reachable from include and not from exclude,
// in the order of git log: by committer date, newest first, with each commit
// after a child of it. With exclusions it reads little more than it returns.
func (r *Repo) Log(ctx context.Context, include, exclude []ID) ([]*Commit, error) {
	w := r.newWalk(ctx)
	if err := w.paint(exclude, settled); err != nil {
		return nil, err
	}
	if err := w.paint(include, fromOne); err != nil {
		return nil, err
	}
	// Clocks can be wrong, so an old excluded commit may still lead to one that
	// is listed. Like git, look a few commits past the point where none should.
	const slop = 5
	var listed []*node
	for spare := slop; len(w.queue) > 0 && spare > 0; {
		n, err := w.step()
		if err != nil {
			return nil, err
		}
		if n.marks&settled == 0 {
			listed = append(listed, n)
		}
		if spare--; w.unsettled > 0 || len(listed) > 0 && n.date >= listed[len(listed)-1].date {
			spare = slop
		}
	}
	commits := make([]*Commit, 0, len(listed))
	for _, n := range listed {
		if n.marks&settled == 0 {
			commits = append(commits, n.Commit)
		}
	}
	return commits, nil
}

// Commits is a sequence of commits, which ends early with an error if one cannot be read.
type Commits = iter.Seq2[*Commit, error]

// Ancestry yields what [Repo.Log] returns for one commit, and reads as it goes.
func (r *Repo) Ancestry(ctx context.Context, tip ID) Commits {
	return func(yield func(*Commit, error) bool) {
		w := r.newWalk(ctx)
		err := w.paint([]ID{tip}, fromOne)
		for err == nil && len(w.queue) > 0 {
			var n *node
			if n, err = w.step(); err == nil && !yield(n.Commit, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Listed yields commits that are already read.
func Listed(commits []*Commit) Commits {
	return func(yield func(*Commit, error) bool) {
		for _, c := range commits {
			if !yield(c, nil) {
				return
			}
		}
	}
}

// IsAncestor reports whether ancestor is reachable from descendant, or is it.
func (r *Repo) IsAncestor(ctx context.Context, ancestor, descendant ID) (bool, error) {
	w := r.newWalk(ctx)
	if err := w.paint([]ID{ancestor}, fromOne); err != nil {
		return false, err
	}
	err := w.paint([]ID{descendant}, fromOther)
	for err == nil && w.unsettled > 0 {
		n := w.pop()
		marks := n.marks
		if marks == fromOne|fromOther {
			if n.ID == ancestor {
				return true, nil
			}
			marks |= settled // nothing below a common ancestor leads back up
		}
		err = w.paint(n.Parents, marks)
	}
	return false, err
}

// marks say from where a walk has reached a commit.
type marks uint8

const (
	fromOne marks = 1 << iota
	fromOther
	settled // of no more interest, like all its ancestors
)

type node struct {
	*Commit
	date   int64
	turn   int // breaks ties between dates: first come, first served
	marks  marks
	queued bool
}

// A walk spreads marks from commits to their parents, newest commit first.
type walk struct {
	ctx       context.Context
	reader    *Reader
	budget    *budget
	nodes     map[ID]*node
	queue     queue
	turns     int
	unsettled int // among the queued

	bytes, maxBytes int64 // of the commits in nodes
}

func (r *Repo) newWalk(ctx context.Context) *walk {
	return &walk{ctx: ctx, reader: r.NewReader(), budget: r.newBudget(), nodes: map[ID]*node{}, maxBytes: 256<<20 + 8*r.packedBytes}
}

// paint marks commits, and queues those that gain a mark.
func (w *walk) paint(ids []ID, m marks) error {
	for _, id := range ids {
		n, err := w.node(id)
		if err != nil {
			return err
		}
		if n.marks&m == m {
			continue
		}
		if n.queued && n.marks&settled == 0 {
			w.unsettled--
		}
		if n.marks |= m; n.marks&settled == 0 {
			w.unsettled++
		}
		if !n.queued {
			w.turns++
			n.turn, n.queued = w.turns, true
			heap.Push(&w.queue, n)
		}
	}
	return w.ctx.Err()
}

func (w *walk) node(id ID) (*node, error) {
	if n := w.nodes[id]; n != nil {
		return n, nil
	}
	c, err := w.reader.Commit(id)
	if err := cmp.Or(err, w.budget.charge(w.reader)); err != nil {
		return nil, err
	}
	if w.bytes += int64(c.size); w.bytes > w.maxBytes {
		return nil, tooMany(w.maxBytes, "bytes of commits")
	}
	n := &node{Commit: c, date: c.Committer.When.Unix()}
	w.nodes[id] = n
	return n, nil
}

// step takes the newest commit from the queue, and passes its marks to its parents.
func (w *walk) step() (*node, error) {
	n := w.pop()
	err := w.paint(n.Parents, n.marks)
	if err == nil && len(n.Parents) > 0 {
		n.parentTree = w.nodes[n.Parents[0]].Tree
	}
	return n, err
}

func (w *walk) pop() *node {
	n := heap.Pop(&w.queue).(*node)
	if n.queued = false; n.marks&settled == 0 {
		w.unsettled--
	}
	return n
}

// A queue implements [heap.Interface].
type queue []*node

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(n any)   { *q = append(*q, n.(*node)) }

func (q queue) Less(i, j int) bool {
	return q[i].date > q[j].date || q[i].date == q[j].date && q[i].turn < q[j].turn
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
