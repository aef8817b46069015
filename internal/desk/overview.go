package desk

import (
	"context"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
)

const (
	oneDay         = 24 * time.Hour
	oneWeek        = 7 * oneDay
	backlogDays    = 60
	responseWeeks  = 12
	maxDeadlines   = 8
	maxDisclosures = 12
)

// An Overview says how the desk is doing, as far as one person may know.
type Overview struct {
	Tally cases.Tally
	// Backlog counts the open cases at the end of each day, up to today.
	Backlog []Day
	// Responses has the first responses of each week, and Response those of all
	// these weeks together.
	Responses []Responses
	Response  Responses

	Overdue cases.Page
	// Upcoming holds the cases whose due time or return is nearest.
	Upcoming []*cases.Case
	// Disclosures holds the most urgent reports that we sent and still follow.
	Disclosures []*cases.Case
	Sources     []*cases.Source
	Effects     []*cases.Effect
}

// A Day is a count on a date.
type Day struct {
	Date  time.Time
	Count int
}

// Responses sums up the cases that got their first response in a period: a
// person's decision, or a reply that a person approved.
type Responses struct {
	From  time.Time
	Count int
	// Median is of the time since each case was opened.
	Median time.Duration
}

// Overview gathers the figures of the desk.
func (d *Desk) Overview(ctx context.Context, who Person) (*Overview, error) {
	o := new(Overview)
	var err error
	if o.Overdue, err = d.Inbox(ctx, who, cases.Query{State: cases.Open, Overdue: true, Limit: maxDeadlines}); err != nil {
		return nil, err
	}
	if o.Tally, err = d.Tally(ctx, who); err != nil {
		return nil, err
	}
	if o.Upcoming, err = d.ledger.Upcoming(ctx, who.PublicOnly, maxDeadlines); err != nil {
		return nil, err
	}
	if o.Disclosures, err = d.liveDisclosures(ctx, who); err != nil {
		return nil, err
	}
	if o.Sources, err = d.Standings(ctx, who); err != nil {
		return nil, err
	}
	if o.Effects, err = d.Outbox(ctx, who, false); err != nil {
		return nil, err
	}
	tomorrow := d.now().UTC().Truncate(oneDay).Add(oneDay)
	return o, d.consult(ctx, func(j *journal) {
		o.Backlog = j.backlog(who, tomorrow.Add(-backlogDays*oneDay))
		o.Responses, o.Response = j.responses(who, tomorrow.Add(-responseWeeks*oneWeek))
	})
}

func (d *Desk) liveDisclosures(ctx context.Context, who Person) (live []*cases.Case, _ error) {
	for c, err := range d.ledger.Each(ctx, cases.Query{Kind: cases.KindDisclosure, PublicOnly: who.PublicOnly, Limit: maxDisclosures}) {
		if err != nil {
			return nil, err
		}
		if c.State != cases.Closed && c.Disclosure != nil {
			live = append(live, c)
		}
	}
	return live, nil
}

// Standings returns how each source last fared. An error may name a
// confidential case, so its words are only for those who may see one.
func (d *Desk) Standings(ctx context.Context, who Person) ([]*cases.Source, error) {
	sources, err := ledger.Sources.All(ctx, d.ledger.Reader)
	for _, source := range sources {
		if who.PublicOnly && source.LastError != "" {
			source.LastError = "it could not be read; the cause is shown to those who may see confidential cases"
		}
	}
	return sources, err
}

func (j *journal) backlog(who Person, from time.Time) []Day {
	days := make([]Day, backlogDays)
	for _, t := range j.turns {
		if !j.courses[t.id].visibleTo(who) {
			continue
		}
		day := &days[min(max(int(time.Unix(t.at, 0).Sub(from)/oneDay), 0), backlogDays-1)]
		if t.opened {
			day.Count++
		} else {
			day.Count--
		}
	}
	for i := range days {
		days[i].Date = from.AddDate(0, 0, i)
		if i > 0 {
			days[i].Count += days[i-1].Count
		}
	}
	return days
}

func (j *journal) responses(who Person, from time.Time) (weeks []Responses, all Responses) {
	waits := make([][]time.Duration, responseWeeks)
	for _, c := range j.visible(who) {
		if c.answered >= from.Unix() {
			week := min(int(time.Unix(c.answered, 0).Sub(from)/oneWeek), responseWeeks-1)
			waits[week] = append(waits[week], time.Duration(c.answered-c.opened)*time.Second)
		}
	}
	for week := range waits {
		weeks = append(weeks, sumUp(from.AddDate(0, 0, 7*week), waits[week]))
	}
	return weeks, sumUp(from, slices.Concat(waits...))
}

func sumUp(from time.Time, waits []time.Duration) Responses {
	r := Responses{From: from, Count: len(waits)}
	if n := len(waits); n > 0 {
		slices.Sort(waits)
		r.Median = (waits[(n-1)/2] + waits[n/2]) / 2
	}
	return r
}
