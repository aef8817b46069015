package history

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"docket/internal/guard"
	"docket/internal/lineage"
	"docket/internal/symbols"
)

// shortList is the length up to which a list is read whole, and so stays newest
// first. It is not the cap, so that raising the cap only adds rows at the end.
const shortList = 60

// ranked returns a long list by falling score, with ties in their given order.
func ranked[T any](rows []T, score func(*T) int) []T {
	if len(rows) <= shortList {
		return rows
	}
	type place struct{ score, index int }
	places := make([]place, len(rows))
	for i := range rows {
		places[i] = place{score(&rows[i]), i}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(b.score-a.score, a.index-b.index) })
	sorted := make([]T, len(rows))
	for i, p := range places {
		sorted[i] = rows[p.index]
	}
	return sorted
}

// rankGuards also spreads a long list: a row scores less for each better one of
// the same commit, or about the same guard.
func rankGuards(rows []GuardRow) []GuardRow {
	score := func(row *GuardRow) int { return row.Score }
	rows = ranked(rows, score)
	if len(rows) <= shortList {
		return rows
	}
	ofCommit, ofGuard := map[*Commit]int{}, map[string]int{}
	for i := range rows {
		row := &rows[i]
		row.Score = row.Score * 2 / (2 + ofCommit[row.commit] + ofGuard[row.Guard.Key])
		ofCommit[row.commit]++
		ofGuard[row.Guard.Key]++
	}
	return ranked(rows, score)
}

// byAge takes up to half from the score of the i-th newest of n commits: recent
// code is likelier to be deployed, and to have twins that were not fixed.
func byAge(score, i, n int) int { return score - score*i/(2*n) }

// commitScore is how much a commit looks like a security fix: by its message,
// by the best guard that it touched, and by being small.
func commitScore(c *Commit) int {
	best := 0
	if len(c.Rows) > 0 {
		best = c.Rows[0].Score
	}
	score := 10*(30+c.alarm) + 4*best
	if !touchesSource(c) {
		score /= 3
	}
	return score * 400 / (400 + min(c.Size, 800))
}

func touchesSource(c *Commit) bool {
	for _, change := range c.Changes {
		if symbols.RoleOf(change.Path()) == symbols.Source {
			return true
		}
	}
	return false
}

// A hindsight knows what the commits after a given one did. Commits are added
// to it newest first.
type hindsight struct {
	// atPin maps a file's earlier names to the one it has at the pin. A file
	// that is gone has none.
	atPin map[string]string
	// readded holds the keys of the guards that a later commit wrote.
	readded map[string]bool
	// superseded holds the guards that a later commit removed or changed.
	superseded map[guardInFile]bool
	// reverted holds the first digits of each reverted commit.
	reverted map[string]bool
	// fixes holds the guards that any likely security fix wrote.
	fixes map[guardInFile]bool
}

// A guardInFile knows a file by its base name, which tends to outlive a move.
type guardInFile struct{ key, file string }

func placeOf(g *guard.Guard) guardInFile { return guardInFile{g.Key, path.Base(g.Path)} }

const (
	idPrefix = 7  // the shortest abbreviation by which a revert names a commit
	fixAlarm = 35 // from which a commit is likely a security fix
)

func newHindsight(source *lineage.Source, commits []*Commit) *hindsight {
	h := &hindsight{
		atPin: make(map[string]string, len(source.Files)), readded: map[string]bool{}, superseded: map[guardInFile]bool{},
		reverted: map[string]bool{}, fixes: map[guardInFile]bool{},
	}
	for _, file := range source.Files {
		h.atPin[file.Path] = file.Path
	}
	for _, c := range commits {
		for i := range c.Rows {
			if row := &c.Rows[i]; c.alarm >= fixAlarm && row.Kind != guard.Removed {
				h.fixes[placeOf(&row.Guard)] = true
			}
		}
	}
	return h
}

func (h *hindsight) add(c *Commit) {
	for _, change := range c.Changes {
		if name, ok := h.atPin[change.New.Path]; ok && change.Renamed() {
			h.atPin[change.Old.Path] = name
		}
	}
	for i := range c.Rows {
		switch row := &c.Rows[i]; row.Kind {
		case guard.Added:
			h.readded[row.Key] = true
		case guard.Changed:
			h.readded[row.Key], h.superseded[placeOf(row.Before)] = true, true
		case guard.Removed:
			h.superseded[placeOf(&row.Guard)] = true
		}
	}
	if id, _ := reverted(c.Message); id != "" {
		h.reverted[id[:idPrefix]] = true
	}
}

// score weighs a row by its commit, and by what became of both.
func (h *hindsight) score(c *Commit, row *guard.Row) int {
	percent := 100 + c.alarm
	if row.Kind == guard.Removed {
		percent = h.removal(c, row)
	} else if h.superseded[placeOf(&row.Guard)] {
		percent = percent * 4 / 5
	}
	score := 10 * row.Score * percent / 100
	score = score * 200 / (200 + min(c.Size, 600))
	if _, ok := h.atPin[row.Path]; !ok {
		score /= 2
	}
	if symbols.RoleOf(row.Path) != symbols.Source || strings.HasPrefix(row.Function, "test") {
		score /= 5
	}
	if h.reverted[c.ID.Short()[:idPrefix]] {
		score /= 2
	}
	return score
}

// removal returns, in percent, how much a removal matters. It matters most when
// it undoes a fix, and least when the guard was replaced or came back.
func (h *hindsight) removal(c *Commit, row *guard.Row) int {
	percent := 100 + min(0, c.alarm)
	if h.fixes[placeOf(&row.Guard)] {
		percent *= 2
	}
	if h.readded[row.Key] {
		percent /= 2
	}
	// A commit with more rows than these is a rewrite, whose rows score little as it is.
	for i := range min(len(c.Rows), shortList) {
		if other := &c.Rows[i]; other.Kind != guard.Removed && other.Class == row.Class {
			return percent / 2
		}
	}
	return percent
}
