package lead

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"docket/internal/filetree"
	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/lineage"
	"docket/internal/rank"
)

// A reading is the work on the repository's own new commits.
type reading struct {
	*pass
	tree  *filetree.Tree
	scope lineage.Scope
	// whole is set if all of history is read.
	whole bool

	fixes  []*Fix
	byPath map[string][]*Fix
	// changed has the paths that differ from the last pass, and those that a new
	// commit touched: a fix and its undoing can cancel out.
	changed map[string]bool
	undone  map[gitstore.ID]bool
}

func (p *pass) readOwn(ctx context.Context) (err error) {
	if p.now.Head == p.last.Head && p.now.Settings == p.last.Settings {
		return nil
	}
	r := &reading{pass: p, byPath: map[string][]*Fix{}, changed: map[string]bool{}, undone: map[gitstore.ID]bool{}}
	if r.tree, err = filetree.At(ctx, p.repo, p.now.Head); err != nil {
		return err
	}
	if r.scope, err = lineage.DefaultScope(r.tree.Files()); len(p.Settings.Paths) > 0 {
		r.scope, err = lineage.NewScope(p.Settings.Paths)
	}
	if err != nil {
		return err
	}
	commits, err := r.newCommits(ctx)
	if err != nil {
		return err
	}
	removals := r.replay(commits)
	slices.SortStableFunc(r.fixes, func(a, b *Fix) int { return cmp.Compare(b.Score, a.Score) })
	r.fixes = r.fixes[:min(len(r.fixes), MaxFixes)]
	if err := r.findUndone(ctx); err != nil {
		return err
	}
	if err := r.findRemovals(removals); err != nil {
		return err
	}
	p.history.Head, p.history.Read, p.history.Fixes = p.now.Head, p.Now, make([]Fix, len(r.fixes))
	for i, fix := range r.fixes {
		p.history.Fixes[i] = *fix
	}
	return nil
}

// newCommits mines what the last pass did not see, and keeps those of its fixes that
// a rebase or a reset has left in place. If its head is gone, all is new.
func (r *reading) newCommits(ctx context.Context) ([]*rank.Commit, error) {
	head, seen := []gitstore.ID{r.now.Head}, []gitstore.ID{r.last.Head}
	if r.whole = r.last.Settings != r.now.Settings; !r.whole {
		if err := r.resume(ctx); gitstore.Skippable(err) {
			r.whole = true
		} else if err != nil {
			return nil, err
		}
	}
	if r.whole {
		seen = nil
	}
	log, err := r.repo.Log(ctx, head, seen)
	if err != nil {
		return nil, err
	}
	r.Commits = len(log)
	return rank.Mine(ctx, r.repo, log, rank.Options{Scope: r.scope, KeepGenerated: !r.scope.SourceOnly, Guards: r.guards})
}

func (r *reading) resume(ctx context.Context) error {
	reader := r.repo.NewReader()
	last, err := reader.Commit(r.last.Head)
	if err != nil {
		return err
	}
	dropped, err := r.repo.Log(ctx, []gitstore.ID{last.ID}, []gitstore.ID{r.now.Head})
	if err != nil {
		return err
	}
	changes, err := reader.Diff(ctx, last.Tree, r.tree.Commit.Tree, nil)
	if err != nil {
		return err
	}
	for _, change := range changes {
		r.changed[change.Path()] = true
	}
	gone := make(map[gitstore.ID]bool, len(dropped))
	for _, commit := range dropped {
		gone[commit.ID] = true
	}
	for _, fix := range r.history.Fixes {
		if !gone[fix.ID] {
			r.remember(&fix)
		}
	}
	return nil
}

func (r *reading) remember(fix *Fix) {
	r.fixes = append(r.fixes, fix)
	for _, file := range fix.Files {
		r.byPath[file.Path] = append(r.byPath[file.Path], fix)
	}
}

// replay goes through the commits from the oldest, following files as they move.
func (r *reading) replay(commits []*rank.Commit) (removals []*removal) {
	past, isFix := fork.Past{}, map[*rank.Commit]bool{}
	for _, fix := range r.fixes {
		past.Add(fix.Subject, fix.Advisories)
	}
	for _, commit := range past.Fixes(commits) {
		isFix[commit] = true
	}
	for _, commit := range slices.Backward(commits) {
		r.Unread += len(commit.Unread)
		for _, file := range commit.Files {
			r.changed[file.Path()] = true
			if file.Renamed() {
				r.follow(file.Old.Path, file.New.Path, removals)
			}
		}
		// What a merge brings in was seen in its branch.
		if !commit.IsMerge() {
			removals = append(removals, r.removalsOf(commit)...)
		}
		if isFix[commit] {
			r.remember(fixOf(commit))
		}
	}
	return removals
}

func (r *reading) follow(from, to string, removals []*removal) {
	if len(r.byPath[from]) == 0 {
		return
	}
	for _, fix := range r.byPath[from] {
		for i := range fix.Files {
			if fix.Files[i].Path == from {
				fix.Files[i].setPath(to)
			}
		}
	}
	for _, removal := range removals {
		if removal.path == from {
			removal.path = to
		}
	}
	r.byPath[to] = append(r.byPath[to], r.byPath[from]...)
	delete(r.byPath, from)
}

// findUndone looks for the old form of each fix whose files have changed.
func (r *reading) findUndone(ctx context.Context) error {
	var filter gitstore.Filter
	if len(r.Settings.Paths) > 0 {
		filter = r.scope
	}
	matcher, matches := fork.NewMatcher(r.tree, filter), make([]fork.Match, len(r.fixes))
	matcher.StayHome = r.whole
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, fix := range r.fixes {
		if r.whole || slices.ContainsFunc(fix.Files, func(file File) bool { return r.changed[file.Path] }) {
			group.Go(func() (err error) {
				matches[i], err = r.match(ctx, matcher, fix)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, fix := range r.fixes {
		if r.undone[fix.ID] = matches[i].Plain; matches[i].Plain {
			r.found = append(r.found, undoneLead(fix, matches[i]))
		} else if matches[i].Status == fork.Present {
			r.mended = append(r.mended, undoneRef(fix.CommitRef))
		}
	}
	return nil
}

func (r *reading) match(ctx context.Context, matcher *fork.Matcher, fix *Fix) (fork.Match, error) {
	commit, err := r.repo.NewReader().Commit(fix.ID)
	if err != nil {
		return fork.Match{}, err
	}
	files, err := fork.ReadFix(ctx, r.repo, commit, r.scope)
	if gitstore.Skippable(err) {
		return fork.Match{}, nil // mining has counted it
	} else if err != nil {
		return fork.Match{}, err
	}
	return matcher.Match(ctx, files)
}
