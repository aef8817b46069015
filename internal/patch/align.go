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
	// reach holds, for each distance d and each diagonal -d, -d+2, ..., d,
	// how many lines of a the furthest path has passed, or -1.
	reach []int
	steps []point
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
	m.reach = m.reach[:0]
	var best point
	bestDistance := 0
	for d := 0; d <= maxDistance && best != (point{len(a), len(b)}); d++ {
		for k := -d; k <= d; k += 2 {
			x, _ := m.enter(d, k, len(a), len(b))
			for x >= 0 && x < len(a) && x-k < len(b) && bytes.Equal(a[x], b[x-k]) {
				x++
			}
			m.reach = append(m.reach, x)
			if x >= 0 && 2*x-k > best.x+best.y {
				best, bestDistance = point{x, x - k}, d
			}
		}
	}
	m.steps = m.steps[:0]
	for d, k := bestDistance, best.x-best.y; d >= 0; d-- {
		x := m.reach[cell(d, k)]
		m.steps = append(m.steps, point{x, x - k})
		_, k = m.enter(d, k, len(a), len(b))
	}
	return m.steps
}

// enter returns how far along diagonal k a path gets with its d-th edit, or -1
// if it would leave the width-by-height grid, and the diagonal it comes from.
func (m *aligner) enter(d, k, width, height int) (x, from int) {
	if d == 0 {
		return 0, 0
	}
	x = -1
	if k < d {
		if above := m.reach[cell(d-1, k+1)]; above >= 0 && above-k <= height {
			x, from = above, k+1
		}
	}
	if k > -d {
		if left := m.reach[cell(d-1, k-1)]; left >= 0 && left < width && left >= x {
			x, from = left+1, k-1
		}
	}
	return x, from
}

func cell(d, k int) int { return d*(d+1)/2 + (k+d)/2 }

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
