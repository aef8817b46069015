package desk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
)

// A Health is how a check came out.
type Health string

// The outcomes of a check.
const (
	Fine    Health = "ok"
	Warning Health = "warning" // a feature is lost, or soon will be
	Fault   Health = "fault"   // something that is configured cannot work
)

// A Check is one finding of [Doctor].
type Check struct {
	Topic  string `json:"topic"`
	Health Health `json:"health"`
	Text   string `json:"text"`
	// Fix says what to do about it.
	Fix string `json:"fix,omitempty"`
}

// Doctor says what is misconfigured in a workspace. It creates no ledger, and
// uses the network only to try credentials that are set.
func Doctor(ctx context.Context, workspace *config.Workspace, opts Options) []Check {
	d, err := newDesk(workspace, opts)
	if err != nil {
		return []Check{{Topic: "github", Health: Fault, Text: err.Error()}}
	}
	var checks []Check
	for _, examine := range d.examinations() {
		checks = append(checks, examine(ctx)...)
	}
	d.ledger, err = openLedger(ctx, workspace, false, d.now)
	if errors.Is(err, ErrNoLedger) {
		return append(checks, Check{Topic: "ledger", Health: Fine, Text: "none yet; the first run creates it"})
	}
	if err == nil {
		defer d.Close()
		var more []Check
		more, err = d.examineLedger(ctx)
		checks = append(checks, more...)
	}
	if err != nil {
		checks = append(checks, Check{Topic: "ledger", Health: Fault, Text: err.Error()})
	}
	return checks
}

func (d *Desk) examineWorkspace(context.Context) []Check {
	w := d.workspace
	if w.File == "" {
		return []Check{{"config", Warning, "no docket.yml in " + w.Root, `"docket init" writes one`}}
	}
	if !w.Trusted {
		return []Check{{"config", Fine, w.File + ", not trusted, so nothing is sent", `read it, then run "docket trust"`}}
	}
	return []Check{{Topic: "config", Health: Fine, Text: w.File + ", trusted"}}
}

func (d *Desk) examineWatch(context.Context) []Check {
	settings := d.workspace.Watch
	checks := []Check{{Topic: "profile", Health: Fine, Text: settings.Profile}}
	if _, err := LoadProfile(settings.Profile); err != nil {
		checks[0].Health, checks[0].Text = Fault, err.Error()
	}
	if len(settings.Feeds) == 0 {
		checks = append(checks, Check{"feeds", Warning, "none, so no CVE is watched", "list some under watch.feeds, such as [nvd, kev]"})
	}
	for _, f := range settings.Feeds {
		check := Check{Topic: "feed " + f.Name, Health: Fine, Text: "built in"}
		switch {
		case f.Kind == config.FeedFile:
			check.Text = f.Path
			if _, err := os.Stat(f.Path); err != nil {
				check.Health, check.Text, check.Fix = Fault, err.Error(), "correct the path under watch.feeds"
			}
		case len(settings.Keywords) == 0 && f.Kind != config.FeedKEV && f.Kind != config.FeedEPSS:
			check.Health, check.Text, check.Fix = Warning, "without keywords every record becomes a case", "list some under watch.keywords"
		case f.Kind == config.FeedNVD && d.workspace.Env.NVDKey == "":
			check.Text, check.Fix = "built in, at one request every 6 seconds", "set NVD_API_KEY to read it ten times as fast"
		}
		checks = append(checks, check)
	}
	return checks
}

func (d *Desk) examineGitHub(ctx context.Context) []Check {
	check := Check{Topic: "github", Health: Fine, Text: "no token, so nothing is written to GitHub"}
	if !d.github.Authenticated() {
		if d.workspace.Watch.Mirror {
			check.Health, check.Fix = Fault, "the mirror needs DOCKET_GITHUB_TOKEN, with write access to issues"
		}
		return []Check{check}
	}
	account, err := d.github.Account(ctx)
	if err != nil {
		return []Check{{Topic: "github", Health: Fault, Text: err.Error()}}
	}
	check.Text = "acts as " + account.Login
	if from := d.workspace.Env.GitHubTokenFrom; from != "" {
		check.Text += ", by " + from
	}
	if len(account.Scopes) > 0 {
		check.Text += ", with scopes " + strings.Join(account.Scopes, ", ")
	}
	if !account.Expires.IsZero() && account.Expires.Sub(d.now()) < 14*24*time.Hour {
		check.Health, check.Fix = Warning, "the token expires at "+cases.FormatTime(account.Expires)+": make a new one"
	}
	return []Check{check}
}

func (d *Desk) examineLedger(ctx context.Context) ([]Check, error) {
	tally, err := d.ledger.Tally(ctx, false)
	if err != nil {
		return nil, err
	}
	database := "SQLite"
	if d.workspace.Env.DatabaseURL != "" {
		database = "PostgreSQL"
	}
	checks := []Check{{Topic: "ledger", Health: Fine, Text: fmt.Sprintf("%s; cases: %d, open: %d", database, tally.Count("", ""), tally.Count("", cases.Open))}}

	sources, err := d.Standings(ctx, Person{PublicOnly: d.printsInPublic()})
	if err != nil {
		return checks, err
	}
	for _, source := range sources {
		if source.LastError != "" {
			text := "failed at " + cases.FormatTime(source.LastAttempt) + ": " + source.LastError
			checks = append(checks, Check{"source " + source.Name, Warning, text, `"docket run" tries it again`})
		}
	}
	if err := d.requireResumed(ctx); err != nil {
		checks = append(checks, Check{Topic: "outbox", Health: Warning, Text: err.Error()})
	}
	unsent, err := d.ledger.Unsettled(ctx)
	if AnyFailed(unsent) {
		checks = append(checks, Check{"outbox", Warning, "some effects could not be sent", `"docket outbox" says why`})
	}
	return checks, err
}
