// Package desk is what every door calls: it runs a pass over the sources,
// answers questions about cases, records what people decide, and sends what
// follows from that. It joins the jobs, which know nothing of each other.
package desk

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/journal"
	"docket/internal/ledger"
)

// ErrNoLedger is wrapped by the refusal to open a workspace that has no ledger.
var ErrNoLedger = errors.New("this workspace has no cases yet")

// A Desk is an open workspace. It is safe for concurrent use.
type Desk struct {
	workspace *config.Workspace
	ledger    *ledger.Ledger
	github    *github.Client
	http      *http.Client
	now       ledger.Clock
	// rehearsal is set on the throwaway desk of a dry run, which must write
	// nothing outside its own ledger.
	rehearsal bool
	// scratch is the folder of a ledger that lasts only as long as the desk.
	scratch string
	// journal sums up the log for the charts.
	journal journal.Journal
}

// Options are what a desk takes from its surroundings.
type Options struct {
	// Create makes the ledger if the workspace has none.
	Create bool
	// SpareBlank, with Create, leaves no ledger in a folder that has nothing to read.
	SpareBlank bool
	// Now and HTTP default to the real clock and a plain client.
	Now  ledger.Clock
	HTTP *http.Client
}

// Open opens a workspace's desk.
func Open(ctx context.Context, workspace *config.Workspace, opts Options) (*Desk, error) {
	d, err := newDesk(workspace, opts)
	if err != nil {
		return nil, err
	}
	if opts.SpareBlank && d.blank() {
		err = d.openScratch(ctx)
	} else {
		d.ledger, err = openLedger(ctx, workspace, opts.Create, d.now)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// newDesk returns a desk that lacks only its ledger.
func newDesk(workspace *config.Workspace, opts Options) (*Desk, error) {
	d := &Desk{workspace: workspace, http: opts.HTTP, now: opts.Now}
	if d.now == nil {
		d.now = time.Now
	}
	app, err := appCredentials(workspace)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	d.github, err = github.New(github.Options{
		BaseURL: workspace.Env.GitHubAPIURL, Token: workspace.Env.GitHubToken.Reveal(), App: app, HTTP: opts.HTTP,
	})
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	return d, nil
}

func openLedger(ctx context.Context, workspace *config.Workspace, create bool, now ledger.Clock) (*ledger.Ledger, error) {
	if url := workspace.Env.DatabaseURL.Reveal(); url != "" {
		return ledger.OpenPostgres(ctx, url, now)
	}
	if !create && !workspace.HasLedger() {
		return nil, cases.Refuse("%w: \"docket run\" reads the sources", ErrNoLedger)
	}
	dir, err := workspace.StateDir(ctx)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	return ledger.OpenSQLite(ctx, filepath.Join(dir, config.LedgerFile), now)
}

// Close releases the ledger.
func (d *Desk) Close() error {
	err := d.ledger.Close()
	if d.scratch != "" {
		err = errors.Join(err, os.RemoveAll(d.scratch))
	}
	return err
}

// Workspace returns the workspace that the desk was opened on.
func (d *Desk) Workspace() *config.Workspace { return d.workspace }

// Now returns the desk's time.
func (d *Desk) Now() time.Time { return d.now() }
