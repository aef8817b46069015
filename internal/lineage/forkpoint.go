package lineage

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
	// Imported is the commit whose files were looked for, if no history is shared.
	Imported gitstore.ID `json:"-"`
	// Taken holds the parent's commits that are in the target's own history.
	Taken map[gitstore.ID]bool `json:"-"`
	// Untaken lists the ancestors of the parent's pin that the target has not
	// taken over, newest first.
	Untaken []*gitstore.Commit `json:"-"`
}

type idSet map[gitstore.ID]bool

// FindForkPoint compares the target's ancestry, newest first, with the parent's
// branches and tags. Without shared history it looks for the files of the
// imported commit, which defaults to the target's oldest root.
func FindForkPoint(ctx context.Context, target, parent *Source, ancestry []*gitstore.Commit, imported gitstore.ID) (ForkPoint, error) {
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
	point, err := sharedPoint(ctx, target, ancestry, inParent)
	if err != nil {
		return point, err
	}
	var exclude []gitstore.ID
	if point.Point == nil {
		if point, err = copiedPoint(ctx, target, parent, ancestry, all, imported); err != nil {
			return point, err
		}
		if point.Point == nil {
			return point, nil
		}
		exclude = []gitstore.ID{point.Point.ID}
	}
	point.Untaken, err = parent.Repo.Log(ctx, []gitstore.ID{parent.Pin.ID}, exclude)
	point.Untaken = slices.DeleteFunc(point.Untaken, func(c *gitstore.Commit) bool { return point.Taken[c.ID] })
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

// sharedPoint has no Point if the target took over none of the parent's commits.
func sharedPoint(ctx context.Context, target *Source, ancestry []*gitstore.Commit, inParent idSet) (ForkPoint, error) {
	byID := make(map[gitstore.ID]*gitstore.Commit, len(ancestry))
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
			return ForkPoint{}, err
		}
		for _, commit := range recorded {
			delete(taken, commit.ID)
		}
	}
	point := ForkPoint{Taken: taken, Discarded: shared - len(taken)}
	newest := slices.IndexFunc(ancestry, func(c *gitstore.Commit) bool { return taken[c.ID] })
	if newest < 0 {
		return point, nil
	}
	point.Point, point.Method = new(RefOf(ancestry[newest])), "shared history"
	line := ancestry[0]
	for !taken[line.ID] && len(line.Parents) > 0 {
		line = byID[line.Parents[0]]
	}
	switch {
	case line == ancestry[newest]:
		point.Method += ", first-parent line"
	case taken[line.ID]:
		point.FirstLeft = new(RefOf(line))
		point.Method += fmt.Sprintf(", last merged; the first-parent line left the parent at %s %s", line.ID.Short(), point.FirstLeft.Date)
	}
	return point, nil
}

// copiedPoint looks for the imported files among the parent's commits.
func copiedPoint(ctx context.Context, target, parent *Source, ancestry, all []*gitstore.Commit, imported gitstore.ID) (ForkPoint, error) {
	blobs, imported, err := importedBlobs(ctx, target, ancestry, imported)
	if err != nil {
		return ForkPoint{}, fmt.Errorf("read the import commit: %w", err)
	}
	point := ForkPoint{Imported: imported}
	newest, found, err := FirstToWrite(ctx, parent, all, blobs)
	if newest == nil {
		point.Method = fmt.Sprintf("no shared history, and none of the %d files in scope at %s is in the parent", len(blobs), imported.Short())
		return point, err
	}
	point.Point, point.Method = new(RefOf(newest)), fmt.Sprintf("blob identity: %d of %d import blobs found in the parent", found, len(blobs))
	return point, nil
}

// FirstToWrite returns the newest commit of a log that was the first to write one
// of the blobs, or nil, and how many of them the log wrote. A copy that holds
// those blobs was made then or later.
func FirstToWrite(ctx context.Context, parent *Source, log []*gitstore.Commit, blobs map[gitstore.ID]bool) (newest *gitstore.Commit, found int, err error) {
	sets, err := parent.Repo.Changes(ctx, log, gitstore.ChangeOptions{Filter: parent.Scope})
	written := idSet{}
	for _, set := range slices.Backward(sets) {
		for _, change := range set.Changes {
			if id := change.New.ID; blobs[id] && !written[id] {
				written[id], newest = true, set.Commit
			}
		}
	}
	return newest, len(written), err
}

// importedBlobs returns the contents in scope at the import commit, and that commit.
func importedBlobs(ctx context.Context, target *Source, ancestry []*gitstore.Commit, imported gitstore.ID) (idSet, gitstore.ID, error) {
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
