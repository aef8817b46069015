package patch

import (
	"bytes"
	"slices"
)

// maxDistance is the most added and removed lines that one round of alignment
// looks for. A longer stretch is aligned in rounds, each from the furthest
// point of the last, which keeps the time linear in its length.
const maxDistance = 128

// An aligner finds a shortest edit script with Myers' O(ND) algorithm.
type aligner struct {
	a, b [][]byte
	// reach holds, for each distance and each number of removed lines, how many
	// lines of a the furthest path has passed, or -1.
	reach  []int
	origin [2]int // the row before the first
	steps  []point
}

// A point is a number of lines passed in a and in b.
type point struct{ x, y int }

// appendEdits splits a stretch that differs into the edits within it.
func (m *aligner) appendEdits(edits []Edit, before, after []byte, stretch Edit) []Edit {
	if stretch.Old.Lines == 0 || stretch.New.Lines == 0 || stretch.Old.Lines+stretch.New.Lines == 2 {
		return appendJoined(edits, stretch)
	}
	a := slices.AppendSeq(m.a[:0], bytes.Lines(before[stretch.Old.Start:stretch.Old.End]))
	b := slices.AppendSeq(m.b[:0], bytes.Lines(after[stretch.New.Start:stretch.New.End]))
	m.a, m.b = a, b
	e := Edit{startOf(stretch.Old), startOf(stretch.New)}
	for len(a)+len(b) > 0 {
		// Equal lines lead from each step to one line short of the next.
		var at point
		for _, to := range slices.Backward(m.round(a, b)) {
			equal := min(to.x-at.x, to.y-at.y)
			e.Old.extend(a[at.x : to.x-equal])
			e.New.extend(b[at.y : to.y-equal])
			edits = appendJoined(edits, e)
			e.Old.extend(a[to.x-equal : to.x])
			e.New.extend(b[to.y-equal : to.y])
			e, at = Edit{endOf(e.Old), endOf(e.New)}, to
		}
		a, b = a[at.x:], b[at.y:]
	}
	return edits
}

// round returns a shortest path, last point first. Each point lies one added
// or removed line, and then any number of equal lines, past the one before.
func (m *aligner) round(a, b [][]byte) []point {
	m.reach = slices.Grow(m.reach[:0], rowStart(maxDistance+1))[:rowStart(maxDistance+1)]
	var best point
	bestDistance := 0
	for d := 0; d <= maxDistance && best != (point{len(a), len(b)}); d++ {
		last, row := m.row(d-1), m.row(d)
		// No path removes more lines than a has, or adds more than b has.
		fewest, most := max(0, d-len(b)), min(d, len(a))
		row[fewest], row[most+2] = -1, -1
		for removed := fewest; removed <= most; removed++ {
			k := 2*removed - d
			x, _ := enter(last, removed, len(a), len(b)+k)
			for x >= 0 && x < len(a) && x-k < len(b) && bytes.Equal(a[x], b[x-k]) {
				x++
			}
			row[removed+1] = x
			if x >= 0 && 2*x-k > best.x+best.y {
				best, bestDistance = point{x, x - k}, d
			}
		}
	}
	m.steps = m.steps[:0]
	for d, removed := bestDistance, (bestDistance+best.x-best.y)/2; d >= 0; d-- {
		x, k := m.row(d)[removed+1], 2*removed-d
		m.steps = append(m.steps, point{x, x - k})
		_, removed = enter(m.row(d-1), removed, len(a), len(b)+k)
	}
	return m.steps
}

// row returns the reach of the paths with d edits, by their number of removed
// lines plus one. The cells at both ends of those in use hold -1.
func (m *aligner) row(d int) []int {
	if d < 0 {
		m.origin = [2]int{-1, 0}
		return m.origin[:]
	}
	return m.reach[rowStart(d):rowStart(d+1)]
}

func rowStart(d int) int { return d * (d + 5) / 2 }

// enter returns how many lines of a the furthest path has passed just after its
// next edit, or -1 if it would leave the grid, and how many lines it had removed
// before. Its diagonal leaves the grid at width on the right and at bottom below.
func enter(last []int, removed, width, bottom int) (x, from int) {
	x = last[removed+1]
	if x > bottom {
		x = -1
	}
	if left := last[removed]; left >= 0 && left < width && left >= x {
		return left + 1, removed - 1
	}
	return x, removed
}

func startOf(s Span) Span { return Span{Start: s.Start, End: s.Start, Line: s.Line} }

func endOf(s Span) Span { return Span{Start: s.End, End: s.End, Line: s.Line + s.Lines} }

func (s *Span) extend(lines [][]byte) {
	for _, line := range lines {
		s.End += len(line)
	}
	s.Lines += len(lines)
}

// appendJoined drops an empty edit, and joins one to the edit that it touches.
func appendJoined(edits []Edit, e Edit) []Edit {
	if e.Old.Lines+e.New.Lines == 0 {
		return edits
	}
	if n := len(edits); n > 0 && edits[n-1].Old.End == e.Old.Start {
		last := &edits[n-1]
		last.Old.End, last.Old.Lines = e.Old.End, last.Old.Lines+e.Old.Lines
		last.New.End, last.New.Lines = e.New.End, last.New.Lines+e.New.Lines
		return edits
	}
	return append(edits, e)
}
