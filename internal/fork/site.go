package fork

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sync"
)

// Sizes, in tokens.
const (
	siteGap      = 10  // edits that lie closer are one site
	maxEdit      = 160 // of a longer edit only the start is compared
	contextSize  = 28  // compared on each side of an edit
	surroundings = 100 // used on each side to find the place
	slack        = 48  // by which the fork's code may be longer
	minNovel     = 6   // the least added code that is looked for on its own
)

// A fileChange is what a fix did to one file.
type fileChange struct {
	before, after *code
	sites         []*site
	kept          []span // the stretches of before that it left alone
}

// A site is one place that a fix changed.
type site struct {
	edit
	change *fileChange
	weight float64
	// leads returns how far the fixed form leads the old in the parent's own file,
	// before the fix and after it.
	leads func() (before, after float64)
}

func newFileChange(file File) *fileChange {
	c := &fileChange{before: parse(cmp.Or(file.OldPath, file.Path), file.Before), after: parse(file.Path, file.After)}
	from := 0
	for _, e := range diff(c.before.symbols, c.after.symbols, siteGap) {
		s := &site{edit: e, change: c}
		s.weight, s.leads = s.weigh(), sync.OnceValues(s.measureLeads)
		c.sites, c.kept = append(c.sites, s), append(c.kept, span{from, e.old.start})
		from = e.old.end
	}
	c.kept = append(c.kept, span{from, len(c.before.symbols)})
	return c
}

// weigh grows slowly with the size of the edit, since the heart of a fix is often
// one token. Imports only follow from the rest.
func (s *site) weigh() float64 {
	weight := math.Log2(float64(3 + min(s.size(), maxEdit)))
	c, tokens := s.change.after, s.new
	if tokens.len() == 0 {
		c, tokens = s.change.before, s.old
	}
	if isImport(c, tokens.start) && isImport(c, tokens.end-1) {
		return weight / 10
	}
	return weight
}

func isImport(c *code, token int) bool {
	at := c.spans[token]
	line := bytes.TrimLeft(c.content[bytes.LastIndexByte(c.content[:at.start], '\n')+1:], " \t")
	if end := bytes.IndexByte(line, '\n'); end >= 0 && bytes.Equal(bytes.TrimSpace(line[:end]), c.spelling(token)) {
		return c.symbols[token].kind() == stringKind // a line of Go's import block
	}
	return slices.ContainsFunc([]string{"import ", "from ", "use ", "#include", "require '", `require "`}, func(start string) bool {
		return bytes.HasPrefix(line, []byte(start))
	})
}

// A form is a site as it was before the fix, or after it.
type form struct {
	sequence []symbol
	edited   span
}

func (s *site) forms(p *pairing) [2]form { return [2]form{{p.before, s.old}, {p.after, s.new}} }

func (f form) window(margin int) span {
	window := f.edited.widen(margin, len(f.sequence))
	if f.edited.len() > maxEdit {
		window.end = f.edited.start + maxEdit
	}
	return window
}

func (f form) tokens(margin int) []symbol { return cut(f.sequence, f.window(margin)) }

// region returns where to compare, in a sequence in which the site starts at start.
func (s *site) region(start, length int) span {
	return span{start, start + min(s.size(), maxEdit)}.widen(contextSize+slack, length)
}

// A sighting is the place in the fork that is most like a site. It has no pairing if
// there is none.
type sighting struct {
	*pairing
	region span
	// found holds how the old form and the fixed one match in the region.
	found [2]alignment
	// likeness, from 0 to 1, is that to the nearer form.
	likeness float64
	// support is the share of the surroundings that is there too.
	support float64

	// Only the best of all sightings is judged, and so has these.
	at span
	// lean runs from -1 for the old form to 1 for the fixed one.
	lean float64
}

func (s sighting) rating() float64 { return s.likeness + s.support/2 }

// sight compares a site with some spots of one file.
func (s *site) sight(p *pairing, spots []spot) (best sighting) {
	for _, spot := range spots {
		if !spot.mayBeat(best) {
			continue
		}
		seen := sighting{pairing: p, region: s.region(spot.start, len(p.own)), support: spot.support}
		for i, f := range s.forms(p) {
			seen.found[i] = align(f.tokens(contextSize), cut(p.own, seen.region), p.renamed)
			full := max(fullScore(f.tokens(contextSize)), sameScore*contextSize*min(1, float64(len(p.own))/surroundings))
			seen.likeness = max(seen.likeness, float64(seen.found[i].score)/full)
		}
		if seen.rating() > best.rating() {
			best = seen
		}
	}
	return best
}

// judge tells which form a sighting is nearer, and just where it is.
func (s *site) judge(seen sighting) sighting {
	if seen.pairing == nil {
		return seen
	}
	nearer := 0
	if seen.lean = s.lean(seen.found[1].score - seen.found[0].score); seen.lean > 0 {
		nearer = 1
	}
	seen.at = s.forms(seen.pairing)[nearer].locate(seen.pairing, seen.region, seen.found[nearer])
	// The added code may have moved within the file, or its surroundings have.
	if seen.lean < fixedLean && seen.likeness < 1 {
		if share := s.addedShare(seen.pairing); share >= 0.8 {
			seen.lean = fixedLean
		} else if share >= 2.0/3 {
			seen.lean = max(0, seen.lean)
		}
	}
	return seen
}

// locate returns the tokens of the fork that stand where the form's edit does, given
// how the whole form matches in a region.
func (f form) locate(p *pairing, region span, whole alignment) span {
	window := f.window(contextSize)
	// The part of the match that ends with the edit places it best.
	end := min(f.edited.end, window.end)
	part := align(f.sequence[window.start:end], p.own[region.start:region.start+whole.end], p.renamed)
	if 3*float64(part.score) < fullScore(f.sequence[window.start:end]) {
		part = whole
	}
	last := region.start + part.end + end - window.start - part.patternEnd
	return span{last - (end - f.edited.start), last}.widen(0, len(p.own))
}

func (s *site) measureLeads() (low, high float64) {
	before, after := form{s.change.before.symbols, s.old}, form{s.change.after.symbols, s.new}
	leadAtHome := func(home, other form) float64 {
		text := cut(home.sequence, s.region(home.edited.start, len(home.sequence)))
		return float64(sameScore*len(home.tokens(contextSize)) - align(other.tokens(contextSize), text, nil).score)
	}
	return -leadAtHome(before, after), leadAtHome(after, before)
}

// lean scales the lead of the fixed form over the old by the site's own leads.
func (s *site) lean(lead int) float64 {
	low, high := s.leads()
	even := 0.0
	if high <= low {
		return 0
	}
	// In a list of like entries, the longer form leads on both sides.
	if low >= 0 || high <= 0 {
		even = (low + high) / 2
	}
	if float64(lead) < even {
		return max(-1, (float64(lead)-even)/(even-low))
	}
	return min(1, (float64(lead)-even)/(high-even))
}

// A spot is where a site may start in a file of the fork.
type spot struct {
	start   int
	support float64
}

// mayBeat reports whether a perfect likeness at the spot would outrate a sighting.
func (s spot) mayBeat(best sighting) bool {
	return sighting{likeness: 1, support: s.support}.rating() > best.rating()
}

const (
	maxSpots   = 3
	spotWidth  = 24
	maxRepeats = 40 // a run that is more common says nothing
)

// spots lets each run of tokens around the site vote for where the site starts.
func (s *site) spots(p *pairing) []spot {
	// The buckets are numbered from -1, and a site may start past the file's end.
	votes := make([]float64, (len(p.own)+surroundings)/spotWidth+3)
	shares := make([]float64, len(votes))
	for _, f := range s.forms(p) {
		runs, offset := grams(f.tokens(surroundings), anchorRun), f.edited.start-f.window(surroundings).start
		clear(shares)
		for i, g := range runs {
			if starts := p.starts[g]; len(starts) <= maxRepeats {
				share := 1 / math.Sqrt(float64(len(starts))) / float64(len(runs))
				for _, start := range starts {
					at := 1 + max(0, start-i+offset)/spotWidth
					shares[at] += share
					shares[at-1] += share * 0.9
					shares[at+1] += share * 0.9
				}
			}
		}
		for at, share := range shares {
			votes[at] = max(votes[at], share)
		}
	}
	var spots []spot
	for {
		at := slices.Index(votes, slices.Max(votes))
		next := spot{(at-1)*spotWidth + spotWidth/2, min(1, votes[at])}
		if next.support == 0 || len(spots) == maxSpots || len(spots) > 0 && next.support < spots[0].support/3 {
			return spots
		}
		votes[at] = 0
		if !slices.ContainsFunc(spots, func(s spot) bool { return max(s.start-next.start, next.start-s.start) <= spotWidth }) {
			spots = append(spots, next)
		}
	}
}

// addedShare returns how much of what the site added, and the parent's file did not
// have before, is somewhere in the fork's file. It is 0 if that is too little to tell.
func (s *site) addedShare(p *pairing) float64 {
	novel := map[gram]bool{}
	var added table[gram]
	for _, g := range grams(form{p.after, s.new}.tokens(0), anchorRun) {
		novel[g] = true
		added.add(g)
	}
	if len(novel) < minNovel {
		return 0
	}
	for _, g := range grams(p.before, anchorRun) {
		if added.has(g) {
			delete(novel, g)
		}
	}
	if len(novel) < minNovel {
		return 0
	}
	found := 0
	for g := range novel {
		if len(p.starts[g]) > 0 {
			found++
		}
	}
	return float64(found) / float64(len(novel))
}
