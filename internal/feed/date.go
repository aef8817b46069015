package feed

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A date is a day or a moment as the feed spells it. Without a zone it is UTC.
type date string

func (d *date) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return (*scalar)(d).UnmarshalJSONFrom(dec)
}

// parse returns the zero time for an absent date.
func (d date) parse() (time.Time, error) {
	if !scalar(d).isSet() {
		return time.Time{}, nil
	}
	const longest = 64
	text := strings.ToUpper(string(d[:min(len(d), longest)]))
	if t, ok := parseDay(text, "2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "Mon, 2 Jan 2006"); ok {
		return t, nil
	}
	dayFirst, isDayFirst := parseDay(text, "2/1/2006", "2-1-2006")
	monthFirst, isMonthFirst := parseDay(text, "1/2/2006", "1-2-2006")
	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("the date %q may have the day or the month first: write it as YYYY-MM-DD", string(d))
	case isDayFirst:
		return dayFirst, nil
	case isMonthFirst:
		return monthFirst, nil
	}
	return time.Time{}, fmt.Errorf("the date %.40q cannot be read: write it as YYYY-MM-DD", string(d))
}

// parseDay reads a day in one of the layouts, with or without a time after it.
func parseDay(text string, layouts ...string) (time.Time, bool) {
	// Go takes a fraction after the seconds without being told.
	clocks := [...]string{
		"T15:04:05", "T15:04:05Z07:00", "", "T15:04:05Z0700", "T15:04", "T15:04Z07:00",
		" 15:04:05", " 15:04:05Z07:00", " 15:04:05Z07", " 15:04:05 Z0700", " 15:04:05 UTC", " 15:04:05 GMT",
		" 15:04", " 3:04:05 PM", " 3:04 PM",
	}
	for _, layout := range layouts {
		for _, clock := range clocks {
			t, err := time.Parse(layout+clock, text)
			// A zone can push a time out of the years that JSON can carry.
			if t = t.UTC(); err == nil && t.Year() >= 0 && t.Year() <= 9999 {
				return t, true
			}
		}
	}
	return time.Time{}, false
}
