package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/vuln"
)

// File draws one case whole. Each part draws nothing if the case lacks it.
func (p Printer) File(file *desk.File) {
	for _, part := range []func(*desk.File){
		p.printHead,
		p.printText,
		p.printFinding,
		p.printLead,
		p.printDisclosure,
		p.printEvidence,
		p.printIssue,
		p.printReport,
		p.printBriefing,
		p.printSuggestion,
		p.Proposed,
		p.printReferences,
		p.printFileEffects,
		p.printLog,
	} {
		part(file)
	}
}

func (p Printer) printHead(file *desk.File) {
	c := file.Case
	p.out.Printf("%s", strings.TrimSpace(p.out.Paint(term.Bold, escape.Line(c.Label()))+"  "+p.flags(c)))
	// A title that was cut from the text would only repeat it.
	if !strings.HasPrefix(escape.Line(c.Body), strings.TrimSuffix(escape.Line(c.Title), "…")) {
		p.out.Wrap("", p.out.Highlight(term.Plain, escape.Line(c.Title), c.Matches()))
	}
	p.out.Blank()

	var f Facts
	f.Add("kind", c.Kind.Label())
	f.Add("state", string(c.State))
	if d := c.Decision; d != nil {
		f.Add("decided", fmt.Sprintf("%s, by %s at %s", d.Disposition, d.By, c.FormatTime(d.At)))
		if j := d.Justification; j != nil {
			f.Add("not affected", fmt.Sprintf("%s, by %s", j, j.By))
		}
	}
	if c.Severity != vuln.Unknown {
		f.Add("severity", c.Severity.String())
	}
	f.Add("owner", c.Owner)
	f.addTimeOf(c, "due", c.Due)
	f.Add("aliases", strings.Join(c.Aliases, ", "))
	f.addCVE(c.CVE)
	f.addReport(c)
	f.Add("link", c.URL)
	p.Facts(f)
}

// addTimeOf is [Facts.addTime] in the zone of a case.
func (f *Facts) addTimeOf(c *cases.Case, name string, t time.Time) {
	if !t.IsZero() {
		f.Add(name, c.FormatTime(t))
	}
}

func (p Printer) printText(file *desk.File) {
	if c := file.Case; c.Body != "" {
		p.out.Blank()
		// The indent keeps outside text from passing for one of our headings.
		p.out.Wrap("  ", p.out.Highlight(term.Plain, strings.TrimSpace(c.Body), c.Matches()))
	}
}

func (p Printer) printEvidence(file *desk.File) {
	if len(file.Case.Reasons) > 0 {
		p.Section("Evidence")
		p.Reasons(file.Case.Reasons)
	}
}

// Reasons draws evidence, each piece with its quotation.
func (p Printer) Reasons(reasons []cases.Reason) {
	for _, reason := range reasons {
		p.out.Wrap("  - ", escape.Line(reason.Text))
		if reason.Quote != "" {
			p.out.Wrap("    ", p.out.Highlight(term.Faint, `"`+escape.Line(reason.Quote)+`"`, reason.Matches))
		}
	}
}

func (p Printer) printSuggestion(file *desk.File) {
	if s := file.Suggestion; s != nil {
		p.Section("Suggestion, by " + escape.Line(string(s.By)))
		p.out.Wrap("  ", escape.Terminal(s.Text))
	}
}

func (p Printer) printReferences(file *desk.File) {
	if cve := file.CVE; cve != nil && len(cve.References) > 0 {
		p.Section("References")
		for _, reference := range cve.References {
			p.out.Printf("  %s", escape.Line(reference))
		}
	}
}

func (p Printer) printFileEffects(file *desk.File) {
	if len(file.Effects) > 0 {
		p.Section("Effects")
		p.Effects(file.Effects)
	}
}

func (p Printer) printLog(file *desk.File) {
	p.Section("Log")
	merged := slices.ContainsFunc(file.Log, func(e cases.Event) bool { return e.Case != file.ID })
	rows := make([][]string, len(file.Log))
	for i, event := range file.Log {
		rows[i] = []string{
			p.out.Paint(term.Faint, file.FormatTime(event.At)), "", escape.Line(string(event.Actor)),
			p.out.Paint(term.Bold, string(event.Type)+":") + " " + escape.Terminal(event.Text),
		}
		if merged {
			rows[i][1] = event.Case.String()
		}
	}
	p.out.Definitions("  ", rows)
}
