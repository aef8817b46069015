// Package patch finds the lines in which two contents differ, and prints them
// as a unified diff.
//
// It is built for whole histories, where files are large and changes small.
// Equal stretches are skipped by comparing memory, and only the lines between
// them are hashed and aligned. The result is always a correct diff, and nearly
// always a shortest one.
package patch

import "bytes"

// A Span is a run of whole lines in one content. It may be empty.
type Span struct {
	Start, End int // byte offsets
	Line       int // the number of the line at Start, from 1
	Lines      int
}

// An Edit replaces some lines of the old content by some of the new.
type Edit struct{ Old, New Span }

// Count returns how many lines the edits add and remove.
func Count(edits []Edit) (added, removed int) {
	for _, e := range edits {
		added += e.New.Lines
		removed += e.Old.Lines
	}
	return added, removed
}

// A Differ compares contents and keeps its buffers between calls. The zero
// value is ready; it serves one goroutine at a time.
type Differ struct {
	edits   []Edit
	anchors anchorTable
	aligner aligner
}

// Diff returns the edits that turn before into after, in order.
func Diff(before, after []byte) []Edit { return new(Differ).Diff(before, after) }

// Diff is the package's Diff. Its result is valid until the next call.
func (d *Differ) Diff(before, after []byte) []Edit {
	d.edits = d.edits[:0]
	a, b := Span{Line: 1}, Span{Line: 1}
	for {
		same := commonLines(before[a.Start:], after[b.Start:])
		if a.Start+same == len(before) && b.Start+same == len(after) {
			return d.edits
		}
		lines := countLines(before[a.Start : a.Start+same])
		a.Start, a.Line = a.Start+same, a.Line+lines
		b.Start, b.Line = b.Start+same, b.Line+lines

		skipA, skipB := d.anchors.nearest(before[a.Start:], after[b.Start:])
		a.End, b.End = a.Start+skipA, b.Start+skipB
		a.Lines, b.Lines = countLines(before[a.Start:a.End]), countLines(after[b.Start:b.End])
		d.edits = d.aligner.appendEdits(d.edits, before, after, Edit{a, b})
		a.Start, a.Line = a.End, a.Line+a.Lines
		b.Start, b.Line = b.End, b.Line+b.Lines
	}
}

// commonLines returns the length of the whole lines that a and b start with.
func commonLines(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for _, step := range [...]int{2048, 128, 8, 1} {
		for n+step <= limit && bytes.Equal(a[n:n+step], b[n:n+step]) {
			n += step
		}
	}
	if n == len(a) && n == len(b) {
		return n
	}
	return bytes.LastIndexByte(a[:n], '\n') + 1
}

// countLines also counts a last line that has no line feed.
func countLines(text []byte) int {
	n := bytes.Count(text, []byte{'\n'})
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}

// lineEnd returns the offset past the line that holds offset.
func lineEnd(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
