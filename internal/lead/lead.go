// Package lead follows the workspace's own repository from pass to pass, and opens
// a case where its history suggests a flaw: a guard removed from code that a
// security fix touched, a fix that came undone, or a parent's fix that is missing.
//
// A pass mines only the commits that the last one did not see. What it learns stays
// in the ledger, where [Read] finds it.
package lead

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/ledger"
)

// Options say what a pass reads.
type Options struct {
	Dir      string // the top of a work tree
	Settings config.History
	Now      time.Time
	Getenv   func(string) string
}

// A cursor is all that a pass needs to tell that nothing is new.
type cursor struct {
	Head gitstore.ID `json:"head,omitzero"`
	// Settings and ParentSettings fingerprint what decided the stored results.
	Settings       string `json:"settings,omitempty"`
	ParentSettings string `json:"parent_settings,omitempty"`
}

const (
	cursors ledger.Topic[cursor] = "lead-cursor"
	// own is the name under which each topic keeps its one fact.
	own = "repository"
)

// An Outcome accounts for a pass. Its text has counts only, and so is fit for a CI log.
type Outcome struct {
	Commits, Unread int
	// ParentFixes counts those that were looked for, and ParentErr says why none were.
	ParentFixes int
	ParentErr   error

	Opened, Held, Filtered, Reopened []cases.ID
	// Dropped counts the weakest leads of a pass that found more than it keeps.
	Dropped int
}

func (o *Outcome) String() string {
	parts := []string{"no new commit"}
	if o.Commits > 0 {
		parts[0] = fmt.Sprintf("commits read: %d", o.Commits)
	}
	for _, count := range []struct {
		what string
		n    int
	}{
		{"objects unread", o.Unread}, {"parent's fixes checked", o.ParentFixes}, {"leads opened", len(o.Opened) + len(o.Reopened)},
		{"held", len(o.Held)}, {"filtered", len(o.Filtered)}, {"weaker ones not kept", o.Dropped},
	} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprintf("%s: %d", count.what, count.n))
		}
	}
	return strings.Join(parts, ", ")
}

// An UnreadableError reports a repository that cannot be read. The ledger is as it was.
type UnreadableError struct{ Err error }

func (e *UnreadableError) Error() string { return e.Err.Error() }
func (e *UnreadableError) Unwrap() error { return e.Err }

// ErrNoCommits is wrapped by the [UnreadableError] of an empty repository.
var ErrNoCommits = errors.New("the repository has no commit")

// A pass holds what one call of [Pass] has found so far.
type pass struct {
	Options
	Outcome
	repo      *gitstore.Repo
	last, now cursor
	// lastParent lags behind last after a pass that did not read the parent.
	lastParent parentCursor
	guards     *guard.Set

	history    *History // nil until something is new
	parentRead bool
	found      []*candidate
	// mended holds the refs of the leads that were looked for and are not there.
	mended []string
	// live holds the leads in the ledger, once they are needed.
	live []*cases.Case
}

// Pass reads what is new in the repository and in its parent, and stores the leads.
func Pass(ctx context.Context, l *ledger.Ledger, opts Options) (*Outcome, error) {
	repo, err := gitstore.Open(ctx, opts.Dir)
	if err != nil {
		return nil, &UnreadableError{err}
	}
	defer repo.Close()
	p := &pass{Options: opts, repo: repo}
	if err := p.locate(ctx); err != nil {
		return nil, &UnreadableError{err}
	}
	if p.last, err = cursors.Get(ctx, l.Reader, own); err != nil {
		return nil, err
	}
	parentDue, err := p.parentDue(ctx, l.Reader)
	if err != nil {
		return nil, err
	}
	if p.now != p.last || parentDue {
		if err := p.load(ctx, l.Reader); err != nil {
			return nil, err
		}
		if err := p.readOwn(ctx); err != nil {
			return nil, &UnreadableError{err}
		}
		if parentDue {
			p.ParentErr = p.readParent(ctx)
		}
	}
	return &p.Outcome, l.Update(ctx, func(tx *ledger.Tx) error { return p.store(ctx, tx) })
}

func (p *pass) locate(ctx context.Context) (err error) {
	if p.now.Head, err = p.repo.Resolve(ctx, "HEAD"); errors.Is(err, gitstore.ErrUnknownRevision) {
		return ErrNoCommits
	} else if err != nil {
		return err
	}
	// This comes first, as it refuses a pack that is too large to read.
	if p.guards, err = guard.Load(p.Settings.Packs...); err != nil {
		return err
	}
	// A clone that was deepened has more past to read.
	settings := fmt.Appendf(nil, "%q %t", p.Settings.Paths, p.repo.Shallow())
	for _, pack := range p.Settings.Packs {
		rules, err := os.ReadFile(pack)
		if err != nil {
			return err
		}
		settings = append(settings, rules...)
	}
	p.now.Settings = digest(string(settings))
	if s := p.Settings; s.Parent != "" {
		p.now.ParentSettings = digest(fmt.Sprintf("%q %q %q %s", s.Parent, s.ParentPaths, s.Import, settings))
	}
	return nil
}

func (p *pass) load(ctx context.Context, r ledger.Reader) (err error) {
	if p.history, err = Read(ctx, r); err != nil {
		return err
	}
	if p.now.ParentSettings != p.last.ParentSettings {
		p.history.Fork = nil
	}
	page, err := r.List(ctx, cases.Query{Kind: cases.KindLead})
	p.live = page.Cases
	return err
}
