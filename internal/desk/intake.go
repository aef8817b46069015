package desk

import (
	"context"
	"time"

	"docket/internal/cases"
	"docket/internal/intake"
	"docket/internal/ledger"
)

func (d *Desk) intake() *intake.Intake {
	return &intake.Intake{Ledger: d.ledger, GitHub: d.github, Settings: &d.workspace.Intake, Model: d.model(), Now: d.now}
}

func (d *Desk) intakeInterval() time.Duration {
	return time.Duration(d.workspace.Intake.PollIntervalSeconds) * time.Second
}

func (d *Desk) handlers() intake.Handlers {
	return intake.Handlers{Workspace: d.workspace, HTTP: d.http, Now: d.now}
}

// pollIntake reads the watched repositories and assesses what changed.
func (d *Desk) pollIntake(ctx context.Context, p *pass) error {
	if !d.workspace.Intake.Enabled() {
		return nil
	}
	readings, taken, err := d.intake().Poll(ctx, p.Since)
	if err != nil {
		return err
	}
	p.list(taken.Filtered, taken.Reopened)
	if err := d.reportAll(ctx, p, readings); err != nil {
		return err
	}
	return d.assess(ctx, p, intake.AssessOptions{Progress: p.Progress})
}

// takeEvents makes or updates cases, without a network call. Replayed and late
// events change nothing.
func (d *Desk) takeEvents(ctx context.Context, tx *ledger.Tx, events []intake.Event) error {
	_, err := d.intake().Take(ctx, tx, events)
	return err
}

// assess assesses the cases that changed. If GitHub or the model fails, that goes
// to the standing of the source "triage", and the cases stay queued.
func (d *Desk) assess(ctx context.Context, p *pass, opts intake.AssessOptions) error {
	reading, err := d.intake().Assess(ctx, opts)
	if err != nil || reading == nil {
		return err
	}
	return d.report(ctx, p, *reading)
}

func (d *Desk) importPending(ctx context.Context, who Person, path string) (*cases.Reading, error) {
	return d.intake().ImportPending(ctx, path, who.Name)
}

func (d *Desk) followInIntake(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	if !triaged(c) {
		return nil
	}
	return d.intake().Follow(ctx, tx, c)
}

// triaged reports whether a case is an issue or a pull request.
func triaged(c *cases.Case) bool {
	return c.Issue != nil && (c.Kind == cases.KindIssue || c.Kind == cases.KindPR)
}
