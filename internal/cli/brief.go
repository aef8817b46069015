package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/term"
)

// printBrief prints the sections of a brief that have something to say.
func (a *app) printBrief(brief *cases.Brief) {
	a.printClaims(brief)
	a.printCodeHistory(brief.History)
	a.printCodeScope(brief.Scope)
	a.printGaps(brief)
}

func (a *app) printClaims(brief *cases.Brief) {
	a.startSection("Claims")
	var counts []string
	for _, status := range cases.ClaimStatuses() {
		if n := brief.Count(status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(counts) == 0 {
		counts = []string{"nothing about the code that can be checked"}
	}
	var f facts
	f.add("checked at", fmt.Sprintf("%s of %s: %s", brief.Revision.Name, brief.Revision.Date.Format(time.DateOnly), brief.Revision.Reason))
	f.add("found", strings.Join(counts, ", "))
	f.add("evidence", fmt.Sprintf("%d of 100", brief.Evidence))
	for _, limit := range brief.Limits {
		f.add("limit", limit)
	}
	a.printFacts(f)

	styles := map[cases.ClaimStatus]term.Style{
		cases.ClaimContradicted: term.Bad, cases.ClaimMoved: term.Caution, cases.ClaimConfirmed: term.Good, cases.ClaimUncheckable: term.Faint,
	}
	shown := map[cases.Place]bool{}
	for _, status := range cases.ClaimStatuses() {
		if brief.Count(status) > 0 {
			a.out.Blank()
		}
		for _, claim := range brief.Claims {
			if claim.Status != status {
				continue
			}
			a.out.Wrap("  "+a.out.Paint(styles[status], fmt.Sprintf("%-12s", status))+"  ", a.out.Paint(term.Bold, escape.Line(claim.Text)))
			a.out.Wrap(claimIndent, escape.Line(claim.Evidence))
			// Where a right name or option stands is seldom worth five lines.
			minor := status == cases.ClaimConfirmed && (claim.Kind == cases.NameClaim || claim.Kind == cases.OptionClaim)
			if !minor && !shown[claim.Place] {
				shown[claim.Place] = true
				a.printCode(claim.Code, claim.Line)
			}
		}
	}
}

const claimIndent = "                "

func (a *app) printCode(code []cases.CodeLine, cited int) {
	for _, line := range code {
		mark, style := " ", term.Faint
		if line.Number == cited {
			mark, style = ">", term.Plain
		}
		text := escape.Terminal(strings.NewReplacer("\t", "    ", "\r", "", "\n", "").Replace(line.Text))
		a.out.Fit(claimIndent + a.out.Paint(style, strings.TrimRight(fmt.Sprintf("%s%5d | %s", mark, line.Number, text), " ")))
	}
}

func (a *app) printCodeHistory(histories []cases.CodeHistory) {
	for _, h := range histories {
		place := h.Path
		if h.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, h.Line)
		}
		if h.Function != "" {
			place += ", in " + h.Function + "()"
		}
		a.startSection("History of " + escape.Line(place))
		var f facts
		if h.Introduced != nil {
			f.addChanges("came in", *h.Introduced)
		}
		f.add("released in", releaseSpan(h.Releases))
		f.addChanges("earlier fix", h.EarlierFixes...)
		f.addChanges("may be fixed by", h.LaterFixes...)
		a.printFacts(f)
	}
}

func (f *facts) addChanges(name string, changes ...cases.CodeChange) {
	for _, change := range changes {
		text := fmt.Sprintf("%.10s %s %s", change.Commit, change.Date.Format(time.DateOnly), change.Subject)
		if change.Reason != "" {
			text += " (" + change.Reason + ")"
		}
		f.add(name, text)
	}
}

func releaseSpan(releases []string) string {
	const listed = 4
	switch n := len(releases); {
	case n == 0:
		return "no tagged release"
	case n > listed:
		return fmt.Sprintf("%d releases, from %s to %s", n, releases[0], releases[n-1])
	}
	return strings.Join(releases, ", ")
}

// printCodeScope starts with any facts that the workspace adds.
func (a *app) printCodeScope(scope cases.CodeScope, known ...[2]string) {
	f := facts(known)
	if len(scope.OnlyIn) > 0 {
		f.add("cited code", "is only "+strings.Join(scope.OnlyIn, " and ")+" code")
	}
	for _, goal := range scope.Goals {
		f.add("goal", fmt.Sprintf("%s: %s (%s)", goal.ID, goal.Text, goal.Reason))
	}
	if p := scope.Policy; p != nil {
		source := slices.DeleteFunc([]string{fmt.Sprintf("%s:%d", p.Path, p.Line), p.Heading}, func(part string) bool { return part == "" })
		f.add("policy", fmt.Sprintf(`%s: "%s"`, strings.Join(source, ", "), p.Text))
	}
	if len(f) > 0 {
		a.startSection("Scope")
		a.printFacts(f)
	}
}

func (a *app) printGaps(brief *cases.Brief) {
	if len(brief.Missing) == 0 {
		return
	}
	names := make([]string, len(brief.Missing))
	for i, gap := range brief.Missing {
		names[i] = string(gap)
	}
	a.startSection("Missing: " + escape.Line(strings.Join(names, ", ")))
	a.out.Wrap("  ", escape.Terminal(brief.Reply))
}
