package disclosure

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/notify"
	"docket/internal/vuln"
)

// A Status is where one disclosure stands after a check.
type Status struct {
	Case     cases.ID
	Detail   cases.Disclosure
	Severity vuln.Severity
	// News holds what GitHub says and the file does not.
	News News

	entry       *entry
	before      *cases.Case // nil for a disclosure that the ledger does not know
	whereabouts whereabouts
	sight       sight
	// tell is set if the news has yet to be announced, and nag if the needs have.
	tell, nag bool
}

type whereabouts int

const (
	pending whereabouts = iota
	archived
	missing
)

// News is how a disclosure has moved since its file was written.
type News struct {
	// Was is the stage that it left, and RenamedFrom its repository's old name.
	Was         cases.Stage
	RenamedFrom string
	// Reply is when a maintainer, who spoke last, did so.
	Reply time.Time
	CVE   bool
}

// Any reports whether there is news.
func (n News) Any() bool { return n != News{} }

// Has reports whether the disclosure has a need.
func (s *Status) Has(need cases.Need) bool { return slices.Contains(s.Detail.Needs, need) }

// previous returns what the ledger knew, which may be nothing.
func (s *Status) previous() *cases.Disclosure {
	if s.before == nil {
		return &cases.Disclosure{}
	}
	return s.before.Disclosure
}

// gained reports whether a need is new to the ledger.
func (s *Status) gained(need cases.Need) bool {
	return s.Has(need) && !slices.Contains(s.previous().Needs, need)
}

// assess works out a status from its file and from what GitHub said.
func (t *Tracker) assess(s *Status, now time.Time, announcing bool) {
	s.merge()
	d, was := &s.Detail, s.previous()
	if d.Timezone = t.Zone.String(); d.Timezone == "UTC" {
		d.Timezone = ""
	}
	if d.Accepted = was.Accepted; d.Stage == cases.StageDraft && s.News.Was != "" && was.Stage != d.Stage {
		d.Accepted = now
	}
	if d.Stage.InFlight() {
		d.SilentSince, d.Deadline = s.lastSignOfLife(), s.entry.deadline
		if d.Deadline.IsZero() && !d.Submitted.IsZero() {
			d.Deadline = d.Submitted.In(t.Zone).AddDate(0, 0, t.DeadlineDays).UTC()
		}
	}
	d.Milestones = s.milestones(now)
	d.Needs = s.needs(now, t.AgedAfterDays)

	// A file lags behind the ledger if the last check could not write it.
	lagging := was.Stage == d.Stage && was.Repo == d.Repo && was.CVE == d.CVE && lastRemark(was).At.Equal(lastRemark(d).At)
	s.tell, s.nag = s.News.Any() && !lagging, s.nagDue(now)
	if d.Notified = was.Notified; s.nag && announcing {
		d.Notified = now
	}
}

// merge takes the file's word, and GitHub's over it if GitHub has just given one.
func (s *Status) merge() {
	e, d := s.entry, &s.Detail
	d.File, d.Repo, d.GHSA, d.CVE, d.Stage = e.file, e.project, e.ghsa, cmp.Or(d.Seen.CVE, e.cve), e.stage
	d.ByHand, d.Contact, d.PatchBranch, d.Submitted = e.byHand, e.contact, e.patchBranch, cmp.Or(e.submitted, d.Seen.Created)
	rated, _ := vuln.ParseSeverity(d.Seen.Rating)
	s.Severity = cmp.Or(e.severity, rated)
	if s.sight != seen || e.ghsa == "" {
		return
	}
	if d.Seen.Stage != e.stage {
		s.News.Was, d.Stage = e.stage, d.Seen.Stage
	}
	if !strings.EqualFold(d.Seen.Repo, e.project) {
		s.News.RenamedFrom, d.Repo = e.project, d.Seen.Repo
	}
	if last := lastRemark(d); d.Stage.InFlight() && !last.Ours && last.At.After(e.lastReply) {
		s.News.Reply = last.At
	}
	s.News.CVE = d.CVE != e.cve
}

func lastRemark(d *cases.Disclosure) cases.AdvisoryRemark {
	if len(d.Seen.Remarks) == 0 {
		return cases.AdvisoryRemark{}
	}
	return d.Seen.Remarks[len(d.Seen.Remarks)-1]
}

// lastSignOfLife counts an edit only once the report is accepted. Before that the one
// who edits is likely the reporter, and GitHub does not say.
func (s *Status) lastSignOfLife() time.Time {
	d := &s.Detail
	signs := []time.Time{d.Submitted, s.entry.lastReply, s.entry.lastSent, lastRemark(d).At}
	if d.Stage == cases.StageDraft && !d.ByHand {
		signs = append(signs, d.Accepted, cmp.Or(d.Seen.Updated, s.entry.lastChecked))
	}
	return slices.MaxFunc(signs, time.Time.Compare)
}

func (s *Status) needs(now time.Time, agedAfterDays int) []cases.Need {
	d, was := &s.Detail, s.previous()
	switch {
	case s.whereabouts == missing:
		return []cases.Need{cases.NeedFile}
	case s.sight == failed && s.before != nil:
		return was.Needs
	}
	last := lastRemark(d)
	aged := d.Stage.InFlight() && notify.Days(d.SilentSince, now) > agedAfterDays
	answered := last.Ours && last.At.After(lastRemark(was).At) && s.News.Was == ""
	accepted := d.Stage == cases.StageDraft && (s.News.Was != "" || slices.Contains(was.Needs, cases.NeedPatch))
	var needs []cases.Need
	add := func(need cases.Need, holds bool) {
		if holds {
			needs = append(needs, need)
		}
	}
	add(cases.NeedDecision, !d.Deadline.IsZero() && !d.Deadline.After(now))
	add(cases.NeedNudge, aged)
	add(cases.NeedAnswer, d.Stage.InFlight() && !last.At.IsZero() && !last.Ours && !aged)
	add(cases.NeedPatch, accepted && !answered && !aged)
	add(cases.NeedSending, d.Stage == cases.StageUnsent && !s.entry.onHold && (d.ByHand || d.Seen.ReportingOn))
	add(cases.NeedAccess, s.sight == refused)
	return needs
}

// nagDue reports whether the needs are to be announced: weekly while they last, and
// at once when one is new. Only a lasting ledger can tell that, but for the deadline.
func (s *Status) nagDue(now time.Time) bool {
	weekly := []cases.Need{cases.NeedNudge, cases.NeedDecision}
	if !s.Detail.ByHand {
		weekly = append(weekly, cases.NeedSending)
	}
	switch {
	case s.sight == failed:
		return false
	case s.before != nil && slices.ContainsFunc(append(weekly, cases.NeedAccess, cases.NeedFile), s.gained):
		return true
	case s.before != nil && (s.before.State == cases.Closed || s.before.State == cases.Deferred):
		return false
	}
	last := slices.MaxFunc([]time.Time{s.entry.lastNagged, s.previous().Notified}, time.Time.Compare)
	return slices.ContainsFunc(weekly, s.Has) && (notify.NagDue(last, now) || (s.Has(cases.NeedDecision) && last.Before(s.Detail.Deadline)))
}

// milestones adds to the timeline what is new since the ledger last looked. GitHub
// keeps no time for an acceptance or a CVE id, so those are dated when first seen.
func (s *Status) milestones(now time.Time) []cases.Milestone {
	d, was := &s.Detail, s.previous()
	all := slices.Clone(was.Milestones)
	add := func(at time.Time, text string) {
		m := cases.Milestone{At: at, Text: text}
		if !at.IsZero() && !slices.ContainsFunc(all, func(o cases.Milestone) bool { return o.At.Equal(at) && o.Text == text }) {
			all = append(all, m)
		}
	}
	noticed := " (first seen then)"
	switch {
	case d.Stage == was.Stage:
	case d.Stage.Resolved():
		add(cmp.Or(d.Seen.Resolved, s.entry.resolved, now), "The report was "+string(d.Stage))
	case was.Stage.Resolved():
		add(now, "The report was reopened"+noticed)
	case d.Stage == cases.StageDraft && s.News.Was == "":
		add(cmp.Or(s.entry.lastChecked, now), "The maintainers accepted the report"+noticed)
	case d.Stage == cases.StageDraft:
		add(now, "The maintainers accepted the report"+noticed)
	case was.Stage == cases.StageDraft:
		add(now, "The report went back to triage"+noticed)
	}
	if d.CVE != was.CVE && d.CVE != "" {
		add(now, d.CVE+" was assigned"+noticed)
	}
	if d.ByHand && s.whereabouts == pending {
		add(s.entry.lastReply, "The maintainers replied")
		add(s.entry.lastSent, "The reporter wrote again")
	}
	return all
}
