package symbols

// How far a Locator reads, in bytes.
const (
	maxLookBack   = 64 << 10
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
	// The last answer: the line asked about, and the function found for it.
	line, indent int
	name         []byte
}

// Reset points the locator at a file.
func (l *Locator) Reset(lang Language, src []byte) {
	l.lang, l.src, l.line, l.name = lang, src, -1, nil
}

// FunctionAt returns the name of the function that holds offset, as a part of
// the source, or nil.
func (l *Locator) FunctionAt(offset int) []byte {
	floor := max(0, offset-maxLookBack)
	src := l.src[floor:]
	first := floor + lineStart(src, offset-floor)
	limit := maxHeaderLine // only lines indented less than this can enclose
	for start := first; limit > 0; start = floor + lineStart(src, start-1-floor) {
		if start == l.line && l.name != nil && limit > l.indent {
			l.line = first
			return l.name
		}
		if indent, text := indentation(l.src[start:], limit); indent < limit && l.isCode(text) {
			if name := l.declaredOn(text, indent); name != nil {
				l.line, l.indent, l.name = first, indent, name
				return name
			}
			limit = indent
			// These lines stand level with the header that they belong to.
			if isOneOf(text[0], "{)") || hasPrefix(text, "where") {
				limit++
			}
		}
		if start == floor {
			break
		}
	}
	return nil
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
