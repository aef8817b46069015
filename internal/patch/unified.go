package patch

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// contextLines is how many unchanged lines Unified shows around a change.
const contextLines = 3

// A Hunk is a group of nearby edits. Its spans include the lines around them.
type Hunk struct {
	Old, New Span
	Edits    []Edit
}

// Hunks groups the edits of before, with context unchanged lines on each side.
func Hunks(before []byte, edits []Edit, context int) []Hunk {
	var hunks []Hunk
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].Old.Line-endOf(edits[n-1].Old).Line <= 2*context {
			n++
		}
		first, last := edits[0], edits[n-1]
		start, end := first.Old.Start, last.Old.End
		for range context {
			start = bytes.LastIndexByte(before[:max(start-1, 0)], '\n') + 1
			end = lineEnd(before, end)
		}
		lead, trail := before[start:first.Old.Start], before[last.Old.End:end]
		hunks = append(hunks, Hunk{cover(first.Old, last.Old, lead, trail), cover(first.New, last.New, lead, trail), edits[:n]})
		edits = edits[n:]
	}
	return hunks
}

func cover(first, last Span, lead, trail []byte) Span {
	line := first.Line - countLines(lead)
	return Span{first.Start - len(lead), last.End + len(trail), line, endOf(last).Line + countLines(trail) - line}
}

// Unified returns the change as git prints it, from the "---" line on, or ""
// if the contents are equal. An empty path means that the file is absent on
// that side. The contents are copied as they are, control characters included.
func Unified(oldPath, newPath string, before, after []byte) string {
	hunks := Hunks(before, Diff(before, after), contextLines)
	if len(hunks) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", label("a/", oldPath), label("b/", newPath))
	for _, h := range hunks {
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(h.Old), lineRange(h.New))
		at := h.Old.Start
		for _, e := range h.Edits {
			writeLines(&out, ' ', before[at:e.Old.Start])
			writeLines(&out, '-', before[e.Old.Start:e.Old.End])
			writeLines(&out, '+', after[e.New.Start:e.New.End])
			at = e.Old.End
		}
		writeLines(&out, ' ', before[at:h.Old.End])
	}
	return out.String()
}

// label quotes a path that could otherwise pass for more lines of the diff.
func label(prefix, path string) string {
	if path == "" {
		return "/dev/null"
	}
	if quoted := strconv.Quote(prefix + path); len(quoted) != len(prefix)+len(path)+2 {
		return quoted
	}
	return prefix + path
}

func lineRange(s Span) string {
	switch s.Lines {
	case 0:
		return fmt.Sprintf("%d,0", s.Line-1)
	case 1:
		return strconv.Itoa(s.Line)
	}
	return fmt.Sprintf("%d,%d", s.Line, s.Lines)
}

func writeLines(out *strings.Builder, mark byte, text []byte) {
	for line := range bytes.Lines(text) {
		out.WriteByte(mark)
		out.Write(line)
		if line[len(line)-1] != '\n' {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
