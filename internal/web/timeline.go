package web

import (
	"time"

	"docket/internal/cases"
)

// A timeline lays disclosures out on one axis. Positions are from 0 to 100.
type timeline struct {
	From, To time.Time
	Now      float64
	Lanes    []lane
}

// A lane runs from a report's submission, through now, to its deadline.
type lane struct {
	*cases.Case
	Start, Deadline float64
	Marks           []mark
}

type mark struct {
	At  float64
	Tip string
}

func timelineOf(disclosures []*cases.Case, now time.Time) timeline {
	t := timeline{From: now.Add(-day), To: now.Add(day)}
	for _, c := range disclosures {
		for _, at := range []time.Time{c.Disclosure.Submitted, c.Disclosure.Deadline} {
			if !at.IsZero() && at.Before(t.From) {
				t.From = at
			}
			if at.After(t.To) {
				t.To = at
			}
		}
	}
	place := func(at time.Time) float64 {
		if at.IsZero() {
			at = now
		}
		return hundredths(min(max(100*float64(at.Sub(t.From))/float64(t.To.Sub(t.From)), 0), 100))
	}
	t.Now = place(now)
	for _, c := range disclosures {
		d, zone := c.Disclosure, c.Disclosure.Zone()
		l := lane{Case: c, Start: place(d.Submitted), Deadline: place(d.Deadline)}
		for _, milestone := range d.Milestones {
			l.Marks = append(l.Marks, mark{place(milestone.At), milestone.At.In(zone).Format(shortDate) + ": " + milestone.Text})
		}
		t.Lanes = append(t.Lanes, l)
	}
	return t
}
