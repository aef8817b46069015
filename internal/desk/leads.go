package desk

import (
	"context"
	"errors"

	"docket/internal/cases"
	"docket/internal/gitcmd"
	"docket/internal/history/shown"
	"docket/internal/lead"
)

const historySource = "history"

// followHistory opens leads from the new commits of the workspace's own repository.
// Nobody need have asked for that, so a repository that cannot be read is a failure
// only if history is configured.
func (d *Desk) followHistory(ctx context.Context, p *pass) error {
	settings, root := d.workspace.History, d.workspace.Root
	if settings.Leads != nil && !*settings.Leads {
		return nil
	}
	if !d.atRepository() {
		if settings.Parent == "" && settings.Leads == nil {
			return nil
		}
		return d.report(ctx, p, cases.Reading{Source: historySource, Account: "reading nothing", Error: "the workspace is not the top of a git repository"})
	}
	outcome, err := lead.Pass(ctx, d.ledger, lead.Options{Dir: root, Settings: settings, Now: d.now(), Getenv: func(name string) string { return d.workspace.Env.Lookup(name).Reveal() }})
	if _, unreadable := errors.AsType[*lead.UnreadableError](err); unreadable && ctx.Err() == nil {
		switch {
		case settings.Configured():
			return d.report(ctx, p, cases.Reading{Source: historySource, Account: "reading nothing", Error: err.Error()})
		case errors.Is(err, lead.ErrNoCommits):
			return nil
		}
		return d.report(ctx, p, cases.Reading{Source: historySource, Account: "not read: " + err.Error()})
	}
	if err != nil {
		return err
	}
	p.list(outcome.Filtered, outcome.Reopened)
	reading := cases.Reading{Source: historySource, Account: outcome.String()}
	if outcome.ParentErr != nil {
		reading.Error = shown.URLs(outcome.ParentErr.Error())
	}
	return d.report(ctx, p, reading)
}

// atRepository reports whether the workspace is the top of a git repository. One
// that merely lies in a checkout is not about that checkout.
func (d *Desk) atRepository() bool {
	top, ok := gitcmd.TopLevel(d.workspace.Root)
	return ok && top == d.workspace.Root
}
