package journal

import (
	"context"
	"slices"
	"time"

	"docket/internal/ledger"
)

const (
	oneDay        = 24 * time.Hour
	oneWeek       = 7 * oneDay
	backlogDays   = 60
	responseWeeks = 12
)

// Trends says how the desk has kept up lately.
type Trends struct {
	// Backlog counts the open cases at the end of each day, up to today.
	Backlog []Day
	// Responses has the first responses of each week, and Response those of all
	// these weeks together.
	Responses []Responses
	Response  Responses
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

// Trends sums up the last days and weeks, for all cases or for the public ones.
func (j *Journal) Trends(ctx context.Context, r ledger.Reader, publicOnly bool, now time.Time) (Trends, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.catchUp(ctx, r); err != nil {
		return Trends{}, err
	}
	tomorrow := now.UTC().Truncate(oneDay).Add(oneDay)
	t := Trends{Backlog: j.backlog(publicOnly, tomorrow.Add(-backlogDays*oneDay))}
	t.Responses, t.Response = j.responses(publicOnly, tomorrow.Add(-responseWeeks*oneWeek))
	return t, nil
}

func dayOf(t time.Time) uint16 {
	return uint16(t.Sub(time.Unix(0, 0)) / oneDay) //nolint:gosec // it fits until 2149
}

func (j *Journal) backlog(publicOnly bool, from time.Time) []Day {
	days, first := make([]Day, backlogDays), int(dayOf(from))
	for _, t := range j.turns {
		if !j.courses[t.id].counts(publicOnly) {
			continue
		}
		day := &days[min(max(int(t.day)-first, 0), backlogDays-1)]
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

func (j *Journal) responses(publicOnly bool, from time.Time) (weeks []Responses, all Responses) {
	waits := make([][]time.Duration, responseWeeks)
	for _, c := range j.counted(publicOnly) {
		if answered := int64(c.answered); answered >= from.Unix() {
			week := min(int(time.Unix(answered, 0).Sub(from)/oneWeek), responseWeeks-1)
			waits[week] = append(waits[week], time.Duration(answered-int64(c.opened))*time.Second)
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
