package desk

import (
	"context"

	"docket/internal/announce"
	"docket/internal/cases"
	"docket/internal/config"
)

func (d *Desk) announcer() *announce.Announcer {
	return &announce.Announcer{Ledger: d.ledger, Workspace: d.workspace, HTTP: d.http, Now: d.now}
}

// notify tells the channels what has opened or is overdue.
func (d *Desk) notify(ctx context.Context, p *pass) error {
	if len(d.workspace.Notify.Channels) == 0 {
		return nil
	}
	if _, err := d.wake(ctx); err != nil {
		return err
	}
	reading, err := d.announcer().Inbox(ctx)
	if err != nil || reading == nil {
		return err
	}
	return d.report(ctx, p, *reading)
}

func (d *Desk) examineNotify(context.Context) []Check {
	return d.tryChannels(Check{Text: "set up", Fix: `"docket doctor --notify" sends a test`}, d.announcer().Check)
}

// TestChannels sends a test message to every channel. It needs no ledger.
func TestChannels(ctx context.Context, workspace *config.Workspace, opts Options) ([]Check, error) {
	if len(workspace.Notify.Channels) == 0 {
		return nil, cases.Refuse("there is no channel to test: add one under notify.channels in %s", config.FileName)
	}
	if err := workspace.RequireTrust(); err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	d, err := newDesk(workspace, opts)
	if err != nil {
		return nil, err
	}
	return d.tryChannels(Check{Text: "took a test message"}, func(name string) error { return d.announcer().Test(ctx, name) }), nil
}

// tryChannels gives a check for each channel, which is like passed if try succeeds.
func (d *Desk) tryChannels(passed Check, try func(name string) error) (checks []Check) {
	for _, name := range d.workspace.Notify.Names() {
		check := Check{"channel " + name, Fine, passed.Text, passed.Fix}
		if err := try(name); err != nil {
			check.Health, check.Text, check.Fix = Fault, err.Error(), ""
		}
		checks = append(checks, check)
	}
	return checks
}
