package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/vuln"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show one case whole: text, evidence, brief and log",
		Example:           "  docket show D-42\n  docket show CVE-2026-1234 --json",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				file, err := d.Read(cmd.Context(), who, args[0])
				if err == nil {
					file.Brief, err = d.Brief(cmd.Context(), who, file.Case)
				}
				if err != nil {
					return err
				}
				if a.json {
					return emit(a.out, file)
				}
				a.printFile(file)
				a.suggest(append(approvalSteps(file), nextSteps(file.Case)...)...)
				return nil
			})
		},
	}
}

// A section prints one part of a case, or nothing if the case lacks it.
type section func(*desk.File)

func (a *app) printFile(file *desk.File) {
	for _, print := range []section{
		a.printHead,
		a.printText,
		a.printFinding,
		a.printLead,
		a.printDisclosure,
		a.printEvidence,
		a.printIssue,
		a.printReport,
		a.printBriefing,
		a.printSuggestion,
		a.printProposed,
		a.printReferences,
		a.printFileEffects,
		a.printLog,
	} {
		print(file)
	}
}

func (a *app) startSection(title string) {
	a.out.Blank()
	a.out.Heading(title)
}

func (a *app) printHead(file *desk.File) {
	c := file.Case
	a.out.Printf("%s", strings.TrimSpace(a.out.Paint(term.Bold, escape.Line(c.Label()))+"  "+a.flags(c)))
	// A title that was cut from the text would only repeat it.
	if !strings.HasPrefix(escape.Line(c.Body), strings.TrimSuffix(escape.Line(c.Title), "…")) {
		a.out.Wrap("", a.out.Highlight(term.Plain, escape.Line(c.Title), c.Matches()))
	}
	a.out.Blank()

	var f facts
	f.add("kind", c.Kind.Label())
	f.add("state", string(c.State))
	if d := c.Decision; d != nil {
		f.add("decided", fmt.Sprintf("%s, by %s at %s", d.Disposition, d.By, cases.FormatTime(d.At)))
		if j := d.Justification; j != nil {
			f.add("not affected", fmt.Sprintf("%s, by %s", j, j.By))
		}
	}
	f.add("severity", c.Severity.String())
	f.add("owner", c.Owner)
	if !c.Due.IsZero() {
		f.add("due", cases.FormatTime(c.Due))
	}
	f.add("aliases", strings.Join(c.Aliases, ", "))
	f.addCVE(c.CVE)
	f.addReport(c)
	f.add("link", c.URL)
	a.printFacts(f)
}

// facts holds named values, which may be outside text.
type facts [][2]string

// add leaves out an empty value.
func (f *facts) add(name, value string) {
	if value != "" {
		*f = append(*f, [2]string{name, value})
	}
}

func (a *app) printFacts(f facts) {
	rows := make([][]string, len(f))
	for i, fact := range f {
		rows[i] = []string{a.out.Paint(term.Faint, fact[0]), escape.Line(fact[1])}
	}
	a.out.Definitions("  ", rows)
}

func (f *facts) addCVE(cve *cases.CVE) {
	if cve == nil {
		return
	}
	if cve.CVSS.Version != "" {
		f.add("CVSS "+escape.Line(cve.CVSS.Version), fmt.Sprintf("%.1f %s", cve.CVSS.Score, cve.CVSS.Vector))
	}
	if cve.KEV.ID != "" {
		f.add("exploited", strings.TrimSpace("in CISA's KEV catalog"+since(cve.KEV.Added)+". "+cve.KEV.Action))
	}
	if cve.EPSS.ID != "" {
		f.add("EPSS", fmt.Sprintf("%.1f%% in 30 days, above %.0f%% of all CVEs", 100*cve.EPSS.Probability, 100*cve.EPSS.Percentile))
	}
	if cve.Disputed {
		f.add("disputed", "yes")
	}
	f.add("shape", cve.Shape)
	f.add("weaknesses", vuln.JoinCWEs(cve.CWEs))
	f.add("products", strings.Join(cve.Products, ", "))
	if !cve.Published.IsZero() {
		f.add("published", cve.Published.Format(time.DateOnly))
	}
	if cve.Mirror != nil {
		f.add("issue", cve.Mirror.URL)
	}
}

func since(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return " since " + day.Format(time.DateOnly)
}

func (a *app) printText(file *desk.File) {
	if c := file.Case; c.Body != "" {
		a.out.Blank()
		// The indent keeps outside text from passing for one of our headings.
		a.out.Wrap("  ", a.out.Highlight(term.Plain, strings.TrimSpace(c.Body), c.Matches()))
	}
}

func (a *app) printEvidence(file *desk.File) {
	if len(file.Case.Reasons) > 0 {
		a.startSection("Evidence")
		a.printReasons(file.Case.Reasons)
	}
}

func (a *app) printReasons(reasons []cases.Reason) {
	for _, reason := range reasons {
		a.out.Wrap("  - ", escape.Line(reason.Text))
		if reason.Quote != "" {
			a.out.Wrap("    ", a.out.Highlight(term.Faint, `"`+escape.Line(reason.Quote)+`"`, reason.Matches))
		}
	}
}

func (a *app) printSuggestion(file *desk.File) {
	if s := file.Suggestion; s != nil {
		a.startSection("Suggestion, by " + escape.Line(string(s.By)))
		a.out.Wrap("  ", escape.Terminal(s.Text))
	}
}

func (a *app) printReferences(file *desk.File) {
	if cve := file.CVE; cve != nil && len(cve.References) > 0 {
		a.startSection("References")
		for _, reference := range cve.References {
			a.out.Printf("  %s", escape.Line(reference))
		}
	}
}

func (a *app) printFileEffects(file *desk.File) {
	if len(file.Effects) > 0 {
		a.startSection("Effects")
		a.printEffects(file.Effects)
	}
}

func (a *app) printLog(file *desk.File) {
	a.startSection("Log")
	merged := slices.ContainsFunc(file.Log, func(e cases.Event) bool { return e.Case != file.ID })
	rows := make([][]string, len(file.Log))
	for i, event := range file.Log {
		rows[i] = []string{
			a.out.Paint(term.Faint, cases.FormatTime(event.At)), "", escape.Line(string(event.Actor)),
			a.out.Paint(term.Bold, string(event.Type)+":") + " " + escape.Terminal(event.Text),
		}
		if merged {
			rows[i][1] = event.Case.String()
		}
	}
	a.out.Definitions("  ", rows)
}

func nextSteps(c *cases.Case) []step {
	id := c.ID.String()
	switch {
	case c.Suggestion != nil && !c.Suggestion.Disposition.IsZero() && c.State == cases.Open:
		return []step{{"decide " + id + " " + shellWord(c.Suggestion.Disposition.String()), "as suggested"}}
	case c.State == cases.Open:
		return []step{
			{"decide " + id + " in", "it needs work"},
			{"decide " + id + " defer 30d", "look again later"},
			{"decide " + id + ` out "REASON"`, "it is not ours"},
		}
	case c.State == cases.Waiting && c.Decision != nil:
		return []step{{"decide " + id + " fixed", "when the work has landed"}}
	case c.State == cases.Waiting:
		return nil
	}
	return []step{{"reopen " + id, "put it in the inbox"}}
}
