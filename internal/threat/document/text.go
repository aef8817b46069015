package document

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"docket/internal/escape"
	"docket/internal/redact"
	"docket/internal/symbols"
)

// maxQuote is the most characters of outside text in one quotation.
const maxQuote = 160

// Quote spells outside text for a document. It stays text, and is read neither as
// a citation nor as a claim of the document's own.
func Quote(text string) string {
	return QuoteWhole(escape.Truncate(escape.Line(redact.Secrets(text)), maxQuote))
}

// QuoteWhole is [Quote] for text that must not be cut.
func QuoteWhole(text string) string {
	text = strings.NewReplacer("||", "or", "|", "¦", "`", "'", Unvalidated, "x").Replace(escape.Line(text))
	if _, ok := parseCitation(text); ok {
		text = `"` + text + `"`
	}
	return escape.CodeSpan(text)
}

// A Citation names lines of a file.
type Citation struct {
	Path string
	// Last is Line unless it names a range.
	Line, Last int
}

// Cite spells the citation of one line.
func Cite(path string, line int) string { return "`" + Citation{path, line, line}.String() + "`" }

func (c Citation) String() string {
	if c.Last > c.Line {
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.Last)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

var patterns = sync.OnceValue(func() (p struct{ citation, word, id, banned, verdict, evidence *regexp.Regexp }) {
	p.citation = regexp.MustCompile(`^([^":\n]*\.[A-Za-z][\w+]*):L?(\d{1,9})(?:[-–]L?(\d{1,9}))?$`)
	p.word = regexp.MustCompile(`[\pL\pN_./:+~-]+:L?\d+(?:[-–]L?\d+)?`)
	p.id = regexp.MustCompile(`\b(?:AG|TB)-\d{1,6}\b`)
	p.banned = regexp.MustCompile(`(?i)\b(?:probably|might|seems|should)\b`)
	p.verdict = regexp.MustCompile(`(?i)\b(?:severity\W{0,4}(?:critical|high|medium|low|\d)|(?:critical|high|medium|low)[ -](?:severity|risk)|` +
		`cvss\W{0,4}\d|(?:is|are) (?:not )?(?:vulnerable|exploitable)|confirmed (?:bug|vulnerability))`)
	p.evidence = regexp.MustCompile(`^(?:(?:target|parent)@[0-9a-f]{7,64}|https?://\S+|[A-Za-z][\w.]*(?:-[\w.]+)+|[A-Z]{1,5}\d+)$`)
	return p
})

func parseCitation(text string) (Citation, bool) {
	m := patterns().citation.FindStringSubmatch(text)
	if m == nil {
		return Citation{}, false
	}
	c := Citation{Path: strings.TrimPrefix(m[1], "./")}
	c.Line, _ = strconv.Atoi(m[2])
	c.Last, _ = strconv.Atoi(m[3])
	c.Last = max(c.Last, c.Line)
	// A host and port have the same form.
	_, extension, _ := strings.Cut(c.Path[strings.LastIndex(c.Path, "."):], ".")
	known := symbols.LanguageOf(c.Path) != symbols.Unknown || slices.Contains(strings.Fields("md txt toml json yml yaml proto sql sh html vy move"), extension)
	return c, known || strings.Contains(c.Path, "/")
}

// rewrite passes the runs of a cell that are inline code, without their marks,
// and those that are not, through a function each.
func rewrite(cell string, prose, code func(string) string) string {
	var out strings.Builder
	start := 0
	for i := 0; i < len(cell); i++ {
		if cell[i] == '\\' {
			i++
			continue
		}
		if cell[i] != '`' {
			continue
		}
		mark := cell[i : len(cell)-len(strings.TrimLeft(cell[i:], "`"))]
		inner, _, closed := strings.Cut(cell[i+len(mark):], mark)
		if !closed {
			break
		}
		out.WriteString(prose(cell[start:i]) + mark + code(inner) + mark)
		start = i + 2*len(mark) + len(inner)
		i = start - 1
	}
	return out.String() + prose(cell[start:])
}

// ownWords returns a cell without what it quotes.
func ownWords(cell string) string {
	return rewrite(cell, func(s string) string { return s }, func(string) string { return "" })
}

// recite returns a cell with each citation replaced by what a function returns,
// unless that is "".
func recite(cell string, replace func(Citation) string) string {
	one := func(text string) string {
		if c, ok := parseCitation(text); ok {
			if replaced := replace(c); replaced != "" {
				return replaced
			}
		}
		return text
	}
	return rewrite(cell, func(s string) string { return patterns().word.ReplaceAllStringFunc(s, one) }, one)
}

// Citations returns those in a cell.
func Citations(cell string) []Citation {
	var found []Citation
	recite(cell, func(c Citation) string {
		found = append(found, c)
		return ""
	})
	return found
}

// IDs returns the ids of goals and crossings that a cell names.
func IDs(cell string) []string {
	bare := rewrite(cell, func(s string) string { return s }, func(s string) string {
		if patterns().id.FindString(s) == s {
			return s
		}
		return ""
	})
	return patterns().id.FindAllString(bare, -1)
}

// Evidence returns the items of a goal's evidence, without remarks in parentheses.
func Evidence(cell string) []string {
	var items []string
	depth := 0
	cell = rewrite(cell, func(s string) string { return s }, strings.NewReplacer("(", "", ")", "").Replace)
	bare := strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0 && !strings.ContainsRune(",;<>", r):
			return r
		}
		return ' '
	}, strings.ReplaceAll(Plain(cell), "<br>", " "))
	for item := range strings.FieldsSeq(bare) {
		if strings.Trim(item, "—–-") != "" && !strings.EqualFold(item, "none") {
			items = append(items, item)
		}
	}
	return items
}

// IsEvidence reports whether text has the form of an item of evidence.
func IsEvidence(text string) bool { return patterns().evidence.MatchString(text) }
