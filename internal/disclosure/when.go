package disclosure

import (
	"fmt"
	"net/mail"
	"strings"
	"time"

	"docket/internal/cases"
)

// ParseMoment reads a date or a time in any spelling that has one reading, and returns
// it in UTC. A day, or a time that names no zone, is in the one given.
func ParseMoment(text string, zone *time.Location) (time.Time, error) {
	normal := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " UTC", "Z", 1)
	for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
		for _, offset := range []string{"Z07:00", "Z0700", " Z07:00", " Z0700", ""} {
			if t, err := time.ParseInLocation("2006-1-2"+clock+offset, strings.ReplaceAll(normal, "/", "-"), zone); err == nil {
				return t.UTC().Truncate(time.Second), nil
			}
		}
	}
	if t, err := mail.ParseDate(text); err == nil {
		return t.UTC(), nil
	}
	day, err := parseDay(text, time.Time{})
	if err != nil {
		return time.Time{}, err
	}
	return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone).UTC(), nil
}

// ParsePast reads when something happened: as [ParseMoment] does, or "today"
// or "yesterday". Blank text is no time.
func ParsePast(text string, zone *time.Location, now time.Time) (time.Time, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "":
		return time.Time{}, nil
	case "today", "now":
		return now.UTC(), nil
	case "yesterday":
		return now.UTC().AddDate(0, 0, -1), nil
	}
	return ParseMoment(text, zone)
}

// ParseDeadline is [ParseMoment], but a day lasts until its end in the zone. Unless now
// is zero, the day may be a distance from it, such as 30d.
func ParseDeadline(text string, zone *time.Location, now time.Time) (time.Time, error) {
	if strings.Contains(text, ":") {
		return ParseMoment(text, zone)
	}
	day, err := parseDay(text, now)
	if err != nil {
		return time.Time{}, err
	}
	return time.Date(day.Year(), day.Month(), day.Day(), 23, 59, 59, 0, zone).UTC(), nil
}

// parseDay refuses a distance from no time at all, which in a file would mean another
// day on every run.
func parseDay(text string, now time.Time) (time.Time, error) {
	const earliestYear = 1970
	if day, err := cases.ParseDate(text, now); err == nil && day.Year() >= earliestYear {
		return day, nil
	}
	return time.Time{}, fmt.Errorf("cannot read %q as a date: write it year first, as in 2027-01-31 or 2027-01-31T09:00:00Z", text)
}

// dayIn returns the calendar day on which a time falls in a zone, as midnight in UTC.
func dayIn(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}
