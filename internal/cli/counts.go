package cli

import (
	"strings"

	"github.com/dustin/go-humanize"

	"docket/internal/cases"
)

// number writes a count with its thousands separated.
func number(n int) string { return humanize.Comma(int64(n)) }

// tallyLine counts the cases of a kind, or of all, in each state that has any.
func tallyLine(tally cases.Tally, kind cases.Kind) string {
	var parts []string
	for _, state := range cases.States() {
		if n := tally.Count(kind, state); n > 0 || state == cases.Open {
			parts = append(parts, number(n)+" "+string(state))
		}
	}
	return strings.Join(parts, ", ")
}
