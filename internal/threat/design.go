package threat

import (
	"fmt"
	"slices"
	"strings"

	"docket/internal/escape"
	"docket/internal/redact"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// maxRule is the most characters that are quoted of one sentence.
const maxRule = 400

// A Design is a document in which the owners say how the code is meant to work.
type Design struct{ Name, Text string }

// noteDesign files each sentence of a design that lays down a rule. The code has
// not confirmed any of them, so each comes with the place at which to verify it.
func (d *drafter) noteDesign(design Design) {
	var rules [][2]string
	fenced, number := false, 0
	var paragraph []string
	for line := range strings.Lines(design.Text + "\n\n") {
		number++
		line = strings.TrimSpace(line)
		if line == "" || strings.ContainsAny(line[:1], "#-*|") || strings.HasPrefix(line, "```") {
			for _, text := range strings.SplitAfter(strings.Join(paragraph, " "), ". ") {
				if isRule(text) {
					rules = append(rules, [2]string{strings.TrimSpace(text), fmt.Sprint(number - len(paragraph))})
				}
			}
			paragraph = nil
		}
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		} else if line != "" && !fenced && line[0] != '#' {
			paragraph = append(paragraph, strings.TrimLeft(line, "-*| "))
		}
	}
	for _, rule := range rules[:min(len(rules), d.Cap)] {
		affects, check := "the whole model", "finding the code that enforces it"
		if entries := mentioned(d.Surface, rule[0]); len(entries) > 0 {
			affects, check = some(entries, maxSurfaces, ", ", entryName), verification(entries[0])
		}
		d.note("design "+rule[0], "%s — %s (%s, from line %s) — affects %s — verify by %s",
			document.OwnerStated, document.QuoteWhole(document.Plain(escape.Truncate(redact.Secrets(rule[0]), maxRule))), document.Quote(design.Name), rule[1], affects, check)
	}
	d.cut(len(rules)-d.Cap, "design rule")
}

func isRule(sentence string) bool {
	rules := strings.Fields("must never only cannot always shall should trusted untrusted assume assumes assumed invariant")
	return slices.ContainsFunc(surface.Identifiers(strings.ToLower(sentence)), func(word string) bool { return slices.Contains(rules, word) })
}

func verification(e *surface.Entry) string {
	if e.Gate != nil {
		return fmt.Sprintf("comparing it with %s %s", document.Quote(e.Gate.Text), cite(e.Gate.Place))
	}
	return fmt.Sprintf("reading %s, where no check on the caller was found", cite(e.At))
}

// mentioned returns the entry points that a text names.
func mentioned(m *surface.Map, text string) []*surface.Entry {
	words := map[string]bool{}
	for _, word := range surface.Identifiers(text) {
		words[surface.Snake(word)] = true
	}
	for word := range strings.FieldsSeq(text) {
		words[strings.Trim(word, "`'\".,;()")] = true
	}
	return slices.DeleteFunc(slices.Clone(m.Entries), func(e *surface.Entry) bool {
		name := e.Name[strings.LastIndexAny(e.Name, ". ")+1:]
		// One plain word names an instruction, but is too common to name anything else.
		telling := e.Kind.OnChain() || len(name) > 1 && strings.ContainsAny(surface.Snake(name), "_/")
		return !telling || !words[surface.Snake(name)] && !words[name]
	})
}
