package scope

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/internal/cases"
	"docket/internal/textfile"
	"docket/internal/vuln"
)

// Keywords selects the records that name a project or what it builds on. The
// zero value selects every record. It is safe for concurrent use.
type Keywords struct {
	keywords []keyword
	english  *lexicon
}

type keyword struct {
	name  string
	parts [][]byte // in lower case, split at separators
}

// A mention is where a keyword stands in a text.
type mention struct {
	keyword    string
	start, end int
}

// NewKeywords prepares words and phrases for matching. Blank ones are dropped.
func NewKeywords(words []string) Keywords {
	k := Keywords{english: newEnglishLexicon()}
	for _, word := range words {
		if parts := bytes.FieldsFunc(appendFolded(nil, textfile.Canonical(word)), isSeparator); len(parts) > 0 {
			k.keywords = append(k.keywords, keyword{strings.TrimSpace(word), parts})
		}
	}
	return k
}

// Match reports whether the record's summary, description or products hold a
// keyword as a whole word or phrase, in any letter case and with any white
// space, hyphen or underscore between its words. The reason quotes a sentence
// that does not say "not affected", if there is one. With no keywords every
// record matches, with a zero reason.
func (k Keywords) Match(r *vuln.Record) (cases.Reason, bool) {
	if len(k.keywords) == 0 {
		return cases.Reason{}, true
	}
	reason, live := k.inText(textOf(r))
	if live {
		return reason, true
	}
	for _, product := range r.Products {
		product = textfile.Canonical(product)
		if found := k.mentions(product); len(found) > 0 {
			return found[0].reason("affects a product that matches %q", product, 0, len(product)), true
		}
	}
	return reason, reason.Rule != ""
}

// inText gives the reason for the best mention in text, if there is any, and
// reports whether that mention is outside a "not affected" statement.
func (k Keywords) inText(text string) (reason cases.Reason, live bool) {
	found := k.mentions(text)
	if len(found) == 0 {
		return cases.Reason{}, false
	}
	var p passage
	p.read(k.english, text)
	best := slices.IndexFunc(found, func(m mention) bool {
		h, ok := p.cover(m)
		return !ok || !p.tokens[h.first].cleared
	})
	m := found[max(best, 0)]
	start, end := m.start, m.end
	if h, ok := p.cover(m); ok {
		from, to := p.surround(h)
		start, end = min(start, from), max(end, to)
	}
	return m.reason("mentions %q", text, start, end), best >= 0
}

// cover returns the tokens that a mention overlaps, if any.
func (p *passage) cover(m mention) (hit, bool) {
	first := sort.Search(len(p.tokens), func(i int) bool { return int(p.tokens[i].end) > m.start })
	end := sort.Search(len(p.tokens), func(i int) bool { return int(p.tokens[i].start) >= m.end })
	return hit{first: first, end: end}, first < end
}

func (m mention) reason(format, text string, start, end int) cases.Reason {
	return cases.Reason{
		Rule:    "keyword",
		Text:    fmt.Sprintf(format, m.keyword),
		Quote:   text[start:end],
		Matches: []string{text[m.start:m.end]},
	}
}

// mentions lists where the keywords stand in text, the first keyword first.
func (k Keywords) mentions(text string) []mention {
	var buf [2048]byte
	folded := appendFolded(buf[:0], text)
	var found []mention
	for _, kw := range k.keywords {
		for start := 0; ; start++ {
			offset := bytes.Index(folded[start:], kw.parts[0])
			if offset < 0 {
				break
			}
			start += offset
			if end, ok := kw.matchAt(folded, start); ok {
				found = append(found, mention{kw.name, start, end})
			}
		}
	}
	return found
}

// matchAt completes a match whose first part stands at text[start:].
func (kw keyword) matchAt(text []byte, start int) (end int, ok bool) {
	if before, _ := utf8.DecodeLastRune(text[:start]); isWordRune(before) {
		return 0, false
	}
	rest := text[start+len(kw.parts[0]):]
	for _, part := range kw.parts[1:] {
		next := bytes.TrimLeftFunc(rest, isSeparator)
		between := rest[:len(rest)-len(next)]
		if len(between) == 0 || !bytes.HasPrefix(next, part) || bytes.Contains(between, []byte(paragraphBreak)) {
			return 0, false
		}
		rest = next[len(part):]
	}
	after, _ := utf8.DecodeRune(rest)
	return len(text) - len(rest), !isWordRune(after)
}

func isSeparator(r rune) bool {
	return r == '_' || unicode.IsSpace(r) || unicode.Is(unicode.Dash, r)
}
