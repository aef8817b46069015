package scope

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// maxStatement is the most words that a plain "not affected" statement has.
const maxStatement = 40

// placeholder stands for the keyword in a statement. It is no part of a word.
const placeholder = "\x00"

// plainClearance matches a statement that clears the placeholder outright,
// alone or in a list of names. Any other word might limit the statement to some
// versions or configurations, so the grammar lists what is allowed.
var plainClearance = sync.OnceValue(func() *regexp.Regexp {
	const (
		opening = `(?:(?:but|however|whereas|although|though|(?:please )?note(?: that)?)[,:]? )*`
		name    = `(?:the )?\pL[\pL./_-]*`
		keyword = `(?:the )?\W?` + placeholder + `\W?(?: (?:itself|library|package|module|project|product)s?)?`
		and     = `,? (?:and|or|nor) `
		names   = `(?:` + name + `(?:, |` + and + `))*`
		subject = `(?:` + names + keyword + `(?:, ` + name + `)*` + and + name +
			`|(?:` + names + name + and + `)?` + keyword + `)`
		flaw     = `(?:this|these|it|(?:this|these|the) (?:issue|flaw|bug|problem|cve|vulnerabilit(?:y|ie))s?)`
		is       = `(?:is|are|was|were|remains?)`
		not      = `(?: not|n['’]t)`
		affected = `(?:affected|impacted|vulnerable|susceptible)`
		cleared  = subject + ` ` + is + `(?:` + not + ` ` + affected + `| unaffected)` +
			`|neither ` + subject + ` ` + is + ` ` + affected
		spares = flaw + ` (?:does|do|did)` + not + ` (?:affect|impact) ` + subject
	)
	return regexp.MustCompile(`(?i)^` + opening + `(?:(?:` + cleared + `)(?: (?:by|to) ` + flaw + `)?|` + spares + `)$`)
})

// Exonerated reports whether the record names the keywords only to say that
// they are not affected, and quotes the first such statement. It errs towards
// false: a mention in the summary or the products is live, and so is one in a
// statement that names a version, a configuration or a condition.
func (k Keywords) Exonerated(r *vuln.Record) (cases.Reason, bool) {
	named := func(text string) bool { return len(k.mentions(text)) > 0 }
	text := r.Description
	found := k.mentions(text)
	if len(found) == 0 || len(text) > maxText || named(r.Summary) || slices.ContainsFunc(r.Products, named) {
		return cases.Reason{}, false
	}
	var p passage
	p.read(k.english, text)
	var reason cases.Reason
	for _, m := range slices.Backward(found) {
		start, end, ok := p.clearance(m)
		if !ok {
			return cases.Reason{}, false
		}
		reason = m.reason("mentions %q only as not affected", text, start, end)
	}
	return reason, true
}

// clearance returns the offsets of the statement around a mention, if that
// statement clears it outright.
func (p *passage) clearance(m mention) (start, end int, ok bool) {
	h, ok := p.cover(m)
	if !ok || !p.tokens[h.first].cleared {
		return 0, 0, false
	}
	origin := p.tokens[h.first]
	within := func(i int) bool {
		return h.end-h.first < maxStatement && p.tokens[i].cleared && p.tokens[i].clause == origin.clause
	}
	for h.first > 0 && within(h.first-1) {
		h.first--
	}
	for h.end < len(p.tokens) && within(h.end) {
		h.end++
	}
	start, end = p.span(h)
	start, end = min(start, m.start), max(end, m.end)
	if h.end-h.first >= maxStatement || p.runsOn(h.end) {
		return 0, 0, false
	}
	statement := p.text[start:m.start] + placeholder + p.text[m.end:end]
	return start, end, plainClearance().MatchString(strings.Join(strings.Fields(statement), " "))
}

// runsOn reports whether the token at i may qualify the statement before it, as
// "unless" does: no stop, semicolon or closing parenthesis lies between them.
func (p *passage) runsOn(i int) bool {
	if i == len(p.tokens) || p.tokens[i].sentence != p.tokens[i-1].sentence {
		return false
	}
	return !strings.ContainsAny(p.text[p.tokens[i-1].end:p.tokens[i].start], ";)")
}
