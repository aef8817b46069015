// Package shown spells a repository's text for the collector's documents, in
// which a value takes one line and a URL gives away no credential.
package shown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"docket/internal/escape"
)

// MaxRunes is where [Text] cuts a value.
const MaxRunes = 500

const mask = "***"

// Text returns s with its URLs masked, cut after [MaxRunes] with "...", and
// spelled as by [Whole].
func Text(s string) string {
	s = URLs(s)
	if cut := Cut(s); len(cut) < len(s) {
		s = cut + "..."
	}
	return Whole(s)
}

// Cut returns the first [MaxRunes] of s.
func Cut(s string) string {
	count := 0
	for i := range s {
		if count++; count > MaxRunes {
			return s[:i]
		}
	}
	return s
}

// Whole spells s on one line. TAB, LF and CR become \t, \n and \r, any other
// control character becomes "?", and characters that hide or reorder text are
// spelled out.
func Whole(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return escape.Terminal(s)
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\t':
			b.WriteString(`\t`)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case unicode.IsControl(r):
			b.WriteByte('?')
		default:
			b.WriteRune(r)
		}
	}
	return escape.Terminal(b.String())
}

var (
	urlInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("://[^\\s\"<>`]+") })
	bugLink   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^@?#]*\?id=[0-9]{1,10}[.,;:)]*$`) })
)

// URLs applies [URL] to each URL in a text. It spares one whose whole query is
// a bug's number, which is often all that a commit's subject says.
func URLs(s string) string {
	if !strings.Contains(s, "://") {
		return s
	}
	return urlInText().ReplaceAllStringFunc(s, func(url string) string {
		if bugLink().MatchString(url) {
			return url
		}
		return URL(url)
	})
}

// URL replaces a URL's userinfo, query and fragment with "***". It also takes
// git's "user@host:path" form and URLs that do not parse, and leaves a local
// path alone.
func URL(s string) string {
	scheme, rest, ok := strings.Cut(s, "://")
	if !ok {
		first, _, _ := strings.Cut(s, "/")
		at := strings.LastIndexByte(first, '@')
		if at < 0 || first[:at] == "git" || !strings.Contains(first[at:], ":") {
			return s
		}
		return mask + s[at:]
	}
	if at := endOfUserinfo(rest); at >= 0 {
		rest = mask + rest[at:]
	}
	rest, _, hasFragment := strings.Cut(rest, "#")
	rest, _, hasQuery := strings.Cut(rest, "?")
	if hasQuery {
		rest += "?" + mask
	}
	if hasFragment {
		rest += "#" + mask
	}
	return scheme + "://" + rest
}

// endOfUserinfo finds the "@" before the host, or returns -1. People paste
// passwords with "/", "?" and "#" in them unescaped: what follows a colon and is
// no port is taken for one.
func endOfUserinfo(rest string) int {
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	host := authority[at+1:]
	if _, port, _ := strings.Cut(host, ":"); strings.Trim(port, "0123456789") != "" && host[0] != '[' {
		return strings.LastIndexByte(rest, '@')
	}
	return at
}
