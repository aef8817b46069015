package disclosure

import (
	"context"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// only is the GHSA ids, case ids and file names that a check is limited to.
type only []string

// covers reports whether one of the names means a file, an advisory or a case, which may be nil.
func (names only) covers(file, ghsa string, c *cases.Case) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if id, ok := cases.ParseID(name); ok {
			return c != nil && c.ID == id
		}
		return vuln.CanonicalID(name) == ghsa || name == file || (c != nil && strings.EqualFold(name, c.Ref))
	})
}

// among keeps the statuses that the names mean, or with no names, all.
func (names only) among(statuses []*Status) []*Status {
	return slices.DeleteFunc(statuses, func(s *Status) bool { return len(names) > 0 && !names.covers(s.entry.file, s.entry.ghsa, s.before) })
}

// statusesOf gives the names the statuses that a check of all would, and parses few files.
func (t *Tracker) statusesOf(ctx context.Context, names only, sheets shelf, known []*cases.Case) ([]*Status, error) {
	sheets, err := t.narrow(ctx, sheets, known, names)
	if err != nil {
		return nil, err
	}
	files := sheets.list()
	if err := t.adoptSubmissions(ctx, files.entries, known); err != nil {
		return nil, err
	}
	return names.among(pair(files, known)), nil
}

// narrow returns the sheets on which the statuses of the names depend: their own
// files, and every other that may track the same advisory, as a copy or a renamed file does.
func (t *Tracker) narrow(ctx context.Context, sheets shelf, known []*cases.Case, names only) (shelf, error) {
	files, ids := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		files[name], ids[vuln.CanonicalID(name)] = true, true
	}
	for _, c := range known {
		if d := c.Disclosure; names.covers(d.File, d.GHSA, c) {
			files[d.File], ids[d.GHSA] = true, true
		}
	}
	named := sheets.where(func(s *sheet) bool { return files[s.name] }).list()
	if err := t.adoptSubmissions(ctx, named.entries, known); err != nil {
		return nil, err
	}
	for _, e := range named.entries {
		ids[e.ghsa] = true
	}
	delete(ids, "")
	for _, c := range known {
		// A draft that has been sent tracks an id that its file does not mention yet.
		if d := c.Disclosure; ids[d.GHSA] || (d.GHSA == "" && !d.ByHand) {
			files[d.File] = true
		}
	}
	return sheets.where(func(s *sheet) bool {
		return files[s.name] || slices.ContainsFunc(idsIn(s.words), func(id string) bool { return ids[id] })
	}), nil
}
