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

// A sheet is a table with a row for each feature and door, and a column for each scale.
type sheet struct {
	columns []string
	rows    []row
	cells   map[row]map[string]string
}

type row struct {
	feature string
	door    door
}

func (s *sheet) put(r row, column, cell string) {
	if s.cells == nil {
		s.cells = map[row]map[string]string{}
	}
	if s.cells[r] == nil {
		s.rows, s.cells[r] = append(s.rows, r), map[string]string{}
	}
	if !slices.Contains(s.columns, column) {
		s.columns = append(s.columns, column)
	}
	s.cells[r][column] = cell
}

// String returns the table as Markdown, with the doors of each feature together.
func (s *sheet) String() string {
	firstRow := func(r row) int {
		return slices.IndexFunc(s.rows, func(other row) bool { return other.feature == r.feature })
	}
	var b strings.Builder
	fmt.Fprintf(&b, "| Feature | Through | %s |\n|---|---|%s\n", strings.Join(s.columns, " | "), strings.Repeat("---|", len(s.columns)))
	for _, r := range slices.SortedStableFunc(slices.Values(s.rows), func(a, b row) int { return firstRow(a) - firstRow(b) }) {
		fmt.Fprintf(&b, "| %s | %s |", r.feature, r.door)
		for _, column := range s.columns {
			fmt.Fprintf(&b, " %s |", s.cells[r][column])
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
