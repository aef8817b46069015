package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/gitstore"
	"docket/internal/setup"
	"docket/internal/term"
	"docket/internal/vuln"
)

func (f *facts) addReport(c *cases.Case) {
	r := c.Report
	if r == nil {
		return
	}
	addTime := func(name, before string, t time.Time) {
		if !t.IsZero() {
			f.add(name, before+cases.FormatTime(t))
		}
	}
	f.add("waiting on", string(c.WaitingOn()))
	f.add("reporter", r.Reporter)
	addTime("received", "", r.Received)
	if r.Responded.IsZero() {
		addTime("first response", "not yet given; due by ", r.RespondBy)
	}
	addTime("first response", "given at ", r.Responded)
	addTime("embargo", "until ", r.Embargo)
	if r.OnGitHub() {
		f.add("advisory", strings.TrimSuffix(fmt.Sprintf("%s in %s, %s", r.Stage, r.Repo, r.CVE), ", "))
	}
	f.add("weaknesses", vuln.JoinCWEs(r.CWEs))
	if r.NoComments {
		f.add("comments", "GitHub does not give them by API here: read and answer them at the link")
	}
}

// printReport shows what a report said at first, and what has been said since.
func (a *app) printReport(file *desk.File) {
	r := file.Report
	if r == nil {
		return
	}
	if r.First != nil {
		a.startSection("As first seen")
		a.out.Wrap("  ", escape.Line(r.First.Title))
		a.out.Blank()
		a.out.Wrap("  ", escape.Terminal(r.First.Body))
	}
	a.printThread(r.Thread)
}

func (a *app) printBriefing(file *desk.File) {
	b := file.Brief
	if b == nil {
		return
	}
	a.printWholeBrief(b.Brief, b.Context)
	if len(b.Checklist) == 0 {
		return
	}
	a.startSection("Before publication")
	rows := make([][]string, len(b.Checklist))
	for i, need := range b.Checklist {
		rows[i] = []string{a.out.Paint(term.Caution, "[ ]"), need.Name, a.out.Paint(term.Command, need.Detail)}
		if need.Met {
			rows[i] = []string{a.out.Paint(term.Good, "[x]"), need.Name, escape.Line(need.Detail)}
		}
	}
	a.out.Table("  ", rows)
}

// printWholeBrief is [app.printBrief] with what the workspace adds.
func (a *app) printWholeBrief(brief *cases.Brief, known desk.Context) {
	if brief.Revision.Commit == "" {
		a.startSection("Claims")
		a.out.Wrap("  ", escape.Line(strings.Join(brief.Limits, "; ")))
	} else {
		a.printClaims(brief)
	}
	a.printCodeHistory(brief.History)
	a.printPrecedents(known)

	shape := known.Shape.Shape + ", which the profile leaves out"
	if known.Shape.Candidate {
		shape = known.Shape.Shape + ", which the profile takes in"
	}
	a.printCodeScope(brief.Scope, [2]string{"shape", shape + ": " + known.Shape.Reasons[0].String()})
	a.printGaps(brief)
}

func (a *app) printPrecedents(known desk.Context) {
	a.startSection("Duplicates and precedents")
	if len(known.Precedents) == 0 {
		a.out.Printf("  nothing alike among %s", plural(known.Searched, "other case"))
	}
	for i, p := range known.Precedents {
		if i > 0 {
			a.out.Blank()
		}
		verdict := a.out.Paint(term.Faint, fmt.Sprintf("%.0f%% alike", 100*p.Likeness))
		if p.Duplicate {
			verdict += "  " + a.out.Paint(term.Caution, "likely duplicate")
		}
		a.out.Printf("  %s  %s  %s", a.out.Paint(term.Bold, escape.Line(p.Case.String()+" "+p.Ref)), p.Kind.Label(), verdict)
		a.out.Wrap("    ", escape.Line(escape.Truncate(p.Title, 160)))
		var f facts
		f.add("outcome", p.Outcome)
		f.add("why", p.Why)
		f.add("same code", strings.Join(p.SharedCode, ", "))
		f.add("same words", strings.Join(p.SharedWords, ", "))
		for _, fact := range f {
			a.out.Wrap("    "+a.out.Paint(term.Faint, fmt.Sprintf("%-12s", fact[0])), escape.Line(fact[1]))
		}
	}
}

// A recollection is what a workspace with a ledger adds to "docket check". Its
// zero value is that of any other place, and adds nothing.
type recollection struct {
	desk *desk.Desk
	who  desk.Person
}

// recollect opens the workspace's ledger, if it has one. Since a check needs
// none, one that cannot be used costs a warning.
func (a *app) recollect(ctx context.Context) recollection {
	workspace, err := config.Load(ctx, a.configOptions())
	if err != nil || !workspace.HasLedger() {
		return recollection{}
	}
	d, err := desk.Open(ctx, workspace, a.deskOptions())
	if err != nil {
		a.warn("duplicates and precedents are left out: " + err.Error())
		return recollection{}
	}
	return recollection{d, personAt(workspace)}
}

func (r recollection) close() {
	if r.desk != nil {
		_ = r.desk.Close() // it was only read
	}
}

// check is [claim.Check] with the history that the workspace has seen.
func (r recollection) check(ctx context.Context, dir string, repo *gitstore.Repo, report claim.Report, opts claim.Options) (*cases.Brief, error) {
	if r.desk != nil {
		opts = r.desk.Recall(ctx, r.who, dir, opts)
	}
	return claim.Check(ctx, repo, report, opts)
}

// printChecked prints or emits a whole brief.
func (a *app) printChecked(ctx context.Context, r recollection, report claim.Report, brief *cases.Brief) error {
	if r.desk == nil && a.json {
		return emit(a.out, brief)
	}
	if r.desk == nil {
		a.printReportHead(report)
		a.printBrief(brief)
		return nil
	}
	known, err := r.desk.ContextOf(ctx, r.who, report.Title, report.Body, brief)
	switch {
	case err != nil:
		return err
	case a.json:
		return emit(a.out, desk.Briefing{Brief: brief, Context: known})
	}
	a.printReportHead(report)
	a.printWholeBrief(brief, known)
	return nil
}

// proposeReports turns on the polling of private reports if the token allows it,
// and says which it did.
func (a *app) proposeReports(ctx context.Context, p *setup.Proposal) string {
	workspace, err := config.Load(ctx, a.configOptions())
	if err != nil || p.Repo == "" || workspace.File != "" {
		return "" // a file that is there is refused next
	}
	access, err := desk.ProbeReports(ctx, workspace, a.deskOptions(), p.Repo)
	switch {
	case err != nil:
		return "off: " + err.Error()
	case !access.Promising:
		return "off: " + access.Text
	}
	p.Reports, p.ReportOwner = true, access.Login
	return "on: " + access.Text
}
