package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/internal/gitstore"
)

// A ForkPoint says where a target left its parent.
type ForkPoint struct {
	// Point is the newest commit of the parent that the target took over, or nil.
	Point *CommitRef `json:"fork_point"`
	// Method says how Point was found, or what was searched in vain.
	Method string `json:"method"`
	// FirstLeft is where the target's first-parent line left the parent, if the
	// target merged the parent after that.
	FirstLeft *CommitRef `json:"first_left,omitzero"`
	// Discarded counts the parent's commits that a merge recorded without their
	// code, as "git merge -s ours" does.
	Discarded int `json:"discarded,omitzero"`
	// Untaken lists the ancestors of the parent's pin that the target has not
	// taken over, newest first.
	Untaken []*gitstore.Commit `json:"-"`
}

type idSet map[gitstore.ID]bool

// FindForkPoint compares the target's ancestry, newest first, with the parent's
// branches and tags. Without shared history it looks for the files of the
// imported commit, which defaults to the target's oldest root.
func FindForkPoint(ctx context.Context, target, parent *Source, ancestry []*Commit, imported gitstore.ID) (ForkPoint, error) {
	tips, err := parent.tips(ctx)
	if err != nil {
		return ForkPoint{}, err
	}
	all, err := parent.Repo.Log(ctx, tips, nil)
	if err != nil {
		return ForkPoint{}, err
	}
	inParent := make(idSet, len(all))
	for _, commit := range all {
		inParent[commit.ID] = true
	}
	point, taken, err := sharedPoint(ctx, target, ancestry, inParent)
	if err != nil {
		return point, err
	}
	var exclude []gitstore.ID
	if point.Point == nil {
		if point.Point, point.Method, err = copiedPoint(ctx, target, parent, ancestry, all, imported); err != nil {
			return point, err
		}
		if point.Point == nil {
			return point, nil
		}
		exclude = []gitstore.ID{point.Point.ID}
	}
	point.Untaken, err = parent.Repo.Log(ctx, []gitstore.ID{parent.Pin.ID}, exclude)
	point.Untaken = slices.DeleteFunc(point.Untaken, func(c *gitstore.Commit) bool { return taken[c.ID] })
	return point, err
}

// tips returns the pin and the ends of the branches and tags. In a clone, the
// branches of "origin" are the repository's own; any other remote may be the fork.
func (s *Source) tips(ctx context.Context) ([]gitstore.ID, error) {
	refs, err := s.Repo.Refs(ctx)
	tips := []gitstore.ID{s.Pin.ID}
	for _, ref := range refs {
		if tracking, ok := strings.CutPrefix(ref.Name, "refs/remotes/"); !ok || strings.HasPrefix(tracking, "origin/") {
			tips = append(tips, ref.Commit)
		}
	}
	return tips, err
}

// sharedPoint also returns the parent's commits that the target took over.
func sharedPoint(ctx context.Context, target *Source, ancestry []*Commit, inParent idSet) (ForkPoint, idSet, error) {
	byID := make(map[gitstore.ID]*Commit, len(ancestry))
	taken := idSet{}
	for _, commit := range ancestry {
		byID[commit.ID] = commit
		if inParent[commit.ID] {
			taken[commit.ID] = true
		}
	}
	shared := len(taken)
	for _, merge := range ancestry {
		if len(merge.Parents) < 2 || inParent[merge.ID] || shared == 0 || merge.Tree != byID[merge.Parents[0]].Tree {
			continue
		}
		recorded, err := target.Repo.Log(ctx, merge.Parents[1:], merge.Parents[:1])
		if err != nil {
			return ForkPoint{}, nil, err
		}
		for _, commit := range recorded {
			delete(taken, commit.ID)
		}
	}
	point := ForkPoint{Discarded: shared - len(taken)}
	newest := slices.IndexFunc(ancestry, func(c *Commit) bool { return taken[c.ID] })
	if newest < 0 {
		return point, taken, nil
	}
	point.Point, point.Method = new(ancestry[newest].Ref()), "shared history"
	line := ancestry[0]
	for !taken[line.ID] && len(line.Parents) > 0 {
		line = byID[line.Parents[0]]
	}
	switch {
	case line == ancestry[newest]:
		point.Method += ", first-parent line"
	case taken[line.ID]:
		point.FirstLeft = new(line.Ref())
		point.Method += fmt.Sprintf(", last merged; the first-parent line left the parent at %s %s", line.ID.Short(), point.FirstLeft.Date)
	}
	return point, taken, nil
}

// copiedPoint returns the newest commit of the parent that was the first to
// write one of the imported files. The copy was made then or later.
func copiedPoint(ctx context.Context, target, parent *Source, ancestry []*Commit, all []*gitstore.Commit, imported gitstore.ID) (*CommitRef, string, error) {
	blobs, imported, err := importedBlobs(ctx, target, ancestry, imported)
	if err != nil {
		return nil, "", fmt.Errorf("read the import commit: %w", err)
	}
	sets, err := parent.Repo.Changes(ctx, all, gitstore.ChangeOptions{Filter: parent.Scope})
	if err != nil {
		return nil, "", err
	}
	var newest *gitstore.Commit
	total := len(blobs)
	for _, set := range slices.Backward(sets) {
		for _, change := range set.Changes {
			if blobs[change.New.ID] {
				delete(blobs, change.New.ID)
				newest = set.Commit
			}
		}
	}
	if newest != nil {
		return new(refOf(newest)), fmt.Sprintf("blob identity: %d of %d import blobs found in the parent", total-len(blobs), total), nil
	}
	searched := fmt.Sprintf("no shared history, and none of the %d files in scope at %s is in the parent", total, imported.Short())
	for _, commit := range slices.Backward(ancestry) {
		if commit.InScope && commit.ID != imported {
			return nil, searched + "; if its code came later, try --import " + commit.ID.Short(), nil
		}
	}
	return nil, searched, nil
}

// importedBlobs returns the contents in scope at the import commit, and that commit.
func importedBlobs(ctx context.Context, target *Source, ancestry []*Commit, imported gitstore.ID) (idSet, gitstore.ID, error) {
	for _, commit := range slices.Backward(ancestry) {
		if imported.IsZero() && len(commit.Parents) == 0 {
			imported = commit.ID
		}
	}
	reader := target.Repo.NewReader()
	commit, err := reader.Commit(imported)
	if err != nil {
		return nil, imported, err
	}
	files, err := reader.Files(ctx, commit.Tree, target.Scope)
	blobs := idSet{}
	for _, file := range files {
		if blobs[file.ID] {
			continue
		}
		// An empty file is the same everywhere.
		if content, err := reader.Blob(file.ID); file.Mode.IsRegular() && (err != nil || len(content) > 0) {
			blobs[file.ID] = true
		}
	}
	return blobs, imported, err
}
