package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Rule is one thing that [Check] requires.
type Rule string

// The rules.
const (
	RuleStructure  Rule = "structure"
	RuleVocabulary Rule = "vocabulary"
	RuleCitation   Rule = "citation"
	RuleWording    Rule = "wording"
	RuleIDs        Rule = "ids"
	RuleEvidence   Rule = "evidence"
	RuleCoverage   Rule = "coverage"
	RuleInputs     Rule = "inputs"
)

// A Problem is a broken rule. Its message may hold outside text.
type Problem struct {
	Line    int    `json:"line"` // 0 for the document as a whole
	Rule    Rule   `json:"rule"`
	Message string `json:"message"`
}

// Facts are what a document is checked against.
type Facts struct {
	// Current is the code at the pin. Earlier, if not nil, is the code at another
	// commit that the document describes.
	Trees
	// InHistory reports whether a commit is one of the pin's. It is nil if that cannot be told.
	InHistory func(sha string) bool
	// Shallow and Forked say that the history is cut, and that the code says it has a parent.
	Shallow, Forked bool
	// Previous is an earlier version of the document, or nil.
	Previous *Document
}

// Check returns the rules that a document breaks, in the order of its lines.
func Check(d *Document, facts Facts) []Problem {
	c := checker{doc: d, Facts: facts, current: newSource(facts.Current), earlier: newSource(facts.Earlier), ids: map[string]bool{}}
	c.structure()
	c.identifiers()
	for i := range d.Blocks {
		b := &d.Blocks[i]
		c.wording(b)
		switch {
		case b.Kind == Row && b.Section != Header:
			c.row(b)
		case b.Kind == Bullet:
			c.bullet(b)
		}
		if b.Kind != Diagram && !isFenced(b) {
			c.citations(b)
		}
	}
	c.goals()
	c.inputs()
	c.renumbering()
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return c.problems
}

type checker struct {
	Facts
	doc              *Document
	current, earlier *source
	// ids holds those that rows have, as true, and those that were retired, as false.
	ids      map[string]bool
	problems []Problem
}

func (c *checker) fail(line int, rule Rule, format string, args ...any) {
	c.problems = append(c.problems, Problem{line, rule, fmt.Sprintf(format, args...)})
}

func isFenced(b *Block) bool {
	text := strings.TrimSpace(b.Cells[0])
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// Modes lists the ways in which a model can come about.
func Modes() []string { return []string{"bootstrap → interview", "bootstrap", "interactive", "auto"} }

// oneOf reports whether a cell starts with one of some words, in any letter case.
func oneOf(cell string, words ...string) bool {
	cell = strings.ToLower(strings.ReplaceAll(Plain(cell), "->", "→"))
	return slices.ContainsFunc(words, func(word string) bool {
		rest, ok := strings.CutPrefix(cell, strings.ToLower(word))
		return ok && (rest == "" || rest[0] < 'a' || rest[0] > 'z')
	})
}

func (c *checker) structure() {
	if !slices.ContainsFunc(c.doc.Items(Header, Prose), func(b *Block) bool { return oneOf(b.Cells[0], "# Threat Model") }) {
		c.fail(0, RuleStructure, "the title is not \"# Threat Model — <name>\"")
	}
	if err := c.doc.CanSeed(); err != nil {
		c.fail(0, RuleStructure, "%v", err)
	}
	for _, name := range []string{"Audit #", "Commit", "Built by", "Mode", "Source"} {
		if c.doc.Field(name) == "" {
			c.fail(0, RuleStructure, "the header has no %q", name)
		}
	}
	if commit := c.doc.Field("Commit"); commit != "" && c.doc.Commit() == "" && !strings.HasPrefix(commit, PlainFolder) {
		c.fail(0, RuleStructure, "the header's Commit is not a full commit id")
	}
	if mode := c.doc.Field("Mode"); mode != "" && !oneOf(mode, Modes()...) {
		c.fail(0, RuleVocabulary, "the Mode is not one of: %s", strings.Join(Modes(), ", "))
	}
}

// Commit returns the full id of the commit that the header names, or "".
func (d *Document) Commit() string {
	id, _, _ := strings.Cut(strings.ToLower(d.Field("Commit")), " ")
	if len(id) != 40 && len(id) != 64 || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return id
}

func (c *checker) identifiers() {
	for _, note := range c.doc.Items(Notes, Bullet) {
		if subject, _, _ := strings.Cut(note.Cells[0], "—"); oneOf(subject, Retired) {
			for _, id := range IDs(subject) {
				c.ids[id] = false
			}
		}
	}
	for section, prefix := range map[Section]string{Boundaries: "TB-", Goals: "AG-"} {
		for _, row := range c.doc.Items(section, Row) {
			id := row.Name()
			switch live, known := c.ids[id]; {
			case !strings.HasPrefix(id, prefix) || !slices.Equal(IDs(id), []string{id}):
				c.fail(row.Line, RuleIDs, "%q is not an id of the form %sn", id, prefix)
			case known && live:
				c.fail(row.Line, RuleIDs, "%s is used twice", id)
			case known:
				c.fail(row.Line, RuleIDs, "%s was retired, and an id is never used again", id)
			}
			c.ids[id] = true
		}
	}
}

func (c *checker) wording(b *Block) {
	text := b.String()
	if isFenced(b) {
		if strings.Contains(text, "\n@@ -") || strings.Contains(text, "\ndiff --git ") || strings.HasPrefix(strings.TrimLeft(text, " `~"), "diff") {
			c.fail(b.Line, RuleEvidence, "a diff is pasted here; cite its commit")
		}
		return
	}
	text = ownWords(text)
	if word := patterns().banned.FindString(text); word != "" {
		c.fail(b.Line, RuleWording, "%q hedges; state the fact, or write %s", word, Unknown)
	}
	if words := patterns().verdict.FindString(text); words != "" {
		c.fail(b.Line, RuleWording, "%q is a verdict or a severity, and a threat model has neither", words)
	}
}

func (c *checker) row(b *Block) {
	if want := len(c.doc.head(b.Section).Cells); len(b.Cells) != want {
		c.fail(b.Line, RuleStructure, "the row has %d cells, and its table %d; write a \"|\" in a cell as \"\\|\"", len(b.Cells), want)
		return
	}
	need := func(column int, words ...string) {
		if !oneOf(b.Cell(column), words...) && !oneOf(b.Cell(column), Unknown) {
			c.fail(b.Line, RuleVocabulary, "%s is not one of: %s", b.Section.Columns()[column], strings.Join(words, ", "))
		}
	}
	switch b.Section {
	case Assets:
		need(ClassColumn, "Funds", "Authority", "Data")
	case Actors:
		need(TrustColumn, TrustLevels()...)
	case Boundaries:
		need(KindColumn, "CPI", "Account", "Input")
		if cell := b.Cell(ValidatedColumn); !strings.Contains(cell, Unvalidated) && !supported(cell) {
			c.fail(b.Line, RuleCitation, "Validated? has neither a citation nor %s", Unvalidated)
		}
	case Inputs:
		need(InputKindColumn, strings.Fields("code history parent prior-audit post-mortem advisory list incident design-doc seed owner")...)
		return
	default:
		c.references(b, b.Cell(EnabledColumn))
		return
	}
	if !supported(b.String()) {
		c.fail(b.Line, RuleCitation, "%s cites no file:line, and does not say %s", b.Name(), Unknown)
	}
}

// supported reports whether a claim cites code, or admits that it cannot.
func supported(text string) bool { return len(Citations(text)) > 0 || strings.Contains(text, Unknown) }

func (c *checker) references(b *Block, text string) {
	for _, id := range IDs(text) {
		if _, known := c.ids[id]; !known {
			c.fail(b.Line, RuleIDs, "%s is named, but no row has that id", id)
		}
	}
}

func (c *checker) bullet(b *Block) {
	text := b.Cells[0]
	if b.Section == Goals {
		if len(IDs(text)) == 0 || !supported(text) {
			c.fail(b.Line, RuleCitation, "a lead has the form \"AG-n: file:line\"")
		}
		c.references(b, text)
	} else if oneOf(text, OwnerStated) && !strings.Contains(strings.ToLower(text), "verify by") {
		c.fail(b.Line, RuleStructure, "what an owner states needs a \"verify by <check>\"")
	}
}

func (c *checker) citations(b *Block) {
	for _, cell := range b.Cells {
		for _, cited := range Citations(cell) {
			if err := c.verify(cited); err != nil {
				c.fail(b.Line, RuleCitation, "%v", err)
			}
		}
	}
}

// verify requires that a citation names, at the pin, the code that it named when it was written.
func (c *checker) verify(cited Citation) error {
	if c.earlier != nil {
		if was, err := c.earlier.verify(cited); err == nil {
			switch now, ok := c.current.follow(c.earlier, was); {
			case !ok:
				return fmt.Errorf("%s: that code is gone at the pin", cited)
			case now.Path != was.Path || now.Line != was.Line:
				return fmt.Errorf("%s: at the pin that code is at %s", cited, now)
			}
		}
	}
	_, err := c.current.verify(cited)
	return err
}

func (c *checker) goals() {
	codeOnly, reached := false, map[string]bool{}
	for _, goal := range c.doc.Items(Goals, Row) {
		evidence := Evidence(goal.Cell(EvidenceColumn))
		if len(evidence) > 0 && codeOnly {
			c.fail(goal.Line, RuleEvidence, "%s has evidence, and so goes before the goals without", goal.Name())
		}
		codeOnly = codeOnly || len(evidence) == 0
		for _, item := range evidence {
			c.evidence(goal, item)
		}
		for _, id := range IDs(goal.String()) {
			reached[id] = true
		}
	}
	if !codeOnly {
		c.fail(0, RuleCoverage, "no goal rests on the code alone; history lists what was touched, not what is missing")
	}
	for _, crossing := range c.doc.Items(Boundaries, Row) {
		if strings.Contains(crossing.Cell(ValidatedColumn), Unvalidated) && !reached[crossing.Name()] {
			c.fail(crossing.Line, RuleCoverage, "%s is not validated, and no goal names it", crossing.Name())
		}
	}
}

func (c *checker) evidence(goal *Block, item string) {
	sha, ofTarget := strings.CutPrefix(item, "target@")
	switch {
	case !IsEvidence(item):
		c.fail(goal.Line, RuleEvidence, "%q is not evidence: give target@<sha>, parent@<sha>, an id or a URL, and put remarks in parentheses", item)
	case ofTarget && c.InHistory != nil && !c.InHistory(sha):
		c.fail(goal.Line, RuleEvidence, "%s is not a commit in the pin's history", item)
	}
}

func (c *checker) inputs() {
	var text strings.Builder
	parent := false
	for _, row := range c.doc.Items(Inputs, Row) {
		text.WriteString(strings.ToLower(row.String()))
		parent = parent || oneOf(row.Cell(InputKindColumn), "parent")
	}
	if c.Shallow && !strings.Contains(text.String(), "shallow") {
		c.fail(0, RuleInputs, "the history is shallow, and section 6 does not say so")
	}
	if c.Forked && !parent {
		c.fail(0, RuleInputs, "the code says that it has a parent, and section 6 has none; add it, or %q", NotCloned)
	}
}

// renumbering requires that each id of the previous version is kept or retired, and names the same thing.
func (c *checker) renumbering() {
	if c.Previous == nil {
		return
	}
	for _, section := range []Section{Boundaries, Goals} {
		byText := map[string][]string{}
		for _, row := range c.doc.Items(section, Row) {
			byText[row.subject()] = append(byText[row.subject()], row.Name())
		}
		for _, was := range c.Previous.Items(section, Row) {
			live, known := c.ids[was.Name()]
			switch now := byText[was.subject()]; {
			case known && !live:
			case len(now) > 0 && !slices.Contains(now, was.Name()):
				c.fail(0, RuleIDs, "%s was renumbered to %s", was.Name(), now[0])
			case !known:
				c.fail(0, RuleIDs, "%s is gone, and section 5 has no \"%s %s\"", was.Name(), Retired, was.Name())
			}
		}
	}
}
