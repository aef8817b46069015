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
	phraseShare = 0.5
	codeShare   = 0.5
	// A word counts for less if it is only implied, and for more if it is
	// prominent or repeated.
	impliedShare = 0.8
	prominence   = 1.45
	repeatShare  = 0.4
	// unseenWeight stands for the rarity of a word that the subject lacks, which
	// was not looked up.
	unseenWeight = 0.5
	// shown is how many shared words and names a match lists.
	shown = 6
)

// A query is the subject with the rarity of its words.
type query struct {
	text
	weights map[string]float64
}

func (q *query) weight(stem string) float64 { return q.weights[stem] * emphasis(q.uses[stem]) }

func emphasis(u use) float64 {
	if u.count == 0 {
		return impliedShare
	}
	e := 1 + repeatShare*math.Log(float64(u.count))
	if u.prominent {
		e *= prominence
	}
	return e
}

func (q *query) compare(c *cases.Case) Match {
	other := textOf(c)
	score := q.cosine(other)
	// A case's title sums it up, whatever else its text goes on about.
	if other.title != nil {
		score = max(score, q.cosine(*other.title))
	}
	code, _ := q.sharedCode(other)
	// Rounding keeps the order of a map from deciding between equals.
	return Match{Case: c, Likeness: math.Round(1e4*math.Tanh(score)) / 1e4, Code: code[:min(len(code), shown)], Words: q.sharedWords(other)}
}

// cosine is that of the two texts' weighted words, raised by the phrases and the
// code that they share.
func (q *query) cosine(other text) float64 {
	var shared, ours, theirs float64
	for stem, weight := range q.weights {
		ours += weight * square(emphasis(q.uses[stem]))
	}
	for stem, u := range other.uses {
		weight, ok := q.weights[stem]
		if !ok {
			theirs += unseenWeight * square(emphasis(u))
			continue
		}
		shared += q.weight(stem) * emphasis(u)
		theirs += weight * square(emphasis(u))
	}
	if shared == 0 {
		return 0
	}
	_, code := q.sharedCode(other)
	return (shared + phraseShare*q.sharedPhrases(other) + codeShare*code) / math.Sqrt(ours*theirs)
}

func square(x float64) float64 { return x * x }

// sharedWords returns the weightiest words that both texts spell out.
func (q *query) sharedWords(other text) []string {
	var stems []string
	for stem := range q.weights {
		if q.uses[stem].count > 0 && other.uses[stem].count > 0 {
			stems = append(stems, stem)
		}
	}
	slices.SortFunc(stems, func(a, b string) int { return cmp.Or(cmp.Compare(q.weight(b), q.weight(a)), cmp.Compare(a, b)) })
	words := make([]string, min(len(stems), shown))
	for i := range words {
		words[i] = q.uses[stems[i]].word
	}
	return words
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
