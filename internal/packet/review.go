package packet

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/packet/fold"
	"docket/internal/packet/workspace"
)

// A Place is where a findings workspace is, or would be: the folder Name, which
// no link may lead out of Base.
type Place struct{ Base, Name string }

// Path returns the workspace's folder.
func (p Place) Path() string { return filepath.Join(p.Base, p.Name) }

// HomeOf returns the place of a docket workspace's own findings.
func HomeOf(w *config.Workspace) Place {
	if w.Findings.Workspace != "" {
		return Place{w.Findings.Workspace, "."}
	}
	return Place{w.Root, workspace.DefaultName}
}

// Find returns the workspace that a person means by a folder: the one in it,
// itself, or the one whose findings it holds.
func Find(dir string) (Place, bool) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return Place{}, false
	}
	places := []Place{{dir, workspace.DefaultName}, {dir, "."}}
	if filepath.Base(dir) == workspace.ActiveFolder {
		places = append(places, Place{filepath.Dir(dir), "."})
	}
	for _, place := range places {
		if w, err := workspace.Open(place.Base, place.Name); err == nil {
			return place, w.Close() == nil
		}
	}
	return Place{}, false
}

// NameFrom returns a path as it is called from the root folder.
func NameFrom(root, name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if relative, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(relative) {
		name = filepath.ToSlash(relative)
	}
	return escape.UTF8(name)
}

// AddWorkspace folds the review at a place, one folder at a time, and reports
// whether there is one. A collection takes one at most.
func (c *Collection) AddWorkspace(ctx context.Context, place Place, root string) (bool, error) {
	w, err := workspace.Open(place.Base, place.Name)
	if errors.Is(err, workspace.ErrNone) {
		return false, nil
	}
	if err != nil {
		return false, &cases.RefusedError{Err: err}
	}
	defer w.Close()

	failures := len(c.failures)
	c.remark(w.Remarks)
	folded, files := fold.New(), 0
	for _, folder := range w.Folders {
		batch, err := w.Read(ctx, folder.Path)
		if err != nil {
			return false, err
		}
		folded.Add(folder.Pass, !folder.Active(), batch.Findings)
		c.remark(batch.Remarks)
		files += batch.Files
		c.totals.NotFindings += batch.Others
		c.totals.Unreadable += batch.Files - batch.Others - len(batch.Findings)
	}
	c.totals.Read += files
	c.totals.OlderCopies += folded.Older()
	c.folder, c.root = place.Path(), root
	c.review, c.date = new(w.State), w.State.Updated
	c.scope = append(c.scope, "The findings workspace: "+english.Plural(files, "file", "")+", from the current pass and "+english.Plural(len(w.Folders)-1, "archive", ""))

	src := &source{name: NameFrom(root, place.Path()), digest: strconv.Itoa(w.State.Pass), editable: true, failed: len(c.failures) > failures}
	c.sources = append(c.sources, src)
	entries := map[*fold.Bug]*Entry{}
	for _, bug := range folded.Finish() {
		entries[bug] = c.addBug(folded, bug, src.name)
	}
	c.trend = folded.Trend()
	return true, c.findParts(ctx, w, folded, entries)
}

func (c *Collection) remark(remarks []workspace.Remark) {
	for _, remark := range remarks {
		if remark.Unreadable {
			c.fail(remark.File, remark.Text)
		} else {
			c.oddities = append(c.oddities, remark)
		}
	}
}

// uniqueIDLength is that of the shortest id which no other workspace will use.
const uniqueIDLength = 32

func (c *Collection) addBug(folded *fold.Fold, bug *fold.Bug, source string) *Entry {
	f, id := bug.Finding, bug.FirstID
	if bug.Twin {
		id += "@" + path.Base(f.File)
		c.oddities = append(c.oddities, workspace.Remark{File: f.File, Text: "another file has the same id, and both are kept"})
	}
	if f.Dismissal == cases.DuplicateEntry && folded.Original(f.DuplicateOf) == nil {
		c.oddities = append(c.oddities, workspace.Remark{File: f.File, Text: "a duplicate of a finding that is not in the workspace"})
	}
	f.Source, f.Key = source, id
	if len(bug.FirstID) < uniqueIDLength {
		f.Key = source + "#" + id
	}
	entry := &Entry{ShortID: shortID(id), Finding: f}
	c.entries = append(c.entries, entry)
	return entry
}

// findParts looks for what chains name in the current pass, the trash and the
// archives, in that order, and follows duplicates to their originals.
func (c *Collection) findParts(ctx context.Context, w *workspace.Workspace, folded *fold.Fold, entries map[*fold.Bug]*Entry) error {
	var wanted []string
	for _, e := range c.entries {
		wanted = append(wanted, e.Constituents...)
	}
	if len(wanted) == 0 {
		return nil
	}
	mergedInto, err := readTrash(ctx, w)
	if err != nil {
		return err
	}
	c.byID = map[string]*Entry{}
	for _, name := range wanted {
		id := name
		for range fold.MaxHops + 1 {
			entry, next := entries[folded.Find(id)], mergedInto[id]
			if entry != nil && (next == "" || !entry.Archived) {
				c.byID[name] = entry
				if next = entry.DuplicateOf; entry.Dismissal != cases.DuplicateEntry {
					break
				}
			}
			id = next
		}
	}
	return nil
}

// readTrash returns the id into which each trashed finding was merged.
func readTrash(ctx context.Context, w *workspace.Workspace) (map[string]string, error) {
	mergedInto := map[string]string{}
	for _, folder := range slices.Backward(append([]workspace.Folder{{Path: "."}}, w.Folders...)) {
		trash, err := w.Read(ctx, path.Join(folder.Path, ".trash"))
		if err != nil {
			return nil, err
		}
		for _, f := range trash.Findings {
			mergedInto[f.ID] = f.DuplicateOf
		}
	}
	return mergedInto, nil
}
