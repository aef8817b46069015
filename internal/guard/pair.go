package guard

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
)

// How alike two guards must be, in percent, to be one guard that changed.
const (
	alikeInPlace    = 34 // in one changed region
	alikeInFunction = 60
	alikeAnywhere   = 75
)

// maxCandidates is how many new guards each old one is compared with: those
// nearest to it by file and position.
const maxCandidates = 64

// A pair is the old and the new form of one guard.
type pair struct{ old, new *sighting }

// A candidate is a sighting with the sorted hashes of its telling tokens.
type candidate struct {
	*sighting
	tokens []uint32
	taken  bool
}

// pairUp matches old guards with the new ones most like them.
func pairUp(sightings []*sighting) (pairs []pair, alone []*sighting) {
	slices.SortStableFunc(sightings, byPlace)
	var olds, news []candidate
	for _, seen := range sightings {
		if seen.isNew {
			news = append(news, candidate{sighting: seen})
		} else {
			olds = append(olds, candidate{sighting: seen})
		}
	}
	if len(olds) == 0 || len(news) == 0 {
		return nil, sightings
	}
	for _, m := range matches(olds, news) {
		if !m.old.taken && !m.new.taken {
			m.old.taken, m.new.taken = true, true
			pairs = append(pairs, pair{m.old.sighting, m.new.sighting})
		}
	}
	for _, c := range slices.Concat(olds, news) {
		if !c.taken {
			alone = append(alone, c.sighting)
		}
	}
	return pairs, alone
}

func byPlace(a, b *sighting) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), a.site-b.site, a.Line-b.Line)
}

type match struct {
	old, new *candidate
	strength int
}

// matches lists the pairs that are alike enough, strongest first.
func matches(olds, news []candidate) []match {
	var found []match
	for i := range olds {
		old := &olds[i]
		near, _ := slices.BinarySearchFunc(news, old, func(c candidate, old *candidate) int { return byPlace(c.sighting, old.sighting) })
		from := max(0, min(near-maxCandidates/2, len(news)-maxCandidates))
		for j := from; j < min(len(news), from+maxCandidates); j++ {
			needed := alikeAnywhere
			if other := &news[j]; other.Path == old.Path && other.site == old.site {
				needed = alikeInPlace
			} else if other.Path == old.Path && other.Function == old.Function {
				needed = alikeInFunction
			}
			if alike := likeness(old.hashes(), news[j].hashes()); alike >= needed {
				found = append(found, match{old, &news[j], alike - needed})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b match) int { return b.strength - a.strength })
	return found
}

func (c *candidate) hashes() []uint32 {
	if c.tokens != nil {
		return c.tokens
	}
	key := []byte(c.Key)
	if c.sense != present {
		key = key[1:]
	}
	c.tokens = make([]uint32, 0, len(key)/4)
	for start, i := 0, 0; i < len(key); i++ {
		if key[i] != ' ' {
			continue
		}
		switch token := key[start:i]; string(token) {
		case "", "(", ")", "[", "]", ",", ".", "->", "::", "!", "&", "*", "&&", "||":
		default:
			c.tokens = append(c.tokens, crc32.ChecksumIEEE(token))
		}
		start = i + 1
	}
	slices.Sort(c.tokens)
	return c.tokens
}

// likeness returns the share of tokens that two sorted lists have in common, in percent.
func likeness(a, b []uint32) int {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 200 * shared / max(1, len(a)+len(b))
}
