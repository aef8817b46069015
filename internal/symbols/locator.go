package symbols

import "bytes"

// How far a Locator reads, in bytes.
const (
	maxLookBack   = 64 << 10
	maxStruct     = 8 << 10
	maxHeaderLine = 512
)

// A Locator names the function around an offset without reading the whole
// file: it walks up through the lines that are indented less. That is far
// faster than Functions, and agrees with it on conventionally indented code.
//
// The zero value is ready for Reset. Asking in rising order of offset is fastest.
type Locator struct {
	lang   Language
	src    []byte
	tokens []Token

	// The last question, the start of its line, and the answer with the
	// indentation of its header.
	offset, line int
	name         []byte
	indent       int
}

// Reset points the locator at a file.
func (l *Locator) Reset(lang Language, src []byte) {
	l.lang, l.src, l.line, l.name = lang, src, -1, nil
}

// FunctionAt returns the name of the function that holds offset, as a part of
// the source, or nil.
func (l *Locator) FunctionAt(offset int) []byte {
	if l.line < 0 || offset < l.offset || bytes.IndexByte(l.src[l.offset:offset], '\n') >= 0 {
		floor := max(0, offset-maxLookBack)
		line := floor + lineStart(l.src[floor:], offset-floor)
		l.name, l.indent = l.walkUp(line, floor)
		l.line = line
	}
	l.offset = offset
	return l.name
}

// StructAt returns the name of the top-level Rust struct that holds offset, or nil.
func (l *Locator) StructAt(offset int) []byte {
	if l.lang != Rust {
		return nil
	}
	above := l.src[max(0, offset-maxStruct):offset]
	for end := len(above); end > 0; {
		start := lineStart(above, end-1)
		if line := above[start:end]; line[0] > ' ' {
			_, name, _ := bytes.Cut(line, []byte("struct "))
			return name[:wordLength(name)]
		}
		end = start
	}
	return nil
}

// walkUp returns the name and indentation of the first header that encloses
// the line at start.
func (l *Locator) walkUp(start, floor int) ([]byte, int) {
	limit := maxHeaderLine // only lines indented less than this can enclose
	for ; limit > 0; start = floor + lineStart(l.src[floor:], start-1-floor) {
		if start == l.line && limit > l.indent {
			return l.name, l.indent
		}
		if indent, text := indentation(l.src[start:], limit); indent < limit && l.isCode(text) {
			if name := l.declaredOn(text, indent); name != nil {
				return name, indent
			}
			limit = indent
			// These lines stand level with the header that they belong to.
			if isOneOf(text[0], "{)") || l.joinsHeader(text[:wordLength(text)]) {
				limit++
			}
		}
		if start == floor {
			break
		}
	}
	return nil, 0
}

func (l *Locator) joinsHeader(word []byte) bool {
	switch string(word) {
	case "where", "throws", "rescue", "ensure":
		return true
	case "public", "private", "external", "internal", "returns":
		return l.lang == Solidity
	}
	return false
}

// indentation returns the width of the blanks that line starts with, and what
// follows them. It gives up at limit.
func indentation(line []byte, limit int) (int, []byte) {
	width := 0
	for i, c := range line {
		switch {
		case width >= limit, c != ' ' && c != '\t':
			return width, line[i:]
		case c == '\t':
			width += 8
		default:
			width++
		}
	}
	return width, nil
}

// isCode rules out the lines whose indentation says nothing about nesting:
// empty ones, comments, directives and labels.
func (l *Locator) isCode(text []byte) bool {
	if len(text) == 0 || isOneOf(text[0], "\r\n/*#") {
		return false
	}
	after := text[wordLength(text):]
	return l.lang != C && l.lang != Go || !hasPrefix(after, ":") || hasPrefix(after, "::")
}

func (l *Locator) declaredOn(text []byte, indent int) []byte {
	text = text[:lineLength(text[:min(len(text), maxHeaderLine)])]
	if l.lang != Ruby && l.lang != Rust && bytes.IndexByte(text, '(') < 0 {
		return nil
	}
	l.tokens = l.tokens[:0]
	var t Token
	for lexer := NewLexer(l.lang, text, 0); lexer.Next(&t); {
		if t.Kind == Comment {
			continue
		}
		if len(l.tokens) == 0 && l.lang != JavaScript && isControl(&t) && !t.Is("function") {
			return nil
		}
		l.tokens = append(l.tokens, t)
	}
	name := declared(l.lang, l.tokens)
	switch {
	case name == nil, l.tokens[len(l.tokens)-1].Is(";"):
		return nil
	case name == &l.tokens[0] && indent > 0 && l.lang == C: // a call
		return nil
	}
	return name.Text
}
