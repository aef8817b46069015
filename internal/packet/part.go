package packet

import (
	"path"
	"slices"

	"docket/internal/cases"
)

// A footprint is where the results in one scan's file lie.
type footprint struct{ keys, folders map[string]bool }

func (p *footprint) add(f *cases.Finding) {
	if p.keys == nil {
		p.keys, p.folders = map[string]bool{}, map[string]bool{}
	}
	p.keys[f.Key] = true
	if len(f.Locations) > 0 {
		p.folders[path.Dir(f.Locations[0])] = true
	}
}

func overlap(a, b map[string]bool) bool {
	for name := range a {
		if b[name] {
			return true
		}
	}
	return false
}

// otherParts returns the files of a source's earlier scans that covered another
// part of the code than this one, which says nothing about their findings. Few
// scanners say what they covered, so it is judged by where the results lie.
func (c *Collection) otherParts(src *source, stored []*cases.Case) map[string]bool {
	if src.editable {
		return nil
	}
	var now footprint
	for _, e := range c.entries {
		if e.Source == src.name {
			now.add(e.Finding)
		}
	}
	earlier := map[string]footprint{}
	for _, known := range stored {
		if f := known.Finding; f.Source == src.name {
			p := earlier[f.File]
			p.add(f)
			earlier[f.File] = p
		}
	}
	_, hasOwnPart := earlier[src.file]
	others := map[string]bool{}
	for file, then := range earlier {
		switch {
		case file == src.file, overlap(now.keys, then.keys):
		case hasOwnPart, slices.Contains(c.Beside, file):
			others[file] = true
		default:
			others[file] = len(now.keys) > 0 && !overlap(now.folders, then.folders)
		}
	}
	return others
}
