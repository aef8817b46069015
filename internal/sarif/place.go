package sarif

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// maxBases bounds a chain of base ids, which may be a cycle.
const maxBases = 16

func (r *resolver) place(l *location) Place {
	region := l.Physical.Region
	place := Place{Path: r.relative(l.Physical.Artifact), Line: int(region.Line), Column: int(region.Column)}
	if region.Snippet.Text != withheld {
		place.Snippet = region.Snippet.Text
	}
	if place.Path == "" && len(l.Logical) > 0 {
		return Place{Path: cmp.Or(l.Logical[0].Qualified, l.Logical[0].Name)}
	}
	return place
}

// relative returns an artifact's path from the root of the repository, if that
// can be told, and else its whole path.
func (r *resolver) relative(a artifactLocation) string {
	if listed := at(r.Artifacts, a.Index); a.URI == "" && listed != nil {
		a = listed.Location
	}
	if a.URI == "" {
		return ""
	}
	whole, base := r.resolve(a)
	for _, root := range r.roots {
		if rest, ok := strings.CutPrefix(whole, root+"/"); ok {
			return rest
		}
	}
	if base != "" {
		return strings.TrimPrefix(whole, strings.TrimSuffix(base, "/")+"/")
	}
	return whole
}

// resolve joins an artifact to its bases, and also returns the absolute one at
// which they start. A base that is not defined stands for the repository.
func (r *resolver) resolve(a artifactLocation) (whole, absoluteBase string) {
	whole = decodeURI(a.URI)
	seen := make([]string, 0, maxBases)
	for id := a.Base; id != "" && !isAbsolute(whole) && len(seen) < maxBases; id = r.Bases[id].Base {
		if slices.Contains(seen, id) {
			break
		}
		seen = append(seen, id)
		base := decodeURI(r.Bases[id].URI)
		if strings.Contains(base, "://") {
			break
		}
		if whole = path.Join(base, whole); isAbsolute(base) {
			absoluteBase = base
		}
	}
	return whole, absoluteBase
}

// findRoots lists the folders that may be the repository, likeliest first.
func (r *resolver) findRoots(root string) []string {
	var roots []string
	add := func(folder string) {
		if isAbsolute(folder) && folder != "/" {
			roots = append(roots, folder)
		}
	}
	if len(r.Provenance) > 0 {
		folder, _ := r.resolve(r.Provenance[0].MappedTo)
		add(folder)
	}
	add(strings.ReplaceAll(root, `\`, "/"))
	if len(r.Invocations) > 0 {
		folder, _ := r.resolve(r.Invocations[0].Directory)
		add(folder)
	}
	return roots
}

// decodeURI turns a file's URI into a clean path, and leaves other URLs alone.
func decodeURI(uri string) string {
	name, isFile := strings.CutPrefix(uri, "file:")
	if uri == "" || !isFile && strings.Contains(uri, "://") {
		return uri
	}
	if isFile {
		name = strings.TrimPrefix(name, "//")
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if name[0] == '/' && hasDrive(name[1:]) {
		return name[1:]
	}
	return name
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || hasDrive(name) || strings.Contains(name, "://")
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && (len(name) == 2 || name[2] == '/')
}
