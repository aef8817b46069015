package rank

import (
	"bytes"
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed lexicon.txt
var lexiconText string

// A tier says how directly a topic speaks of a vulnerability.
type tier string

// The tiers.
const (
	advisoryTier tier = "advisory"
	flawTier     tier = "flaw"
	weaknessTier tier = "weakness"
	surfaceTier  tier = "surface"
	repairTier   tier = "repair"
	choreTier    tier = "chore"
)

// A topic is a group of terms that mean much the same for the ranking.
type topic struct {
	name  string
	tier  tier
	class Class
}

// A term is an index into the lexicon's entries.
type term uint16

type entry struct {
	shown string
	topic *topic
}

// alphabet counts the symbols of folded text: a gap, the letters and the digits.
const alphabet = 1 + 26 + 10

// A node is a state of the trie of terms.
type node struct {
	next [alphabet]uint16
	ends term // 0 if none does
}

// A lexicon finds all its terms in one pass over a text.
type lexicon struct {
	topics  []*topic
	entries []entry // the first is unused
	trie    []node
}

var vocabulary = sync.OnceValue(func() *lexicon {
	l := &lexicon{entries: make([]entry, 1), trie: make([]node, 1, len(lexiconText)/2)}
	var current *topic
	for line := range strings.Lines(lexiconText) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] == "#":
		case fields[0] == "=":
			current = &topic{name: fields[1], tier: tier(fields[2]), class: Class(strings.Join(fields[3:], ""))}
			l.topics = append(l.topics, current)
		default:
			for text := range strings.SplitSeq(strings.TrimSpace(line), ", ") {
				l.add(text, current)
			}
		}
	}
	return l
})

func (l *lexicon) add(text string, t *topic) {
	stem, ending, isStem := strings.Cut(text, "/")
	symbols := fold(nil, stem)
	if isStem {
		symbols = symbols[:len(symbols)-1]
	}
	at := 0
	for _, symbol := range symbols {
		if l.trie[at].next[symbol] == 0 {
			l.trie[at].next[symbol] = uint16(len(l.trie)) //nolint:gosec // the lexicon is far shorter
			l.trie = append(l.trie, node{})
		}
		at = int(l.trie[at].next[symbol])
	}
	l.trie[at].ends = term(len(l.entries)) //nolint:gosec // as above
	l.entries = append(l.entries, entry{stem + ending, t})
}

// symbolOf gives the symbol of each byte.
var symbolOf = [256]byte{
	'0': 27, 28, 29, 30, 31, 32, 33, 34, 35, 36,
	'A': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
	'a': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
}

// fold appends the words of text as symbols, with a 0 after each word.
func fold[T string | []byte](symbols []byte, text T) []byte {
	// Whether a byte is kept is too irregular to branch on, so each is written
	// and the end moves on only past those that are.
	end := len(symbols)
	symbols = slices.Grow(symbols, 2*len(text)+1)[:end+2*len(text)+1]
	var last byte
	for i := range len(text) {
		symbol := symbolOf[text[i]]
		// A camelCase step, but not one of those in "ReDoS".
		if isUpper(text[i]) && i > 0 && i+2 < len(text) && isLower(text[i-1]) &&
			(isUpper(text[i+1]) || isLower(text[i+1]) && isLower(text[i+2])) {
			symbols[end] = 0
			end++
		}
		symbols[end] = symbol
		end += int(min(symbol|last, 1))
		last = symbol
	}
	symbols[end] = 0
	return symbols[:end+int(min(last, 1))]
}

func isLower(b byte) bool { return b-'a' < 26 }
func isUpper(b byte) bool { return b-'A' < 26 }
func isDigit(b byte) bool { return b-'0' < 10 }

// A wordFinder gathers the terms of some texts. It serves one goroutine.
type wordFinder struct {
	lexicon *lexicon
	symbols []byte
	seen    []bool
	found   []term
}

func newWordFinder() *wordFinder {
	l := vocabulary()
	return &wordFinder{lexicon: l, seen: make([]bool, len(l.entries))}
}

// find gathers the longest term that starts at each word of text.
func find[T string | []byte](f *wordFinder, text T) {
	f.symbols = fold(f.symbols[:0], text)
	trie := f.lexicon.trie
	for rest := f.symbols; len(rest) > 0; rest = rest[bytes.IndexByte(rest, 0)+1:] {
		var at uint16
		var longest term
		for _, symbol := range rest {
			if at = trie[at].next[symbol]; at == 0 {
				break
			}
			if trie[at].ends != 0 {
				longest = trie[at].ends
			}
		}
		if longest != 0 && !f.seen[longest] {
			f.seen[longest], f.found = true, append(f.found, longest)
		}
	}
}

// take returns the terms gathered since the last call, each once.
func (f *wordFinder) take() []term {
	if len(f.found) == 0 {
		return nil
	}
	for _, t := range f.found {
		f.seen[t] = false
	}
	terms := slices.Clone(f.found)
	f.found = f.found[:0]
	return terms
}

// speaksOf reports whether some terms hold one of some tiers.
func speaksOf(terms []term, tiers ...tier) bool {
	entries := vocabulary().entries
	return slices.ContainsFunc(terms, func(t term) bool { return slices.Contains(tiers, entries[t].topic.tier) })
}

// alarming reports whether some terms name an advisory or a kind of flaw.
func alarming(terms []term) bool { return speaksOf(terms, advisoryTier, flawTier) }
