package claim

import (
	"slices"
	"strings"

	"docket/internal/cases"
)

// gaps returns what a report lacks.
func (c *checker) gaps(report Report, claims []cases.Claim) []cases.Gap {
	re := expressions()
	var gaps []cases.Gap
	hasVersion := c.namesHead || !c.oldestNamed.IsZero() || slices.ContainsFunc(claims, func(claim cases.Claim) bool {
		return claim.Kind == cases.VersionClaim && claim.Status != cases.ClaimContradicted
	})
	// Without tags, any number that is called a version has to do.
	if !hasVersion && (len(c.releases) > 0 || !slices.ContainsFunc(c.mentions, func(m mention) bool { return m.kind == cases.VersionClaim && m.owner == "" })) {
		gaps = append(gaps, cases.NoVersion)
	}
	if !c.hasProgram && len(report.Attachments) == 0 && !slices.ContainsFunc(c.passages, isReproducer) {
		gaps = append(gaps, cases.NoReproducer)
	}
	if !slices.ContainsFunc(c.passages, func(p passage) bool {
		text := p.text()
		return !p.code && (re.impact.MatchString(text) || saysSomething(p) && (isAboutImpact(p.heading) || isAboutImpact(text[:min(len(text), 20)])))
	}) {
		gaps = append(gaps, cases.NoImpact)
	}
	return gaps
}

func isAboutImpact(label string) bool { return strings.Contains(strings.ToLower(label), "impact") }

// saysSomething tells a passage from a heading, and from a template's blank.
func saysSomething(p passage) bool {
	const fewest = 4
	text := strings.TrimLeft(p.text(), "0123456789.-* ")
	return !strings.HasSuffix(p.heading, p.text()) && len(strings.Fields(text)) >= fewest && !strings.HasPrefix(text, "[add") && !strings.HasPrefix(text, "<!--")
}

// isReproducer reports whether a passage is code or steps that are given as the
// way to see the flaw.
func isReproducer(p passage) bool {
	re := expressions()
	switch {
	case p.code:
		return re.steps.MatchString(p.heading) || re.steps.MatchString(p.lead)
	case !saysSomething(p):
		return false
	case re.steps.MatchString(p.heading):
		return !strings.HasPrefix(strings.ToLower(p.lines[0]), "no") && !strings.Contains(p.text(), "on request")
	}
	return slices.ContainsFunc(p.lines, re.listItem.MatchString) && (re.steps.MatchString(p.lead) || re.steps.MatchString(p.lines[0]))
}

// reply drafts a message that asks for what is missing, and for nothing else.
func reply(gaps []cases.Gap) string {
	if len(gaps) == 0 {
		return ""
	}
	questions := map[cases.Gap]string{
		cases.NoVersion:    "Which release or commit did you test?",
		cases.NoReproducer: "How can we reproduce it? Please send the input, command or program, and what it printed.",
		cases.NoImpact:     "What can an attacker achieve, and what must they control to do so?",
	}
	lines := []string{"Thank you for the report. To assess it we need a little more:", ""}
	for _, gap := range gaps {
		lines = append(lines, "- "+questions[gap])
	}
	return strings.Join(lines, "\n")
}

// evidence measures, from 0 to 100, how much a report gives a reader to go on.
// Each kind of claim counts once, so that length earns nothing.
func evidence(brief *cases.Brief) int {
	const perContradiction = 15
	score := 0
	for gap, worth := range map[cases.Gap]int{cases.NoVersion: 15, cases.NoReproducer: 25, cases.NoImpact: 10} {
		if !slices.Contains(brief.Missing, gap) {
			score += worth
		}
	}
	worth := map[cases.ClaimKind]int{
		cases.FrameClaim: 25, cases.QuoteClaim: 15, cases.LineClaim: 10, cases.FunctionClaim: 10,
		cases.CallClaim: 5, cases.FileClaim: 5, cases.NameClaim: 5, cases.OptionClaim: 5, cases.CommitClaim: 5,
	}
	earned := map[cases.ClaimKind]int{}
	for _, claim := range brief.Claims {
		switch claim.Status {
		case cases.ClaimConfirmed:
			earned[claim.Kind] = worth[claim.Kind]
		case cases.ClaimMoved:
			earned[claim.Kind] = max(earned[claim.Kind], worth[claim.Kind]/2)
		default:
		}
	}
	code := 0
	for _, points := range earned {
		code += points
	}
	return max(0, score+min(code, 50)-perContradiction*brief.Count(cases.ClaimContradicted))
}
