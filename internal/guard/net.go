package guard

import (
	"cmp"
	"slices"
	"strings"
)

// Net returns the rows of one commit, best first. A guard that left one place
// and entered another, in any of the files, makes no row; one that gave way to
// a similar guard makes a single changed row.
func Net(changes ...FileChange) []Row {
	var all []*sighting
	for _, c := range changes {
		all = append(all, c.sightings...)
	}
	if len(all) == 0 {
		return nil
	}
	pairs, alone := pairUp(cancel(all))
	rows := make([]Row, 0, len(pairs)+len(alone))
	for _, p := range pairs {
		if row, ok := changedRow(p); ok {
			rows = append(rows, row)
		}
	}
	for _, seen := range alone {
		if seen.Weight > 0 {
			rows = append(rows, loneRow(seen))
		}
	}
	rows = mergeEqual(rows)
	for i := range rows {
		rows[i].Score = min(100, max(1, rows[i].Score*crowding(len(rows))/100))
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(b.Score-a.Score, strings.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return rows
}

// cancel drops each old sighting together with a new one of the same key. It
// works in place and leaves the rest sorted by key.
func cancel(sightings []*sighting) []*sighting {
	slices.SortStableFunc(sightings, func(a, b *sighting) int { return strings.Compare(a.Key, b.Key) })
	kept := sightings[:0]
	for _, seen := range sightings {
		if n := len(kept); n > 0 && kept[n-1].isNew != seen.isNew && kept[n-1].Key == seen.Key {
			kept = kept[:n-1]
		} else {
			kept = append(kept, seen)
		}
	}
	return kept
}

func loneRow(seen *sighting) Row {
	row := Row{Kind: Removed, Guard: seen.Guard, Score: seen.Weight * standingOut(seen.bulk) / 10}
	if seen.isNew {
		row.Kind = Added
	}
	return row
}

func changedRow(p pair) (Row, bool) {
	before := p.old.Guard
	direction, subject := compare(p.old, p.new)
	row := Row{Kind: Changed, Guard: p.new.Guard, Before: &before, Direction: direction}
	if before.Weight > row.Weight {
		row.Class, row.Weight = before.Class, before.Weight
	}
	// The second case is a block that changed under a condition that did not.
	if (direction == Renamed || direction == Rewritten) &&
		(row.Weight == 0 || p.old.sense != p.new.sense && slices.Equal(p.old.clauses, p.new.clauses)) {
		return Row{}, false
	}
	// What counts is the clause that changed, not those that stayed.
	weight := row.Weight
	if subject.weight > 0 && !p.new.inTest {
		weight = min(max(weight, orderWeight), subject.weight+1)
		row.Class, row.Weight = subject.class, weight
	}
	row.Weight = max(row.Weight, MinWeight)
	row.Score = weight * standingOut(min(p.old.bulk, p.new.bulk)) / 10
	switch direction {
	case Renamed:
		row.Score /= 8
	case Rewritten:
		row.Score = row.Score * 2 / 5
	default:
		row.Score += row.Score / 8
	}
	return row, true
}

// standingOut returns, in percent, how much a guard stands out among the lines
// that changed with it. One that leaves with its function says little.
func standingOut(lines int) int { return 100 * 30 / (30 + max(0, lines-6)) }

// crowding returns, in percent, what is left of a row's score among the other
// rows of its commit. A fix changes a few guards; a rewrite changes dozens.
func crowding(rows int) int { return 30 + 70*12/(12+max(0, rows-3)) }

// mergeEqual makes one row of those that differ only in their place.
func mergeEqual(rows []Row) []Row {
	type identity struct {
		kind        Kind
		key, before string
	}
	index := make(map[identity]int, len(rows))
	merged := rows[:0]
	for _, row := range rows {
		id := identity{kind: row.Kind, key: row.Key}
		if row.Before != nil {
			id.before = row.Before.Key
		}
		i, ok := index[id]
		if !ok {
			i, index[id] = len(merged), len(merged)
			merged = append(merged, row)
		}
		m := &merged[i]
		m.Count, m.Paths, m.Score = m.Count+1, append(m.Paths, row.Path), max(m.Score, row.Score)
	}
	for i := range merged {
		slices.Sort(merged[i].Paths)
		merged[i].Paths = slices.Compact(merged[i].Paths)
	}
	return merged
}
