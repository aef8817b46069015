package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/cli/view"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/watch"
)

// How many cases of each list the terminal shows.
const (
	shownOpen  = 10
	shownOther = 5
)

// nameWidth is the most columns that the name of a source or a check takes.
const nameWidth = 28

func (a *app) printSummary(s *desk.Summary) {
	a.out.Heading("Sources")
	a.printReadings(s.Readings)
	a.printMovedDisclosures(s.Disclosures)

	a.printListing("Filtered in this run", s.Filtered, shownOther)
	a.printListing("Reopened", s.Reopened, shownOther)
	for _, page := range s.Open {
		a.printListing("Needs you: "+page.Cases[0].Kind.Label(), page, max(shownOpen/len(s.Open), 3))
	}
	if len(s.Sent) > 0 {
		a.view.Section("Effects")
		a.view.Effects(s.Sent)
	}
	if s.DryRun && len(s.Unsent) > 0 {
		a.view.Section("Effects that would be sent or proposed")
		a.view.Effects(s.Unsent)
	}
	a.out.Blank()
	a.out.Wrap("", closingLine(s))
}

func (a *app) printReadings(readings []cases.Reading) {
	rows := make([][]string, len(readings))
	for i, reading := range readings {
		account := escape.Line(reading.Account)
		if reading.Error != "" {
			account = a.out.Paint(term.Bad, "FAILED") + " after " + account
		}
		rows[i] = []string{a.out.FitPath(escape.Line(reading.Source), nameWidth), account}
	}
	if len(rows) == 0 {
		rows = [][]string{{"none is configured, so nothing was searched"}}
	}
	a.out.Definitions("  ", rows)
}

func (a *app) printListing(title string, page cases.Page, limit int) {
	if page.Total == 0 {
		return
	}
	a.view.Section(fmt.Sprintf("%s (%s)", title, number(page.Total)))
	shown := page.Cases[:min(limit, len(page.Cases))]
	a.view.Cases(shown, nil)
	if rest := page.Total - len(shown); rest > 0 {
		a.out.Printf("  %s", a.out.Paint(term.Faint, "and "+number(rest)+" more"))
	}
}

func closingLine(s *desk.Summary) string {
	line := "Cases: " + tallyLine(s.Tally, "") + "."
	if s.Tally.Count(cases.KindCVE, cases.Held) > 0 {
		line += " Held cases open, worst first, as decisions make room under watch.limit."
	}
	if s.Failed() {
		line += " This run is incomplete: something failed."
	}
	if s.DryRun {
		line += " Dry run: nothing was stored or sent."
	}
	return line
}

// The lines of "run --json". Each has a type.
type (
	sourceLine struct {
		Type string `json:"type"`
		cases.Reading
		Counts *watch.Account `json:"counts,omitzero"`
	}
	caseLine struct {
		Type string `json:"type"`
		cases.Row
	}
	effectLine struct {
		Type string `json:"type"`
		cases.Effect
	}
	summaryLine struct {
		Type     string      `json:"type"`
		DryRun   bool        `json:"dry_run"`
		Failed   bool        `json:"failed"`
		Filtered int         `json:"filtered"`
		Reopened int         `json:"reopened"`
		Unsent   int         `json:"unsent"`
		Cases    cases.Tally `json:"cases"`
	}
)

func (a *app) emitSummary(s *desk.Summary) error {
	var err error
	for _, reading := range s.Readings {
		line := sourceLine{Type: "source", Reading: reading}
		for _, account := range s.Feeds {
			if account.Feed == reading.Source {
				line.Counts = account
			}
		}
		err = errors.Join(err, emit(a.out, line))
	}
	list := func(kind string, page cases.Page) {
		for _, c := range page.Cases {
			err = errors.Join(err, emit(a.out, caseLine{kind, c.Row()}))
		}
	}
	err = errors.Join(err, emit(a.out, disclosureLines(s.Disclosures)...))
	list("filtered", s.Filtered)
	list("reopened", s.Reopened)
	for _, page := range s.Open {
		list("open", page)
	}
	for _, e := range s.Sent {
		err = errors.Join(err, emit(a.out, effectLine{"effect", *e}))
	}
	return errors.Join(err, emit(a.out, summaryLine{"summary", s.DryRun, s.Failed(), s.Filtered.Total, s.Reopened.Total, len(s.Unsent), s.Tally}))
}

// writeStepSummary appends the summary to GITHUB_STEP_SUMMARY, if that is set.
func writeStepSummary(workspace *config.Workspace, s *desk.Summary) error {
	if workspace.Env.StepSummary == "" {
		return nil
	}
	var b strings.Builder
	fmt.Fprintf(&b, "## docket run\n\n%s\n\n| Source | What was read |\n|---|---|\n", closingLine(s))
	for _, reading := range s.Readings {
		account := escape.Markdown(reading.Account)
		if reading.Error != "" {
			account += ". **Failed:** " + escape.Markdown(reading.Error)
		}
		if len(reading.Problems) > 0 {
			account += ". **" + english.Plural(len(reading.Problems), "problem", "") + ":** see the log"
		}
		fmt.Fprintf(&b, "| %s | %s |\n", escape.Markdown(reading.Source), account)
	}
	table := func(title string, page cases.Page) {
		writeCaseTable(&b, title, page, workspace.Confidential.Allow)
	}
	for _, page := range s.Open {
		table("Needs a person: "+page.Cases[0].Kind.Label(), page)
	}
	table("Reopened", s.Reopened)
	table("Filtered in this run", s.Filtered)

	file, err := os.OpenFile(workspace.Env.StepSummary, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(b.String() + "\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write the step summary: %w", err)
	}
	return nil
}

func writeCaseTable(b *strings.Builder, title string, page cases.Page, clearance cases.Clearance) {
	if page.Total == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s (%s)\n\n| Ref | Severity | Title | Why |\n|---|---|---|---|\n", title, number(page.Total))
	listed := 0
	for _, c := range page.Cases {
		if clearance.Permits(c.Confidential, cases.ToCI) {
			listed++
			fmt.Fprintf(b, "| %s | %s | %s | %s |\n",
				escape.Markdown(c.Ref), c.Severity, escape.Markdown(escape.Truncate(c.Title, 160)), escape.Markdown(escape.Truncate(view.Gist(c), 240)))
		}
	}
	if listed < page.Total {
		fmt.Fprintf(b, "\nNot listed: %s.\n", number(page.Total-listed))
	}
}
