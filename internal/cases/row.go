package cases

import (
	"time"

	"docket/internal/vuln"
)

// A Row is a case as lists give it to programs.
type Row struct {
	ID       ID            `json:"id"`
	Kind     Kind          `json:"kind"`
	State    State         `json:"state"`
	Ref      string        `json:"ref"`
	Aliases  []string      `json:"aliases,omitempty"`
	Title    string        `json:"title"`
	Severity vuln.Severity `json:"severity"`
	Score    float64       `json:"score,omitzero"`
	Reasons  []string      `json:"reasons"`

	Shape        string      `json:"shape,omitempty"`
	Disposition  Disposition `json:"disposition,omitzero"`
	Exploited    bool        `json:"exploited,omitzero"`
	Rejected     bool        `json:"rejected,omitzero"`
	Confidential bool        `json:"confidential,omitzero"`
	Owner        string      `json:"owner,omitempty"`
	Due          time.Time   `json:"due,omitzero"`
	Overdue      bool        `json:"overdue,omitzero"`
	URL          string      `json:"url,omitempty"`
	Version      int         `json:"version"`
	Updated      time.Time   `json:"updated"`
}

// Row returns the case's entry for a list.
func (c *Case) Row() Row {
	row := Row{
		ID: c.ID, Kind: c.Kind, State: c.State, Ref: c.Ref, Aliases: c.Aliases, Title: c.Title,
		Severity: c.Severity, Score: c.Score, Reasons: Lines(c.Reasons),
		Exploited: c.Exploited, Confidential: c.Confidential,
		Owner: c.Owner, Due: c.Due, Overdue: c.Overdue, URL: c.URL, Version: c.Version, Updated: c.Updated,
	}
	if c.Decision != nil {
		row.Disposition = c.Decision.Disposition
	}
	if c.CVE != nil {
		row.Shape, row.Rejected = c.CVE.Shape, c.CVE.Rejected
	}
	return row
}

// Rows returns the entries of several cases.
func Rows(list []*Case) []Row {
	rows := make([]Row, len(list))
	for i, c := range list {
		rows[i] = c.Row()
	}
	return rows
}

// A Listing is a [Page] as programs get it.
type Listing struct {
	Cases    []Row `json:"cases"`
	Total    int   `json:"total"`
	TotalCut bool  `json:"total_cut,omitzero"`
	// NextOffset is zero after the last match.
	NextOffset int `json:"next_offset,omitzero"`
}

// Listing returns the page, which answers q, for a program.
func (p Page) Listing(q Query) Listing {
	l := Listing{Cases: Rows(p.Cases), Total: p.Total, TotalCut: p.TotalCut}
	if next := q.Offset + len(p.Cases); next < p.Total {
		l.NextOffset = next
	}
	return l
}

// Matches returns the words that the case's evidence rests on, for highlighting.
func (c *Case) Matches() []string {
	var words []string
	for _, reason := range c.Reasons {
		words = append(words, reason.Matches...)
	}
	return words
}
