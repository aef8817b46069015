// Package report keeps the private vulnerability reports that a project receives.
//
// A report comes from a repository's advisories on GitHub, or from a file. It is a
// confidential case whose due time is the deadline of the first response, and
// after that the end of the embargo. Nothing is written to an advisory but by an
// effect that a person approves, and no draft draws on notes, on the clause of a
// decision or on another confidential case: the reporter reads what goes there.
package report

import (
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/ledger"
)

// Reports is the job's view of a workspace.
type Reports struct {
	Ledger   *ledger.Ledger
	GitHub   *github.Client
	Settings *config.Reports
}

// newCase returns the case of a report that nobody has answered.
func (j *Reports) newCase(ref string, received time.Time) *cases.Case {
	received = received.UTC()
	r := &cases.Report{
		Received:  received,
		RespondBy: received.AddDate(0, 0, j.Settings.FirstResponseDays),
		Embargo:   received.AddDate(0, 0, j.Settings.EmbargoDays),
	}
	return &cases.Case{
		Kind: cases.KindReport, Ref: ref, State: cases.Open, Confidential: true,
		Owner: j.Settings.Owner, Due: r.RespondBy, Report: r,
	}
}

// Responded records the first response to a report. The case is then due when the
// embargo ends, unless a person has set another time.
func Responded(c *cases.Case, at time.Time) []cases.Event {
	r := c.Report
	if !r.Responded.IsZero() || r.RespondBy.IsZero() {
		return nil
	}
	r.Responded = at.UTC()
	if c.Due.IsZero() || c.Due.Equal(r.RespondBy) {
		c.Due, c.Overdue = r.Embargo, false
	}
	return []cases.Event{cases.Logged(cases.EventDue, "first response given at "+cases.FormatTime(at))}
}

// SetEmbargo moves the end of a report's embargo, and with it a due time that was
// that end. Zero lifts it.
func SetEmbargo(c *cases.Case, until time.Time, by cases.Actor) []cases.Event {
	r := c.Report
	if r.Embargo.Equal(until) {
		return nil
	}
	if c.Due.IsZero() || c.Due.Equal(r.Embargo) {
		c.Due, c.Overdue = until.UTC(), false
	}
	r.Embargo = until.UTC()
	text := "embargo ends at " + cases.FormatTime(until)
	if until.IsZero() {
		text = "no embargo"
	}
	return []cases.Event{{Actor: by, Type: cases.EventDue, Text: text}}
}

// Basis fingerprints what a decision on a report rests on: its text, its stage,
// and the last thing that the reporter said.
func Basis(c *cases.Case) string {
	last := lastWord(c.Report)
	return cases.Fingerprint(c.Title, c.Body, string(c.Report.Stage), last.ID, last.Text)
}

func lastWord(r *cases.Report) (last cases.Remark) {
	for _, remark := range r.Thread {
		if !remark.Maintainer && !remark.Automated && !remark.Deleted && !remark.Updated.Before(last.Updated) {
			last = remark
		}
	}
	return last
}

func repoOf(c *cases.Case) (github.Repo, error) { return github.ParseRepo(c.Report.Repo) }
