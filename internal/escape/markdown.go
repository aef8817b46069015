package escape

import (
	"strings"

	"docket/internal/caseless"
)

// zeroWidthSpace breaks up mentions, references and mail addresses. A backslash
// cannot: GitHub looks for them in the text that Markdown has rendered.
const zeroWidthSpace = "\u200b"

// Markdown is [Line] for inline text in GitHub's Markdown, whether in a
// paragraph, heading, list item or table cell. No markup, HTML, link, image,
// mention or reference in s takes effect. Punctuation that means nothing where
// it stands is left alone, so that the source stays readable.
func Markdown(s string) string {
	s = Line(s)
	out := editor{text: s}
	for i := range len(s) {
		if isAlphanumeric(s[i]) || s[i] == ' ' {
			continue
		}
		before, after := s[:i], s[i+1:]
		switch {
		case opensReference(before, s[i], after):
			out.insert(i+1, zeroWidthSpace)
		case s[i] == '<' && opensTag(after):
			// Unlike a backslash, an entity also holds inside an HTML block.
			out.replace(i, i+1, "&lt;")
		case isMarkup(before, s[i], after):
			out.insert(i, `\`)
		}
	}
	return out.String()
}

// opensReference reports whether c is the sign in @name, #1 or GH-1.
func opensReference(before string, c byte, after string) bool {
	switch c {
	case '@':
		return after != "" && after[0] != ' '
	case '#':
		return isDigit(first(after))
	case '-':
		return isDigit(first(after)) && caseless.HasSuffix(before, "gh")
	}
	return false
}

// opensTag reports whether a "<" is more than a comparison, as in "< 1.2".
func opensTag(after string) bool {
	next := first(after)
	return next != ' ' && next != '=' && !isDigit(next)
}

// isMarkup reports whether c could have a meaning between before and after.
func isMarkup(before string, c byte, after string) bool {
	switch c {
	case '\\', '`', '*', '[', ']', '|', '~', '$':
		return true
	case '_':
		return !isAlphanumeric(last(before)) || !isAlphanumeric(first(after))
	case '&':
		return first(after) != ' '
	case '#':
		return !isAlphanumeric(last(before))
	case '>':
		return last(before) != ' '
	case '-', '+', '=':
		return before == ""
	case ':':
		return before == "" || strings.HasPrefix(after, "//")
	case '.':
		return caseless.HasSuffix(before, "www") || endsListMarker(before, after)
	case ')':
		return endsListMarker(before, after)
	}
	return false
}

func endsListMarker(before, after string) bool {
	const maxDigits = 9
	return before != "" && len(before) <= maxDigits && strings.Trim(before, "0123456789") == "" &&
		(after == "" || after[0] == ' ')
}

// MarkdownQuote renders s as a block quote, each line escaped as by [Markdown].
// The result has no final newline, and needs a blank line after it. Blank text
// gives "".
func MarkdownQuote(s string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(Terminal(s))) {
		lines = append(lines, strings.TrimSuffix("> "+Markdown(line), " "))
	}
	return strings.Join(lines, "\n")
}

// maxFence is the most backticks used as one delimiter. GitHub's parser stops
// counting at 80 for a span and at 255 for a block.
const maxFence = 64

// CodeSpan renders s on one line as inline code. Blank text gives "".
//
// A table splits its cells at "|" even inside code, so each one is written
// between two spans, where it can be escaped.
func CodeSpan(s string) string {
	s = Line(s)
	if longestBacktickRun(s) >= maxFence {
		return Markdown(s)
	}
	parts := strings.Split(s, "|")
	for i, part := range parts {
		if strings.Trim(part, " ") == "" {
			continue
		}
		// A renderer takes one space off each end if both have one.
		if first(part) == '`' || last(part) == '`' || first(part) == ' ' && last(part) == ' ' {
			part = " " + part + " "
		}
		fence := strings.Repeat("`", longestBacktickRun(part)+1)
		parts[i] = fence + part + fence
	}
	return strings.Join(parts, `\|`)
}

// CodeBlock renders s, cleaned as by [Terminal], as a fenced block that nothing
// in s can close. The language is left out unless it is a plain name. The result
// must start a line, and has no final newline.
func CodeBlock(lang, s string) string {
	if strings.Trim(strings.ToLower(lang), "abcdefghijklmnopqrstuvwxyz0123456789+#._-") != "" {
		lang = ""
	}
	longest := strings.Repeat("`", maxFence-1)
	s = strings.ReplaceAll(Terminal(s), longest, longest+zeroWidthSpace)
	if s != "" && last(s) != '\n' {
		s += "\n"
	}
	fence := strings.Repeat("`", max(3, longestBacktickRun(s)+1))
	return fence + lang + "\n" + s + fence
}

func longestBacktickRun(s string) int {
	longest, run := 0, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// first returns the first byte of s, or 0 if there is none.
func first(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// last returns the last byte of s, or 0 if there is none.
func last(s string) byte {
	if s == "" {
		return 0
	}
	return s[len(s)-1]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool {
	return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
