package history

import (
	"cmp"
	"slices"

	"docket/internal/guard"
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
	// undone holds the guards that a later commit added or removed.
	done map[guardEvent]bool
	// reverted holds the first digits of each reverted commit.
	reverted map[string]bool
}

type guardEvent struct {
	key   string
	added bool
}

// idPrefix is the shortest abbreviation by which a revert names a commit.
const idPrefix = 7

func newHindsight(source *Source) *hindsight {
	h := &hindsight{make(map[string]string, len(source.Files)), map[guardEvent]bool{}, map[string]bool{}}
	for _, file := range source.Files {
		h.atPin[file.Path] = file.Path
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
		row := &c.Rows[i]
		h.done[guardEvent{row.Key, row.Kind != guard.Removed}] = true
		if row.Before != nil {
			h.done[guardEvent{row.Before.Key, false}] = true
		}
	}
	if id, _ := reverted(c.Message); id != "" {
		h.reverted[id[:idPrefix]] = true
	}
}

// score weighs a row by what became of it, and by its commit.
func (h *hindsight) score(c *Commit, row *guard.Row) int {
	score := 10 * row.Score * (100 + c.alarm) / 100
	score = score * 200 / (200 + min(c.Size, 600))
	if _, ok := h.atPin[row.Path]; !ok {
		score /= 2
	}
	if symbols.RoleOf(row.Path) != symbols.Source {
		score /= 5
	}
	if row.Kind == guard.Removed && h.done[guardEvent{row.Key, true}] || h.reverted[c.ID.Short()[:idPrefix]] {
		score /= 2
	}
	return score
}
