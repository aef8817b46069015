package intake

import (
	"bytes"
	"iter"
	"slices"

	"docket/internal/cases"
	"docket/internal/scope"
	"docket/internal/vuln"
)

// phrases finds any of many ASCII keywords. [scope.Keywords] scans a text once
// for each, so one pass first rules out the many texts that hold none.
type phrases struct {
	keywords scope.Keywords
	// seconds lists, by a phrase's first word, its second, or "" if it has none.
	seconds map[string][]string
}

func newPhrases(list []string) *phrases {
	p := &phrases{keywords: scope.NewKeywords(list), seconds: map[string][]string{}}
	for _, phrase := range list {
		words := append(slices.Collect(asciiWords(phrase)), nil)
		first := string(words[0])
		p.seconds[first] = append(p.seconds[first], string(words[1]))
	}
	return p
}

// find quotes the sentence that holds one of the phrases.
func (p *phrases) find(text string) (cases.Reason, bool) {
	var awaited []string
	for word := range asciiWords(text) {
		paired := len(awaited) > 0 && slices.Contains(awaited, string(word))
		if awaited = p.seconds[string(word)]; paired || slices.Contains(awaited, "") {
			return p.keywords.Match(&vuln.Record{Description: text})
		}
	}
	return cases.Reason{}, false
}

// asciiWords yields the runs of ASCII letters and digits, in lower case.
func asciiWords(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		lower, start := append(bytes.ToLower([]byte(text)), ' '), 0
		for i, c := range lower {
			if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
				continue
			}
			if i > start && !yield(lower[start:i]) {
				return
			}
			start = i + 1
		}
	}
}
