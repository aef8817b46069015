// Package fold reduces the copies of findings from all passes of a review to one
// bug each. It would sooner list a bug twice than lose one.
//
// Two copies are the same bug if they have the same id, or else the same lineage,
// the same signature and one location in common, line included. A copy is compared
// only with bugs from newer folders, so no two findings of one folder merge with
// each other, and the second rule only with a bug's newest copy, so it never chains.
package fold

import (
	"cmp"
	"slices"

	"docket/internal/cases"
)

// Judge returns the standing of one copy, taken alone.
func Judge(f *cases.Finding) cases.Standing {
	traced := f.Repro.Status == cases.StaticallyConfirmed && f.Repro.Trace != ""
	remedied := f.Patch.Status == cases.PatchVerified || f.Patch.Status == cases.PatchProposed
	switch {
	case f.Dismissal != "":
		return cases.StandingDismissed
	case f.Repro.Status == cases.FailedToReproduce, !f.Chain && f.Repro.Status != cases.Reproduced && !traced:
		return cases.StandingUnconfirmed
	case remedied && f.Patch.Reattack != cases.ReattackBypassed:
		return cases.StandingResolved
	}
	return cases.StandingOpen
}

// A Bug is all the copies of one finding.
type Bug struct {
	// Finding is the copy to show. [Fold.Finish] sets it, and its progression.
	Finding *cases.Finding
	// FirstID is the id under which the bug was first seen.
	FirstID string
	// Twin is set if another file of the same folder has the same id.
	Twin bool

	order     int
	newest    *cases.Finding
	archived  bool
	firstPass int
	attempts  int
	// steps has one entry for each copy, newest first.
	steps []step
	// ancestor is the newest older copy with a verdict. Its finding is kept only
	// where it may have to be shown.
	ancestor        step
	ancestorFinding *cases.Finding
}

type step struct {
	pass     int
	standing cases.Standing
}

// A likeness is what two copies with different ids must share.
type likeness struct{ lineage, signature, location string }

// A Fold takes the folders of a review, newest first. It keeps at most two copies
// of each bug. The zero value is not usable: call [New].
type Fold struct {
	bugs       []*Bug
	byID       map[string]*Bug
	byLikeness map[likeness]*Bug
	passes     []int
	older      int
}

// New returns an empty fold.
func New() *Fold { return &Fold{byID: map[string]*Bug{}, byLikeness: map[likeness]*Bug{}} }

// Add takes over the findings of one folder, which is older than all before it.
func (f *Fold) Add(pass int, archived bool, findings []*cases.Finding) {
	if len(findings) > 0 {
		f.passes = append(f.passes, pass)
	}
	type match struct {
		bug     *Bug
		finding *cases.Finding
	}
	var open, others []match
	var fresh []*cases.Finding
	for _, finding := range findings {
		switch bug := f.match(finding); {
		case bug == nil:
			fresh = append(fresh, finding)
		case Judge(finding) == cases.StandingOpen:
			open = append(open, match{bug, finding})
		default:
			others = append(others, match{bug, finding})
		}
	}
	// Where copies in one folder disagree about a bug, the open one counts.
	for _, m := range slices.Concat(open, others) {
		m.bug.absorb(pass, m.finding)
		f.byID[m.finding.ID] = m.bug
		f.older++
	}
	for _, finding := range fresh {
		f.start(pass, archived, finding)
	}
}

func (f *Fold) match(finding *cases.Finding) *Bug {
	if bug := f.byID[finding.ID]; bug != nil {
		return bug
	}
	var best *Bug
	for _, location := range finding.Locations {
		bug := f.byLikeness[likeness{finding.Lineage, finding.Signature, location}]
		if bug != nil && (best == nil || bug.order < best.order) {
			best = bug
		}
	}
	return best
}

func (f *Fold) start(pass int, archived bool, finding *cases.Finding) {
	bug := &Bug{order: len(f.bugs), newest: finding, archived: archived, firstPass: pass, Twin: f.byID[finding.ID] != nil}
	bug.record(pass, finding)
	f.bugs = append(f.bugs, bug)
	if !bug.Twin {
		f.byID[finding.ID] = bug
	}
	// A duplicate resembles the very finding that it points at, and must not hide it.
	if finding.Lineage == "" || finding.Signature == "" || finding.Dismissal == cases.DuplicateEntry {
		return
	}
	for _, location := range finding.Locations {
		if key := (likeness{finding.Lineage, finding.Signature, location}); f.byLikeness[key] == nil {
			f.byLikeness[key] = bug
		}
	}
}

func (b *Bug) record(pass int, finding *cases.Finding) {
	if len(b.steps) == 0 || pass != b.steps[len(b.steps)-1].pass {
		b.FirstID = finding.ID
	}
	b.steps = append(b.steps, step{pass, Judge(finding)})
	b.firstPass = min(b.firstPass, pass, cmp.Or(finding.FirstPass, pass))
	b.attempts = max(b.attempts, finding.Attempts)
}

func (b *Bug) absorb(pass int, finding *cases.Finding) {
	b.record(pass, finding)
	last := &b.steps[len(b.steps)-1]
	if finding.Dismissal == cases.DuplicateEntry {
		// It says nothing of whether the bug is real.
		last.standing = cases.StandingUnconfirmed
	}
	if b.ancestor.standing != "" || last.standing == cases.StandingUnconfirmed {
		return
	}
	b.ancestor = *last
	if last.standing == cases.StandingOpen && (b.steps[0].standing == cases.StandingUnconfirmed || b.isDuplicate()) {
		b.ancestorFinding = finding
	}
}

func (b *Bug) isDuplicate() bool { return b.newest.Dismissal == cases.DuplicateEntry }

// Find returns the bug that has a copy with an id, or nil.
func (f *Fold) Find(id string) *Bug { return f.byID[id] }

// Older counts the copies that a newer one of the same bug stands for.
func (f *Fold) Older() int { return f.older }

// MaxHops is how many times duplicate_of is followed.
const MaxHops = 5

// Original returns the bug that is no duplicate to which an id leads, or nil.
func (f *Fold) Original(id string) *Bug {
	for range MaxHops + 1 {
		bug := f.byID[id]
		if bug == nil || !bug.isDuplicate() {
			return bug
		}
		id = bug.newest.DuplicateOf
	}
	return nil
}
