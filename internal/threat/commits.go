package threat

import (
	"cmp"
	"slices"
	"strings"

	"docket/internal/guard"
	"docket/internal/rank"
)

const (
	// leastGuardScore is that of a guard whose coming or going is evidence by itself.
	leastGuardScore = 60
	// A commit that calls itself a fix counts if it is among the top commits, and has
	// the least score. That gives a young project, with no likely fix, its history.
	topCommits, leastFixScore = 15, 30
	// maxQuietLines is the size past which a commit that adds a guard is a feature.
	maxQuietLines = 40
	// maxFixFiles is the breadth past which a commit says nothing of any one surface.
	maxFixFiles = 25
)

// CommitEvidence returns what a ranked history, newest first, holds against its own
// code: the likely fixes, the guards that were removed, loosened or added quietly,
// and the best of the commits that call themselves fixes.
func CommitEvidence(commits []*rank.Commit) []Evidence {
	remarks := map[*rank.Commit]string{}
	for _, c := range rank.Ranked(commits)[:min(len(commits), topCommits)] {
		if c.Score >= leastFixScore && !c.IsMerge() && strings.HasPrefix(strings.ToLower(c.Subject()), "fix") {
			remarks[c] = "announced fix"
		}
	}
	for _, c := range rank.Likely(commits) {
		remarks[c] = "likely fix"
	}
	var evidence []Evidence
	// movedTo follows a file through the renames since, which come first in the log.
	movedTo := map[string]string{}
	for _, c := range commits {
		for _, f := range c.Files {
			if f.Renamed() {
				movedTo[f.Old.Path] = cmp.Or(movedTo[f.New.Path], f.New.Path)
			}
		}
		if ev, ok := evidenceOf(c, remarks[c]); ok {
			for i, site := range ev.Sites {
				ev.Sites[i].MovedTo = movedTo[site.Path]
			}
			evidence = append(evidence, ev)
		}
	}
	return evidence
}

// evidenceOf returns a commit as evidence. Without a remark, only a guard makes it so.
func evidenceOf(c *rank.Commit, remark string) (Evidence, bool) {
	row, fate := tellingGuard(c)
	if remark == "" && fate == "" || len(c.Files) == 0 || len(c.Files) > maxFixFiles && len(c.Ties) == 0 {
		return Evidence{}, false
	}
	ev := Evidence{ID: "target@" + c.ID.Short(), Aliases: c.Named(), Class: c.Class(), Weight: c.Score, Remark: remark, Subject: c.Subject(), Sites: sitesOf(c), Changed: c.Functions()}
	if remark == "" {
		ev.Remark, ev.Class, ev.Weight = fate, rank.ClassOf(row.Class), min(float64(row.Score)/2, rank.LikelyScore-1)
		ev.Sites = slices.DeleteFunc(ev.Sites, func(s Site) bool { return s.Path != row.Path && !slices.Contains(row.Paths, s.Path) })
	}
	return ev, true
}

// tellingGuard returns the guard that makes a commit evidence, and what became of it.
func tellingGuard(c *rank.Commit) (guard.Row, string) {
	for _, row := range c.Rows {
		switch {
		case c.IsMerge() || row.Score < leastGuardScore:
		case row.Kind == guard.Removed:
			return row, "guard removed"
		case row.Direction == guard.Loosened || row.Direction == guard.Flipped:
			return row, "guard " + string(row.Direction)
		case c.Size() <= maxQuietLines && row.Kind == guard.Added:
			return row, "guard added"
		}
	}
	return guard.Row{}, ""
}

// sitesOf returns the files of a commit, those of its best guards first and then
// those that it changed most.
func sitesOf(c *rank.Commit) []Site {
	files := slices.Clone(c.Files)
	order := func(f rank.File) int {
		if i := slices.IndexFunc(c.Rows, func(row guard.Row) bool { return row.Path == f.Path() }); i >= 0 {
			return i
		}
		return len(c.Rows) + c.Size() - f.Added - f.Removed
	}
	slices.SortStableFunc(files, func(a, b rank.File) int { return order(a) - order(b) })
	sites := make([]Site, len(files))
	for i, f := range files {
		sites[i] = Site{Path: f.Path(), Functions: slices.Clone(f.Functions)}
		for _, row := range c.Rows {
			if row.Path == f.Path() && !slices.Contains(sites[i].Functions, row.Function) {
				sites[i].Functions = append(sites[i].Functions, row.Function)
			}
		}
	}
	return sites
}
