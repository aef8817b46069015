package lead

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/rank"
	"docket/internal/symbols"
)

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
	return r.findRestored(now)
}

// findRestored notes the leads whose guards are back.
func (r *reading) findRestored(now guardsAtHead) error {
	for _, c := range r.live {
		lead := c.Lead
		if lead.Type != cases.GuardRemoved || lead.Mended {
			continue
		}
		for _, path := range r.pathsOf(lead) {
			if !r.whole && !r.changed[path] {
				continue
			}
			file, err := now.file(path)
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

// pathsOf returns where a lead's code may be now: in its file or, if that is gone,
// in those of its fix, which are followed as they move.
func (r *reading) pathsOf(lead *cases.Lead) (paths []string) {
	if _, ok := r.tree.Lookup(lead.Path); ok {
		return []string{lead.Path}
	}
	if i := slices.IndexFunc(r.fixes, func(fix *Fix) bool { return fix.ID.String() == lead.Fix }); i >= 0 {
		for _, file := range r.fixes[i].Files {
			paths = append(paths, file.Path)
		}
	}
	return paths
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
		content, err := h.tree.ReadText(path)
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
