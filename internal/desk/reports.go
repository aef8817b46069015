package desk

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/privatefs"
	"docket/internal/report"
)

// reportJob names the job and its lock.
const reportJob = "reports"

func (d *Desk) reports() *report.Reports {
	return &report.Reports{Ledger: d.ledger, GitHub: d.github, Settings: &d.workspace.Reports}
}

func (d *Desk) pollReports(ctx context.Context, p *pass) error {
	readings, err := d.reports().Poll(ctx)
	if err != nil {
		return err
	}
	if err := d.reportAll(ctx, p, readings); err != nil {
		return err
	}
	if err := d.prepareBriefs(ctx); err != nil {
		return err
	}
	return d.rankReports(ctx)
}

// rankReports checks the reports whose words are new.
func (d *Desk) rankReports(ctx context.Context) error {
	unranked, err := d.reports().Unranked(ctx)
	if err != nil {
		return err
	}
	checkouts := d.newCheckouts(Person{})
	defer checkouts.close()
	for _, c := range unranked {
		if err := d.reports().Rank(ctx, c, checkouts.check(ctx, c)); err != nil {
			return err
		}
	}
	return nil
}

// parseAdvisoryEvent takes a report to any repository that the workspace names.
func (d *Desk) parseAdvisoryEvent(delivery Delivery) (parsedEvent, error) {
	s, err := report.ParseDelivery(delivery.Payload)
	if err != nil {
		return parsedEvent{}, &cases.RefusedError{Err: err}
	}
	if w, repo := d.workspace, s.Repo.String(); !w.Reports.Watches(repo) && !w.Intake.Watches(repo) && !strings.EqualFold(w.Project.Repo, repo) {
		return parsedEvent{ignored: "the repository is not watched; see reports.repos"}, nil
	}
	doc, err := json.Marshal(&s, jsontext.AllowInvalidUTF8(true))
	return parsedEvent{doc: doc}, err
}

func (d *Desk) takeAdvisoryEvent(ctx context.Context, tx *ledger.Tx, doc jsontext.Value) error {
	var s report.Sighting
	if err := json.Unmarshal(doc, &s); err != nil {
		return err
	}
	if changed, err := d.reports().Take(ctx, tx, s); err != nil || !changed {
		return err
	}
	return askFor(ctx, tx, reportJob)
}

// importReport goes by the file's name, since any text could be a report.
func (d *Desk) importReport(ctx context.Context, who Person, path string) (*cases.Reading, error) {
	if !slices.Contains([]string{".eml", ".md", ".markdown", ".txt", ".text", ""}, strings.ToLower(filepath.Ext(path))) || privatefs.IsDir(path) {
		return nil, nil
	}
	reading := &cases.Reading{Source: path, Account: "reading nothing"}
	text, err := readReport(path)
	if err != nil {
		reading.Error = err.Error()
		return reading, nil //nolint:nilerr // a file that fails is named in its reading
	}
	letter := report.Letter{File: filepath.Base(path), Title: text.Title, Body: text.Body, Sender: text.Sender, Sent: text.Date}
	c, isNew, err := d.reports().Import(ctx, letter, who.Name)
	if err != nil {
		return nil, err
	}
	reading.Account = "a report that is already " + c.ID.String()
	if isNew {
		reading.Account = "a new report, " + c.ID.String()
	}
	return reading, d.rankReports(ctx)
}

func readReport(path string) (claim.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return claim.Report{}, err
	}
	defer file.Close()
	return claim.Read(path, file)
}

// checkReportUnchanged refuses a report that is not as it was when last read.
func (d *Desk) checkReportUnchanged(ctx context.Context, c *cases.Case) error {
	current, err := d.reports().Refresh(ctx, c)
	if err != nil {
		return fmt.Errorf("nothing was sent, since %s could not be read again: %w", c.Ref, err)
	}
	if report.Basis(current) != report.Basis(c) {
		return cases.Refuse("%s has changed on GitHub. Nothing was sent; \"docket show %s\" has it as it is now", c.Label(), c.ID)
	}
	return nil
}

// changeReport is [Desk.change] for one report.
func (d *Desk) changeReport(ctx context.Context, who Person, name string, apply edit) (Outcome, error) {
	c, err := d.findOfKind(ctx, who, cases.KindReport, name)
	if err != nil {
		return Outcome{}, err
	}
	return d.change(ctx, who, []string{c.ID.String()}, apply)
}

// SetEmbargo sets when a report's embargo ends, as [cases.ParseDeadline] reads it,
// or lifts it for "none".
func (d *Desk) SetEmbargo(ctx context.Context, who Person, name, when string) (Outcome, error) {
	until, err := d.parseDeadline(when)
	if err != nil {
		return Outcome{}, err
	}
	return d.changeReport(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		return append(report.SetEmbargo(c, until, who.Name), c.Wake(tx.Now())...), nil
	})
}

// RecordResponse records that a report was answered outside docket, as by mail.
func (d *Desk) RecordResponse(ctx context.Context, who Person, name string) (Outcome, error) {
	return d.changeReport(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		return append(report.Responded(c, tx.Now()), cases.Event{Actor: who.Name, Type: cases.EventReplied, Text: "outside docket"}), nil
	})
}

// ProposeOnReport proposes to accept or to close a report on GitHub, or to request
// a CVE for it. [Desk.Approve] sends that.
func (d *Desk) ProposeOnReport(ctx context.Context, who Person, name string, action cases.ActionType) (Outcome, error) {
	if action != cases.ActionAcceptReport && action != cases.ActionCloseReport && action != cases.ActionRequestCVE {
		return Outcome{}, cases.Refuse("%.40q is not an action on a report", action)
	}
	return d.proposeOnReport(ctx, who, name, cases.Action{Type: action})
}

// ProposeAmendment proposes to update a report's advisory. What both lack is filled
// in as by [report.Amendment.Complete]. [Desk.Approve] sends it.
func (d *Desk) ProposeAmendment(ctx context.Context, who Person, name string, m report.Amendment) (Outcome, error) {
	c, err := d.findOfKind(ctx, who, cases.KindReport, name)
	if err != nil {
		return Outcome{}, err
	}
	checkouts := d.newCheckouts(who)
	defer checkouts.close()
	m.Complete(c, checkouts.check(ctx, c))
	action, err := m.Action()
	if err != nil {
		return Outcome{}, err
	}
	return d.proposeOnReport(ctx, who, name, action)
}

func (d *Desk) proposeOnReport(ctx context.Context, who Person, name string, action cases.Action) (Outcome, error) {
	return d.changeReport(ctx, who, name, func(tx *ledger.Tx, c *cases.Case) ([]cases.Event, error) {
		err := report.Propose(ctx, tx, c, action)
		return []cases.Event{{Actor: who.Name, Type: cases.EventEffect, Text: "proposed " + string(action.Type)}}, err
	})
}

// ProbeReports finds out whether the workspace's token is shown the private reports
// of a repository. It needs no ledger.
func ProbeReports(ctx context.Context, workspace *config.Workspace, opts Options, name string) (report.Access, error) {
	d, err := newDesk(workspace, opts)
	if err != nil {
		return report.Access{}, err
	}
	return d.probeReports(ctx, name)
}

func (d *Desk) probeReports(ctx context.Context, name string) (report.Access, error) {
	repo, err := github.ParseRepo(name)
	if err != nil {
		return report.Access{}, err
	}
	return report.Probe(ctx, d.github, repo)
}

func (d *Desk) examineReports(ctx context.Context) (checks []Check) {
	for _, name := range d.workspace.Reports.Repos {
		access, err := d.probeReports(ctx, name)
		check := Check{Topic: "reports", Health: Fine, Text: access.Text}
		switch {
		case err != nil:
			check.Health, check.Text = Fault, err.Error()
		case access.Sight == report.Blind:
			check.Health = Fault
		case access.Sight == report.Doubtful:
			check.Health = Warning
		}
		checks = append(checks, check)
	}
	return checks
}
