package similar

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"docket/internal/cases"
)

// maxRead is how many bytes of a text are compared.
const maxRead = 32 << 10

// A text is what is compared of a case.
type text struct {
	// stems holds the words that say anything, in order.
	stems []string
	uses  map[string]use
	// code holds file names and identifiers as they are spelled, under their keys.
	code map[string]string
}

// A use is how a text uses a stem.
type use struct {
	word  string
	count int
	// prominent is set for a word of the title or of the cited code.
	prominent bool
}

type patterns struct {
	link, code *regexp.Regexp
	filler     map[string]bool
}

var compiled = sync.OnceValue(func() patterns {
	p := patterns{
		link: regexp.MustCompile(`https?://\S+`),
		// A source file, or a name in snake case or camel case.
		code:   regexp.MustCompile(`[\w-]+\.(?:c|h|cc|cpp|hpp|go|rs|py|js|mjs|ts|tsx|java|kt|rb|php|cs|swift|sol|sh|lua)\b|\w*(?:[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z])\w+`),
		filler: map[string]bool{},
	}
	for word := range strings.FieldsSeq(fillerWords) {
		p.filler[word] = true
	}
	return p
})

// fillerWords say nothing of which flaw a text is about.
const fillerWords = `a about after all also an and any are as at be because been before being but by can could do does due for
	from had has have hello hi how i if in into is it its may me might my no not of on one only or other our over please should
	since so some such than thank thanks that the their them then there these they this those through to under up us use used
	uses using via was we were what when where which while who will with would you your
	affected affects allow allowed allowing allows attacker attackers description details earlier fixed impact issue issues patched prior report
	security steps summary version versions vulnerabilities vulnerability vulnerable`

func read(title, body string, code []string) text {
	t := text{uses: map[string]use{}, code: map[string]string{}}
	body = body[:min(len(body), maxRead)]
	if strings.Contains(body, "://") {
		body = compiled().link.ReplaceAllString(body, " ")
	}
	t.addWords(title, true)
	t.addWords(strings.Join(code, " "), true)
	t.addWords(body, false)
	for _, name := range slices.Concat(code, compiled().code.FindAllString(title+" "+body, -1)) {
		file, _, _ := strings.Cut(name, ":")
		key := strings.ToLower(path.Base(file))
		t.code[key] = cmp.Or(t.code[key], file)
	}
	return t
}

func (t *text) addWords(passage string, prominent bool) {
	filler := compiled().filler
	for _, word := range cases.Words(passage) {
		if len(word) < 2 || filler[word] {
			continue
		}
		stem := stemOf(word)
		u := t.uses[stem]
		t.uses[stem] = use{word: cmp.Or(u.word, word), count: u.count + 1, prominent: u.prominent || prominent}
		t.stems = append(t.stems, stem)
	}
}

// shortestStem keeps a stem from being the start of too many other words.
const shortestStem = 5

// stemOf cuts the ending of an English word, so that what is left starts all its forms.
func stemOf(word string) string {
	for _, ending := range [...]string{"ations", "ation", "ating", "ated", "ates", "ate", "ions", "ion", "ing", "ies", "ers", "er", "ed", "es", "ly", "s", "e", "y"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= shortestStem {
			return stem
		}
	}
	return word
}

func termOf(stem string) cases.Term {
	return cases.Term{Words: []string{stem}, Prefix: len(stem) >= shortestStem && !strings.ContainsFunc(stem, unicode.IsDigit)}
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
	rank := func(stem string) int {
		const often = 3
		if u := t.uses[stem]; !u.prominent {
			return min(u.count, often)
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
	return read(c.Title, c.Body, code)
}
