package fold

import (
	"cmp"
	"fmt"
	"slices"

	"docket/internal/cases"
)

// ReproPending opens the remark on a confirmed bug whose newest copy is inconclusive.
const ReproPending = "Open — repro pending on new snapshot"

// Finish gives each bug its verdict, and returns them from the newest folder down.
func (f *Fold) Finish() []*Bug {
	for _, bug := range f.bugs {
		p := cases.Progression{
			Standing: bug.steps[0].standing, FirstPass: bug.firstPass, LastPass: bug.steps[0].pass,
			Archived: bug.archived, Attempts: bug.attempts,
		}
		bug.Finding = bug.newest
		f.weighAncestor(bug, &p)
		p.Change = bug.change(p, f.passes[0])
		bug.Finding.Progression = p
	}
	return f.bugs
}

// weighAncestor lets the last verdict before the newest copy have its say.
func (f *Fold) weighAncestor(b *Bug, p *cases.Progression) {
	remark := func(format string, args ...any) { p.Remarks = append(p.Remarks, fmt.Sprintf(format, args...)) }
	was := b.ancestor
	switch {
	case b.ancestorFinding != nil && (!b.isDuplicate() || !f.standsIn(b.newest.DuplicateOf)):
		b.Finding, p.Standing = b.ancestorFinding, cases.StandingOpen
		b.steps[0].standing = cases.StandingUnconfirmed
		latest := string(cmp.Or(b.newest.Repro.Status, "no reproduction"))
		if b.isDuplicate() {
			latest = "a duplicate, but of no confirmed finding"
		}
		remark("%s. Shown as confirmed in pass %d; pass %d records %s.", ReproPending, was.pass, p.LastPass, latest)
		if !slices.Equal(b.newest.Locations, b.Finding.Locations) {
			p.Moved = b.newest.Locations
		}
	case p.Standing == cases.StandingDismissed && was.standing == cases.StandingOpen:
		p.Reversed = true
		remark("Confirmed in pass %d, and ruled %s in pass %d.", was.pass, b.newest.Dismissal, p.LastPass)
	case p.Standing == cases.StandingUnconfirmed && was.standing == cases.StandingResolved:
		remark("Possible regression: resolved in pass %d, and reported again in pass %d.", was.pass, p.LastPass)
	case p.Standing == cases.StandingOpen && was.standing == cases.StandingResolved:
		remark("Regression: resolved in pass %d, and confirmed again in pass %d.", was.pass, p.LastPass)
	}
}

// standsIn reports whether the finding that a duplicate points at has a verdict
// of its own, so that closing the duplicate loses no confirmed bug.
func (f *Fold) standsIn(id string) bool {
	original := f.Original(id)
	return original != nil && (original.steps[0].standing != cases.StandingUnconfirmed || original.ancestorFinding != nil)
}

// change compares a bug with the time before the latest pass that has findings.
func (b *Bug) change(p cases.Progression, latest int) cases.Change {
	current, wasResolved := p.LastPass == latest, b.ancestor.standing == cases.StandingResolved
	switch {
	case p.Standing == cases.StandingResolved && current && !wasResolved:
		return cases.ChangeResolved
	case p.Standing != cases.StandingOpen:
		return ""
	case current && wasResolved:
		return cases.ChangeRegressed
	case p.FirstPass >= latest:
		return cases.ChangeNew
	}
	return cases.ChangeStillOpen
}

// A Point counts the bugs by their standing at the end of a pass.
type Point struct {
	Pass        int `json:"pass"`
	Open        int `json:"open"`
	Resolved    int `json:"resolved"`
	Unconfirmed int `json:"unconfirmed"`
}

func (p *Point) add(standing cases.Standing, n int) {
	switch standing {
	case cases.StandingOpen:
		p.Open += n
	case cases.StandingResolved:
		p.Resolved += n
	case cases.StandingUnconfirmed:
		p.Unconfirmed += n
	case cases.StandingDismissed:
	}
}

// Trend returns a point for each pass that has findings, oldest first. It is
// called after [Fold.Finish].
func (f *Fold) Trend() []Point {
	passes := slices.Compact(slices.Sorted(slices.Values(f.passes)))
	points := make([]Point, len(passes))
	for _, bug := range f.bugs {
		var standing cases.Standing
		i := 0
		for n, s := range slices.Backward(bug.steps) {
			if n == 0 {
				s.standing = bug.Finding.Standing
			} else if s.standing == cases.StandingUnconfirmed && standing == cases.StandingOpen {
				continue
			}
			at, _ := slices.BinarySearch(passes, s.pass)
			i = max(i, at)
			points[i].add(standing, -1)
			points[i].add(s.standing, +1)
			standing = s.standing
		}
	}
	var sum Point
	for i, delta := range points {
		sum = Point{passes[i], sum.Open + delta.Open, sum.Resolved + delta.Resolved, sum.Unconfirmed + delta.Unconfirmed}
		points[i] = sum
	}
	return points
}
