package notify

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
)

// maxListed bounds each list of an inbox digest.
const maxListed = 15

// A Shortlist counts any number of cases, and keeps the worst few.
type Shortlist struct {
	Count int
	// Confidential is set if any of the counted cases is.
	Confidential bool
	worst        []*cases.Case
}

// Add counts a case. Of equally bad ones, the first that was added is listed first.
func (s *Shortlist) Add(c *cases.Case) {
	s.Count, s.Confidential = s.Count+1, s.Confidential || c.Confidential
	s.worst = append(s.worst, c)
	slices.SortStableFunc(s.worst, func(a, b *cases.Case) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Score, a.Score))
	})
	s.worst = s.worst[:min(len(s.worst), maxListed)]
}

// Inbox is the news of the cases that came to need a person, and of those that are overdue.
type Inbox struct{ Opened, Overdue Shortlist }

// Digest tells the news, worst first. Unless the reader is cleared, a confidential
// case shows only its id, state, age and severity, and a received report its advisory.
func (in *Inbox) Digest(cleared bool, now time.Time) Digest {
	d := Digest{Topic: "inbox", Title: fmt.Sprintf("docket: %d opened, %d overdue.", in.Opened.Count, in.Overdue.Count)}
	lines := []string{d.Title}
	section := func(why string, list Shortlist) {
		if list.Count == 0 {
			return
		}
		lines = append(lines, "", strings.ToUpper(why)+":")
		for _, c := range list.worst {
			item := itemOf(c, cleared, now)
			item.Why = why
			d.Items, lines = append(d.Items, item), append(lines, item.inboxLine())
		}
		if rest := list.Count - maxListed; rest > 0 {
			lines = append(lines, fmt.Sprintf("and %d more in the inbox.", rest))
		}
	}
	section("overdue", in.Overdue)
	section("opened", in.Opened)
	d.Text = strings.Join(lines, "\n")
	return d
}

func itemOf(c *cases.Case, cleared bool, now time.Time) Item {
	const longestTitle = 120
	item := Item{Case: c.ID, Kind: c.Kind, State: string(c.State), Days: Days(born(c), now), Severity: c.Severity}
	if c.Kind == cases.KindReport {
		item.Ref = escape.Line(c.Ref)
		if page, err := url.Parse(c.URL); err == nil {
			repo, _, _ := strings.Cut(strings.TrimPrefix(page.Path, "/"), "/security/advisories/")
			item.Repo = escape.Line(repo)
		}
	}
	if cleared || !c.Confidential {
		item.Ref, item.URL = escape.Line(c.Ref), escape.Line(c.URL)
		item.Title = escape.Line(escape.Truncate(c.Title, longestTitle))
	}
	return item
}

// born returns when a case's age starts: when its author sent it, which may be
// long before docket first read it.
func born(c *cases.Case) time.Time {
	switch {
	case c.Report != nil:
		return cmp.Or(c.Report.Received, c.Created)
	case c.Issue != nil:
		return cmp.Or(c.Issue.Opened, c.Created)
	}
	return c.Created
}

func (i Item) inboxLine() string {
	line := fmt.Sprintf("- %s — %s, %dd. %s.", escape.Line(fmt.Sprintln(i.Case, i.Kind.Label(), i.Repo, i.Ref)), i.State, i.Days, i.Severity)
	if i.Title != "" {
		line += "\n  " + i.Title
	}
	return line
}

// Days counts the whole days from a time until now. It is 0 for no time at all.
func Days(from, now time.Time) int {
	if from.IsZero() {
		return 0
	}
	return max(int(now.Sub(from)/(24*time.Hour)), 0)
}

// NagDue reports whether a matter that was last raised at a time is raised again.
// That happens weekly, by calendar days, so that a daily job keeps to its weekday.
func NagDue(last, now time.Time) bool {
	return last.IsZero() || Days(last.Truncate(24*time.Hour), now) >= 7
}
