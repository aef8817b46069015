// Package journal sums up the ledger's log: how the backlog has moved, how soon
// cases were answered, and how the rules' verdicts have held up under review.
package journal

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// A Journal holds the course of every case in a few bytes each. The log only
// grows, so each look at the journal reads just the events since the last one,
// whichever process wrote them. Its zero value is ready, and safe for concurrent use.
type Journal struct {
	mu sync.Mutex
	// read is the last event that was read, and marked the last that the courses'
	// merged and confidential flags are known to be newer than.
	read, marked int64
	// courses is indexed by case id.
	courses []course
	turns   []turn
}

// A course is what the log says of one case. Times are Unix seconds, or 0.
type course struct {
	// opened is when it first needed a person, and answered when one first acted.
	opened, answered uint32
	open, filtered   bool
	review           review
	confidential     bool
	// merged cases count only through their heir.
	merged bool
}

// A review is what a person made of a rule's verdict.
type review uint8

const (
	unreviewed review = iota
	upheld
	overturned
)

// A turn is a case entering or leaving the open state.
type turn struct {
	id cases.ID
	// day counts from 1970.
	day    uint16
	opened bool
}

// catchUp reads the new events. The caller holds mu.
func (j *Journal) catchUp(ctx context.Context, r ledger.Reader) error {
	for entry, err := range r.Entries(ctx, j.read) {
		if err != nil {
			return fmt.Errorf("read the log: %w", err)
		}
		j.add(entry)
	}
	if j.marked == j.read {
		return nil
	}
	return j.mark(ctx, r)
}

func (j *Journal) course(id cases.ID) *course {
	if missing := int(id) + 1 - len(j.courses); missing > 0 {
		j.courses = append(j.courses, make([]course, missing)...)
	}
	return &j.courses[id]
}

func (j *Journal) add(e ledger.Entry) {
	j.read = e.Seq
	c, at := j.course(e.Case), uint32(e.At.Unix()) //nolint:gosec // it fits until 2106
	if c.opened != 0 && c.answered == 0 && !e.ByRule && isResponse(e.Type) {
		c.answered = at
	}
	open := e.State == cases.Open
	if open != c.open {
		j.turns = append(j.turns, turn{e.Case, dayOf(e.At), open})
	}
	if open && c.opened == 0 {
		c.opened = at
	}
	switch {
	case e.Type == cases.EventUpheld:
		c.review = upheld
	case e.Type == cases.EventOverturned:
		c.review = overturned
	case e.Type == cases.EventUndone && e.State == cases.Filtered:
		c.review = unreviewed
	}
	c.open, c.filtered = open, e.State == cases.Filtered
}

// isResponse reports whether an event answers a case, as a note or a new owner
// does not.
func isResponse(t cases.EventType) bool {
	return t == cases.EventDecided || t == cases.EventApproved || t == cases.EventOverridden || t == cases.EventReplied
}

// mark notes which cases are merged or confidential now, which their events do not say.
func (j *Journal) mark(ctx context.Context, r ledger.Reader) error {
	// A merged case is not listed as confidential, so that list is read first.
	confidential, err := r.Confidential(ctx)
	if err != nil {
		return err
	}
	merged, err := r.Merged(ctx)
	if err != nil {
		return err
	}
	for i := range j.courses {
		j.courses[i].confidential = false
	}
	for _, id := range confidential {
		j.course(id).confidential = true
	}
	for _, id := range merged {
		j.course(id).merged = true
	}
	j.marked = j.read
	return nil
}

func (c *course) counts(publicOnly bool) bool { return !c.merged && (!c.confidential || !publicOnly) }

// counted yields the courses of all cases, or of the public ones.
func (j *Journal) counted(publicOnly bool) iter.Seq2[cases.ID, *course] {
	return func(yield func(cases.ID, *course) bool) {
		for i := range j.courses {
			if c := &j.courses[i]; c.counts(publicOnly) && !yield(cases.ID(i), c) {
				return
			}
		}
	}
}

// Reviews says how the verdicts of the rules have held up.
type Reviews struct {
	// Upheld and Overturned count the filtered cases that a person has looked at.
	Upheld, Overturned int
}

// Reviewed counts the verdicts that a person has looked at.
func (r Reviews) Reviewed() int { return r.Upheld + r.Overturned }

// Rate is the share of the reviewed verdicts that were overturned, from 0 to 1.
func (r Reviews) Rate() float64 { return float64(r.Overturned) / float64(max(r.Reviewed(), 1)) }

// Reviews counts the reviews of filtered cases, and lists those that have had none.
func (j *Journal) Reviews(ctx context.Context, r ledger.Reader, publicOnly bool) (reviews Reviews, unseen []cases.ID, _ error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.catchUp(ctx, r); err != nil {
		return Reviews{}, nil, err
	}
	for id, c := range j.counted(publicOnly) {
		switch {
		case c.review == upheld:
			reviews.Upheld++
		case c.review == overturned:
			reviews.Overturned++
		case c.filtered:
			unseen = append(unseen, id)
		}
	}
	return reviews, unseen, nil
}
