package guard

import (
	"bytes"
	"strings"

	"docket/internal/symbols"
)

// maxText is the most bytes of a guard that Text shows.
const maxText = 240

// A reader finds the guards in one side of a change, region by region.
type reader struct {
	*vocabulary
	src     []byte
	locator symbols.Locator
	tests   int // where the tests that the file holds start

	lexer symbols.Lexer
	// tokens holds the region's code, and after it whatever was looked ahead at.
	tokens  []symbols.Token
	region  int // how many of them lie in the region
	reached int // the end of the region's last token or comment
	clean   int // an offset outside comments and strings, at or past the last region

	counted, line int // the number of the line at an offset, for describe
	key           []byte
	terms         condition
}

func (r *reader) open(v *vocabulary, src []byte) {
	r.vocabulary, r.src, r.clean, r.counted, r.line = v, src, 0, 0, 1
	r.tests = symbols.InlineTests(v.lang, src)
	r.locator.Reset(v.lang, src)
}

// lead returns how far before offset the comment or string that holds it starts.
func (r *reader) lead(offset int) int {
	return offset - symbols.Resume(r.lang, r.src, r.clean, offset)
}

// seek starts a region at offset.
func (r *reader) seek(offset int) {
	r.lexer = symbols.NewLexer(r.lang, r.src, offset)
	r.tokens, r.region, r.reached = r.tokens[:0], 0, offset
}

// advance makes the region end at end, and returns by how many bytes its last
// token or comment runs over.
func (r *reader) advance(end int) int {
	var t symbols.Token
	for r.lexer.Skip() < end && r.lexer.Next(&t) {
		if r.reached = t.End(); t.Kind != symbols.Comment {
			r.tokens = append(r.tokens, t)
		}
	}
	r.region, r.clean = len(r.tokens), end
	return max(0, r.reached-end)
}

// has reports whether there is an i-th token, reading past the region if needed.
func (r *reader) has(i int) bool {
	return uint(i) < uint(len(r.tokens)) || i >= 0 && r.lookAhead(i)
}

func (r *reader) lookAhead(i int) bool {
	var t symbols.Token
	for i >= len(r.tokens) && r.lexer.Next(&t) {
		if t.Kind != symbols.Comment {
			r.tokens = append(r.tokens, t)
		}
	}
	return i < len(r.tokens)
}

// is reports whether the i-th token exists and is spelled text.
func (r *reader) is(i int, text string) bool { return r.has(i) && r.tokens[i].Is(text) }

// startsLine reports whether the i-th token, which exists, is the first on its line.
func (r *reader) startsLine(i int) bool {
	return i == 0 || r.tokens[i].Line > r.tokens[i-1].Line &&
		bytes.IndexByte(r.src[r.tokens[i-1].End():r.tokens[i].Offset], '\n') >= 0
}

// column returns the blanks before the i-th token, which starts a line.
func (r *reader) column(i int) int {
	before := r.src[:r.tokens[i].Offset]
	return len(before) - len(bytes.TrimRight(before, " \t"))
}

// describe fills in what is worth working out only for a guard that makes a
// row. It is called in order of offset.
func (r *reader) describe(seen *sighting, path string) {
	r.line += bytes.Count(r.src[r.counted:seen.shown.from], []byte{'\n'})
	r.counted = seen.shown.from
	seen.Path, seen.Line = path, r.line
	seen.Function = string(r.locator.FunctionAt(seen.shown.from))
	if seen.Function == "" {
		seen.Function = string(r.locator.StructAt(seen.shown.from))
	}
	seen.Text = r.text(seen)
}

// text shows a guard with its block up to the exit, or only with the exit if
// that would be too long.
func (r *reader) text(seen *sighting) string {
	header := r.oneLine(seen.shown.from, seen.shown.to)
	if seen.exit.len() == 0 {
		return header
	}
	block := r.oneLine(seen.shown.to, seen.exit.to)
	opener, closer := "", ""
	if strings.HasPrefix(block, "{") {
		opener, closer = "{ ", " }"
	}
	if len(header)+len(block) > maxText && seen.exit.to-seen.shown.to > seen.exit.len()+maxText/4 {
		block = opener + "... " + r.oneLine(seen.exit.from, seen.exit.to)
	}
	if r.lang == symbols.Ruby && !strings.HasPrefix(block, "then ") {
		header += ";"
	}
	if !strings.HasPrefix(block, ":") {
		header += " "
	}
	return header + block + closer
}

// oneLine returns the code between two offsets with one space for each gap.
func (r *reader) oneLine(start, end int) string {
	text := r.key[:0]
	var t, previous symbols.Token
	for lexer := symbols.NewLexer(r.lang, r.src[:end], start); len(text) <= maxText && lexer.Next(&t); {
		if t.Kind == symbols.Comment || t.Is(`\`) && r.lang != symbols.PHP {
			continue
		}
		brokenAtBracket := t.Line > previous.Line && (previous.Is("(") || t.Is(")") || t.Is("."))
		if previous.Is(",") && t.Nesting() < 0 {
			text = text[:len(text)-1]
		}
		if len(text) > 0 && t.Offset > previous.End() && !brokenAtBracket {
			text = append(text, ' ')
		}
		text, previous = append(text, t.Text[:min(len(t.Text), maxText+1)]...), t
	}
	r.key = text
	if len(text) > maxText {
		text = append(text[:maxText], "..."...)
	}
	if bytes.ContainsAny(text, "\r\n") { // in a string
		text = bytes.Join(bytes.Fields(text), []byte{' '})
	}
	return strings.ToValidUTF8(string(text), "?")
}
