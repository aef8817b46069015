package web

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/journal"
)

const shortDate = "2 Jan"

// A chart is drawn in a square of 100 by 100, which the page stretches. Its
// labels are text beside it, so that they keep their size.
type chart struct {
	Columns []column
	// Line is the points of a line through the columns' tops.
	Line string
	// Scale labels the top, middle and bottom, and Dates the left, middle and right.
	Scale, Dates [3]string
}

type column struct {
	X, Y, Width, Height float64
	// Tip says the value in words.
	Tip string
}

func backlogChart(days []journal.Day) chart {
	values := make([]float64, len(days))
	for i, d := range days {
		values[i] = float64(d.Count)
	}
	c, top := plot(values, 0)
	var line strings.Builder
	for i, d := range days {
		c.Columns[i].Tip = d.Date.Format(shortDate) + ": " + number(d.Count) + " open"
		fmt.Fprintf(&line, "%.2f,%g ", 100*float64(i)/float64(len(days)-1), c.Columns[i].Y)
	}
	c.Line, c.Scale = line.String(), [3]string{number(top), number(top / 2), "0"}
	c.Dates = [3]string{days[0].Date.Format(shortDate), days[len(days)/2].Date.Format(shortDate), "today"}
	return c
}

func responseChart(weeks []journal.Responses) chart {
	var longest time.Duration
	for _, week := range weeks {
		longest = max(longest, week.Median)
	}
	unit, symbol := time.Hour, " h"
	switch {
	case longest > 3*day:
		unit, symbol = day, " d"
	case longest < time.Hour:
		unit, symbol = time.Minute, " min"
	}
	values := make([]float64, len(weeks))
	for i, week := range weeks {
		values[i] = float64(week.Median) / float64(unit)
	}
	c, top := plot(values, 0.4)
	for i, week := range weeks {
		c.Columns[i].Tip = "Week from " + week.From.Format(shortDate) + ": no first response"
		if week.Count > 0 {
			c.Columns[i].Tip = fmt.Sprintf("Week from %s: %s, over %s", week.From.Format(shortDate), span(week.Median), english.Plural(week.Count, "case", ""))
			c.Columns[i].Height = max(c.Columns[i].Height, 1)
			c.Columns[i].Y = 100 - c.Columns[i].Height
		}
	}
	c.Scale = [3]string{number(top) + symbol, number(top/2) + symbol, "0"}
	c.Dates = [3]string{weeks[0].From.Format(shortDate), weeks[len(weeks)/2].From.Format(shortDate), "this week"}
	return c
}

// plot lays values out as columns, with a share of each one's room left as a gap.
func plot(values []float64, gap float64) (c chart, top int) {
	top = 2
	for _, value := range values {
		top = max(top, roundUp(value))
	}
	room := 100 / float64(len(values))
	for i, value := range values {
		height := hundredths(100 * value / float64(top))
		c.Columns = append(c.Columns, column{
			X: hundredths(room * (float64(i) + gap/2)), Y: hundredths(100 - height), Width: hundredths(room * (1 - gap)), Height: height,
		})
	}
	return c, top
}

// roundUp returns the least round, even number that holds a value.
func roundUp(value float64) int {
	for scale := 1; ; scale *= 10 {
		for _, lead := range []int{2, 4, 6, 8, 10} {
			if float64(lead*scale) >= value {
				return lead * scale
			}
		}
	}
}

func hundredths(x float64) float64 { return math.Round(100*x) / 100 }
