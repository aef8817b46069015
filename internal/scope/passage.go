package scope

import (
	"slices"
	"strings"
	"unicode/utf8"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

const (
	// maxText is how much of a record's text is read, far above any advisory.
	maxText = 16 << 20
	// quoteMargin is how many bytes a quotation keeps on each side of a match.
	quoteMargin = 80

	paragraphBreak = "\n\n"
)

// The cues that every lexicon has. A profile's own start at firstRuleCue.
const (
	cueNotAffected cueID = iota
	cueContrast
	cueIgnore
	firstRuleCue
)

// newEnglishLexicon returns a lexicon that knows how advisories say that
// something is not affected. A mitigation ("reduces the exposure") is not that.
func newEnglishLexicon() *lexicon {
	const not = "not|never|isn't|aren't|wasn't|weren't|doesn't|don't|didn't"
	const affected = "affected|impacted|vulnerable|susceptible|exploitable"
	l := newLexicon()
	for _, p := range []struct {
		cue  cueID
		text string
	}{
		{cueNotAffected, not + " " + affected},
		{cueNotAffected, not + " be|been|directly|currently|itself|considered|known-to-be|believed-to-be " + affected},
		{cueNotAffected, "is|are|was|were|remain|stay unaffected|immune"},
		{cueNotAffected, "neither|none-of ... is|are|was|were " + affected},
		{cueContrast, "but|however|whereas|although|though|unless|except"},
	} {
		if err := l.addPattern(p.cue, p.text); err != nil {
			panic(err) // the patterns are constants
		}
	}
	return l
}

// A passage is a record's text, read once. Its buffers can be used again.
type passage struct {
	text   string
	tokens []token
	hits   []hit
}

// textOf joins a record's summary and description as two paragraphs. No
// quotation crosses from one to the other.
func textOf(r *vuln.Record) string {
	text := r.Description
	switch {
	case text == "":
		text = r.Summary
	case r.Summary != "":
		text = r.Summary + paragraphBreak + text
	}
	return textfile.Canonical(text[:min(len(text), maxText)])
}

// read finds the lexicon's patterns in text, and keeps the hits that count.
func (p *passage) read(l *lexicon, text string) {
	p.text = text
	p.tokens = l.tokenize(p.tokens[:0], text)
	p.hits = l.find(p.hits[:0], p.tokens)
	p.splitClauses()
	for _, h := range p.hits {
		switch h.cue {
		case cueNotAffected:
			p.clear(h.first)
		case cueIgnore:
			for i := h.first; i < h.end; i++ {
				p.tokens[i].ignored = true
			}
		default:
		}
	}
	p.hits = slices.DeleteFunc(p.hits, func(h hit) bool {
		first, last := &p.tokens[h.first], &p.tokens[h.end-1]
		return h.cue < firstRuleCue || first.cleared || last.cleared || first.ignored || last.ignored
	})
}

// splitClauses starts a new clause at each word of contrast, so that "A is not
// affected, but B is" clears only A.
func (p *passage) splitClauses() {
	if !slices.ContainsFunc(p.hits, func(h hit) bool { return h.cue == cueNotAffected }) {
		return
	}
	hits, contrasts := p.hits, int32(0)
	for i := range p.tokens {
		for ; len(hits) > 0 && hits[0].first == i; hits = hits[1:] {
			if hits[0].cue == cueContrast {
				contrasts++
			}
		}
		p.tokens[i].clause += contrasts
	}
}

// clear marks the clause around a token, or only the parentheses it stands in.
func (p *passage) clear(at int) {
	origin := p.tokens[at]
	if origin.cleared {
		return
	}
	within := func(i int) bool {
		return p.tokens[i].clause == origin.clause && (p.tokens[i].aside || !origin.aside)
	}
	for i := at; i >= 0 && within(i); i-- {
		p.tokens[i].cleared = true
	}
	for i := at; i < len(p.tokens) && within(i); i++ {
		p.tokens[i].cleared = true
	}
}

// span returns the offsets of a hit in the text.
func (p *passage) span(h hit) (start, end int) {
	return int(p.tokens[h.first].start), int(p.tokens[h.end-1].end)
}

// surround widens a hit to the part of its sentence that is worth quoting.
func (p *passage) surround(h hit) (start, end int) {
	start, end = p.span(h)
	low, high := int32(start-quoteMargin), int32(end+quoteMargin)
	for h.first > 0 && p.tokens[h.first-1].sentence == p.tokens[h.first].sentence && p.tokens[h.first-1].start >= low {
		h.first--
	}
	for h.end < len(p.tokens) && p.tokens[h.end].sentence == p.tokens[h.end-1].sentence && p.tokens[h.end].end <= high {
		h.end++
	}
	start, end = p.span(h)
	if end < len(p.text) && strings.IndexByte(".!?)", p.text[end]) >= 0 {
		end++
	}
	return start, end
}

// opening quotes the start of the text, for a verdict that rests on no words.
func (p *passage) opening() string {
	if len(p.tokens) == 0 {
		return ""
	}
	start, end := p.surround(hit{end: 1})
	if end-start > 2*quoteMargin { // the first word is no word of any language
		end = start + quoteMargin
		for !utf8.RuneStart(p.text[end]) && end > start {
			end--
		}
	}
	return p.text[start:end]
}
