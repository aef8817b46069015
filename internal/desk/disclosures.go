package desk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"docket/internal/announce"
	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/disclosure"
	"docket/internal/ledger"
	"docket/internal/notify"
	"docket/internal/outbox"
	"docket/internal/vuln"
)

// disclosureJob names the job, its lock and its reading.
const disclosureJob = "disclosures"

// A DisclosureCheck is the outcome of one check of the reports that we sent.
type DisclosureCheck struct {
	Counts disclosure.Counts
	// Verdict is PVRT_OK, or a line that starts with PVRT_SKIP.
	Verdict string
	// Reading names no report where what is printed is public.
	Reading      cases.Reading
	Notification disclosure.Delivery

	// Report, and the notifications that were tried, are hidden from a person who
	// sees only what is public.
	Report  *disclosure.Report
	Effects []*cases.Effect
}

// CheckDisclosures checks the named disclosures, or all, notifies the channels, and
// brings the files and the daily log up to date.
func (d *Desk) CheckDisclosures(ctx context.Context, who Person, names []string, progress cases.Progress) (*DisclosureCheck, error) {
	var check *DisclosureCheck
	err := d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) (err error) {
		if check, err = d.followDisclosures(ctx, t, disclosure.Options{Only: names, Progress: progress}, true); err != nil || len(names) > 0 {
			return err
		}
		return d.recordStanding(ctx, check)
	})
	if err == nil && who.PublicOnly {
		check.Reading = check.publicReading()
		check.Report, check.Effects = nil, nil
	}
	return check, err
}

func (d *Desk) checkDisclosures(ctx context.Context, p *pass) error {
	t := d.tracker()
	if !t.Place.Exists() {
		if tally, err := d.ledger.Tally(ctx, false); err != nil || tally.Count(cases.KindDisclosure, "") == 0 {
			return err
		}
	}
	check, err := d.followDisclosures(ctx, t, disclosure.Options{Progress: p.Progress}, false)
	if err != nil {
		return err
	}
	p.tried = append(p.tried, check.Effects...)
	if check.Counts == (disclosure.Counts{}) && !check.Reading.Failed() {
		return nil
	}
	p.summary.Readings, p.summary.Disclosures = append(p.summary.Readings, check.Reading), check.Report
	return d.recordStanding(ctx, check)
}

// recordStanding names no report, since anyone at the desk may read how a source stands.
func (d *Desk) recordStanding(ctx context.Context, check *DisclosureCheck) error {
	return d.ledger.Update(ctx, func(tx *ledger.Tx) error { return tx.RecordReading(ctx, check.publicReading()) })
}

// followDisclosures is one whole check. When a person asked for it, it also retries
// earlier notifications, which a pass leaves to its end.
func (d *Desk) followDisclosures(ctx context.Context, t *disclosure.Tracker, opts disclosure.Options, asked bool) (*DisclosureCheck, error) {
	issueErr := d.findTrackingIssue(t)
	var announced announce.Announcement
	if len(d.workspace.Notify.Channels) > 0 {
		opts.Announce = func(ctx context.Context, tx *ledger.Tx, report *disclosure.Report) (err error) {
			announced, err = d.announcer().Propose(ctx, tx, digestOf(report))
			return err
		}
	}
	report, err := t.Check(ctx, opts)
	if err != nil {
		return nil, err
	}
	if issueErr != nil && len(report.Statuses) > 0 {
		report.Problems = append(report.Problems, issueErr.Error())
	}
	report.Problems = append(report.Problems, announced.Problems...)

	check := &DisclosureCheck{Report: report, Counts: report.Counts(), Verdict: report.Verdict()}
	check.Effects, err = d.Send(ctx, Person{}, outbox.Options{Chosen: func(e *cases.Effect) bool {
		return slices.Contains(announced.Effects, e.ID) || (asked && e.Action.Type == cases.ActionNotify)
	}})
	if err != nil {
		return nil, err
	}
	check.Notification = deliveryOf(check.Effects)
	if !d.rehearsal {
		d.writeDown(t, check, len(announced.Effects) > 0)
	}
	check.Reading = cases.Reading{Source: disclosureJob, Account: check.Counts.String(), Problems: report.Problems, Error: report.Halted}
	if d.printsInPublic() {
		check.Reading = check.publicReading()
	}
	return check, nil
}

// writeDown updates the files and the log. A runner's outbox ends with its job, so
// there news that reached no channel is left for the next run to find again.
func (d *Desk) writeDown(t *disclosure.Tracker, check *DisclosureCheck, announced bool) {
	reached := slices.ContainsFunc(check.Effects, func(e *cases.Effect) bool { return e.State == cases.EffectSent })
	if !d.workspace.Env.CI || !announced || reached {
		t.Record(check.Report)
	}
	if err := t.Log(check.Report, check.Notification); err != nil {
		check.Report.Problems = append(check.Report.Problems, err.Error())
	}
}

func digestOf(report *disclosure.Report) announce.Composer {
	return func(channel *config.Channel, cleared bool) (notify.Digest, bool) {
		wants := func(severity vuln.Severity) bool { return channel.Wants(cases.KindDisclosure, severity) }
		return report.Digest(disclosure.Reader{Cleared: cleared, Wants: wants}), true
	}
}

func deliveryOf(tried []*cases.Effect) disclosure.Delivery {
	switch {
	case len(tried) == 0:
		return disclosure.Skipped
	case AnyFailed(tried):
		return disclosure.Failed
	}
	return disclosure.Sent
}

// publicReading has counts in place of the problems.
func (check *DisclosureCheck) publicReading() cases.Reading {
	reading := check.Reading
	reading.Problems = nil
	if n := len(check.Report.Problems); n > 0 {
		reading.Problems = []string{fmt.Sprintf(`disclosures: problems with files or advisories: %d; "docket disclosures" names them outside CI`, n)}
	}
	if check.Notification == disclosure.Failed {
		reading.Problems = append(reading.Problems, `disclosures: a notification failed; "docket doctor --notify" tries each channel`)
	}
	return reading
}

func (d *Desk) printsInPublic() bool {
	return d.workspace.Env.CI && !d.workspace.Confidential.Allow.Permits(true, cases.ToCI)
}

func (d *Desk) tracker() *disclosure.Tracker {
	w := d.workspace
	settings := w.Disclosures
	return &disclosure.Tracker{
		Ledger: d.ledger, GitHub: d.github, Now: d.now,
		Place:         disclosure.Place{Workspace: w.Root, Confined: !w.Trusted, Folder: settings.Folder, Logs: settings.Logs},
		AgedAfterDays: settings.AgedAfterDays, DeadlineDays: settings.DeadlineDays, Zone: settings.Zone, Issue: settings.TrackingIssue,
	}
}

func (d *Desk) findTrackingIssue(t *disclosure.Tracker) (err error) {
	if t.Issue == "" {
		t.Issue, err = t.Place.TrackingIssue(d.workspace.Env.Lookup("AEON_PVR_TRACKING_ISSUE").Reveal())
	}
	return err
}

// withTracker does a person's work on the disclosures while no pass does.
func (d *Desk) withTracker(ctx context.Context, who Person, work func(context.Context, *disclosure.Tracker) error) error {
	if err := who.Require(cases.Triager); err != nil {
		return err
	}
	ctx, unlock, err := d.ledger.Hold(ctx, disclosureJob)
	if err != nil {
		return err
	}
	defer unlock()
	return work(ctx, d.tracker())
}

// mirrorFiles checks some files for a person who is there to see the result, and so
// notifies nobody.
func mirrorFiles(ctx context.Context, t *disclosure.Tracker, files ...string) (*disclosure.Report, error) {
	if len(files) == 0 {
		return &disclosure.Report{}, nil
	}
	report, err := t.Check(ctx, disclosure.Options{Only: files})
	if err == nil {
		t.Record(report)
	}
	return report, err
}

// AddDisclosures tracks advisories, given by their addresses, and the user's reports
// in repositories, given by their names.
func (d *Desk) AddDisclosures(ctx context.Context, who Person, words []string) (added []disclosure.Addition, err error) {
	sources, err := disclosure.ParseSources(words)
	if err != nil {
		return nil, err
	}
	err = d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) error {
		if added, err = t.Add(ctx, sources); err != nil {
			return err
		}
		var files []string
		for _, a := range added {
			if a.File != "" && !a.Known {
				files = append(files, a.File)
			}
		}
		_, err := mirrorFiles(ctx, t, files...)
		return err
	})
	return added, err
}

// AddDisclosureByHand tracks a report that did not go through GitHub.
func (d *Desk) AddDisclosureByHand(ctx context.Context, who Person, r disclosure.HandReport) (added disclosure.Addition, err error) {
	if err := d.refuseFuture(r.Sent); err != nil {
		return added, err
	}
	err = d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) error {
		if added, err = t.AddByHand(r); err == nil {
			_, err = mirrorFiles(ctx, t, added.File)
		}
		return err
	})
	return added, err
}

// refuseFuture allows for a day that has begun east of here.
func (d *Desk) refuseFuture(times ...time.Time) error {
	if latest := slices.MaxFunc(times, time.Time.Compare); latest.After(d.now().Add(24 * time.Hour)) {
		return cases.Refuse("%s is in the future: give the day on which it happened", latest.Format(time.DateOnly))
	}
	return nil
}

// UpdateDisclosure records a reply, a deadline or a state in a disclosure's file.
func (d *Desk) UpdateDisclosure(ctx context.Context, who Person, name string, typed disclosure.TypedUpdate) (c *cases.Case, err error) {
	u, err := typed.Parse(d.workspace.Disclosures.Zone, d.now())
	if err != nil {
		return nil, err
	}
	if err := d.refuseFuture(u.Replied, u.Wrote); err != nil {
		return nil, err
	}
	err = d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) error {
		if c, err = d.findOfKind(ctx, who, cases.KindDisclosure, name); err != nil {
			return err
		}
		if err := t.Update(c.Disclosure, u); err != nil {
			return err
		}
		if _, err := mirrorFiles(ctx, t, c.Disclosure.File); err != nil {
			return err
		}
		c, err = d.ledger.Case(ctx, c.ID)
		return err
	})
	return c, err
}

// Timeline returns the story of a disclosure, as of the last check.
func (d *Desk) Timeline(ctx context.Context, who Person, name string) (disclosure.Timeline, error) {
	c, err := d.findOfKind(ctx, who, cases.KindDisclosure, name)
	if err != nil {
		return disclosure.Timeline{}, err
	}
	t := d.tracker()
	_ = d.findTrackingIssue(t) // every check says so if it cannot be read
	return t.Timeline(c.Disclosure), nil
}

// A Reminder is a drafted note to the maintainers of a disclosure.
type Reminder struct {
	Case cases.ID `json:"case"`
	Text string   `json:"text"`
	// Effect sends it once approved. Without one, a person sends the text to Where.
	Effect cases.EffectID `json:"effect,omitzero"`
	Where  string         `json:"where,omitempty"`
}

// Remind drafts a reminder, or returns the one that waits. It sends nothing.
func (d *Desk) Remind(ctx context.Context, who Person, name string) (r Reminder, err error) {
	err = d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) error {
		c, err := d.findOfKind(ctx, who, cases.KindDisclosure, name)
		if err != nil {
			return err
		}
		e, err := t.Remind(ctx, c)
		r = Reminder{Case: c.ID, Text: disclosure.Reminder(c.Disclosure, t.Zone, d.now()), Where: c.URL}
		if c.Disclosure.ByHand {
			r.Where = c.Disclosure.Contact
		}
		if e != nil {
			r.Text, r.Effect = e.Action.Text, e.ID
		}
		return err
	})
	return r, err
}
