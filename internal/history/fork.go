package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/internal/gitcmd"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history/inputs"
	"docket/internal/history/shown"
	"docket/internal/lineage"
)

// A Fork is what a target's parent did that the target has not taken over.
type Fork struct {
	Source    string `json:"source"` // a URL is masked
	Status    string `json:"status"`
	Failed    bool   `json:"failed,omitzero"`
	Contacted bool   `json:"contacted,omitzero"`

	// The rest is set if the parent was read.
	Head    *lineage.CommitRef `json:"head"`
	Scope   lineage.Scope      `json:"scope"`
	Shallow bool               `json:"shallow"`
	lineage.ForkPoint
	Announced []Announcement `json:"keyword_commits"`
	// Guards lists those that the parent added or changed, absent ones first.
	Guards []GuardRow       `json:"guards"`
	Unread []lineage.Unread `json:"unread"`
}

// Absent returns the parent's guards that the target lacks.
func (f *Fork) Absent() []GuardRow {
	if end := slices.IndexFunc(f.Guards, func(row GuardRow) bool { return !row.Absent }); end >= 0 {
		return f.Guards[:end]
	}
	return f.Guards
}

// compareWithParent adds the parent's diffs to the report. A parent that cannot
// be read does not end the run: the fork's status says what happened.
func (c *collector) compareWithParent(ctx context.Context, r *Report, imported gitstore.ID) *Fork {
	fork := &Fork{Source: shown.URL(c.Parent), Status: "local repository"}
	fail := func(what string, err error) *Fork {
		return &Fork{Source: fork.Source, Status: shown.URLs(what + ": " + err.Error()), Failed: true, Contacted: fork.Contacted}
	}
	dir := c.path(c.Parent)
	if inputs.IsHTTPS(c.Parent) {
		if c.Offline {
			fork.Status = "given, not cloned (offline)"
			return fork
		}
		clone, remove, err := lineage.Clone(ctx, c.Parent, c.getenv)
		if fork.Contacted = !errors.Is(err, gitcmd.ErrBadSource); err != nil {
			return fail("clone failed", err)
		}
		defer remove()
		dir, fork.Status = clone, "cloned (bare, temp dir, deleted on exit)"
	}
	parent, err := lineage.OpenSource(ctx, dir, "", c.ParentPaths)
	if err != nil {
		return fail("not used", err)
	}
	defer parent.Close()
	if err := c.readParent(ctx, fork, parent, r.Commits, imported); err != nil {
		return fail("not used", err)
	}
	diffs, err := saveDiffs(parent, "parent", fork.Absent())
	if err != nil {
		return fail("not used", err)
	}
	r.Diffs = append(r.Diffs, diffs...)
	return fork
}

func (c *collector) readParent(ctx context.Context, fork *Fork, parent *lineage.Source, own []*Commit, imported gitstore.ID) error {
	fork.Head, fork.Scope, fork.Shallow = new(refOf(parent.Pin)), parent.Scope, parent.Repo.Shallow()
	ancestry := make([]*gitstore.Commit, len(own))
	for i, commit := range own {
		ancestry[i] = commit.Commit
	}
	var err error
	if fork.ForkPoint, err = lineage.FindForkPoint(ctx, c.target, parent, ancestry, imported); err != nil || fork.Point == nil {
		fork.Method += laterImport(own, fork.Imported)
		return err
	}
	for _, ref := range []*lineage.CommitRef{fork.Point, fork.FirstLeft} {
		if ref != nil {
			ref.Subject = shown.URLs(ref.Subject)
		}
	}
	commits, err := c.mine(ctx, parent, gitstore.Listed(fork.Untaken))
	if err != nil {
		return err
	}
	held, unread, err := c.guardsAtPin(ctx)
	if err != nil {
		return fmt.Errorf("read the target's guards: %w", err)
	}
	fork.Unread = unread
	for _, commit := range commits {
		fork.Unread = append(fork.Unread, commit.unread...)
	}
	var absent, present []GuardRow
	for _, row := range guardRows(commits, parent, c.Limits) {
		tag, small := tagOf(guard.Added, row.commit, c.Limits)
		if row.Tag == Removed || !small {
			continue
		}
		row.Tag, row.Absent = tag, !held[row.Guard.Key] && !held[squeeze([]byte(row.Guard.Text))]
		if row.Absent {
			absent = append(absent, row)
		} else {
			present = append(present, row)
		}
	}
	for _, rows := range [][]GuardRow{absent, present} {
		slices.SortStableFunc(rows, func(a, b GuardRow) int { return a.Size - b.Size })
		fork.Guards = append(fork.Guards, rankGuards(rows)...)
	}
	fork.Announced = announced(commits)
	return nil
}

// laterImport suggests the oldest other commit that changed something in scope.
func laterImport(own []*Commit, imported gitstore.ID) string {
	for _, commit := range slices.Backward(own) {
		if commit.InScope && commit.ID != imported {
			return "; if its code came later, try --import " + commit.ID.Short()
		}
	}
	return ""
}

// guardsAtPin holds the key of each guard in the target's scope, which ignores
// layout, and the squeezed text of each line.
func (c *collector) guardsAtPin(ctx context.Context) (map[string]bool, []lineage.Unread, error) {
	held := map[string]bool{}
	scanner := c.guards.NewScanner()
	unread, err := c.target.EachFile(ctx, c.target.Scope.Match, func(path string, content []byte) {
		for _, g := range scanner.List(path, content) {
			held[g.Key] = true
		}
		for line := range bytes.Lines(content) {
			held[squeeze(line)] = true
		}
	})
	return held, unread, err
}

// squeeze drops a line's white space, and the punctuation around its statement.
func squeeze(line []byte) string {
	return strings.Trim(string(bytes.Join(bytes.Fields(line), nil)), "{};,")
}
