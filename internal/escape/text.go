// Package escape keeps outside text as text wherever it is shown. There is one
// function for each destination: apply it once, last, after any redaction and
// truncation.
//
// A function that finds nothing to change returns its argument and does not
// allocate.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terminal makes text of any number of lines safe to print. Line endings
// become LF and tabs stay. Other control characters, characters that reorder or
// hide text, and bytes that are not UTF-8 are spelled out, as in `\x1b` or
// `\u202e`, so that a reader sees that they were there.
func Terminal(s string) string {
	out := editor{text: s}
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c <= '~' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case strings.HasPrefix(s[i:], "\r\n"):
			out.replace(i, i+1, "")
		case r == '\r' || r == '\u2028' || r == '\u2029':
			out.replace(i, i+size, "\n")
		case size == 1:
			out.replace(i, i+1, fmt.Sprintf(`\x%02x`, s[i]))
		case isTag(r):
			out.replace(i, i+size, fmt.Sprintf(`\U%08x`, r))
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			out.replace(i, i+size, fmt.Sprintf(`\u%04x`, r))
		}
		i += size
	}
	return out.String()
}

// isTag reports whether r is in Unicode's invisible copy of ASCII.
func isTag(r rune) bool { return 0xE0000 <= r && r <= 0xE007F }

// Line is [Terminal] for one line: each run of white space becomes one space,
// and none is left at either end.
func Line(s string) string {
	if !isFolded(s) {
		s = strings.Join(strings.Fields(s), " ")
	}
	return Terminal(s)
}

func isFolded(s string) bool {
	afterSpace := true
	for _, r := range s {
		space := unicode.IsSpace(r)
		if space && (afterSpace || r != ' ') {
			return false
		}
		afterSpace = space
	}
	return !afterSpace
}

// Cell is [Terminal] for a spreadsheet: text that would be read as a formula
// gets a leading apostrophe. Quoting is left to the CSV writer.
func Cell(s string) string {
	s = Terminal(s)
	visible := strings.TrimLeftFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)
	})
	first, _ := utf8.DecodeRuneInString(visible)
	if strings.ContainsRune("=+-@＝＋－＠", first) || strings.IndexAny(s, "\t\n") == 0 {
		return "'" + s
	}
	return s
}

// Truncate cuts s to at most maxRunes runes. If it cuts, the last one is an
// ellipsis.
func Truncate(s string, maxRunes int) string {
	if maxRunes <= 0 {
		return ""
	}
	runes, last := 0, 0
	for i := range s {
		if runes == maxRunes {
			return strings.TrimRightFunc(s[:last], unicode.IsSpace) + "…"
		}
		runes, last = runes+1, i
	}
	return s
}

// An editor replaces parts of a text from left to right, and copies the text
// only if there is one.
type editor struct {
	text   string
	edited []byte
	done   int // text[:done] is accounted for in edited
}

func (e *editor) replace(start, end int, with string) {
	if e.edited == nil {
		e.edited = make([]byte, 0, len(e.text)+len(e.text)/8+len(with))
	}
	e.edited = append(append(e.edited, e.text[e.done:start]...), with...)
	e.done = end
}

func (e *editor) insert(at int, text string) { e.replace(at, at, text) }

func (e *editor) String() string {
	if e.edited == nil {
		return e.text
	}
	return string(e.edited) + e.text[e.done:]
}
