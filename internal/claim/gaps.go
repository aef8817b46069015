package claim

import (
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/mention"
)

// gaps returns what a report lacks.
func (c *checker) gaps(claims []cases.Claim) []cases.Gap {
	var gaps []cases.Gap
	hasVersion := c.NamesHead || !c.oldestNamed.IsZero() || slices.ContainsFunc(claims, func(claim cases.Claim) bool {
		return claim.Kind == cases.VersionClaim && claim.Status != cases.ClaimContradicted
	})
	// Without tags, any number that is called a version has to do.
	if !hasVersion && (len(c.releases) > 0 || !slices.ContainsFunc(c.Mentions, func(m mention.Mention) bool { return m.Kind == cases.VersionClaim && m.Owner == "" })) {
		gaps = append(gaps, cases.NoVersion)
	}
	if !c.HasReproducer() {
		gaps = append(gaps, cases.NoReproducer)
	}
	if !c.HasImpact() {
		gaps = append(gaps, cases.NoImpact)
	}
	return gaps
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
