package lead

import (
	"context"
	"time"

	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/ledger"
)

// A parentCursor says what the stored standing of the parent's fixes rests on.
type parentCursor struct {
	Settings   string      `json:"settings"`
	Head       gitstore.ID `json:"head"`
	ParentHead gitstore.ID `json:"parent_head"`
	Checked    time.Time   `json:"checked"`
}

const parentCursors ledger.Topic[parentCursor] = "lead-parent-cursor"

const (
	// cloneEvery is how often a parent that is a URL is cloned.
	cloneEvery = 24 * time.Hour
	sitesKept  = 4
)

func (p *pass) parentDue(ctx context.Context, r ledger.Reader) (bool, error) {
	if p.Settings.Parent == "" {
		return false, nil
	}
	last, err := parentCursors.Get(ctx, r, own)
	p.lastParent = last
	if err != nil || last.Settings != p.now.ParentSettings || p.last.ParentSettings != p.now.ParentSettings {
		return true, err
	}
	if fork.IsURL(p.Settings.Parent) {
		return p.Now.Sub(last.Checked) >= cloneEvery, nil
	}
	return last.Head != p.now.Head || last.ParentHead != headOf(ctx, p.Settings.Parent), nil
}

// headOf returns the zero id for a repository that cannot be read, which the check
// will then report.
func headOf(ctx context.Context, dir string) gitstore.ID {
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return gitstore.ID{}
	}
	defer repo.Close()
	head, _ := repo.Resolve(ctx, "HEAD")
	return head
}

func (p *pass) readParent(ctx context.Context) error {
	s := p.Settings
	pair, err := fork.Open(ctx, fork.Options{
		Repo: p.Dir, Pin: p.now.Head.String(), Paths: s.Paths, Parent: s.Parent, ParentPaths: s.ParentPaths, Import: s.Import,
		Guards: p.guards, Getenv: p.Getenv,
	})
	if err != nil {
		return err
	}
	defer pair.Close()
	choice, kept := p.resumeParent(ctx, pair)
	findings, err := pair.Check(ctx, choice)
	if err != nil {
		return err
	}
	for i, f := range findings {
		findings[i].Sites = f.Sites[:min(len(f.Sites), sitesKept)]
		switch {
		case f.Status == fork.Present:
			p.mended = append(p.mended, missingRef(f.ID))
		case f.Status == fork.Missing && !inherited(f):
			p.found = append(p.found, missingLead(f))
		}
	}
	p.ParentFixes, p.parentRead = len(findings), true
	findings = append(findings, kept...)
	fork.Sort(findings)
	p.history.Fork = &Fork{pair.Parent.Pin.ID, p.Now, pair.Point, pair.Method, findings}
	return nil
}

// inherited reports whether a fix is in the repository's own history, where each
// pass already looks whether it came undone.
func inherited(f fork.Finding) bool { return f.TakenBy == f.ID }

// resumeParent chooses the parent's new commits and the fixes that were not
// inherited, unless either history was rewritten. It returns the others too.
func (p *pass) resumeParent(ctx context.Context, pair *fork.Pair) (choice fork.Choice, kept []fork.Finding) {
	last := p.history.Fork
	if last == nil || !descends(ctx, pair.Parent.Repo, last.ParentHead, pair.Parent.Pin.ID) || !descends(ctx, p.repo, p.lastParent.Head, p.now.Head) {
		return fork.Choice{}, nil
	}
	choice.After = last.ParentHead
	for _, f := range last.Findings {
		if inherited(f) && f.Status == fork.Present {
			kept = append(kept, f)
		} else {
			choice.Commits = append(choice.Commits, f.ID.String())
		}
	}
	return choice, kept
}

// descends is false for an ancestor that is gone.
func descends(ctx context.Context, repo *gitstore.Repo, ancestor, descendant gitstore.ID) bool {
	yes, err := repo.IsAncestor(ctx, ancestor, descendant)
	return yes && err == nil
}
