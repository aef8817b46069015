package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/guard"
	"docket/internal/lineage"
)

func announced(commits []*Commit) []Announcement {
	var rows []Announcement
	for i, commit := range commits {
		if commit.Keyword {
			rows = append(rows, Announcement{commit.Ref(), byAge(commitScore(commit), i, len(commits))})
		}
	}
	return ranked(rows, func(row *Announcement) int { return row.Score })
}

var revertedID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`This reverts commit ([0-9a-f]{7,64})`) })

// reverted reports whether a message says that its commit undoes another, and
// the id that it gives for that one, if any.
func reverted(message string) (id string, ok bool) {
	if !strings.Contains(message, "evert") {
		return "", false
	}
	if match := revertedID().FindStringSubmatch(message); match != nil {
		return match[1], true
	}
	return "", strings.HasPrefix(message, `Revert "`) || strings.Contains(message, "\nRevert \"")
}

func reverts(commits []*Commit) []Revert {
	var rows []Revert
	for i, commit := range commits {
		if id, ok := reverted(commit.Message); ok && commit.InScope {
			rows = append(rows, Revert{commit.Ref(), id, byAge(commitScore(commit), i, len(commits))})
		}
	}
	return ranked(rows, func(row *Revert) int { return row.Score })
}

// churn counts a renamed file under both its names.
func churn(commits []*Commit) Churn {
	files, functions := map[string]int{}, map[string]int{}
	for _, commit := range commits {
		for _, change := range commit.Changes {
			files[change.Path()]++
			if change.Renamed() {
				files[change.Old.Path]++
			}
		}
		for _, name := range commit.Functions {
			functions[name]++
		}
	}
	return Churn{mostFirst(files), mostFirst(functions)}
}

func mostFirst(counts map[string]int) []Count {
	rows := make([]Count, 0, len(counts))
	for name, commits := range counts {
		rows = append(rows, Count{name, commits})
	}
	slices.SortFunc(rows, func(a, b Count) int { return cmp.Or(b.Commits-a.Commits, strings.Compare(a.Name, b.Name)) })
	return rows
}

// guardRows returns the scored rows of some commits of a source, newest first.
// A guard added by a commit above its size limit makes none.
func guardRows(commits []*Commit, source *lineage.Source, limits Limits) []GuardRow {
	most := 0
	for _, commit := range commits {
		most += len(commit.Rows)
	}
	rows := make([]GuardRow, 0, most)
	later := newHindsight(source, commits)
	for i, commit := range commits {
		var ref lineage.CommitRef
		if len(commit.Rows) > 0 {
			ref = commit.Ref()
		}
		for _, row := range commit.Rows {
			if tag, ok := tagOf(row.Kind, commit, limits); ok {
				score := byAge(later.score(commit, &row), i, len(commits))
				rows = append(rows, GuardRow{CommitRef: ref, Tag: tag, Guard: row, Size: commit.Size, Score: score, commit: commit})
			}
		}
		later.add(commit)
	}
	return rows
}

func tagOf(kind guard.Kind, commit *Commit, limits Limits) (Tag, bool) {
	switch {
	case kind == guard.Removed:
		return Removed, true
	case kind == guard.Changed:
		return Changed, true
	case commit.Keyword:
		return Added, commit.Size <= limits.FixCeiling
	}
	return AddedQuiet, commit.Size <= limits.Small
}

func sortGuards(rows []GuardRow) Guards {
	byTag := map[Tag][]GuardRow{}
	for _, row := range rows {
		byTag[row.Tag] = append(byTag[row.Tag], row)
	}
	return Guards{
		Removed: rankGuards(byTag[Removed]), AddedQuiet: rankGuards(byTag[AddedQuiet]),
		Added: rankGuards(byTag[Added]), Changed: rankGuards(byTag[Changed]),
	}
}
