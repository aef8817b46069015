package symbols

import "bytes"

// maxRegexp bounds the search for the end of a regexp, in bytes, since a slash
// that closes nothing is looked at again as an operator.
const maxRegexp = 512

// commentLength returns the length of the comment at start, or 0.
func (l *Lexer) commentLength(start int) int {
	rest, syn := l.src[start:], &syntaxes[l.lang]
	switch {
	case rest[0] == '#' && syn.hashComments && (l.lang != PHP || !hasPrefix(rest, "#[")),
		syn.slashComments && hasPrefix(rest, "//"):
		return lineLength(rest)
	case l.lang == Rust && hasPrefix(rest, "/*"):
		return nestedCommentLength(rest)
	case syn.slashComments && hasPrefix(rest, "/*"):
		return through(rest, 2, "*/")
	case l.lang == Ruby && hasPrefix(rest, "=begin") && (start == 0 || l.src[start-1] == '\n'):
		return through(rest, 1, "\n=end")
	}
	return 0
}

func nestedCommentLength(rest []byte) int {
	depth := 0
	for i := 0; i+1 < len(rest); i++ {
		switch string(rest[i : i+2]) {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(rest)
}

// stringLength returns the length of the string that rest starts with, or 0.
func (l *Lexer) stringLength(rest []byte) int {
	syn := &syntaxes[l.lang]
	switch c := rest[0]; {
	case syn.tripleQuotes && (hasPrefix(rest, `"""`) || hasPrefix(rest, `'''`)):
		return quotedLength(rest, 3, true)
	case c == '\'' && l.lang == Rust && isLifetime(rest):
		return 0
	case c == '"' || c == '\'':
		return quotedLength(rest, 1, syn.longQuotes)
	case c == '`' && l.lang == Go:
		return through(rest, 1, "`")
	case c == '`' && syn.backticks:
		return quotedLength(rest, 1, true)
	case c == '/' && syn.regexps && !l.afterValue:
		return regexpLength(rest)
	case l.lang == PHP && hasPrefix(rest, "<<<"):
		return heredocLength(rest, 3)
	case l.lang == Ruby && (hasPrefix(rest, "<<~") || hasPrefix(rest, "<<-")):
		return heredocLength(rest, 3)
	}
	return 0
}

func isLifetime(rest []byte) bool {
	n := wordLength(rest[1:])
	return n > 0 && !hasPrefix(rest[1+n:], "'")
}

// quotedLength measures a string whose first width bytes are its quote. One
// that may not be long ends with its line, closed or not.
func quotedLength(rest []byte, width int, long bool) int {
	for i := width; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\' && hasPrefix(rest[i+1:], "\r\n"):
			i += 2
		case c == '\\':
			i++
		case c == '\n' && !long:
			return i
		case c == rest[0] && bytes.HasPrefix(rest[i:], rest[:width]):
			return i + width
		}
	}
	return len(rest)
}

// rawStringLength measures a raw string of Rust or C++ whose prefix, such as
// the r of r#"text"#, is rest[:prefix]. It returns 0 if there is none.
func rawStringLength(lang Language, rest []byte, prefix int) int {
	word, after := string(rest[:prefix]), rest[prefix:]
	switch {
	case lang == Rust && (word == "r" || word == "br"):
		hashes := len(after) - len(bytes.TrimLeft(after, "#"))
		if hasPrefix(after[hashes:], `"`) {
			return through(rest, prefix+hashes+1, `"`+string(after[:hashes]))
		}
	case lang == C && word == "R" && after[0] == '"':
		tag := after[1 : 1+wordLength(after[1:])]
		if hasPrefix(after[1+len(tag):], "(") {
			return through(rest, prefix+1+len(tag), ")"+string(tag)+`"`)
		}
	}
	return 0
}

func regexpLength(rest []byte) int {
	inClass := false
	for i := 1; i < min(len(rest), maxRegexp) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				return i + 1
			}
		}
	}
	return 0
}

// heredocLength measures a here-document from its opener to its closing tag.
func heredocLength(rest []byte, opener int) int {
	tag := bytes.TrimLeft(rest[opener:], `'"`)
	if tag = tag[:wordLength(tag)]; len(tag) == 0 {
		return 0
	}
	for at := lineLength(rest) + 1; at < len(rest); at += lineLength(rest[at:]) + 1 {
		text := bytes.TrimLeft(rest[at:], " \t")
		if bytes.Equal(text[:wordLength(text)], tag) {
			return len(rest) - len(text) + len(tag)
		}
	}
	return len(rest)
}

// through returns the offset past the first closer at or after from, or the
// length of b if there is none.
func through(b []byte, from int, closer string) int {
	if i := bytes.Index(b[from:], []byte(closer)); i >= 0 {
		return from + i + len(closer)
	}
	return len(b)
}

// lineLength returns the length of b's first line, without the line feed.
func lineLength(b []byte) int {
	if i := bytes.IndexByte(b, '\n'); i >= 0 {
		return i
	}
	return len(b)
}
