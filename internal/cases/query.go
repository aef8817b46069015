package cases

import (
	"slices"
	"strings"
	"unicode"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

// maxTerms bounds the work that one search can ask for.
const maxTerms = 64

// A Query selects cases. Its zero value selects all of them.
type Query struct {
	// State and Kind are empty for any.
	State State
	Kind  Kind
	// MinSeverity keeps cases rated at least this; unrated ones then drop out.
	MinSeverity vuln.Severity
	// Owner is matched in any letter case. Unowned selects cases without one.
	Owner              string
	Unowned            bool
	Exploited, Overdue bool
	// PublicOnly leaves out confidential cases, from the counts as well.
	PublicOnly bool

	// Terms must all be found, and none of Excluded.
	Terms, Excluded []Term

	// Limit is 0 for every match.
	Limit, Offset int
}

// A Term is a run of adjacent words, each as [Words] gives it.
type Term struct {
	Words []string
	// Prefix lets the last word be the start of a longer one.
	Prefix bool
}

// QueryHelp lists what a search can hold.
const QueryHelp = `  path traversal     both words, anywhere in the case or its notes
  "path traversal"   the phrase
  deserial*          any word that starts so
  -wordpress         without the word
  state:filtered     or open, waiting, deferred, held, closed, all
  kind:cve           or issue, pr, received, sent, finding, lead
  severity:high      high or worse
  owner:NAME         or owner:none
  is:exploited       or is:overdue
  cwe:78             the weakness`

// ParseQuery reads a state or "all", a kind or "", and a search, which overrules both.
func ParseQuery(state, kind, search string) (q Query, err error) {
	if err := q.SetState(state); err != nil {
		return q, err
	}
	if kind != "" {
		if q.Kind, err = ParseKind(kind); err != nil {
			return q, err
		}
	}
	err = q.Refine(search)
	return q, err
}

// Refine narrows the query by a search as a person types it (see [QueryHelp]).
// A word such as "https://host" whose prefix is no field is plain text.
func (q *Query) Refine(search string) error {
	for _, token := range splitSearch(search) {
		field, value, _ := strings.Cut(token, ":")
		field, negated := strings.CutPrefix(strings.ToLower(field), "-")
		set := q.setField
		if negated {
			set = q.excludeField
		}
		known, err := set(field, strings.Trim(value, `"`))
		if err != nil {
			return err
		}
		if known {
			continue
		}
		term := Term{Words: Words(token), Prefix: strings.HasSuffix(token, "*")}
		switch {
		case len(term.Words) == 0:
			// Punctuation is not indexed.
		case strings.HasPrefix(token, "-") && !strings.HasPrefix(token, "--"):
			q.Excluded = append(q.Excluded, term)
		default:
			q.Terms = append(q.Terms, term)
		}
	}
	if strings.TrimSpace(search) != "" && len(Words(search)) == 0 {
		return Refuse("%q has no letter or digit to search for", search)
	}
	if len(Words(search)) > maxTerms {
		return Refuse("a search can have at most %d words", maxTerms)
	}
	return nil
}

// SetState sets the state from a word, where "all" stands for any.
func (q *Query) SetState(word string) (err error) {
	if strings.EqualFold(word, "all") {
		q.State = ""
		return nil
	}
	q.State, err = ParseState(word)
	return err
}

func (q *Query) setField(field, value string) (known bool, err error) {
	if value == "" {
		return false, nil
	}
	switch field {
	case "state":
		err = q.SetState(value)
	case "kind":
		q.Kind, err = ParseKind(value)
	case "severity":
		if err := q.MinSeverity.UnmarshalText([]byte(value)); err != nil {
			return true, &RefusedError{err}
		}
	case "owner":
		q.Owner = value
		if q.Unowned = strings.EqualFold(value, "none"); q.Unowned {
			q.Owner = ""
		}
	case "is":
		switch strings.ToLower(value) {
		case "exploited", "kev":
			q.Exploited = true
		case "overdue":
			q.Overdue = true
		default:
			err = Refuse("unknown filter is:%s: use is:exploited or is:overdue", value)
		}
	case "cwe":
		cwe, ok := vuln.ParseCWE(value)
		if !ok {
			return true, Refuse("%q is not a weakness number, as in cwe:78", value)
		}
		q.Terms = append(q.Terms, Term{Words: Words(cwe.String())})
	default:
		return false, nil
	}
	return true, err
}

// excludeField handles a field after a minus, which only a weakness allows.
func (q *Query) excludeField(field, value string) (known bool, err error) {
	var positive Query
	known, err = positive.setField(field, value)
	if known && err == nil && len(positive.Terms) == 0 {
		err = Refuse("cannot exclude by %s: name what you want instead, without the minus", field)
	}
	q.Excluded = append(q.Excluded, positive.Terms...)
	return known, err
}

// splitSearch splits at white space outside double quotes.
func splitSearch(search string) []string {
	var tokens []string
	var token strings.Builder
	quoted := false
	for _, r := range search + " " {
		if r == '"' {
			quoted = !quoted
		}
		if !unicode.IsSpace(r) || quoted {
			token.WriteRune(r)
			continue
		}
		tokens = append(tokens, token.String())
		token.Reset()
	}
	return slices.DeleteFunc(append(tokens, token.String()), func(s string) bool { return s == "" })
}

// Words splits text into the lower-case runs of letters and digits that a
// search matches, so that every database finds the same cases.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(textfile.Canonical(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// A Page is a stretch of the cases that match a query, most urgent first.
type Page struct {
	Cases []*Case
	// Total counts all matches. If TotalCut is set, there are even more.
	Total    int
	TotalCut bool
}

// A Tally counts cases by kind and state.
type Tally map[Kind]map[State]int

// Count sums the cases of a kind in a state. An empty one stands for any.
func (t Tally) Count(kind Kind, state State) int {
	total := 0
	for k, states := range t {
		for s, n := range states {
			if (kind == "" || k == kind) && (state == "" || s == state) {
				total += n
			}
		}
	}
	return total
}
