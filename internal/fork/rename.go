package fork

import "math"

// A name that only one of two files has was perhaps renamed. Such names are
// masked, so that they match each other, and then paired where the code around
// them is the same.

// masked is the symbol of every name or string that the other side lacks.
func masked(s symbol) symbol { return s.kind() }

func (s symbol) isMasked() bool { return s == wordKind || s == stringKind }

func mask(sequence []symbol, known func(symbol) bool) []symbol {
	out := make([]symbol, len(sequence))
	for i, s := range sequence {
		if out[i] = s; s.renamable() && !known(s) {
			out[i] = masked(s)
		}
	}
	return out
}

// renameRun is the length of the runs of tokens that show a rename.
const renameRun = 8

// learnRenames maps the names of a copy to those of the original that they
// replace. It learns only from the stretches of the original that are given.
// Ours and theirs are the two, each with the names masked that the other lacks.
func learnRenames(original, other *code, stretches []span, ours, theirs []symbol) map[symbol]symbol {
	const ambiguous = math.MaxInt32
	var ends table[gram] // where each run of ours ends
	for _, stretch := range stretches {
		eachMaskedRun(ours, stretch, func(g gram, start int) {
			end := start + renameRun
			if ends.has(g) {
				end = ambiguous
			}
			ends.set(g, end)
		})
	}
	type pair struct{ theirs, ours symbol }
	votes := map[pair]int{}
	eachMaskedRun(theirs, span{0, len(theirs)}, func(g gram, start int) {
		if end := ends.get(g); end != 0 && end != ambiguous {
			from := end - renameRun
			for i := range renameRun {
				if theirs[start+i].isMasked() && ours[from+i].isMasked() {
					votes[pair{other.symbols[start+i], original.symbols[from+i]}]++
				}
			}
		}
	})
	ofTheirs, ofOurs := map[symbol]int{}, map[symbol]int{}
	for p, n := range votes {
		ofTheirs[p.theirs] += n
		ofOurs[p.ours] += n
	}
	renames := map[symbol]symbol{}
	for p, n := range votes {
		if n > 1 && 2*n > ofTheirs[p.theirs] && 2*n > ofOurs[p.ours] {
			renames[p.theirs] = p.ours
		}
	}
	return renames
}

// eachMaskedRun visits the runs within a stretch that hold a masked symbol.
func eachMaskedRun(sequence []symbol, stretch span, visit func(g gram, start int)) {
	last := -1
	for end := stretch.start; end < stretch.end; end++ {
		if sequence[end].isMasked() {
			last = end
		}
		if start := end + 1 - renameRun; start >= stretch.start && last >= start {
			visit(gramOf(sequence[start:end+1]), start)
		}
	}
}

// A pairing is a file that a fix changed and a file of the fork, in one vocabulary.
type pairing struct {
	file        *code
	before, own []symbol
	// after is filled in only around the sites, where alone it differs from before.
	after []symbol
	// renamed holds the parent's names that the fork spells otherwise.
	renamed map[symbol]bool
	starts  map[gram][]int // of the runs in own
}

// anchorRun is the length of the runs of tokens by which code is found.
const anchorRun = 4

func pair(change *fileChange, file *code) *pairing {
	inParent := func(s symbol) bool { return change.before.words.has(s) || change.after.words.has(s) }
	p := &pairing{file: file, before: mask(change.before.symbols, file.words.has), own: mask(file.symbols, inParent), renamed: map[symbol]bool{}}
	// What the fix changed must not pass for a rename.
	renames := learnRenames(change.before, file, change.kept, p.before, p.own)
	for i, s := range p.own {
		if !s.isMasked() {
			continue
		}
		if name, ok := renames[file.symbols[i]]; ok {
			p.own[i], p.renamed[name] = name, true
		}
	}
	for i, s := range p.before {
		if name := change.before.symbols[i]; s.isMasked() && p.renamed[name] {
			p.before[i] = name
		}
	}
	inFork := func(s symbol) bool { return file.words.has(s) || p.renamed[s] }
	p.after = make([]symbol, len(change.after.symbols))
	var wanted table[gram]
	for _, site := range change.sites {
		window := form{p.after, site.new}.window(surroundings)
		copy(cut(p.after, window), mask(cut(change.after.symbols, window), inFork))
		for _, form := range site.forms(p) {
			for _, g := range grams(form.tokens(surroundings), anchorRun) {
				wanted.add(g)
			}
		}
	}
	p.starts = map[gram][]int{}
	for start, g := range grams(p.own, anchorRun) {
		if wanted.has(g) {
			p.starts[g] = append(p.starts[g], start)
		}
	}
	return p
}
