package desk

import (
	"context"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/scope"
	"docket/internal/watch"
	"docket/internal/watch/mirror"
)

// watchFeeds is the CVE watch.
func (d *Desk) watchFeeds(ctx context.Context, p *pass) error {
	settings := d.workspace.Watch
	profile, err := LoadProfile(settings.Profile)
	if err != nil {
		return err
	}
	w := &watch.Watch{Ledger: d.ledger, Profile: profile, Keywords: settings.Keywords, Limit: settings.Limit, Build: config.Build(), Now: d.now}
	sources := watch.Sources{Endpoints: settings.Endpoints, NVDKey: d.workspace.Env.NVDKey, GitHub: d.github, HTTP: d.http, Now: d.now}
	report, err := w.Read(ctx, sources.Feeds(settings.Feeds), watch.Options{Since: p.Since, Progress: p.Progress})
	if err != nil {
		return err
	}
	p.summary.Feeds = report.Feeds
	p.list(report.Filtered.Worst(), report.Reopened.Worst())
	for _, account := range report.Feeds {
		if err := d.report(ctx, p, account.Reading()); err != nil {
			return err
		}
	}
	m := d.mirror()
	if m == nil {
		return w.Admit(ctx)
	}
	reading, err := m.Sync(ctx, w.Admit)
	if err != nil {
		return err
	}
	return d.report(ctx, p, reading)
}

// LoadProfile loads a scope profile, built in or from a file.
func LoadProfile(nameOrPath string) (*scope.Profile, error) {
	profile, err := scope.Load(nameOrPath)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	return profile, nil
}

// Replay reports the past decisions that a profile would contradict, and counts all that it tried.
func (d *Desk) Replay(ctx context.Context, profile *scope.Profile, report func(watch.Contradiction) error) (decisions int, _ error) {
	return watch.ReplayProfile(ctx, d.ledger, profile, report)
}

// mirror returns the mirror to GitHub issues, or nil if it is off.
func (d *Desk) mirror() *mirror.Mirror {
	repo, err := github.ParseRepo(d.workspace.Project.Repo)
	if err != nil || !d.workspace.Watch.Mirror {
		return nil
	}
	return &mirror.Mirror{Ledger: d.ledger, GitHub: d.github, Repo: repo}
}

func (d *Desk) followInMirror(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	if m := d.mirror(); m != nil {
		return m.Follow(ctx, tx, c)
	}
	return nil
}
