package disclosure

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/ledger"
	"docket/internal/redact"
)

// store mirrors the statuses as cases, and has the news announced, in one transaction.
// A quiet day opens none.
func (t *Tracker) store(ctx context.Context, report *Report, opts Options) error {
	var changed []*Status
	for _, s := range report.Statuses {
		if s.before != nil {
			s.Case = s.before.ID
		}
		if s.before == nil || !s.mirroredBy(s.before) {
			changed = append(changed, s)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return t.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, s := range changed {
			if err := t.storeOne(ctx, tx, s); err != nil {
				return err
			}
		}
		if opts.Announce == nil || !slices.ContainsFunc(changed, func(s *Status) bool { return s.tell || s.nag }) {
			return nil
		}
		return opts.Announce(ctx, tx, report)
	})
}

// mirroredBy reports whether a case already says all that the status does.
func (s *Status) mirroredBy(c *cases.Case) bool {
	mirror := *c
	s.describe(&mirror)
	return mirror.Equal(c)
}

// describe fills in the parts of a case that the file and GitHub decide.
func (s *Status) describe(c *cases.Case) {
	d := &s.Detail
	c.Disclosure, c.Severity, c.URL = d, s.Severity, d.Seen.URL
	c.Title = redact.Secrets(cmp.Or(s.entry.title, d.Seen.Summary, "Report to "+d.Repo))
	c.Body = redact.Secrets(strings.ToValidUTF8(s.entry.body, "\ufffd"))
	if d.CVE != "" && !strings.Contains(c.Title, d.CVE) {
		c.Title += " (" + d.CVE + ")"
	}
	c.Reasons = nil
	for _, need := range d.Needs {
		c.Reasons = append(c.Reasons, s.reason(need))
	}
	if len(c.Reasons) == 0 {
		c.Reasons = []cases.Reason{s.standing()}
	}
}

func (t *Tracker) storeOne(ctx context.Context, tx *ledger.Tx, s *Status) (err error) {
	c := &cases.Case{Kind: cases.KindDisclosure, Confidential: true}
	if s.before != nil {
		// A person may have changed it while GitHub was being asked.
		if c, err = tx.Case(ctx, s.before.ID); err != nil {
			return err
		}
	}
	if err := name(ctx, tx, c, &s.Detail); err != nil {
		return err
	}
	s.describe(c)
	if d := &s.Detail; !d.Deadline.Equal(s.previous().Deadline) {
		c.Due, c.Overdue = d.Deadline, s.Has(cases.NeedDecision)
	}
	if err := tx.Save(ctx, c, s.move(c)...); err != nil {
		return err
	}
	s.Case = c.ID
	return t.tendReminders(ctx, tx, s, c)
}

// name gives a case its GHSA id as ref. Until it has one, it goes by its file.
func name(ctx context.Context, tx *ledger.Tx, c *cases.Case, d *cases.Disclosure) error {
	if d.GHSA != "" && c.Ref != "" && c.Ref != d.GHSA {
		c.Aliases = append(c.Aliases, c.Ref)
	}
	c.Ref = cmp.Or(d.GHSA, c.Ref)
	stem := escape.Line(strings.TrimSuffix(d.File, path.Ext(d.File)))
	if IsGHSA(stem) {
		stem = escape.Line(d.File) // the id is kept free for the advisory's own case
	}
	for n, ref := 2, stem; c.Ref == ""; n++ {
		taken, err := tx.Named(ctx, cases.KindDisclosure, ref)
		if err != nil {
			return err
		}
		if taken == nil {
			c.Ref = ref
		}
		ref = fmt.Sprintf("%s-%d", stem, n)
	}
	return nil
}

// move puts a case in the state that its disclosure calls for, and returns the events
// for its log. It acts only on a change, so that a person's decision stands until
// there is something new.
func (s *Status) move(c *cases.Case) []cases.Event {
	d, was := &s.Detail, s.previous()
	state := cases.Waiting
	switch {
	case len(d.Needs) > 0:
		state = cases.Open
	case d.Stage.Resolved() && !d.AwaitsCVE():
		state = cases.Closed
	}
	if s.before == nil {
		c.State = state
		return []cases.Event{cases.Logged(cases.EventCreated, strings.Join(append([]string{"from " + d.File}, s.changes(s.News)...), "; "))}
	}

	news := s.newsForLedger()
	var events []cases.Event
	for _, change := range s.changes(news) {
		events = append(events, cases.Logged(cases.EventChanged, change))
	}
	switch {
	case state == c.State:
	case state == cases.Open && (slices.ContainsFunc(d.Needs, s.gained) || !news.Reply.IsZero()):
		events = append(events, c.Reopen(cases.Docket, c.Reasons[0].Text))
	case state == cases.Closed && (news.Was != "" || news.CVE || len(was.Needs) > 0),
		state == cases.Waiting && (news.Was != "" || (c.State == cases.Open && len(was.Needs) > 0)):
		c.State, c.Decision = state, nil
		events = append(events, cases.Logged(cases.EventChanged, "now "+string(state)+": "+c.Reasons[0].Text))
	}
	return events
}

// newsForLedger is the news as the ledger sees it, which includes edits by hand.
func (s *Status) newsForLedger() News {
	d, was := &s.Detail, s.previous()
	news := News{CVE: d.CVE != was.CVE && d.CVE != ""}
	if d.Stage != was.Stage {
		news.Was = was.Stage
	}
	if d.Repo != was.Repo {
		news.RenamedFrom = was.Repo
	}
	if last := lastRemark(d); !last.Ours && last.At.After(lastRemark(was).At) {
		news.Reply = last.At
	}
	return news
}

// changes puts news into words that give no flaw away.
func (s *Status) changes(news News) []string {
	var changes []string
	if news.Was != "" {
		changes = append(changes, string(news.Was)+" → "+string(s.Detail.Stage))
	}
	if news.CVE {
		changes = append(changes, "assigned "+s.Detail.CVE)
	}
	if !news.Reply.IsZero() {
		changes = append(changes, "a maintainer replied on "+news.Reply.In(s.Detail.Zone()).Format(time.DateOnly))
	}
	if news.RenamedFrom != "" {
		changes = append(changes, "renamed from "+news.RenamedFrom)
	}
	return changes
}

// reason is the evidence for a need. It holds dates and no ages, so that a case does
// not change with the day.
func (s *Status) reason(need cases.Need) cases.Reason {
	d := &s.Detail
	reason := cases.Reason{Rule: string(need)}
	switch need {
	case cases.NeedAccess:
		reason.Text = "last known as " + string(d.Stage) + "; " + d.Unseen
	case cases.NeedAnswer:
		last := lastRemark(d)
		reason.Text, reason.Quote = cmp.Or(last.By, "a maintainer")+" spoke last, at "+d.FormatTime(last.At), d.Seen.LastWord
	case cases.NeedPatch:
		reason.Text = strings.TrimSuffix("accepted, so offer the patch: "+d.PatchBranch, ": ")
	case cases.NeedNudge:
		reason.Text = "in " + string(d.Stage) + ", and silent since " + d.FormatTime(d.SilentSince)
	case cases.NeedDecision:
		reason.Text = "the deadline passed at " + d.FormatTime(d.Deadline)
	case cases.NeedSending:
		reason.Text = "a draft that can be sent now"
	case cases.NeedFile:
		reason.Text = d.File + " is gone, or now tracks another report: put it back, or decide the case"
	}
	return reason
}

// standing is the evidence for a disclosure that needs nobody.
func (s *Status) standing() cases.Reason {
	d := &s.Detail
	reason := cases.Reason{Rule: "stage", Text: string(d.Stage) + " at " + d.Repo}
	switch {
	case d.AwaitsCVE():
		reason.Text += ", with no CVE id yet"
	case d.Stage == cases.StageUnsent && s.entry.onHold:
		reason.Text = "a draft on hold"
	case d.Stage == cases.StageUnsent && s.sight == seen:
		reason.Text = "a draft; " + d.Repo + " has private reporting off"
	case d.Stage == cases.StageClosed && d.Seen.LastWord != "":
		reason.Text, reason.Quote = reason.Text+"; GitHub keeps no reason, but the last comment was", d.Seen.LastWord
	}
	return reason
}
