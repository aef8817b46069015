package packet

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// A move is what a collection's workspace brought along from other folders.
type move struct {
	// cases holds, by its new key, each finding whose key named the old folder.
	cases map[string]*cases.Case
	// from holds the names of those folders.
	from map[string]bool
}

// moved finds the cases of a workspace that is gone from its folder and has come to
// the collection's. A workspace has no name of its own and a short id says little,
// so a finding counts as the same only if it reads the same.
func (c *Collection) moved(stored []*cases.Case) move {
	m := move{map[string]*cases.Case{}, map[string]bool{}}
	if c.folder == "" {
		return m
	}
	here, gone := NameFrom(c.root, c.folder), map[string]bool{}
	byKey, left := map[string]*cases.Case{}, map[string]*cases.Case{}
	for _, known := range stored {
		f := known.Finding
		if byKey[f.Key] = known; f.Tool != "" || f.Source == here {
			continue
		}
		if _, asked := gone[f.Source]; !asked {
			gone[f.Source] = c.hasLeft(f.Source)
		}
		if key := wording(f, known.Title, known.Body); gone[f.Source] && key != "" && (left[key] == nil || left[key].ID < known.ID) {
			left[key] = known
		}
	}
	for _, e := range c.entries {
		known := byKey[e.Key]
		if known == nil && len(left) > 0 {
			if known = left[wording(e.Finding, e.Title, e.Description)]; known != nil {
				m.cases[e.Key] = known
			}
		}
		if known != nil && gone[known.Finding.Source] {
			m.from[known.Finding.Source] = true
		}
	}
	return m
}

// wording fingerprints a finding with a short id, apart from its workspace. It is ""
// for any other, and for one that says too little to be told from a stranger.
func wording(f *cases.Finding, title, description string) string {
	id, short := strings.CutPrefix(f.Key, f.Source+"#")
	if !short || f.Tool != "" || description == "" && len(f.Locations) == 0 {
		return ""
	}
	parts := append([]string{id, title, description}, f.Locations...)
	for i, part := range parts {
		parts[i] = storable(part)
	}
	return cases.Fingerprint(parts...)
}

// hasLeft reports whether a folder no longer holds a workspace of its own. It may
// have become a link to the collection's.
func (c *Collection) hasLeft(name string) bool {
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.root, name)
	}
	place, found := Find(name)
	if !found {
		return true
	}
	there, _ := os.Stat(place.Path()) // SameFile is false for what cannot be seen
	here, _ := os.Stat(c.folder)
	return os.SameFile(there, here)
}

// forget drops the warnings of the old folders, which no import would renew.
func (m move) forget(ctx context.Context, tx *ledger.Tx) error {
	for name := range m.from {
		if err := storedReviews.Delete(ctx, tx, name); err != nil {
			return err
		}
		if err := failedImports.Delete(ctx, tx, name); err != nil {
			return err
		}
	}
	return nil
}
