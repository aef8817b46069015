package scope

import (
	"errors"
	"fmt"
	"strings"

	"docket/internal/textfile"
)

const (
	// gapWords is how many words "..." in a pattern may skip.
	gapWords = 6
	// maxGaps and maxSteps bound the work that one pattern does at one word.
	maxGaps  = 2
	maxSteps = 12
	// maxPhrases bounds what the lists of a profile can multiply to.
	maxPhrases = 100_000
)

type (
	// A wordID numbers a stem that some pattern uses.
	wordID int32
	// A termID numbers a set of phrases that can fill one step of a pattern.
	termID int32
	// A cueID says what a match of a pattern means.
	cueID int32
)

const unknownWord wordID = 0

// A lexicon finds many patterns in one pass over a text. It is indexed by
// word, so a word that no pattern uses costs one look-up.
type lexicon struct {
	words   map[string]wordID
	phrases [][]phrase // by first word
	terms   map[string]termID
	opens   [][]pattern // by first term
	lists   map[string][]string
	size    int // how many phrases there are
}

// A phrase is one member of a term, less its first word.
type phrase struct {
	term termID
	tail []wordID
}

// A pattern is a sequence of terms within one sentence, less its first term.
type pattern struct {
	cue  cueID
	rest []step
}

type step struct {
	term termID
	skip int32 // how many words may come before the term
}

// A hit is a match of a pattern, as the tokens from first up to end.
type hit struct {
	cue        cueID
	first, end int
}

func newLexicon() *lexicon {
	return &lexicon{words: map[string]wordID{}, phrases: make([][]phrase, 1), terms: map[string]termID{}}
}

func (l *lexicon) lookup(word string) wordID {
	if len(word) > maxWord {
		return unknownWord
	}
	var buf [maxWord]byte
	return l.words[string(appendStem(buf[:0], word))]
}

func (l *lexicon) intern(word string) wordID {
	id := l.lookup(word)
	if id == unknownWord {
		id = wordID(len(l.phrases))
		l.words[string(appendStem(nil, word))] = id
		l.phrases = append(l.phrases, nil)
	}
	return id
}

// addPhrase makes the words of text a member of a term.
func (l *lexicon) addPhrase(term termID, text string) error {
	if l.size++; l.size > maxPhrases {
		return fmt.Errorf("the patterns expand to more than the limit of %d phrases", maxPhrases)
	}
	words, err := l.internPhrase(text)
	if err != nil {
		return err
	}
	l.phrases[words[0]] = append(l.phrases[words[0]], phrase{term, words[1:]})
	return nil
}

func (l *lexicon) internPhrase(text string) ([]wordID, error) {
	var words []wordID
	text = textfile.Canonical(text)
	for start, end := nextWord(text, 0); start < end; start, end = nextWord(text, end) {
		if end-start > maxWord || len(words) == maxSteps {
			return nil, fmt.Errorf("%.80q is too long: the limit is %d words of %d letters", text, maxSteps, maxWord)
		}
		words = append(words, l.intern(text[start:end]))
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("%q holds no word: patterns match cased letters and digits, not punctuation", text)
	}
	return words, nil
}

// addPattern compiles a pattern such as "missing|no ... $check".
func (l *lexicon) addPattern(cue cueID, text string) error {
	var steps []step
	var skip int32
	gaps := 0
	for field := range strings.FieldsSeq(text) {
		if field == "..." {
			skip += gapWords
			gaps++
			continue
		}
		term, err := l.termFor(field)
		if err != nil {
			return err
		}
		steps = append(steps, step{term, skip})
		skip = 0
	}
	switch {
	case len(steps) == 0 || steps[0].skip > 0 || skip > 0:
		return errors.New("a pattern must start and end with a word")
	case gaps > maxGaps || len(steps) > maxSteps:
		return fmt.Errorf(`a pattern may hold %d words and "..." %d times at most`, maxSteps, maxGaps)
	}
	first := steps[0].term
	l.opens[first] = append(l.opens[first], pattern{cue, steps[1:]})
	return nil
}

// termFor resolves one field of a pattern: alternatives, each a phrase or the
// name of a list.
func (l *lexicon) termFor(field string) (termID, error) {
	term, found := l.terms[field]
	if found {
		return term, nil
	}
	term = termID(len(l.opens))
	l.terms[field] = term
	l.opens = append(l.opens, nil)
	for alternative := range strings.SplitSeq(field, "|") {
		phrases := []string{alternative}
		if name, isList := strings.CutPrefix(alternative, "$"); isList && !strings.HasPrefix(name, "{") {
			if phrases, found = l.lists[name]; !found {
				return 0, fmt.Errorf("there is no list %q: add it under lists", name)
			}
		}
		for _, text := range phrases {
			if err := l.addPhrase(term, text); err != nil {
				return 0, err
			}
		}
	}
	return term, nil
}

// find appends the matches in tokens to hits, ordered by their first word.
func (l *lexicon) find(hits []hit, tokens []token) []hit {
	for i := range tokens {
		for _, ph := range l.phrases[tokens[i].word] {
			patterns := l.opens[ph.term]
			if len(patterns) == 0 || !ph.continuesAt(tokens, i) {
				continue
			}
			for _, p := range patterns {
				if end, ok := l.follow(p.rest, tokens, i+1+len(ph.tail)); ok {
					hits = append(hits, hit{p.cue, i, end})
				}
			}
		}
	}
	return hits
}

// follow matches steps from tokens[from], in the sentence of the token before.
func (l *lexicon) follow(steps []step, tokens []token, from int) (end int, ok bool) {
	if len(steps) == 0 {
		return from, true
	}
	last := min(from+int(steps[0].skip), len(tokens)-1)
	for i := from; i <= last && tokens[i].sentence == tokens[from-1].sentence; i++ {
		for _, ph := range l.phrases[tokens[i].word] {
			if ph.term != steps[0].term || !ph.continuesAt(tokens, i) {
				continue
			}
			if end, ok := l.follow(steps[1:], tokens, i+1+len(ph.tail)); ok {
				return end, true
			}
		}
	}
	return 0, false
}

// continuesAt reports whether the phrase's tail follows tokens[i].
func (ph phrase) continuesAt(tokens []token, i int) bool {
	last := i + len(ph.tail)
	if last >= len(tokens) {
		return false
	}
	for n, word := range ph.tail {
		if tokens[i+1+n].word != word {
			return false
		}
	}
	return tokens[last].sentence == tokens[i].sentence
}
