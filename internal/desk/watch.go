package desk

import (
	"context"
	"fmt"
	"iter"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/feed"
	"docket/internal/feed/online"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/scope"
	"docket/internal/vuln"
	"docket/internal/watch"
	"docket/internal/watch/mirror"
)

// watchFeeds is the CVE watch. The mirror is read before held cases are
// admitted, since what was decided on GitHub makes room.
func (d *Desk) watchFeeds(ctx context.Context, p *pass) error {
	settings := d.workspace.Watch
	profile, err := LoadProfile(settings.Profile)
	if err != nil {
		return err
	}
	w := &watch.Watch{Ledger: d.ledger, Profile: profile, Keywords: settings.Keywords, Limit: settings.Limit, Now: d.now}
	report, err := w.Read(ctx, d.feeds(), watch.Options{Since: p.Since, Progress: p.Progress})
	if err != nil {
		return err
	}
	p.summary.Feeds = report.Feeds
	p.filtered = append(p.filtered, report.Filtered.Worst()...)
	p.reopened = append(p.reopened, report.Reopened.Worst()...)
	for i, account := range report.Feeds {
		reading := account.Reading()
		if err := d.noteGap(ctx, settings.Feeds[i], &reading); err != nil {
			return err
		}
		if err := d.report(ctx, p, reading); err != nil {
			return err
		}
	}

	m := d.mirror()
	if m == nil {
		return w.Admit(ctx)
	}
	reading := cases.Reading{Source: "mirror " + m.Repo.String()}
	counts, readErr := m.Read(ctx)
	if err := w.Admit(ctx); err != nil {
		return err
	}
	if readErr != nil {
		reading.Account, reading.Error = "nothing was filed", readErr.Error()
		return d.report(ctx, p, reading)
	}
	left, err := m.Plan(ctx)
	if err != nil {
		return err
	}
	reading.Account = fmt.Sprintf("issues: %d read, %d changed their case", counts.Issues, counts.Changes)
	if left > 0 {
		reading.Account += fmt.Sprintf(", %d left for the next run to file", left)
	}
	return d.report(ctx, p, reading)
}

// rollingSpan is how far back the NVD's "recent" and "modified" files reach.
const rollingSpan = 8 * 24 * time.Hour

// noteGap says so when a rolling file has dropped records since it was last read.
func (d *Desk) noteGap(ctx context.Context, f config.Feed, reading *cases.Reading) error {
	if f.Kind != config.FeedNVDBulk || (f.Arg != "recent" && f.Arg != "modified") {
		return nil
	}
	source, err := ledger.Sources.Get(ctx, d.ledger.Reader, f.Name)
	if last := source.LastAttempt; !last.IsZero() && d.now().Sub(last) > rollingSpan {
		reading.Problems = append(reading.Problems, fmt.Sprintf(
			"%s holds only 8 days, and was last read on %[2]s: add the feed nvd, and run with --since %[2]s", f.Name, last.Format(time.DateOnly)))
	}
	return err
}

// LoadProfile loads a scope profile, built in or from a file.
func LoadProfile(nameOrPath string) (*scope.Profile, error) {
	profile, err := scope.Load(nameOrPath)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	return profile, nil
}

// Replay shows which past decisions a profile would contradict.
func (d *Desk) Replay(ctx context.Context, profile *scope.Profile) (watch.Replay, error) {
	return watch.ReplayProfile(ctx, d.ledger, profile)
}

func (d *Desk) feeds() []watch.Feed {
	feeds := make([]watch.Feed, len(d.workspace.Watch.Feeds))
	for i, f := range d.workspace.Watch.Feeds {
		feeds[i] = watch.Feed{Name: f.Name, Local: f.Kind == config.FeedFile, Read: d.reader(f)}
	}
	return feeds
}

func (d *Desk) reader(f config.Feed) func(context.Context, time.Time) iter.Seq2[vuln.Batch, error] {
	endpoints := d.workspace.Watch.Endpoints
	at := func(baseURL string) online.Options {
		return online.Options{BaseURL: baseURL, HTTP: d.http, Now: d.now}
	}
	switch f.Kind {
	case config.FeedNVD:
		opts := at(endpoints.NVD)
		opts.APIKey = d.workspace.Env.NVDKey.Reveal()
		return online.NVD(opts).Read
	case config.FeedNVDBulk:
		return online.NVDBulk(at(endpoints.NVDBulk), f.Arg).Read
	case config.FeedOSV:
		return online.OSV(at(endpoints.OSV), f.Arg).Read
	case config.FeedKEV:
		return online.KEV(at(endpoints.KEV)).Read
	case config.FeedEPSS:
		return online.EPSS(at(endpoints.EPSS)).Read
	case config.FeedGHSA:
		return d.github.Advisories().Read
	default:
		return func(ctx context.Context, _ time.Time) iter.Seq2[vuln.Batch, error] { return feed.ReadFile(ctx, f.Path) }
	}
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
