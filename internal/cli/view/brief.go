package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
)

// Checked draws what checking a report found. Known is nil outside a workspace with cases.
func (p Printer) Checked(report claim.Report, brief *cases.Brief, known *desk.Context) {
	var f Facts
	f.Add("report", report.Title)
	f.Add("from", report.Sender)
	f.addTime("sent", "", report.Date)
	f.Add("attached", strings.Join(report.Attachments, ", "))
	p.Facts(f)
	p.printBrief(brief, known)
}

func (p Printer) printBriefing(file *desk.File) {
	b := file.Brief
	if b == nil {
		return
	}
	p.printBrief(b.Brief, &b.Context)
	if len(b.Checklist) == 0 {
		return
	}
	p.Section("Before publication")
	rows := make([][]string, len(b.Checklist))
	for i, need := range b.Checklist {
		rows[i] = []string{p.out.Paint(term.Caution, "[ ]"), need.Name, p.out.Paint(term.Command, need.Detail)}
		if need.Met {
			rows[i] = []string{p.out.Paint(term.Good, "[x]"), need.Name, escape.Line(need.Detail)}
		}
	}
	p.out.Table("  ", rows)
}

// printBrief draws the sections of a brief that have something to say.
func (p Printer) printBrief(brief *cases.Brief, known *desk.Context) {
	p.printClaims(brief)
	p.printCodeHistory(brief.History)
	if known != nil {
		p.printPrecedents(*known)
	}
	p.printCodeScope(brief.Scope, known)
	p.printGaps(brief)
}

func (p Printer) printClaims(brief *cases.Brief) {
	p.Section("Claims")
	if brief.Revision.Commit == "" {
		p.out.Wrap("  ", escape.Line(strings.Join(brief.Limits, "; ")))
		return
	}
	var counts []string
	for _, status := range cases.ClaimStatuses() {
		if n := brief.Count(status); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(counts) == 0 {
		counts = []string{"nothing about the code that can be checked"}
	}
	var f Facts
	f.Add("checked at", fmt.Sprintf("%s of %s: %s", brief.Revision.Name, brief.Revision.Date.Format(time.DateOnly), brief.Revision.Reason))
	f.Add("found", strings.Join(counts, ", "))
	f.Add("evidence", fmt.Sprintf("%d of 100", brief.Evidence))
	for _, limit := range brief.Limits {
		f.Add("limit", limit)
	}
	p.Facts(f)

	styles := map[cases.ClaimStatus]term.Style{
		cases.ClaimContradicted: term.Bad, cases.ClaimMoved: term.Caution, cases.ClaimConfirmed: term.Good, cases.ClaimUncheckable: term.Faint,
	}
	shown := map[cases.Place]bool{}
	for _, status := range cases.ClaimStatuses() {
		if brief.Count(status) > 0 {
			p.out.Blank()
		}
		for _, claim := range brief.Claims {
			if claim.Status != status {
				continue
			}
			p.out.Wrap("  "+p.out.Paint(styles[status], fmt.Sprintf("%-12s", status))+"  ", p.out.Paint(term.Bold, escape.Line(claim.Text)))
			p.out.Wrap(claimIndent, escape.Line(claim.Evidence))
			// Where a right name or option stands is seldom worth five lines.
			minor := status == cases.ClaimConfirmed && (claim.Kind == cases.NameClaim || claim.Kind == cases.OptionClaim)
			if !minor && !shown[claim.Place] {
				shown[claim.Place] = true
				p.printCode(claim.Code, claim.Line)
			}
		}
	}
}

const claimIndent = "                "

func (p Printer) printCode(code []cases.CodeLine, cited int) {
	for _, line := range code {
		mark, style := " ", term.Faint
		if line.Number == cited {
			mark, style = ">", term.Plain
		}
		text := escape.Terminal(strings.NewReplacer("\t", "    ", "\r", "", "\n", "").Replace(line.Text))
		p.out.Fit(claimIndent + p.out.Paint(style, strings.TrimRight(fmt.Sprintf("%s%5d | %s", mark, line.Number, text), " ")))
	}
}

func (p Printer) printCodeHistory(histories []cases.CodeHistory) {
	for _, h := range histories {
		place := h.Path
		if h.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, h.Line)
		}
		if h.Function != "" {
			place += ", in " + h.Function + "()"
		}
		p.Section("History of " + escape.Line(place))
		var f Facts
		if h.Introduced != nil {
			p.addChanges(&f, "came in", *h.Introduced)
		}
		f.Add("released in", releaseSpan(h.Releases))
		p.addChanges(&f, "earlier fix", h.EarlierFixes...)
		p.addChanges(&f, "may be fixed by", h.LaterFixes...)
		p.Facts(f)
	}
}

// addChanges puts the reason under each commit, and on a terminal only its start:
// the strongest signs come first.
func (p Printer) addChanges(f *Facts, name string, changes ...cases.CodeChange) {
	const reasonShown = 120
	for _, change := range changes {
		f.Add(name, fmt.Sprintf("%.10s %s %s", change.Commit, change.Date.Format(time.DateOnly), change.Subject))
		if p.out.IsTerminal() {
			change.Reason = escape.Truncate(change.Reason, reasonShown)
		}
		if change.Reason != "" {
			f.Add("", "("+change.Reason+")")
		}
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

func (p Printer) printPrecedents(known desk.Context) {
	p.Section("Duplicates and precedents")
	if len(known.Precedents) == 0 {
		p.out.Printf("  nothing alike among %s", english.Plural(known.Searched, "other case", ""))
	}
	for i, other := range known.Precedents {
		if i > 0 {
			p.out.Blank()
		}
		verdict := p.out.Paint(term.Faint, fmt.Sprintf("%.0f%% alike", 100*other.Likeness))
		if other.Duplicate {
			verdict += "  " + p.out.Paint(term.Caution, "likely duplicate")
		}
		p.out.Printf("  %s  %s  %s", p.out.Paint(term.Bold, escape.Line(other.Case.String()+" "+other.Ref)), other.Kind.Label(), verdict)
		p.out.Wrap("    ", escape.Line(escape.Truncate(other.Title, 160)))
		var f Facts
		f.Add("outcome", other.Outcome)
		f.Add("why", other.Why)
		f.Add("same code", strings.Join(other.SharedCode, ", "))
		f.Add("same words", strings.Join(other.SharedWords, ", "))
		for _, fact := range f {
			p.out.Wrap("    "+p.out.Paint(term.Faint, fmt.Sprintf("%-12s", fact[0])), escape.Line(fact[1]))
		}
	}
}

func (p Printer) printCodeScope(scope cases.CodeScope, known *desk.Context) {
	var f Facts
	if known != nil {
		verdict := "leaves out"
		if known.Shape.Candidate {
			verdict = "takes in"
		}
		f.Add("shape", fmt.Sprintf("%s, which the profile %s: %s", known.Shape.Shape, verdict, known.Shape.Reasons[0]))
	}
	if len(scope.OnlyIn) > 0 {
		f.Add("cited code", "is only "+strings.Join(scope.OnlyIn, " and ")+" code")
	}
	for _, goal := range scope.Goals {
		f.Add("goal", fmt.Sprintf("%s: %s (%s)", goal.ID, goal.Text, goal.Reason))
	}
	if policy := scope.Policy; policy != nil {
		source := slices.DeleteFunc([]string{fmt.Sprintf("%s:%d", policy.Path, policy.Line), policy.Heading}, func(part string) bool { return part == "" })
		f.Add("policy", fmt.Sprintf(`%s: "%s"`, strings.Join(source, ", "), policy.Text))
	}
	if len(f) > 0 {
		p.Section("Scope")
		p.Facts(f)
	}
}

func (p Printer) printGaps(brief *cases.Brief) {
	if len(brief.Missing) == 0 {
		return
	}
	names := make([]string, len(brief.Missing))
	for i, gap := range brief.Missing {
		names[i] = string(gap)
	}
	p.Section("Missing: " + escape.Line(strings.Join(names, ", ")))
	p.out.Wrap("  ", escape.Terminal(brief.Reply))
}
