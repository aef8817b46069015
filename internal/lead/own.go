package lead

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/lineage"
	"docket/internal/rank"
	"docket/internal/symbols"
)

// A reading is the work on the repository's own new commits.
type reading struct {
	*pass
	tree  *filetree.Tree
	scope lineage.Scope
	// whole is set if all of history is read.
	whole bool

	fixes   []*Fix
	byPath  map[string][]*Fix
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

// A removal is a guard that a commit removed or weakened in a file that a fix touched.
type removal struct {
	commit *rank.Commit
	row    guard.Row
	// guard is the one that was there, and path where its file is now.
	guard guard.Guard
	path  string
	fix   *Fix
	// near is set if the fix touched the guard's own function.
	near bool
}

// replay goes through the commits from the oldest, following files as they move.
func (r *reading) replay(commits []*rank.Commit) (removals []*removal) {
	isFix := map[*rank.Commit]bool{}
	for _, commit := range fork.Fixes(commits) {
		isFix[commit] = true
	}
	for _, commit := range slices.Backward(commits) {
		r.Unread += len(commit.Unread)
		for _, file := range commit.Files {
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
				fix.Files[i].Path = to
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

func (r *reading) removalsOf(commit *rank.Commit) (removals []*removal) {
	for _, row := range commit.Rows {
		found := &removal{commit: commit, row: row, guard: row.Guard, path: row.Path}
		if row.Direction == guard.Loosened || row.Direction == guard.Flipped {
			found.guard = *row.Before
		} else if row.Kind != guard.Removed {
			continue
		}
		for _, fix := range r.byPath[row.Path] {
			near := slices.ContainsFunc(fix.Files, func(file File) bool {
				return file.Path == row.Path && (slices.Contains(file.Functions, row.Function) || row.Function == "" && len(file.Functions) == 0)
			})
			if found.fix == nil || near && !found.near || near == found.near && fix.Score > found.fix.Score {
				found.fix, found.near = fix, near
			}
		}
		if found.fix != nil && row.Class != guard.Routine && (found.near || !r.whole) {
			removals = append(removals, found)
		}
	}
	return removals
}

// findUndone looks for the old form of each fix whose files have changed.
func (r *reading) findUndone(ctx context.Context) error {
	var filter gitstore.Filter
	if len(r.Settings.Paths) > 0 {
		filter = r.scope
	}
	matcher, reader := fork.NewMatcher(r.tree, filter), r.repo.NewReader()
	for _, fix := range r.fixes {
		if !r.whole && !slices.ContainsFunc(fix.Files, func(file File) bool { return r.changed[file.Path] }) {
			continue
		}
		commit, err := reader.Commit(fix.ID)
		if err != nil {
			return err
		}
		files, err := fork.ReadFix(ctx, r.repo, commit, r.scope)
		if gitstore.Skippable(err) {
			continue // mining has counted it
		} else if err != nil {
			return err
		}
		match, err := matcher.Match(ctx, files)
		if err != nil {
			return err
		}
		if r.undone[fix.ID] = match.Plain; match.Plain {
			r.found = append(r.found, undoneLead(fix, match))
		} else if match.Status == fork.Present {
			r.mended = append(r.mended, undoneRef(fix.CommitRef))
		}
	}
	return nil
}

// oldAge is the age, at the head, from which a first pass takes a removal for settled.
const oldAge = 365 * 24 * time.Hour

// findRemovals makes a lead of each removal that still stands, and notes the guards
// that are back.
func (r *reading) findRemovals(removals []*removal) error {
	now := guardsAtHead{r.tree, r.guards.NewScanner(), map[string]*fileAtHead{}}
	for _, removal := range slices.Backward(removals) {
		file, err := now.file(removal.path)
		if err != nil {
			return err
		}
		line, exists := file.lineOf(removal.guard)
		if !exists || r.undone[removal.fix.ID] || file.has(removal.guard.Function, removal.guard.Key) {
			continue
		}
		lead := removalLead(removal, line)
		switch age := r.tree.Commit.Committer.When.Sub(removal.commit.Committer.When); {
		case !removal.near:
			lead.filter = "the fix touched another part of the file"
		case r.whole && age > oldAge:
			lead.filter = "it was more than a year old when history was first read"
		}
		r.found = append(r.found, lead)
	}
	for _, c := range r.live {
		if lead := c.Lead; lead.Type == cases.GuardRemoved && !lead.Mended && (r.whole || r.changed[lead.Path]) {
			file, err := now.file(lead.Path)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(file.guards, func(g guard.Guard) bool { return g.Function == lead.Function && quote(g.Text) == lead.Guard }) {
				r.mended = append(r.mended, c.Ref)
			}
		}
	}
	return nil
}

// guardsAtHead reads each file once.
type guardsAtHead struct {
	tree    *filetree.Tree
	scanner *guard.Scanner
	files   map[string]*fileAtHead
}

type fileAtHead struct {
	exists    bool
	guards    []guard.Guard
	functions []symbols.Function
	content   []byte
}

func (h guardsAtHead) file(path string) (*fileAtHead, error) {
	if h.files[path] == nil {
		content, err := h.tree.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !gitstore.Skippable(err) {
			return nil, err
		}
		h.files[path] = &fileAtHead{err == nil, h.scanner.List(path, content), symbols.Functions(symbols.LanguageOf(path), content), content}
	}
	return h.files[path], nil
}

func (f *fileAtHead) has(function, key string) bool {
	return slices.ContainsFunc(f.guards, func(g guard.Guard) bool { return g.Key == key && g.Function == function })
}

// lineOf returns where the code that a guard protected starts, if it is still there.
func (f *fileAtHead) lineOf(g guard.Guard) (int, bool) {
	if g.Function == "" {
		return g.Line, f.exists
	}
	if i := slices.IndexFunc(f.functions, func(function symbols.Function) bool { return function.Name == g.Function }); i >= 0 {
		return f.functions[i].Start, true
	}
	// An Anchor constraint belongs to a struct.
	before, _, found := bytes.Cut(f.content, []byte("struct "+g.Function))
	return 1 + bytes.Count(before, []byte("\n")), found
}
