package ledger

import (
	"fmt"
	"math"
	"slices"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// A place packs a case's position in the inbox into one number; lower comes
// first. It keys both the index of cases and the search index, so that a list
// or a search reads just the rows that it shows, already in order, and filters
// without a join.
type place int64

// A field is a run of bits in a place.
type field struct{ shift, width uint }

// The fields, from most to least significant. Those above the id order cases;
// those below it only filter.
var (
	stateField        = field{54, 3}
	onTimeField       = field{53, 1}
	unexploitedField  = field{52, 1}
	severityField     = field{49, 3}
	scoreField        = field{42, 7}
	likelihoodField   = field{35, 7}
	idField           = field{4, 31}
	kindField         = field{1, 3}
	confidentialField = field{0, 1}
)

func (f field) put(value int) place { return place(value) << f.shift }
func (f field) get(p place) int     { return int(p >> f.shift & f.mask()) }
func (f field) mask() place         { return 1<<f.width - 1 }

// in returns the SQL expression that reads the field from a column.
func (f field) in(column string) string {
	return fmt.Sprintf("((%s >> %d) & %d)", column, f.shift, f.mask())
}

func placeOf(c *cases.Case) place {
	return stateField.put(stateIndex(c.State)) |
		onTimeField.put(bit(!c.Overdue)) |
		unexploitedField.put(bit(!c.Exploited)) |
		severityField.put(severityIndex(c.Severity)) |
		scoreField.put(100-percent(c.Score/10)) |
		likelihoodField.put(100-percent(c.Likelihood)) |
		idField.put(int(c.ID)) |
		kindField.put(kindIndex(c.Kind)) |
		confidentialField.put(bit(c.Confidential))
}

func stateIndex(s cases.State) int { return slices.Index(cases.States(), s) }
func kindIndex(k cases.Kind) int   { return slices.Index(cases.Kinds(), k) }

// severityIndex puts an unrated case before a low one: new records often have
// no score yet, and are not harmless for that.
func severityIndex(s vuln.Severity) int {
	return slices.Index([]vuln.Severity{vuln.Critical, vuln.High, vuln.Medium, vuln.Unknown, vuln.Low, vuln.None}, s)
}

func percent(fraction float64) int { return min(max(int(math.Round(100*fraction)), 0), 100) }

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
