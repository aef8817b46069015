package mirror

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

const (
	titlePrefix = "CVE-triage: "
	// reopenedPrefix starts the comment that takes back a disposition.
	reopenedPrefix = "Reopened: "
	// maxQuoted keeps a description, once escaped, inside GitHub's limit.
	maxQuoted = 8000
)

func issueTitle(c *cases.Case) string {
	score := "n/a"
	if c.CVE.CVSS.Version != "" {
		score = fmt.Sprintf("%.1f", c.Score)
	}
	return fmt.Sprintf("%s%s (%s CVSS %s)", titlePrefix, escape.Line(c.Ref), strings.ToUpper(c.Severity.String()), score)
}

func issueBody(c *cases.Case) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n", quote(c.Body))
	fact := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, "- **%s:** %s\n", name, value)
		}
	}
	fact("Record", c.URL)
	fact("Also known as", escape.Markdown(strings.Join(c.Aliases, ", ")))
	if !c.CVE.Published.IsZero() {
		fact("Published", c.CVE.Published.Format("2006-01-02"))
	}
	fact("CVSS", escape.CodeSpan(c.CVE.CVSS.Vector))
	fact("Weaknesses", vuln.JoinCWEs(c.CVE.CWEs))
	if c.Exploited {
		fact("Exploited", "listed in CISA's KEV catalog")
	}

	b.WriteString("\n### Why it was filed\n\n")
	for _, reason := range c.Reasons {
		fmt.Fprintf(&b, "- %s\n", escape.Markdown(reason.String()))
	}
	if c.Suggestion != nil && c.Suggestion.By == cases.Docket { // no person has approved any other
		fmt.Fprintf(&b, "\n%s\n", escape.Markdown(c.Suggestion.Text))
	}
	b.WriteString("\n### To decide\n\nA maintainer comments with one of these, on a line of its own:\n\n" +
		"```\nin-scope-and-scheduled\nin-scope-and-deferred-until-YYYY-MM-DD\nout-of-scope-because-<one clause>\nfixed\n```")
	return b.String()
}

func quote(text string) string { return escape.MarkdownQuote(escape.Truncate(text, maxQuoted)) }

// decisionComment words a case's decision, or the lack of one, so that
// [findDirective] reads it back.
func decisionComment(ctx context.Context, r ledger.Reader, c *cases.Case) (string, error) {
	if c.Decision == nil {
		log, err := r.Log(ctx, c.ID)
		why := "it needs another look"
		for _, event := range log {
			if event.Type == cases.EventReopened {
				why = event.Text
			}
		}
		return reopenedPrefix + escape.Markdown(why), err
	}

	disposition := c.Decision.Disposition
	// A short id means nothing outside this ledger.
	if id, ok := cases.ParseID(disposition.Clause); ok && disposition.Outcome == cases.Duplicate {
		original, err := r.Case(ctx, id)
		if err != nil {
			return "", err
		}
		disposition.Clause = original.Ref
		if original.Confidential {
			disposition.Clause = "a case that is tracked privately"
		}
	}
	text := escape.CodeSpan(disposition.String())
	if c.Decision.Quote != "" {
		text += "\n\n" + quote(c.Decision.Quote)
	}
	return text + "\n\nDecided by " + escape.Markdown(string(c.Decision.By)) + ".", nil
}

// findDirective returns the first line of a comment that gives a disposition in
// its full form, or that reopens. Quoted and fenced lines are someone else's
// words, unless a fence holds nothing but the line.
func findDirective(comment string) (line string, found bool) {
	lines := slices.DeleteFunc(strings.Split(comment, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	isFence := func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
	}
	fenced := false
	for i, line := range lines {
		if isFence(line) {
			fenced = !fenced
			continue
		}
		alone := fenced && isFence(lines[i-1]) && i+1 < len(lines) && isFence(lines[i+1])
		if line = bare(line); (!fenced || alone) && isDirective(line) {
			return line, true
		}
	}
	return "", false
}

// bare strips the Markdown that people put around a disposition.
func bare(line string) string {
	line = strings.TrimLeft(strings.NewReplacer("`", "", "**", "").Replace(line), "-*+ \t\uFEFF")
	if label, rest, ok := strings.Cut(line, ":"); ok && strings.EqualFold(label, "disposition") {
		line = rest
	}
	return strings.TrimRight(strings.TrimSpace(line), ".")
}

func isDirective(line string) bool {
	if strings.HasPrefix(line, reopenedPrefix) {
		return true
	}
	// Prose such as "Fixed in 2.1 upstream" or "out of scope because" is talk, not a ruling.
	word, _, more := strings.Cut(line, " ")
	return cases.StartsDisposition(word, false) && (!more || strings.Contains(word, "-"))
}

var advisoryID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^` + titlePrefix + `(\S+)|\b(CVE-\d{4}-\d{4,}|GHSA(?:-\w{4}){3})\b`)
})

// subjectOf returns the flaw that an issue's title is about. An id that is only
// mentioned in the body does not make a flaw tracked.
func subjectOf(title string) (id string, found bool) {
	match := advisoryID().FindStringSubmatch(title)
	if match == nil {
		return "", false
	}
	return vuln.CanonicalID(match[1] + match[2]), true
}
