package desk

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// A journal holds the course of every case in a few bytes each. The log only
// grows, so each look at the journal reads just the events since the last one,
// whichever process wrote them.
type journal struct {
	mu   sync.Mutex
	read int64
	// merges is set while the courses lack a merge that was read.
	merges bool
	// courses is indexed by case id.
	courses []course
	turns   []turn
}

// A course is what the log says of one case. Times are Unix seconds, or 0.
type course struct {
	// opened is when it first needed a person, and answered when one first acted.
	opened, answered int64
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
	at     int64
	id     cases.ID
	opened bool
}

// consult brings the journal up to date, and lends it to look.
func (d *Desk) consult(ctx context.Context, look func(*journal)) error {
	j := &d.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	for entry, err := range d.ledger.Entries(ctx, j.read) {
		if err != nil {
			return fmt.Errorf("read the log: %w", err)
		}
		j.add(entry)
	}
	if j.merges {
		if err := j.dropMerged(ctx, d.ledger.Reader); err != nil {
			return err
		}
	}
	look(j)
	return nil
}

func (j *journal) course(id cases.ID) *course {
	if missing := int(id) + 1 - len(j.courses); missing > 0 {
		j.courses = append(j.courses, make([]course, missing)...)
	}
	return &j.courses[id]
}

func (j *journal) add(e ledger.Entry) {
	j.read, j.merges = e.Seq, j.merges || e.Type == cases.EventMerged
	c, at := j.course(e.Case), e.At.Unix()
	if c.opened != 0 && c.answered == 0 && !e.ByRule && isResponse(e.Type) {
		c.answered = at
	}
	open := e.State == cases.Open
	if open != c.open {
		j.turns = append(j.turns, turn{at, e.Case, open})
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
	c.open, c.filtered, c.confidential = open, e.State == cases.Filtered, e.Confidential
}

// isResponse reports whether an event answers a case, as a note or a new owner
// does not.
func isResponse(t cases.EventType) bool {
	return t == cases.EventDecided || t == cases.EventApproved || t == cases.EventOverridden || t == cases.EventReplied
}

func (j *journal) dropMerged(ctx context.Context, r ledger.Reader) error {
	ids, err := r.Merged(ctx)
	for _, id := range ids {
		j.course(id).merged = true
	}
	j.merges = err != nil
	return err
}

func (c *course) visibleTo(who Person) bool { return !c.merged && (!c.confidential || !who.PublicOnly) }

// visible yields the courses of the cases that a person may see.
func (j *journal) visible(who Person) iter.Seq2[cases.ID, *course] {
	return func(yield func(cases.ID, *course) bool) {
		for i := range j.courses {
			if c := &j.courses[i]; c.visibleTo(who) && !yield(cases.ID(i), c) {
				return
			}
		}
	}
}
