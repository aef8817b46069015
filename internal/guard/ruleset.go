package guard

import (
	"slices"
	"strings"
	"unicode"

	"docket/internal/symbols"
)

// A ruleset is the packs of one language, indexed by the words they look for.
type ruleset struct {
	lang     symbols.Language
	patterns map[string][]pattern // by their first word
	exits    map[string]bool
	parts    map[string][]use // by whole part of a name
	globs    []glob
	// starts has, for each first byte, a bit for each length of a pattern's
	// first word. It spares most words a look-up.
	starts [256]uint64
}

func (rs *ruleset) mayStartPattern(word []byte) bool {
	return rs.starts[word[0]]&(1<<(len(word)%64)) != 0
}

// A pattern is the tokens that must follow a rule's first word.
type pattern struct {
	rest []symbols.Token
	rule *rule
}

// A use is the list of a pack in which a word stands.
type use struct {
	list wordList
	rule *rule
}

type wordList uint8

const (
	inWords wordList = iota
	inErrors
	inCalls
	inFailures
)

// A glob matches the parts of names that start or end with text, or hold it.
type glob struct {
	text             string
	anyStart, anyEnd bool
	use
}

func (g *glob) matches(part string) bool {
	switch {
	case g.anyStart && g.anyEnd:
		return strings.Contains(part, g.text)
	case g.anyStart:
		return strings.HasSuffix(part, g.text)
	}
	return strings.HasPrefix(part, g.text)
}

func isWordPattern(word string) bool {
	word = strings.Trim(word, "*")
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// compile indexes packs. Where two patterns match, the earlier one wins.
func compile(lang symbols.Language, packs []*pack) *ruleset {
	rs := &ruleset{lang: lang, patterns: map[string][]pattern{}, exits: map[string]bool{}, parts: map[string][]use{}}
	for _, p := range packs {
		for _, exit := range p.Exits {
			rs.exits[exit] = true
		}
		rs.index(p.Failures, use{list: inFailures})
		for i := range p.Guards {
			r := &p.Guards[i]
			rs.index(r.Words, use{inWords, r})
			rs.index(r.Errors, use{inErrors, r})
			rs.index(r.Calls, use{inCalls, r})
			for _, text := range r.Match {
				tokens := symbols.Tokens(lang, []byte(text))
				first := string(tokens[0].Text)
				rs.patterns[first] = append(rs.patterns[first], pattern{tokens[1:], r})
				rs.starts[first[0]] |= 1 << (len(first) % 64)
			}
		}
	}
	return rs
}

func (rs *ruleset) index(words []string, u use) {
	for _, word := range words {
		text := strings.Join(splitName(word), "")
		g := glob{text, strings.HasPrefix(word, "*"), strings.HasSuffix(word, "*"), u}
		if g.anyStart || g.anyEnd {
			rs.globs = append(rs.globs, g)
		} else {
			rs.parts[text] = append(rs.parts[text], u)
		}
	}
}

// A meaning is all that the rules say about one name or message.
type meaning struct {
	text     string
	patterns []pattern
	failure  bool
	words    []*rule
	errors   []*rule
	call     *rule // the heaviest that lists it under calls
}

// meaningOf looks up each part of text, and each two neighbours joined.
func (rs *ruleset) meaningOf(text string) *meaning {
	m := &meaning{text: text, patterns: rs.patterns[text]}
	parts := splitName(text)
	for i, part := range parts {
		m.add(rs.parts[part]...)
		if i > 0 {
			m.add(rs.parts[parts[i-1]+part]...)
		}
		for j := range rs.globs {
			if g := &rs.globs[j]; len(part) >= len(g.text) && g.matches(part) {
				m.add(g.use)
			}
		}
	}
	if slices.ContainsFunc(parts[:max(0, len(parts)-1)], isOtherVerb) {
		m.call = nil
	}
	return m
}

// isOtherVerb spots the names, such as setVerifyMode, that mention a check
// without making it.
func isOtherVerb(part string) bool {
	switch part {
	case "get", "set", "load", "new", "create", "init", "free", "log", "print", "build", "mock":
		return true
	}
	return false
}

func (m *meaning) add(uses ...use) {
	for _, u := range uses {
		switch u.list {
		case inWords:
			if !slices.Contains(m.words, u.rule) {
				m.words = append(m.words, u.rule)
			}
		case inErrors:
			m.errors = append(m.errors, u.rule)
		case inCalls:
			if m.call == nil || u.rule.Weight > m.call.Weight {
				m.call = u.rule
			}
		case inFailures:
			m.failure = true
		}
	}
}

// splitName cuts snake_case, camelCase and prose into parts in lower case.
func splitName(name string) []string {
	var parts []string
	isLower := func(i int) bool { return i < len(name) && name[i]-'a' < 26 }
	isUpper := func(i int) bool { return name[i]-'A' < 26 }
	start := 0
	for i := 0; i <= len(name); i++ {
		isGap := i == len(name) || !isLower(i) && !isUpper(i) && name[i]-'0' >= 10 && name[i] < 0x80
		if !isGap && (i == start || !isUpper(i) || isUpper(i-1) && !isLower(i+1)) {
			continue
		}
		if i > start {
			parts = append(parts, strings.ToLower(name[start:i]))
		}
		if start = i; isGap {
			start++
		}
	}
	return parts
}

// Limits of a vocabulary: how many meanings it keeps, and how many bytes of a
// name or message it reads.
const (
	maxMeanings = 1 << 17
	maxName     = 120
)

// A vocabulary is a ruleset with the meanings worked out so far.
type vocabulary struct {
	*ruleset
	known map[string]*meaning
}

func (v *vocabulary) lookUp(text []byte) *meaning {
	text = text[:min(len(text), maxName)]
	m, ok := v.known[string(text)]
	if !ok {
		if len(v.known) == maxMeanings {
			clear(v.known)
		}
		m = v.meaningOf(string(text))
		v.known[m.text] = m
	}
	return m
}
