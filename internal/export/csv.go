package export

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/vuln"
)

type column struct {
	name  string
	value func(*cases.Case) string
}

// columns may grow at the end only, since scripts count them.
func columns() []column {
	return []column{
		{"id", func(c *cases.Case) string { return c.ID.String() }},
		{"kind", func(c *cases.Case) string { return string(c.Kind) }},
		{"state", func(c *cases.Case) string { return string(c.State) }},
		{"ref", func(c *cases.Case) string { return c.Ref }},
		{"title", func(c *cases.Case) string { return c.Title }},
		{"severity", func(c *cases.Case) string { return c.Severity.String() }},
		{"score", score},
		{"exploited", func(c *cases.Case) string { return strconv.FormatBool(c.Exploited) }},
		{"cwes", weaknesses},
		{"aliases", func(c *cases.Case) string { return strings.Join(c.Aliases, ", ") }},
		{"reasons", func(c *cases.Case) string { return strings.Join(cases.Lines(c.Reasons), "\n") }},
		{"disposition", ofDecision(func(d *cases.Decision) string { return d.Disposition.String() })},
		{"decided_by", ofDecision(func(d *cases.Decision) string { return string(d.By) })},
		{"decided_at", ofDecision(func(d *cases.Decision) string { return stamp(d.At) })},
		{"justification", ofDecision(justification)},
		{"owner", func(c *cases.Case) string { return c.Owner }},
		{"due", func(c *cases.Case) string { return stamp(c.Due) }},
		{"confidential", func(c *cases.Case) string { return strconv.FormatBool(c.Confidential) }},
		{"url", func(c *cases.Case) string { return c.URL }},
		{"created", func(c *cases.Case) string { return stamp(c.Created) }},
		{"updated", func(c *cases.Case) string { return stamp(c.Updated) }},
	}
}

func score(c *cases.Case) string {
	if c.Score == 0 {
		return ""
	}
	return strconv.FormatFloat(c.Score, 'f', 1, 64)
}

func weaknesses(c *cases.Case) string {
	switch {
	case c.CVE != nil:
		return vuln.JoinCWEs(c.CVE.CWEs)
	case c.Finding != nil:
		return vuln.JoinCWEs(c.Finding.CWEs)
	}
	return ""
}

func ofDecision(value func(*cases.Decision) string) func(*cases.Case) string {
	return func(c *cases.Case) string {
		if c.Decision == nil {
			return ""
		}
		return value(c.Decision)
	}
}

func justification(d *cases.Decision) string {
	if d.Justification == nil {
		return ""
	}
	return d.Justification.String()
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

type table struct {
	out     *csv.Writer
	columns []column
	row     []string
}

func startTable(w io.Writer, _ Subject) (encoder, error) {
	t := &table{out: csv.NewWriter(w), columns: columns()}
	for _, column := range t.columns {
		t.row = append(t.row, column.name)
	}
	return t, t.out.Write(t.row)
}

func (t *table) add(stored cases.JSON, account *Account) error {
	c, err := stored.Case()
	if err != nil {
		return err
	}
	for i, column := range t.columns {
		t.row[i] = escape.Cell(column.value(c))
	}
	account.Written++
	return t.out.Write(t.row)
}

func (t *table) finish(Account) error {
	t.out.Flush()
	return t.out.Error()
}
