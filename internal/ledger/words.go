package ledger

import (
	"slices"
	"strings"

	"docket/internal/cases"
)

// A search covers this much of a case's text, and of each word. PostgreSQL
// cannot index much more.
const (
	maxIndexedBytes = 256 << 10
	maxWordBytes    = 1 << 10
)

// searchWords returns the words by which a case is found, between single spaces.
func searchWords(c *cases.Case, notes []string) string {
	texts := slices.Concat([]string{c.ID.String(), c.Title, c.Owner}, c.Names())
	if c.Decision != nil {
		texts = append(texts, c.Decision.Disposition.String())
	}
	if c.CVE != nil {
		texts = slices.Concat(texts, []string{c.CVE.Shape}, c.CVE.Products)
		for _, cwe := range c.CVE.CWEs {
			texts = append(texts, cwe.String())
		}
	}
	if c.Report != nil {
		texts = slices.Concat(texts, []string{c.Report.Reporter, c.Report.CVE}, c.Report.Code)
		for _, cwe := range c.Report.CWEs {
			texts = append(texts, cwe.String())
		}
	}
	if c.Finding != nil {
		texts = append(texts, c.Finding.Locations...)
	}
	text := strings.Join(slices.Concat(texts, notes, []string{c.Body}), " ")
	return strings.Join(clip(cases.Words(text[:min(len(text), maxIndexedBytes)])), " ")
}

// clip shortens overlong words in place.
func clip(words []string) []string {
	for i, word := range words {
		if len(word) > maxWordBytes {
			words[i] = strings.ToValidUTF8(word[:maxWordBytes], "")
		}
	}
	return words
}

// clipped returns terms with their words as the index holds them.
func clipped(terms ...cases.Term) []cases.Term {
	terms = slices.Clone(terms)
	for i := range terms {
		terms[i].Words = clip(slices.Clone(terms[i].Words))
	}
	return terms
}
