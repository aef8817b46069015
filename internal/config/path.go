package config

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"docket/internal/gitcmd"
	"docket/internal/privatefs"
)

const (
	maxLinks      = 255     // followed for one path
	maxPathLength = 4096    // bytes
	maxListed     = 200_000 // folder entries, for all the globs of a file
)

// file returns the absolute path of a file that key names. One that lies
// outside the workspace is a sensitive setting.
func (s *source) file(key, written string) (string, error) {
	name := s.absolute(written)
	return name, s.admitOutside(key, s.root, name)
}

func (s *source) absolute(written string) string {
	if rest, ok := strings.CutPrefix(written, "~/"); ok && filepath.IsAbs(s.home) {
		return filepath.Join(s.home, rest)
	}
	return absolute(s.folder, written)
}

// admitOutside makes name a sensitive setting if it leads out of bound.
func (s *source) admitOutside(key, bound, name string) error {
	target, err := resolve(name)
	if err != nil {
		return s.fault(key, err)
	}
	if gitcmd.Within(bound, target) {
		return nil
	}
	return s.admitTarget(key, target)
}

// admitTarget leaves a list's index out of the setting, so that adding a
// harmless item before it keeps the trust.
func (s *source) admitTarget(key, target string) error {
	list, _, _ := strings.Cut(key, "[")
	return s.admitSetting(Setting{Key: list, Value: strconv.Quote(target), Line: s.lines[key], outside: true})
}

// A match is a file as the configuration would name it, and its absolute path.
type match struct{ name, path string }

// glob is [source.file] for a name that may be a pattern. A pattern that
// matches nothing is returned as it is, so that reading it fails in plain view.
//
// A pattern that starts outside the workspace is one sensitive setting, whatever
// it matches today. In one that starts inside, each link that leads out is one.
func (s *source) glob(key, written string) ([]match, error) {
	literal := match{written, s.absolute(written)}
	cleaned := path.Clean(filepath.ToSlash(written))
	wildcard := strings.IndexAny(cleaned, "*?[")
	if wildcard < 0 || exists(literal.path) {
		return []match{literal}, s.admitOutside(key, s.root, literal.path)
	}
	prefix, _ := path.Split(cleaned[:wildcard])
	pattern := cleaned[len(prefix):]
	if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "**") {
		return nil, s.fault(key, fmt.Errorf("%q is not a pattern of *, ? and [...]: to read a whole folder, name it", written))
	}
	matches := []match{{prefix, s.absolute(prefix)}}
	start, err := resolve(matches[0].path)
	if err != nil {
		return nil, s.fault(key, err)
	}
	inside := gitcmd.Within(s.root, start)
	if !inside {
		err = s.admitTarget(key, filepath.Join(start, pattern))
	}
	for part := range strings.SplitSeq(pattern, "/") {
		if err == nil {
			matches, err = s.descend(key, matches, part, inside)
		}
	}
	if err == nil && len(matches) == 0 {
		return []match{literal}, nil
	}
	return matches, err
}

// descend returns the entries of the folders that match one part of a pattern.
// As in a shell, a name that starts with a dot must be asked for with one.
func (s *source) descend(key string, folders []match, part string, checkLinks bool) ([]match, error) {
	var matches []match
	for _, folder := range folders {
		entries, err := listFolder(folder.path)
		if s.listed += len(entries) + 1; s.listed > maxListed {
			err = fmt.Errorf("patterns look at more than %d files: name a folder instead", maxListed)
		}
		if err != nil {
			return nil, s.fault(key, err)
		}
		for _, entry := range entries {
			name := entry.Name()
			if ok, _ := path.Match(part, name); !ok || name[0] == '.' && part[0] != '.' {
				continue
			}
			m := match{path.Join(folder.name, name), filepath.Join(folder.path, name)}
			if checkLinks && entry.Type()&fs.ModeSymlink != 0 {
				if err := s.admitOutside(key, s.root, m.path); err != nil {
					return nil, err
				}
			}
			matches = append(matches, m)
		}
	}
	return matches, nil
}

// listFolder returns no entries for a file, or a folder that is not there.
func listFolder(name string) ([]fs.DirEntry, error) {
	if !privatefs.IsDir(name) {
		return nil, nil
	}
	return os.ReadDir(name)
}

// resolve follows the links in an absolute path, which need not exist: a link
// to a missing file still says where that file would be.
func resolve(name string) (string, error) {
	if len(name) > maxPathLength {
		return "", fmt.Errorf("the path is longer than %d bytes", maxPathLength)
	}
	resolved, pending := splitPath(name)
	for links := 0; len(pending) > 0; {
		next := filepath.Join(resolved, pending[0])
		pending = pending[1:]
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", fmt.Errorf("%q leads through too many links", name)
		}
		start, parts := splitPath(target)
		if start != "" {
			resolved = start
		}
		pending = slices.Concat(parts, pending)
	}
	return resolved, nil
}

// splitPath returns where an absolute path starts, or "" for a relative one,
// and the parts that follow.
func splitPath(name string) (start string, parts []string) {
	volume := filepath.VolumeName(name)
	parts = strings.Split(filepath.ToSlash(name[len(volume):]), "/")
	if parts[0] == "" {
		start = volume + string(filepath.Separator)
	}
	return start, parts
}

func absolute(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

// exists counts a link to nothing as existing.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
