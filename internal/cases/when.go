package cases

import (
	"strconv"
	"strings"
	"time"
)

// firstYear keeps out mistyped years, and with them the zero time, which means
// "no date".
const firstYear = 1970

// ParseDate reads a day as people type it, and returns its midnight in UTC:
// 2027-03-01, 2027/3/1, "1 March 2027", "tomorrow", or a distance from now
// such as 30d, 2w, 3m or 1y. It refuses 01/03/2027, which has two readings.
func ParseDate(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	today := now.UTC().Truncate(24 * time.Hour)
	if date, ok := relativeDate(strings.ToLower(text), today); ok {
		return date, nil
	}
	for _, layout := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2-Jan-2006",
	} {
		if date, err := time.Parse(layout, strings.ReplaceAll(text, ",", "")); err == nil && date.Year() >= firstYear {
			return date, nil
		}
	}
	return time.Time{}, Refuse("cannot read %q as a date: write it year first, as in %s, or as 30d, 2w or 3m",
		text, today.AddDate(0, 1, 0).Format(time.DateOnly))
}

func relativeDate(text string, today time.Time) (time.Time, bool) {
	switch text {
	case "today":
		return today, true
	case "tomorrow":
		return today.AddDate(0, 0, 1), true
	}
	n, unit := cutNumber(text)
	switch unit {
	case "d", "day", "days":
		return today.AddDate(0, 0, n), true
	case "w", "week", "weeks":
		return today.AddDate(0, 0, 7*n), true
	case "m", "mo", "month", "months":
		return today.AddDate(0, n, 0), true
	case "y", "year", "years":
		return today.AddDate(n, 0, 0), true
	}
	return time.Time{}, false
}

// cutNumber splits "30d" or "30 days". The unit is empty unless the number has
// one to three digits, which keeps every date within four-digit years.
func cutNumber(text string) (n int, unit string) {
	unit = strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(text[:len(text)-len(unit)])
	if err != nil || n > 999 {
		return 0, ""
	}
	return n, strings.TrimSpace(unit)
}

// ParseTime reads an ISO 8601 date, or date and time. Without a zone it is UTC.
func ParseTime(text string) (time.Time, error) {
	normal := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04 UTC", time.DateOnly,
	} {
		if t, err := time.Parse(layout, normal); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, Refuse("cannot read %q as an ISO 8601 time, such as 2027-01-31 or 2027-01-31T09:00:00Z", text)
}

// ParseDeadline reads a due time: a distance in hours such as 4h, a time as
// [ParseTime] does, or a day as [ParseDate] does, which lasts until its end.
func ParseDeadline(text string, now time.Time) (time.Time, error) {
	if n, unit := cutNumber(strings.ToLower(text)); unit == "h" || unit == "hour" || unit == "hours" {
		return now.UTC().Add(time.Duration(n) * time.Hour), nil
	}
	if strings.Contains(text, ":") {
		return ParseTime(text)
	}
	day, err := ParseDate(text, now)
	if err != nil {
		return time.Time{}, err
	}
	return day.Add(24*time.Hour - time.Second), nil
}

// FormatTime writes a time for a person, with its hour and zone.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// FormatIn is [FormatTime] in a zone. Its abbreviation can have several meanings, so
// its offset follows.
func FormatIn(t time.Time, zone *time.Location) string {
	if zone.String() == "UTC" {
		return FormatTime(t)
	}
	return t.In(zone).Format("2006-01-02 15:04 MST (UTC-07:00)")
}

// FormatTime writes a time of the case: in its zone for a disclosure, and else in UTC.
func (c *Case) FormatTime(t time.Time) string {
	if c.Disclosure == nil {
		return FormatTime(t)
	}
	return c.Disclosure.FormatTime(t)
}
