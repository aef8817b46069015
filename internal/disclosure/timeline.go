package disclosure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/notify"
)

// A Timeline is the story of one disclosure. It holds nothing of the flaw, and no
// comment's text.
type Timeline struct {
	Repo    string            `json:"repo"`
	GHSA    string            `json:"ghsa,omitempty"`
	CVE     string            `json:"cve,omitempty"`
	Tracker string            `json:"tracker,omitempty"`
	Events  []cases.Milestone `json:"events"`

	zone *time.Location
}

// Timeline returns the story of a disclosure, oldest event first.
func (t *Tracker) Timeline(d *cases.Disclosure) Timeline {
	var events []cases.Milestone
	add := func(at time.Time, text string) {
		if !at.IsZero() {
			events = append(events, cases.Milestone{At: at, Text: text})
		}
	}
	if d.ByHand {
		add(d.Submitted, "Reported privately to the maintainers")
	} else {
		add(d.Submitted, "Reported privately through GitHub")
	}
	for _, remark := range d.Seen.Remarks {
		if remark.Ours {
			add(remark.At, "The reporter commented")
		} else {
			add(remark.At, "A maintainer commented")
		}
	}
	events = append(events, d.Milestones...)
	add(d.Deadline, "Disclosure deadline")
	slices.SortStableFunc(events, func(a, b cases.Milestone) int { return a.At.Compare(b.At) })
	return Timeline{Repo: d.Repo, GHSA: d.GHSA, CVE: d.CVE, Tracker: t.Issue, Events: events, zone: t.Zone}
}

// Markdown writes the timeline as a section of a write-up.
func (t Timeline) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Timeline: %s\n\n", escape.Markdown(t.Repo+" "+cmp.Or(t.CVE, t.GHSA)))
	if len(t.Events) == 0 {
		b.WriteString("The report has not been sent.\n")
	} else {
		b.WriteString("| When | Day | What happened |\n|---|---|---|\n")
	}
	for _, event := range t.Events {
		fmt.Fprintf(&b, "| %s | %d | %s |\n", cases.FormatIn(event.At, t.zone), notify.Days(dayIn(t.Events[0].At, t.zone), dayIn(event.At, t.zone)), event.Text)
	}
	if t.GHSA != "" {
		fmt.Fprintf(&b, "\nAdvisory: <%s>\n", pageOf(t.Repo, t.GHSA))
	}
	if t.Tracker != "" {
		fmt.Fprintf(&b, "\nTracking issue: <%s>\n", t.Tracker)
	}
	return b.String()
}

func pageOf(repo, ghsa string) string {
	return "https://github.com/" + repo + "/security/advisories/" + ghsa
}
