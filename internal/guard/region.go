package guard

import (
	"bytes"
	"strings"

	"docket/internal/patch"
	"docket/internal/symbols"
)

// maxLinesBack is how far above an edit its statement, or the header of its
// block, is looked for.
const maxLinesBack = 24

// A region is a stretch of both contents that holds some edits and the start
// of every guard that they may affect. Between regions the contents are equal.
type region struct{ old, new extent }

type extent struct {
	start, end int
	changed    int // lines
}

// join returns the region from the start of g to the end of next.
func (g region) join(next region) region {
	return region{
		extent{g.old.start, next.old.end, g.old.changed + next.old.changed},
		extent{g.new.start, next.new.end, g.new.changed + next.new.changed},
	}
}

func (s *Scanner) appendRegions(regions []region, edits []patch.Edit) []region {
	var previous patch.Edit
	for _, e := range edits {
		// The lines above an edit are the same on both sides.
		lead := e.Old.Start - s.before.statementStart(e.Old.Start, previous.Old.End)
		if !s.after.lang.NeedsSemicolons() {
			lead = max(lead, e.New.Start-s.after.statementStart(e.New.Start, previous.New.End))
		}
		g := region{extent{e.Old.Start, e.Old.End, e.Old.Lines}, extent{e.New.Start, e.New.End, e.New.Lines}}
		if n := len(regions); lead > e.Old.Start-previous.Old.End { // the statement of the last edit goes on
			g, regions, lead = regions[n-1].join(g), regions[:n-1], 0
		}
		oldStart := min(g.old.start-lead, s.before.blockStart(e.Old))
		newStart := min(g.new.start-lead, s.after.blockStart(e.New))
		for n := len(regions); n > 0 && (oldStart < regions[n-1].old.end || newStart < regions[n-1].new.end); n-- {
			g, regions = regions[n-1].join(g), regions[:n-1]
		}
		lead = max(0, g.old.start-oldStart, g.new.start-newStart)
		g.old.start -= lead
		g.new.start -= lead
		regions, previous = append(regions, g), e
	}
	return regions
}

// blockStart returns where the header of the block starts that an exit in span
// leaves, since that exit makes the header a guard. Failing that it returns
// the start of span.
func (r *reader) blockStart(span patch.Span) int {
	indent, found := r.outermostExit(r.src[span.Start:span.End])
	for at, n := span.Start, 0; found && at > 0 && n < maxLinesBack; n++ {
		line := lineBefore(r.src, at)
		at -= len(line)
		if indentOf(line) < indent && len(r.codeOf(line)) > 0 {
			return r.statementStart(at, 0)
		}
	}
	return span.Start
}

// outermostExit returns the least indentation of the lines that start with an exit.
func (r *reader) outermostExit(text []byte) (indent int, found bool) {
	lines := 0
	for line := range bytes.Lines(text) {
		if lines++; lines > maxLinesBack {
			break
		}
		word := trimBlanks(line)
		for i, c := range word {
			if (c|0x20)-'a' >= 26 && c != '_' {
				word = word[:i]
				break
			}
		}
		if r.exits[string(word)] && (!found || indentOf(line) < indent) {
			indent, found = indentOf(line), true
		}
	}
	return indent, found
}

// statementStart returns the start of the line on which the statement begins
// that the line at start is part of. It may err on the early side, and stops
// once it has passed floor.
func (r *reader) statementStart(start, floor int) int {
	below := trimBlanks(r.src[start:])
	for at, n := start, 0; at > 0 && start >= floor && n < maxLinesBack; n++ {
		line := lineBefore(r.src, at)
		at -= len(line)
		code := r.codeOf(line)
		if len(code) == 0 {
			continue
		}
		if !continues(r.lang, code, below) {
			break
		}
		start, below = at, code
	}
	return start
}

// continues reports whether one statement runs from the line above into below.
func continues(lang symbols.Language, above, below []byte) bool {
	last := above[len(above)-1]
	switch {
	case lang.NeedsSemicolons():
		return last != ';' && last != '{' && last != '}'
	case strings.IndexByte(`,([&|=+-*%<>.\`, last) >= 0:
		return true
	case lang == symbols.JavaScript && last == '?':
		return true
	case len(below) > 0 && strings.IndexByte(")].&|?+-=<>!{", below[0]) >= 0:
		return true
	}
	return bytes.HasSuffix(above, []byte(" and")) || bytes.HasSuffix(above, []byte(" or")) ||
		bytes.HasPrefix(below, []byte("and ")) || bytes.HasPrefix(below, []byte("or "))
}

// codeOf returns a line without its blanks and the comments at its ends. It
// returns nothing of a directive, or of what looks like the inside of a comment.
func (r *reader) codeOf(line []byte) []byte {
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0, line[0] == '#' && r.lang == symbols.C:
		return nil
	case line[0] == '*' && (len(line) == 1 || line[1] == ' ' || line[1] == '/'):
		return nil
	case bytes.IndexByte(line, '/') < 0 && bytes.IndexByte(line, '#') < 0:
		return line
	}
	start, end := len(line), 0
	var t symbols.Token
	for lexer := symbols.NewLexer(r.lang, line, 0); lexer.Next(&t); {
		if t.Kind != symbols.Comment {
			start, end = min(start, t.Offset), t.End()
		}
	}
	return line[min(start, end):end]
}

// lineBefore returns the line that ends at offset, which is above 0.
func lineBefore(src []byte, offset int) []byte {
	return src[bytes.LastIndexByte(src[:offset-1], '\n')+1 : offset]
}

func trimBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

func indentOf(line []byte) int {
	blanks := line[:len(line)-len(trimBlanks(line))]
	return len(blanks) + 7*bytes.Count(blanks, []byte{'\t'})
}
