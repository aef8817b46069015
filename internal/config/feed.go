package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A FeedKind says where a feed's records come from.
type FeedKind string

// The kinds of feed.
const (
	FeedFile    FeedKind = "file"     // Path is a file or folder
	FeedNVD     FeedKind = "nvd"      // the NVD API
	FeedNVDBulk FeedKind = "nvd-bulk" // Arg is a year, "recent" or "modified"
	FeedOSV     FeedKind = "osv"      // Arg is an ecosystem as OSV spells it, or "" for all
	FeedGHSA    FeedKind = "ghsa"
	FeedKEV     FeedKind = "kev"
	FeedEPSS    FeedKind = "epss"
)

// A Feed is one entry of watch.feeds, or one match of an entry that is a glob.
type Feed struct {
	Name string // as written; for a match, as it would be written
	Kind FeedKind
	Path string // absolute; it need not exist
	Arg  string
}

// UnmarshalText reads an entry of watch.feeds. A file's Path is left for [Load]
// to fill in.
func (f *Feed) UnmarshalText(text []byte) (err error) {
	name := strings.TrimSpace(string(text))
	prefix, arg, hasArg := strings.Cut(name, ":")
	kind, arg := FeedKind(strings.ToLower(prefix)), strings.TrimSpace(arg)
	*f = Feed{Name: name, Kind: kind}
	switch {
	case name == "":
		return errors.New("a feed is empty")
	case kind == FeedNVD && hasArg:
		f.Kind = FeedNVDBulk
		f.Arg, err = bulkFile(arg)
	case kind == FeedOSV && hasArg:
		f.Arg, err = ecosystem(arg)
	case strings.HasPrefix(arg, "//"):
		return errors.New("a feed cannot be a URL: download the file, or set watch.endpoints for a mirror")
	case hasArg || !slices.Contains([]FeedKind{FeedNVD, FeedOSV, FeedGHSA, FeedKEV, FeedEPSS}, kind):
		f.Kind = FeedFile
	}
	return err
}

func bulkFile(arg string) (string, error) {
	const firstYear, lastYear = 2002, 9999
	arg = strings.ToLower(arg)
	if arg == "recent" || arg == "modified" {
		return arg, nil
	}
	if year, err := strconv.Atoi(arg); err == nil && firstYear <= year && year <= lastYear {
		return strconv.Itoa(year), nil
	}
	return "", fmt.Errorf("nvd: takes a year from %d on, recent or modified, not %q", firstYear, arg)
}

// ecosystem returns OSV's spelling of a name, on which its URLs depend. OSV adds
// ecosystems often, so one that is not known here passes as written.
func ecosystem(name string) (string, error) {
	for _, known := range []string{
		"AlmaLinux", "Alpine", "Android", "Bitnami", "Chainguard", "CRAN", "crates.io", "Debian", "GHC", "GIT",
		"GitHub Actions", "Go", "Hackage", "Hex", "Julia", "Linux", "Mageia", "Maven", "npm", "NuGet", "opam",
		"openSUSE", "OSS-Fuzz", "Packagist", "Pub", "PyPI", "Red Hat", "Rocky Linux", "RubyGems", "SUSE",
		"SwiftURL", "Ubuntu", "Wolfi",
	} {
		if strings.EqualFold(name, known) {
			return known, nil
		}
	}
	if !isName(name, "-_.: ") {
		return "", fmt.Errorf("osv: takes an ecosystem such as Go, npm or PyPI, not %q", name)
	}
	return name, nil
}

// completeFeeds resolves files, expands globs, and drops a feed named twice.
func (w *Watch) completeFeeds(src *source) error {
	if err := src.checkBrackets("watch.feeds"); err != nil {
		return err
	}
	var feeds []Feed
	seen := map[Feed]bool{}
	for i, written := range w.Feeds {
		expanded, err := written.expand(src, item("watch.feeds", i))
		if err != nil {
			return err
		}
		for _, feed := range expanded {
			if same := (Feed{Kind: feed.Kind, Path: feed.Path, Arg: feed.Arg}); !seen[same] {
				seen[same] = true
				feeds = append(feeds, feed)
			}
		}
	}
	w.Feeds = feeds
	return nil
}

func (f *Feed) expand(src *source, key string) ([]Feed, error) {
	if f.Kind != FeedFile {
		return []Feed{*f}, nil
	}
	matches, err := src.glob(key, f.Name)
	feeds := make([]Feed, len(matches))
	for i, m := range matches {
		feeds[i] = Feed{Name: m.name, Kind: FeedFile, Path: m.path}
	}
	return feeds, err
}
