// Package similar finds the cases that resemble a text, and says what they share.
//
// It works in two steps. The cases that hold the text's rarer words become
// candidates, which takes one bounded look-up a word however many cases there are.
// The best of those are then read, and scored by shared words, phrases and code,
// each weighted by how rare it is.
package similar

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"docket/internal/cases"
)

const (
	// maxTerms bounds the look-ups for one text.
	maxTerms = 120
	// maxHolders is where a word counts as common, and its cases are not listed.
	maxHolders = 1000
	// maxCandidates is how many cases are read.
	maxCandidates = 80
	// prominentVotes favours the cases that share the subject's opening, which tends
	// to name the product, over long ones that share many words by chance.
	prominentVotes = 2
)

const (
	// related is the least likeness that is worth a look.
	related = 0.05
	// A likely duplicate is this much alike, or less so but well ahead of the rest.
	same, alike, lead = 0.75, 0.3, 1.4
	// fewestWords is how many words a text needs for likeness alone to make a
	// duplicate. A shorter one, such as a product and a kind of flaw, fits many flaws.
	fewestWords = 30
)

// An Index searches cases by word.
type Index interface {
	Tally(ctx context.Context, publicOnly bool) (cases.Tally, error)
	IDs(ctx context.Context, q cases.Query) ([]cases.ID, error)
	Case(ctx context.Context, id cases.ID) (*cases.Case, error)
}

// A Subject is a text to find the likes of.
type Subject struct {
	Title, Body string
	// Code lists files and functions that it is known to be about.
	Code []string
	// Self is its own case, if it has one.
	Self cases.ID
	// PublicOnly leaves confidential cases out, even of the weights.
	PublicOnly bool
}

// A Match is a case that resembles the subject.
type Match struct {
	Case *cases.Case
	// Likeness is from 0 to 1.
	Likeness float64
	// Duplicate is set if the two are likely to be one flaw.
	Duplicate bool
	// Code and Words are what the two share: names by the alphabet, and the rarest
	// words first.
	Code, Words []string
}

// Find returns the cases that share anything distinctive with the subject, the
// closest first.
func Find(ctx context.Context, index Index, s Subject) ([]Match, error) {
	tally, err := index.Tally(ctx, s.PublicOnly)
	if err != nil {
		return nil, err
	}
	q := query{text: read(s.Title, s.Body, s.Code), weights: map[string]float64{}}
	votes := map[cases.ID]float64{}
	for _, stem := range q.telling(maxTerms) {
		holders, err := index.IDs(ctx, cases.Query{Terms: []cases.Term{termOf(stem)}, PublicOnly: s.PublicOnly, Limit: maxHolders})
		if err != nil {
			return nil, err
		}
		common := len(holders) == maxHolders
		holders = slices.DeleteFunc(holders, func(id cases.ID) bool { return id == s.Self })
		q.weights[stem] = rarity(len(holders), tally.Count("", ""), common)
		vote := q.weight(stem)
		if q.uses[stem].prominent {
			vote *= prominentVotes
		}
		for _, id := range holders {
			votes[id] += vote
		}
	}

	candidates := slices.SortedFunc(maps.Keys(votes), func(a, b cases.ID) int { return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(a, b)) })
	var matches []Match
	for _, id := range candidates[:min(len(candidates), maxCandidates)] {
		c, err := index.Case(ctx, id)
		if err != nil {
			return nil, err
		}
		if m := q.compare(c); m.Likeness >= related {
			m.Duplicate = m.Likeness >= same && len(q.weights) >= fewestWords
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Likeness, a.Likeness) })
	if len(matches) > 0 && matches[0].Likeness >= alike && (len(matches) == 1 || matches[0].Likeness >= lead*matches[1].Likeness) {
		matches[0].Duplicate = true
	}
	return matches, nil
}

// rarity is a word's inverse document frequency. A common word was not counted to
// the end, and is taken to be in a good part of all cases.
func rarity(holders, total int, common bool) float64 {
	if common {
		holders = max(holders, total/8)
	}
	// In a small ledger every word would seem common, or none.
	const fewest = 50
	// An ordinary word comes to about 1, and a rare one to more than its share.
	const ordinary, sharpness = 4, 1.3
	return math.Pow(math.Log(float64(max(total, fewest)+1)/float64(holders+1))/ordinary, sharpness)
}
