package surface

import (
	"slices"
	"strings"
	"unicode"

	"docket/internal/symbols"
)

// A span is a run of tokens.
type span []symbols.Token

// maxBracket is the most tokens that are searched for a closing bracket, so that
// a file of opening ones takes linear time.
const maxBracket = 30_000

// word returns the text of a token, or "" past either end.
func (s span) word(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return string(s[i].Text)
}

// is reports whether the tokens from i on are spelled so.
func (s span) is(i int, texts ...string) bool {
	if i < 0 || i+len(texts) > len(s) {
		return false
	}
	for j, text := range texts {
		if !s[i+j].Is(text) {
			return false
		}
	}
	return true
}

// find returns the index of the first run of tokens spelled so, or -1.
func (s span) find(texts ...string) int {
	for i := range s {
		if s.is(i, texts...) {
			return i
		}
	}
	return -1
}

// has reports whether any token is spelled as one of texts.
func (s span) has(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return s.find(text) >= 0 })
}

// lineStart returns the index of the first token on or after a line.
func (s span) lineStart(line int) int {
	i, _ := slices.BinarySearchFunc(s, line, func(t symbols.Token, line int) int { return int(t.Line) - line })
	return i
}

// closing returns the index of the bracket that closes the one at open, or open
// if none does.
func (s span) closing(open int) int {
	depth := 0
	for i := open; i < min(len(s), open+maxBracket); i++ {
		if depth += s[i].Nesting(); depth <= 0 {
			return i
		}
	}
	return open
}

// inside returns what lies between the bracket at open and its match.
func (s span) inside(open int) span {
	if end := s.closing(open); end > open {
		return s[open+1 : end]
	}
	return nil
}

// split cuts at each separator outside brackets, and drops empty parts.
func (s span) split(separator string) []span { return s.splitNested(separator, false) }

// declarations cuts a list of typed names at commas, but not those in a generic type.
func (s span) declarations() []span { return s.splitNested(",", true) }

func (s span) splitNested(separator string, generics bool) []span {
	var parts []span
	start, angles := 0, 0
	for i := 0; i <= len(s); i++ {
		switch {
		case i == len(s) || angles <= 0 && s[i].Is(separator):
			if i > start {
				parts = append(parts, s[start:i])
			}
			start, angles = i+1, 0
		case s[i].Nesting() > 0:
			i = s.closing(i)
		case generics && s[i].Kind == symbols.Operator && !s[i].Is("->"):
			angles += strings.Count(s.word(i), "<") - strings.Count(s.word(i), ">")
		}
	}
	return parts
}

// calls lists the calls in s, in order.
func (s span) calls() []call {
	var calls []call
	for i := range s {
		if s[i].Kind != symbols.Word || !s.is(i+1, "(") {
			continue
		}
		c := call{name: s.word(i), line: int(s[i].Line), args: s.inside(i + 1)}
		if s.is(i-1, ".") || s.is(i-1, "::") || s.is(i-1, "->") {
			c.qualifier = s.word(i - 2)
		}
		switch c.name {
		case "if", "for", "while", "switch", "return", "func", "function", "match", "sizeof", "catch":
		default:
			calls = append(calls, c)
		}
	}
	return calls
}

// literal returns the content of a string token, and whether the token is one.
func (s span) literal(i int) (string, bool) {
	if i >= len(s) || s[i].Kind != symbols.String {
		return "", false
	}
	return strings.Trim(strings.TrimLeft(s.word(i), "rbf"), "\"'`"), true
}

// Identifiers returns the words of a text as a programming language would cut them.
func Identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Snake spells a name in lower case, with underscores between its words.
func Snake(name string) string {
	var out strings.Builder
	previous := '_'
	for _, r := range name {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}

// says reports whether a name holds one of some words, which spaces separate and
// which may have underscores themselves. A plural counts.
func says(name, words string) bool {
	name = "_" + Snake(name) + "_"
	for word := range strings.FieldsSeq(words) {
		for rest := name; ; {
			at := strings.Index(rest, word)
			if at < 0 {
				break
			}
			after := rest[at+len(word):]
			if at > 0 && rest[at-1] == '_' && (strings.HasPrefix(after, "_") || strings.HasPrefix(after, "s_")) {
				return true
			}
			rest = after
		}
	}
	return false
}
