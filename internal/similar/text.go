package similar

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/cases"
)

const (
	// maxRead is how many bytes of a text are compared.
	maxRead = 32 << 10
	// opening is how many words of a title or a text name its subject.
	opening = 4
)

// A text is what is compared of a case.
type text struct {
	// stems holds the words that say anything, in order.
	stems []string
	uses  map[string]use
	// title is the title alone, for a case that has one.
	title *text
	// code holds file names and identifiers as they are spelled, under their keys.
	code map[string]string
}

// A use is how a text uses a stem. It is zero for one that is only implied.
type use struct {
	word  string
	count int
	// prominent is set for a word of an opening or of the cited code.
	prominent bool
}

type patterns struct{ link, host, code *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		link: regexp.MustCompile(`https?://\S+`),
		// The host that starts a module's path, which unrelated projects share.
		host: regexp.MustCompile(`\b[a-z]+\.(?:com|org|io|net|dev|in|sh)/`),
		// A source file, or a name in snake case or camel case.
		code: regexp.MustCompile(`[\w-]+\.(?:c|h|cc|cpp|hpp|go|rs|py|js|mjs|ts|tsx|java|kt|rb|php|cs|swift|sol|sh|lua)\b|\w*(?:[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z])\w+`),
	}
})

func read(title, body string, code []string) text {
	t := text{uses: map[string]use{}, code: map[string]string{}}
	body = body[:min(len(body), maxRead)]
	if strings.Contains(body, "://") {
		body = compiled().link.ReplaceAllString(body, " ")
	}
	// A title that was cut from the text says nothing more.
	if !strings.HasPrefix(body, strings.TrimSuffix(title, "…")) {
		t.addWords(title, opening)
	}
	t.addWords(strings.Join(code, " "), maxRead)
	t.addWords(body, opening)
	for _, name := range slices.Concat(code, compiled().code.FindAllString(title+" "+body, -1)) {
		file, _, _ := strings.Cut(name, ":")
		key := strings.ToLower(path.Base(file))
		t.code[key] = cmp.Or(t.code[key], file)
	}
	return t
}

// addWords adds a passage, whose first few words are prominent.
func (t *text) addWords(passage string, prominent int) {
	if strings.Contains(passage, "/") {
		passage = compiled().host.ReplaceAllString(passage, " ")
	}
	implied, last := known().implied, ""
	for i, word := range tellingWords(passage) {
		stem := stemOf(word)
		u := t.uses[stem]
		t.uses[stem] = use{word: cmp.Or(u.word, word), count: u.count + 1, prominent: u.prominent || i < prominent}
		t.stems = append(t.stems, stem)
		for _, name := range slices.Concat(implied[word], implied[last+" "+word]) {
			if _, ok := t.uses[stemOf(name)]; !ok {
				t.uses[stemOf(name)] = use{}
			}
		}
		last = word
	}
}

// telling returns up to n stems: the prominent ones, then the most repeated, then
// the earliest.
func (t *text) telling(n int) []string {
	var stems []string
	seen := map[string]bool{}
	for _, stem := range t.stems {
		if !seen[stem] {
			stems, seen[stem] = append(stems, stem), true
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(t.uses)) {
		if !seen[stem] {
			stems = slices.Insert(stems, 0, stem)
		}
	}
	rank := func(stem string) int {
		const often = 3
		if u := t.uses[stem]; !u.prominent {
			return min(max(u.count, 1), often)
		}
		return often + 1
	}
	slices.SortStableFunc(stems, func(a, b string) int { return rank(b) - rank(a) })
	return stems[:min(len(stems), n)]
}

func textOf(c *cases.Case) text {
	var code []string
	switch {
	case c.Report != nil:
		code = c.Report.Code
	case c.Finding != nil:
		code = c.Finding.Locations
	}
	t := read(c.Title, c.Body, code)
	if c.Title != "" {
		t.title = new(read("", c.Title, nil))
	}
	return t
}
