package similar

import (
	"cmp"
	"math"
	"slices"

	"docket/internal/cases"
)

const (
	// phraseShare and codeShare are what a shared pair of words and a shared name
	// from the code add, as a part of the weight of their words.
	phraseShare = 0.25
	codeShare   = 0.5
	// unseenWeight stands for the weight of a word that the subject lacks, which
	// was not looked up.
	unseenWeight = 3.0
	shown        = 6
)

// A query is the subject with the rarity of its words.
type query struct {
	text
	weights map[string]float64
}

func (q *query) weight(stem string) float64 { return q.weights[stem] * emphasis(q.uses[stem]) }

// emphasis grows slowly with a word's count.
func emphasis(u use) float64 {
	if u.count == 0 {
		return 0
	}
	return 1 + 0.4*math.Log(float64(u.count))
}

// compare is the cosine of the two texts' weighted words, raised by the phrases and
// the code that they share.
func (q *query) compare(c *cases.Case) Match {
	other := textOf(c)
	var shared, ours, theirs float64
	var stems []string
	for stem, weight := range q.weights {
		ours += q.weight(stem) * emphasis(q.uses[stem])
		if u, ok := other.uses[stem]; ok {
			shared += q.weight(stem) * emphasis(u)
			theirs += (weight - unseenWeight) * emphasis(u) * emphasis(u)
			stems = append(stems, stem)
		}
	}
	for _, u := range other.uses {
		theirs += unseenWeight * emphasis(u) * emphasis(u)
	}
	if shared == 0 {
		return Match{Case: c}
	}
	code, codeWeight := q.sharedCode(other)
	cosine := (shared + phraseShare*q.sharedPhrases(other) + codeShare*codeWeight) / math.Sqrt(ours*theirs)

	slices.SortFunc(stems, func(a, b string) int { return cmp.Or(cmp.Compare(q.weight(b), q.weight(a)), cmp.Compare(a, b)) })
	words := stems[:min(len(stems), shown)]
	for i, stem := range words {
		words[i] = q.uses[stem].word
	}
	// Rounding keeps the order of a map from deciding between equals.
	return Match{Case: c, Likeness: math.Round(1e4*math.Tanh(cosine)) / 1e4, Code: code[:min(len(code), shown)], Words: words}
}

func (q *query) sharedPhrases(other text) (weight float64) {
	theirs := map[[2]string]bool{}
	for i := 1; i < len(other.stems); i++ {
		theirs[[2]string(other.stems[i-1:])] = true
	}
	for i := 1; i < len(q.stems); i++ {
		if pair := [2]string(q.stems[i-1:]); theirs[pair] {
			weight += min(q.weights[pair[0]], q.weights[pair[1]])
			delete(theirs, pair)
		}
	}
	return weight
}

// sharedCode weighs each shared name by its rarest word.
func (q *query) sharedCode(other text) (names []string, weight float64) {
	for key, name := range q.code {
		if _, ok := other.code[key]; !ok {
			continue
		}
		var rarest float64
		for _, word := range cases.Words(key) {
			rarest = max(rarest, q.weights[stemOf(word)])
		}
		names, weight = append(names, name), weight+rarest
	}
	slices.Sort(names)
	return names, weight
}
