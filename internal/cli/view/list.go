package view

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/vuln"
)

// Cases lists cases for a person: a line each, and under it the reason.
// Words are highlighted besides those of the evidence.
func (p Printer) Cases(list []*cases.Case, words []string) {
	mixed := func(field func(*cases.Case) string) bool {
		return slices.ContainsFunc(list, func(c *cases.Case) bool { return field(c) != field(list[0]) })
	}
	showKind := mixed(func(c *cases.Case) string { return string(c.Kind) })
	showState := mixed(func(c *cases.Case) string { return string(c.State) })

	heads := make([][]string, len(list))
	indent := 0
	for i, c := range list {
		heads[i] = []string{p.out.Paint(term.Bold, c.ID.String()), "", "", p.severity(c), escape.Truncate(escape.Line(c.Ref), 40)}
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
		p.out.Fit("  " + head + p.flags(c) + p.out.Highlight(term.Plain, escape.Line(c.Title), marked))
		if why := Gist(c); why != "" {
			p.out.Fit("  " + strings.Repeat(" ", indent) + p.out.Highlight(term.Faint, escape.Line(why), marked))
		}
	}
}

// severity is blank for a kind of case that is seldom rated, as a lead never is.
func (p Printer) severity(c *cases.Case) string {
	if c.Severity == vuln.Unknown && (c.Kind == cases.KindLead || c.Issue != nil) {
		return ""
	}
	return p.out.Severity(c.Severity)
}

// flags returns the tags that change how urgent a case is.
func (p Printer) flags(c *cases.Case) string {
	var tags string
	tag := func(set bool, style term.Style, text string) {
		if set {
			tags += p.out.Paint(style, "["+text+"]") + " "
		}
	}
	tag(c.Overdue, term.Worst, "overdue")
	tag(c.Exploited, term.Worst, "exploited")
	tag(c.CVE != nil && c.CVE.Rejected, term.Caution, "rejected")
	tag(c.Confidential, term.Caution, "confidential")
	tag(c.Owner != "", term.Command, escape.Line(c.Owner))
	return tags
}

// Gist returns the one line that best says why a case is where it is.
func Gist(c *cases.Case) string {
	switch {
	case c.Decision != nil:
		return c.Decision.Disposition.String()
	case len(c.Reasons) > 0:
		return c.Reasons[0].String()
	}
	return ""
}

// CaseLines lists cases for a pipe: a line each, with tabs between fields.
func (p Printer) CaseLines(list []*cases.Case) error {
	w := bufio.NewWriter(p.out)
	for _, c := range list {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			c.ID, c.Kind.Label(), c.State, c.Severity, escape.Line(c.Ref), p.flags(c)+escape.Line(c.Title), escape.Line(Gist(c)))
	}
	return w.Flush()
}
