package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/disclosure"
	"docket/internal/escape"
	"docket/internal/notify"
	"docket/internal/term"
	"docket/internal/vuln"
)

func (a *app) disclosuresCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disclosures [GHSA]",
		Short: "Check the private reports that you sent",
		Long: `Ask GitHub about each report in the folder of disclosures, or about one, and say
what moved and what went silent. The files are brought up to date, resolved ones
move to resolved/, and the channels are notified. "docket run" does the same.

The exit status is 1 if a file or an advisory could not be read, or a send failed.`,
		Example: `  docket disclosures add https://github.com/acme/gateway/security/advisories/GHSA-2345-6789-cfgh
  docket disclosures
  docket disclosures GHSA-2345-6789-cfgh`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.checkDisclosures(cmd.Context(), args) },
	}
	cmd.AddCommand(a.addDisclosuresCommand(), a.submitCommand(), a.updateDisclosureCommand(), a.remindCommand(), a.timelineCommand())
	return cmd
}

func (a *app) checkDisclosures(ctx context.Context, names []string) error {
	if len(names) > 0 {
		if _, ghsa, err := disclosure.ParseAdvisoryURL(names[0]); err == nil {
			names[0] = ghsa
		}
		if _, isCase := cases.ParseID(names[0]); !isCase && !disclosure.IsGHSA(names[0]) {
			return cases.Refuse("%q is neither a GHSA id nor a case id\n\"docket disclosures --help\" lists the commands", names[0])
		}
	}
	workspace, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	opts := a.deskOptions()
	opts.Create, opts.SpareBlank = true, true
	return atDesk(ctx, workspace, opts, func(d *desk.Desk, who desk.Person) error {
		bar := a.diag.StartBar("disclosures")
		check, err := d.CheckDisclosures(ctx, who, names, bar.Set)
		bar.Stop()
		if err != nil {
			return err
		}
		if a.json {
			err = a.emitDisclosures(check)
		} else {
			a.printDisclosures(check)
		}
		a.warnOfReadings([]cases.Reading{check.Reading})
		_ = a.warnOfEffects(check.Effects) // counted in check.Notification
		a.adviseOnDisclosures(check, names, d.Workspace().Disclosures.Folder)
		return cmp.Or(err, failedIf(check.Reading.Failed() || check.Notification == disclosure.Failed))
	})
}

func (a *app) printDisclosures(check *desk.DisclosureCheck) {
	switch {
	case check.Report == nil:
		a.out.Printf("%s; notification: %s", check.Counts, check.Notification)
	case len(check.Report.Statuses) > 0:
		for line := range strings.Lines(check.Report.Digest(disclosure.Reader{Present: true, Cleared: true}).Text) {
			line = strings.TrimSuffix(escape.Terminal(line), "\n")
			switch text := strings.TrimLeft(line, "- "); {
			case text != line:
				a.out.Wrap(line[:len(line)-len(text)], text)
			case strings.HasSuffix(line, ":"):
				a.out.Heading(line)
			default:
				a.out.Printf("%s", line)
			}
		}
		a.out.Blank()
	}
	a.out.Printf("%s", a.out.Paint(term.Faint, check.Verdict))
}

// printMovedDisclosures is the part of a pass's summary that its lists of open cases
// would miss, such as a report that was closed.
func (a *app) printMovedDisclosures(report *disclosure.Report) {
	if report == nil || report.Counts().Changed == 0 {
		return
	}
	a.view.Section("Sent reports that moved")
	for _, s := range report.Statuses {
		if d := &s.Detail; s.News.Any() {
			a.out.Wrap("  - ", escape.Line(fmt.Sprintf("%s %s %s — %s. %s", s.Case, d.Repo, d.GHSA, s.Headline(), s.Action())))
		}
	}
}

func (a *app) adviseOnDisclosures(check *desk.DisclosureCheck, names []string, folder string) {
	if check.Report == nil {
		return
	}
	if others := check.Report.Others; len(others) > 0 && len(names) == 0 {
		a.remark("left alone, with no private report in their frontmatter: %s", escape.Truncate(escape.Line(strings.Join(others, ", ")), 400))
	}
	if len(check.Report.Statuses) == 0 {
		a.remark("found %s in %s", strings.Join(append([]string{"no report in flight"}, names...), " for "), escape.Line(folder))
		a.suggest(step{"disclosures add URL...", "track reports that you sent"}, step{"inbox --kind sent --state closed", "list the resolved ones"})
		return
	}
	for _, s := range check.Report.Statuses {
		switch id := s.Case.String(); {
		case s.Has(cases.NeedNudge):
			a.suggest(step{"disclosures remind " + id, "read the drafted reminder"}, step{"inbox --kind sent", "list all that need you"})
		case len(s.Detail.Needs) > 0:
			a.suggest(step{"show " + id, "see why it needs you"}, step{"inbox --kind sent", "list all that need you"})
		default:
			continue
		}
		return
	}
}

// The lines of "disclosures --json". Each has a type.
type (
	disclosureLine struct {
		Type       string        `json:"type"`
		ID         cases.ID      `json:"id"`
		File       string        `json:"file"`
		Repo       string        `json:"repo"`
		GHSA       string        `json:"ghsa,omitempty"`
		CVE        string        `json:"cve,omitempty"`
		State      cases.Stage   `json:"state"`
		Was        cases.Stage   `json:"was,omitempty"`
		Changed    bool          `json:"changed"`
		Aged       bool          `json:"aged"`
		Days       int           `json:"days"`
		SilentDays int           `json:"silent_days"`
		Severity   vuln.Severity `json:"severity"`
		Deadline   time.Time     `json:"deadline,omitzero"`
		Needs      []cases.Need  `json:"needs"`
		Action     string        `json:"action,omitempty"`
		Unseen     string        `json:"unseen,omitempty"`
	}
	disclosureSummaryLine struct {
		Type string `json:"type"`
		disclosure.Counts
		Verdict      string              `json:"verdict"`
		Notification disclosure.Delivery `json:"notification"`
		Problems     []string            `json:"problems"`
		Error        string              `json:"error,omitempty"`
	}
)

func disclosureLines(report *disclosure.Report) []disclosureLine {
	if report == nil {
		return nil
	}
	var lines []disclosureLine
	for _, s := range report.Statuses {
		d, now := &s.Detail, report.At
		lines = append(lines, disclosureLine{
			Type: "disclosure", ID: s.Case, File: d.File, Repo: d.Repo, GHSA: d.GHSA, CVE: d.CVE, State: d.Stage, Was: s.News.Was,
			Changed: s.News.Any(), Aged: s.Has(cases.NeedNudge), Days: notify.Days(d.Submitted, now), SilentDays: notify.Days(d.SilentSince, now),
			Severity: s.Severity, Deadline: d.Deadline, Needs: d.Needs, Action: s.Action(), Unseen: d.Unseen,
		})
	}
	return lines
}

func (a *app) emitDisclosures(check *desk.DisclosureCheck) error {
	verdict, _, _ := strings.Cut(check.Verdict, ":")
	summary := disclosureSummaryLine{"summary", check.Counts, verdict, check.Notification, check.Reading.Problems, check.Reading.Error}
	return errors.Join(emit(a.out, disclosureLines(check.Report)...), emit(a.out, summary))
}
