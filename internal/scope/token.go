package scope

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWord is the length in bytes beyond which a word is never looked up.
const maxWord = 64

// A token is one word of a text.
type token struct {
	start, end int32 // offsets in the text
	sentence   int32
	clause     int32 // changes with the sentence, and at each semicolon
	word       wordID
	aside      bool // inside parentheses
	cleared    bool // in a statement that something is not affected
	ignored    bool // in one of the profile's ignored phrases
}

// nextWord finds the first run of letters and digits at or after from. At the
// end of the text, start equals end.
func nextWord(text string, from int) (start, end int) {
	for start = from; start < len(text) && !isASCIIWord(text[start]); {
		r, size := utf8.DecodeRuneInString(text[start:])
		if r >= utf8.RuneSelf && isWordRune(r) {
			break
		}
		start += size
	}
	for end = start; ; {
		for end < len(text) && isASCIIWord(text[end]) {
			end++
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		if r < utf8.RuneSelf || !isWordRune(r) {
			return start, end
		}
		end += size
	}
}

// isWordRune leaves out scripts without letter case, which often run up
// against a Latin word with no space between.
func isWordRune(r rune) bool {
	return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsDigit(r)
}

func isASCIIWord(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }
func isUpper(c byte) bool     { return c-'A' < 26 }
func isLower(c byte) bool     { return c-'a' < 26 }

// appendStem appends word in lower case and without its English ending, so
// that "escape", "Escapes", "escaped" and "escaping" are one word. Short words
// stay whole: "note" must not become "not".
func appendStem(dst []byte, word string) []byte {
	base := len(dst)
	dst = appendFolded(dst, word)
	w := dst[base:]
	n := len(w)
	switch {
	case n > 3 && w[n-1] == 's' && w[n-2] != 's':
		n--
	case n > 5 && string(w[n-2:]) == "ed":
		n -= 2
	case n > 6 && string(w[n-3:]) == "ing":
		n -= 3
	}
	switch {
	case n <= 4:
	case w[n-1] == 'e':
		n--
	case w[n-1] == 'y':
		w[n-1] = 'i'
	}
	return dst[:base+n]
}

// appendFolded appends text in lower case, with every character at the offset
// that it had.
func appendFolded(dst []byte, text string) []byte {
	base := len(dst)
	dst = append(dst, text...)
	folded := dst[base:]
	for i, c := range folded {
		switch {
		case isUpper(c):
			folded[i] = c | 0x20
		case c >= utf8.RuneSelf && utf8.RuneStart(text[i]):
			r, size := utf8.DecodeRuneInString(text[i:])
			if lower := unicode.ToLower(r); utf8.RuneLen(lower) == size {
				utf8.EncodeRune(folded[i:], lower)
			}
		}
	}
	return dst
}

// firstHump returns the length of the first part of a name in camel case: 5
// for "StdioMCPClient", then 3 for "MCPClient".
func firstHump(word string) int {
	for i := 1; i < len(word); i++ {
		if isUpper(word[i]) && (isLower(word[i-1]) || i+1 < len(word) && isLower(word[i+1])) {
			return i
		}
	}
	return len(word)
}

// tokenize appends the words of text to tokens. A word in camel case that the
// lexicon does not know is read as its parts.
func (l *lexicon) tokenize(tokens []token, text string) []token {
	var at token
	for previous := 0; ; {
		start, end := nextWord(text, previous)
		if start == end {
			return tokens
		}
		if start-previous != 1 || text[previous] != ' ' {
			at.passPunctuation(text, previous, start, end)
		}
		previous = end
		for start < end {
			part := text[start:end]
			if at.word = l.lookup(part); at.word == unknownWord {
				if n := firstHump(part); n < len(part) {
					part = part[:n]
					at.word = l.lookup(part)
				}
			}
			at.start, at.end = int32(start), int32(start+len(part))
			tokens = append(tokens, at)
			start += len(part)
		}
	}
}

// passPunctuation moves t over text[from:start], the punctuation that stands
// before the word text[start:end].
func (t *token) passPunctuation(text string, from, start, end int) {
	for i := from; i < start; i++ {
		switch text[i] {
		case '(':
			t.aside = true
		case ')':
			t.aside = false
		case ';':
			t.clause++
		case '.', '!', '?', '\n':
			if endsSentence(text, i, start, end) {
				t.sentence++
				t.clause++
				t.aside = false
			}
		}
	}
}

// endsSentence reports whether the stop or line break at text[i] ends a
// sentence. The next word is text[start:end].
func endsSentence(text string, i, start, end int) bool {
	if text[i] == '\n' {
		// Advisories wrap their lines, so only a blank line or a list item counts.
		rest := strings.TrimLeft(text[i+1:], " \t\r") // holds the next word at least
		return strings.IndexByte("\n-*#", rest[0]) >= 0
	}
	if before := text[:i]; strings.HasSuffix(before, ".") || strings.HasSuffix(before, "e.g") || strings.HasSuffix(before, "i.e") {
		return false
	}
	if i+1 < start {
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[i+1:], `"')`))
		return unicode.IsSpace(next)
	}
	// Some mirrors drop line breaks, which leaves "affected.The next".
	word := text[start:end]
	return isUpper(word[0]) && firstHump(word) == len(word) && isLower(word[len(word)-1]) &&
		strings.HasPrefix(text[end:], " ")
}
