package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/gitstore"
	"docket/internal/lead"
	"docket/internal/privatefs"
	"docket/internal/report"
)

// checkouts opens each clone that cases are checked against once. It is not safe
// for concurrent use.
type checkouts struct {
	desk   *Desk
	who    Person
	opened map[string]*checkout
}

// A checkout is an open clone, with what the workspace knows of its history.
type checkout struct {
	repo    *gitstore.Repo
	options claim.Options
}

func (d *Desk) newCheckouts(who Person) *checkouts {
	return &checkouts{desk: d, who: who, opened: map[string]*checkout{}}
}

func (cs *checkouts) close() {
	for _, c := range cs.opened {
		_ = c.repo.Close() // it was only read
	}
}

// checkoutDir returns the clone of a repository, or of the project for "". Claims
// about one repository are never judged by another's code.
func (d *Desk) checkoutDir(repo string) (string, error) {
	w := d.workspace
	own := w.Project.Repo
	if own == "" && len(w.Reports.Repos) == 1 {
		own = w.Reports.Repos[0]
	} else if own == "" && len(w.Intake.Repos) == 1 {
		own = w.Intake.Repos[0]
	}
	repo = cmp.Or(repo, own)
	if dir, ok := w.Reports.Checkouts[strings.ToLower(repo)]; ok {
		return dir, nil
	}
	if !strings.EqualFold(repo, own) {
		return "", fmt.Errorf("reports.checkouts names no clone of %s", repo)
	}
	return w.Root, nil
}

func (cs *checkouts) open(ctx context.Context, name string) (*checkout, error) {
	d := cs.desk
	dir, err := d.checkoutDir(name)
	if err != nil {
		return nil, err
	}
	if c := cs.opened[dir]; c != nil {
		return c, nil
	}
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	options := d.Recall(ctx, cs.who, dir, claim.Options{})
	changed, err := options.Index.Update(ctx, repo)
	if err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	if changed && !d.rehearsal {
		_ = d.storeIndex(ctx, dir, options.Index) // a cache, whose loss costs only time
	}
	cs.opened[dir] = &checkout{repo, options}
	return cs.opened[dir], nil
}

// Recall adds to the options of a check what the workspace knows of a clone: the
// index of its history, and if it is the project's, its name, security fixes and
// threat model.
func (d *Desk) Recall(ctx context.Context, who Person, dir string, options claim.Options) claim.Options {
	if dir == d.workspace.Root {
		options.Project = cmp.Or(d.workspace.Project.Name, options.Project)
		options.Fixes = d.knownFixes(ctx, who)
		// A drafted model is not in git, where a check would look. One that cannot be read is left out.
		if model, _ := d.ThreatModel(who); model != nil && options.ThreatModel == "" {
			options.ThreatModel = model.Markdown
		}
	}
	options.Index, options.Hidden = new(claim.Index), HiddenFolders(d.workspace, who, dir)
	if d.rehearsal {
		return options
	}
	if file, err := d.indexFile(ctx, dir); err == nil {
		if stored, err := os.ReadFile(file); err == nil {
			_ = options.Index.UnmarshalBinary(stored) // it stays empty, and is made again
		}
	}
	return options
}

// knownFixes returns the fixes that the last pass ranked, if the person may see
// them. Without any, a check searches commit messages.
func (d *Desk) knownFixes(ctx context.Context, who Person) (fixes []claim.Fix) {
	if who.PublicOnly {
		return nil
	}
	history, err := lead.Read(ctx, d.ledger.Reader)
	if err != nil {
		return nil
	}
	for _, fix := range history.Fixes {
		fixes = append(fixes, claim.Fix{Commit: fix.ID, Reason: strings.Join(fix.Reasons, "; ")})
	}
	return fixes
}

func (d *Desk) indexFile(ctx context.Context, dir string) (string, error) {
	state, err := d.workspace.StateDir(ctx)
	return filepath.Join(state, "history-"+cases.Fingerprint(dir)+".index"), err
}

func (d *Desk) storeIndex(ctx context.Context, dir string, index *claim.Index) error {
	file, err := d.indexFile(ctx, dir)
	if err != nil {
		return err
	}
	stored, err := index.MarshalBinary()
	if err != nil {
		return err
	}
	return privatefs.WriteFile(file, stored)
}

// prepareBriefs reads the history that briefs will need, so that nobody waits
// for it. A workspace without a case or a source that gets a brief is spared that.
func (d *Desk) prepareBriefs(ctx context.Context) error {
	w := d.workspace
	if d.rehearsal || w.Env.CI {
		return nil
	}
	tally, err := d.ledger.Tally(ctx, false)
	if err != nil {
		return err
	}
	repos := w.Reports.Repos
	expected := len(w.Intake.Repos)+tally.Count(cases.KindReport, "")+tally.Count(cases.KindFinding, "") > 0
	if expected && (w.History.Leads == nil || *w.History.Leads) {
		repos = append([]string{""}, repos...)
	}
	checkouts := d.newCheckouts(Person{})
	defer checkouts.close()
	for _, repo := range repos {
		_, _ = checkouts.open(ctx, repo) // a brief says why it has no code
	}
	return ctx.Err()
}

// check checks what a report, finding or issue claims against its repository. If
// that cannot be read, the brief says so.
func (cs *checkouts) check(ctx context.Context, c *cases.Case) *cases.Brief {
	repo, text := claimsOf(c)
	checkout, err := cs.open(ctx, repo)
	if err != nil {
		return claim.Unchecked(text, err)
	}
	options := checkout.options
	if c.Finding != nil && c.Finding.Snapshot != "" {
		if _, err := checkout.repo.Resolve(ctx, c.Finding.Snapshot); err == nil {
			options.Pin = c.Finding.Snapshot
		}
	}
	brief, err := claim.Check(ctx, checkout.repo, text, options)
	if err != nil {
		return claim.Unchecked(text, err)
	}
	return brief
}

// claimsOf returns the repository that a case is about, and what it says of it.
func claimsOf(c *cases.Case) (repo string, text claim.Report) {
	text = claim.Report{Title: c.Title, Body: c.Body}
	switch {
	case c.Report != nil:
		repo, text.Body, text.Date = c.Report.Repo, report.Statement(c), c.Report.Received
	case c.Issue != nil:
		repo, _, _ = strings.Cut(c.Ref, "#")
		text.Date = c.Issue.Opened
		for _, remark := range c.Issue.Thread {
			if remark.Author == c.Issue.Author && !remark.Deleted {
				text.Body += "\n\n" + remark.Text
			}
		}
	case c.Finding != nil:
		text.Body = strings.Join(c.Finding.Locations, "\n") + "\n\n" + c.Body
	}
	return repo, text
}
