package symbols

import (
	"bytes"
	"strings"
)

// A Kind is the sort of a token.
type Kind uint8

// The kinds of token.
const (
	Word     Kind = iota + 1 // an identifier or a keyword
	Number                   // with its prefix, fraction and suffix
	String                   // with its quotes; also characters, regexps and here-documents
	Operator                 // also brackets and other punctuation
	Comment                  // with its markers
)

// A Token is a piece of source. Its Text points into that source.
type Token struct {
	Text   []byte
	Offset int
	Line   int32 // where it starts; the line on which the lexer started is 1
	Kind   Kind
}

// Is reports whether the token is spelled text.
func (t *Token) Is(text string) bool { return string(t.Text) == text }

// End returns the offset just past the token.
func (t *Token) End() int { return t.Offset + len(t.Text) }

// Nesting returns 1 for an opening bracket, -1 for a closing one, and 0 for
// any other token.
func (t *Token) Nesting() int {
	if t.Kind == Operator {
		switch t.Text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}

// A Lexer splits source into tokens, without allocating.
type Lexer struct {
	src  []byte
	pos  int
	line int32
	lang Language
	// afterValue tells a slash that divides from one that opens a regexp.
	afterValue bool
}

const byteOrderMark = "\ufeff"

// NewLexer returns a lexer that starts at offset, which must lie outside
// comments and strings: 0, or a result of Resume.
func NewLexer(lang Language, src []byte, offset int) Lexer {
	if offset == 0 && hasPrefix(src, byteOrderMark) {
		offset = len(byteOrderMark)
	}
	return Lexer{src: src, pos: offset, line: 1, lang: lang}
}

// Tokens returns all tokens of src but its comments.
func Tokens(lang Language, src []byte) []Token {
	tokens := make([]Token, 0, len(src)/8)
	var t Token
	for lexer := NewLexer(lang, src, 0); lexer.Next(&t); {
		if t.Kind != Comment {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// Skip passes white space, and returns the offset of the next token or of the end.
func (l *Lexer) Skip() int {
	pos := l.pos
	for ; pos < len(l.src) && l.src[pos] <= ' '; pos++ {
		if l.src[pos] == '\n' {
			l.line++
		}
	}
	l.pos = pos
	return pos
}

// Next stores the next token in t, or returns false at the end of the source.
func (l *Lexer) Next(t *Token) bool {
	src, start := l.src, l.Skip()
	if start == len(src) {
		return false
	}
	kind, size := l.measure(start)
	l.pos = start + size
	t.Text, t.Offset, t.Line, t.Kind = src[start:l.pos], start, l.line, kind
	if kind == String || kind == Comment {
		l.line += int32(bytes.Count(t.Text, []byte{'\n'}))
	}
	if syntaxes[l.lang].regexps && kind != Comment {
		l.afterValue = endsValue(t)
	}
	return true
}

func endsValue(t *Token) bool {
	switch string(t.Text) {
	case "return", "case", "when", "if", "unless", "and", "or":
		return false
	case "<", "++", "--": // "<" for the closing tags of JSX
		return true
	}
	return t.Kind != Operator || t.Nesting() < 0
}

// measure returns the kind and length of the token at start.
func (l *Lexer) measure(start int) (Kind, int) {
	rest := l.src[start:]
	switch c := rest[0]; {
	case isDigit(c):
		n := wordLength(rest)
		if n+1 < len(rest) && rest[n] == '.' && isDigit(rest[n+1]) {
			n += 1 + wordLength(rest[n+1:])
		}
		return Number, n
	case isWordByte(c):
		return l.word(rest)
	}
	switch rest[0] {
	case '(', ')', '[', ']', '{', '}', ',', ';':
		return Operator, 1
	}
	if n := l.commentLength(start); n > 0 {
		return Comment, n
	}
	if n := l.stringLength(rest); n > 0 {
		return String, n
	}
	return Operator, operatorLength(rest)
}

func (l *Lexer) word(rest []byte) (Kind, int) {
	n := wordLength(rest)
	if n == len(rest) {
		return Word, n
	}
	switch rest[n] {
	case '"', '#':
		if raw := rawStringLength(l.lang, rest, n); raw > 0 {
			return String, raw
		}
	case '?', '!':
		if l.lang == Ruby && !hasPrefix(rest[n+1:], "=") {
			n++
		}
	}
	return Word, n
}

func operatorLength(rest []byte) int {
	if len(rest) < 2 {
		return 1
	}
	switch string(rest[:2]) {
	case "==", "!=":
		if hasPrefix(rest[2:], "=") {
			return 3
		}
		return 2
	case "<=", ">=", "&&", "||", "->", "=>", "::", ":=", "++", "--", "+=", "-=", "*=", "/=", "|=", "&=", "^=",
		"<<", ">>", "..", "=~", "!~", "<-":
		return 2
	}
	return 1
}

func wordLength(b []byte) int {
	n := 0
	for n < len(b) && isWordByte(b[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return c-'0' < 10 }

// wordBytes has a bit for each letter and digit, for _ and $, and for all that
// is not ASCII.
var wordBytes = [4]uint64{0x3ff<<'0' | 1<<'$', 0x3ffffff<<('A'-64) | 0x3ffffff<<('a'-64) | 1<<('_'-64), 1<<64 - 1, 1<<64 - 1}

func isWordByte(c byte) bool { return wordBytes[c>>6]>>(c&63)&1 != 0 }

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
