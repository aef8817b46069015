package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/term"
)

// printCases lists cases for a person: a line each, and under it the reason.
// Words are highlighted besides those of the evidence.
func (a *app) printCases(list []*cases.Case, words []string) {
	mixed := func(field func(*cases.Case) string) bool {
		return slices.ContainsFunc(list, func(c *cases.Case) bool { return field(c) != field(list[0]) })
	}
	showKind := mixed(func(c *cases.Case) string { return string(c.Kind) })
	showState := mixed(func(c *cases.Case) string { return string(c.State) })

	heads := make([][]string, len(list))
	indent := 0
	for i, c := range list {
		heads[i] = []string{a.out.Paint(term.Bold, c.ID.String()), "", "", a.out.Severity(c.Severity), escape.Truncate(escape.Line(c.Ref), 40)}
		if showKind {
			heads[i][1] = c.Kind.Label()
		}
		if showState {
			heads[i][2] = string(c.State)
		}
		indent = max(indent, len(c.ID.String())+2)
	}
	for i, head := range term.Align(heads) {
		c := list[i]
		marked := slices.Concat(words, c.Matches())
		a.out.Fit("  " + head + a.flags(c) + a.out.Highlight(term.Plain, escape.Line(c.Title), marked))
		if why := gist(c); why != "" {
			a.out.Fit("  " + strings.Repeat(" ", indent) + a.out.Highlight(term.Faint, escape.Line(why), marked))
		}
	}
}

// flags returns the tags that change how urgent a case is.
func (a *app) flags(c *cases.Case) string {
	var tags string
	tag := func(set bool, style term.Style, text string) {
		if set {
			tags += a.out.Paint(style, "["+text+"]") + " "
		}
	}
	tag(c.Overdue, term.Worst, "overdue")
	tag(c.Exploited, term.Worst, "exploited")
	tag(c.CVE != nil && c.CVE.Rejected, term.Caution, "rejected")
	tag(c.Confidential, term.Caution, "confidential")
	tag(c.Owner != "", term.Command, escape.Line(c.Owner))
	return tags
}

// gist returns the one line that best says why a case is where it is.
func gist(c *cases.Case) string {
	switch {
	case c.Decision != nil:
		return c.Decision.Disposition.String()
	case len(c.Reasons) > 0:
		return c.Reasons[0].String()
	}
	return ""
}

// printCaseLines lists cases for a pipe: a line each, with tabs between fields.
func (a *app) printCaseLines(list []*cases.Case) error {
	w := bufio.NewWriter(a.out)
	for _, c := range list {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			c.ID, c.Kind.Label(), c.State, c.Severity, escape.Line(c.Ref), a.flags(c)+escape.Line(c.Title), escape.Line(gist(c)))
	}
	return w.Flush()
}

// number writes a count with its thousands separated.
func number(n int) string { return humanize.Comma(int64(n)) }

// plural writes a count with its noun.
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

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
