package watch

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// A Report says what a pass read and what that changed.
type Report struct {
	Feeds []*Account
	// Filtered holds the cases that the profile turned away in this pass, and
	// Reopened those whose basis changed.
	Filtered, Reopened Mentions
}

// An Account explains every record of one feed: Records is the sum of the six
// counts after it.
type Account struct {
	Feed string `json:"feed"`
	// Since is where an online feed was read from.
	Since time.Time `json:"since,omitzero"`

	Records    int `json:"records"`
	Candidates int `json:"candidates"` // began a case that the profile admits
	Filtered   int `json:"filtered"`   // began a case that the profile turned away
	Updated    int `json:"updated"`    // added to a known case, or changed it
	Unchanged  int `json:"unchanged"`  // stored already, or older than the stored copy
	Unrelated  int `json:"unrelated"`  // has none of the keywords
	Broken     int `json:"broken"`

	KEVEntries int `json:"kev_entries,omitzero"`
	EPSSScores int `json:"epss_scores,omitzero"`

	Problems []vuln.Problem `json:"problems,omitempty"`
	Error    string         `json:"error,omitempty"`
}

// Reading gives the account in the form that all sources share.
func (a *Account) Reading() cases.Reading {
	reading := cases.Reading{Source: a.Feed, Account: a.String(), Error: a.Error}
	for _, problem := range a.Problems {
		reading.Problems = append(reading.Problems, problem.String())
	}
	return reading
}

// String gives the account in one line.
func (a *Account) String() string {
	enrichment := counts(
		count{a.KEVEntries, "known exploited vulnerability", "known exploited vulnerabilities"},
		count{a.EPSSScores, "EPSS score", "EPSS scores"})
	if a.Records == 0 && enrichment != "" {
		return enrichment
	}
	line := count{a.Records, "record", "records"}.String()
	if !a.Since.IsZero() {
		line += " changed since " + cases.FormatTime(a.Since)
	}
	if a.Records > 0 {
		line += ": " + counts(
			count{a.Candidates, "new candidate", "new candidates"},
			count{a.Filtered, "filtered", "filtered"},
			count{a.Updated, "update to a case", "updates to cases"},
			count{a.Unchanged, "unchanged", "unchanged"},
			count{a.Unrelated, "without a keyword", "without a keyword"},
			count{a.Broken, "broken", "broken"})
	}
	if enrichment != "" {
		line += "; " + enrichment
	}
	return line
}

type count struct {
	n         int
	one, many string
}

func (c count) String() string { return english.Plural(c.n, c.one, c.many) }

// counts lists those that are not zero.
func counts(all ...count) string {
	var parts []string
	for _, c := range all {
		if c.n > 0 {
			parts = append(parts, c.String())
		}
	}
	return strings.Join(parts, ", ")
}

// Mentions is a set of cases, each with just enough to rank it: a pass can
// touch far more cases than are worth holding whole.
type Mentions map[cases.ID]rank

type rank struct {
	severity vuln.Severity
	score    float64
}

func (m Mentions) add(c *cases.Case) { m[c.ID] = rank{c.Severity, c.Score} }

// Worst returns the ids, most severe first.
func (m Mentions) Worst() []cases.ID {
	return slices.SortedFunc(maps.Keys(m), func(a, b cases.ID) int {
		return cmp.Or(cmp.Compare(m[b].severity, m[a].severity), cmp.Compare(m[b].score, m[a].score), cmp.Compare(a, b))
	})
}
