package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A door is an interface through which users call a feature.
type door string

const (
	cliDoor     door = "CLI"
	webDoor     door = "web"
	apiDoor     door = "API"
	mcpDoor     door = "MCP"
	webhookDoor door = "webhook"
	// noDoor marks what is timed for comparison, or is no call.
	noDoor door = ""
)

// A sheet is a table with a row for each feature, and a column for each scale.
type sheet struct {
	features, columns []string
	doors             map[string][]door
	figures           map[place]string
}

// A place is where one figure goes.
type place struct {
	feature, column string
	door            door
}

func (s *sheet) put(p place, figure string) {
	if s.figures == nil {
		s.doors, s.figures = map[string][]door{}, map[place]string{}
	}
	s.features, s.columns = with(s.features, p.feature), with(s.columns, p.column)
	s.doors[p.feature], s.figures[p] = with(s.doors[p.feature], p.door), figure
}

func with[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}

// String returns the table as Markdown. A cell has a figure for each of its feature's doors.
func (s *sheet) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "| Feature | Through | %s |\n|---|---|%s\n", strings.Join(s.columns, " | "), strings.Repeat("---|", len(s.columns)))
	for _, feature := range s.features {
		cell := func(of func(door) string) {
			var parts []string
			for _, d := range s.doors[feature] {
				parts = append(parts, of(d))
			}
			fmt.Fprintf(&b, " %s |", strings.Join(parts, " / "))
		}
		fmt.Fprintf(&b, "| %s |", feature)
		cell(func(d door) string { return string(d) })
		for _, column := range s.columns {
			cell(func(d door) string { return s.figures[place{feature, column, d}] })
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// summarize gives the median of some calls, and whatever a user would notice
// beside it: a slow first call, a slow tail, or a process's memory.
func summarize(calls []cost) string {
	const (
		noticeable = 50 * time.Millisecond
		large      = 60 << 20
	)
	first := calls[0].wall
	calls = slices.SortedFunc(slices.Values(calls), func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	middle, tail := calls[len(calls)/2], calls[(len(calls)*95-1)/100].wall

	parts := []string{rounded(middle.wall)}
	stands := func(d time.Duration) bool { return d > noticeable && (d > 2*middle.wall || middle.wall <= noticeable) }
	if stands(first) {
		parts = append(parts, "first "+rounded(first))
	}
	if stands(tail) && tail != first {
		parts = append(parts, "p95 "+rounded(tail))
	}
	if middle.peakBytes > large {
		parts = append(parts, megabytes(middle.peakBytes))
	}
	return strings.Join(parts, ", ")
}

func rounded(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
}

func megabytes(bytes int64) string { return fmt.Sprintf("%d MB", bytes>>20) }
