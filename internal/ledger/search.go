package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// maxCounted is where a search stops counting its matches, so that a very
// common word costs no more than a rare one.
const maxCounted = 10_000

// List returns a page of the cases that match, most urgent first.
func (r Reader) List(ctx context.Context, q cases.Query) (cases.Page, error) {
	var page cases.Page
	for c, err := range r.Each(ctx, q) {
		if err != nil {
			return cases.Page{}, fmt.Errorf("ledger: list cases: %w", err)
		}
		page.Cases = append(page.Cases, c)
	}
	if n := len(page.Cases); (q.Limit == 0 || n < q.Limit) && (n > 0 || q.Offset == 0) {
		page.Total = q.Offset + n
		return page, nil
	}

	s := r.selection(q)
	if s.tallied {
		tally, err := r.Tally(ctx, q.PublicOnly)
		page.Total = tally.Count(q.Kind, q.State)
		return page, err
	}
	limit := q.Offset + q.Limit + maxCounted
	n, err := first(ctx, r.db, scanValue[int], `SELECT COUNT(*) FROM (`+s.sql()+` LIMIT `+s.bind(limit+1)+`) AS matches`, s.args...)
	if err != nil {
		return cases.Page{}, fmt.Errorf("ledger: count matches: %w", err)
	}
	page.Total, page.TotalCut = min(n, limit), n > limit
	return page, nil
}

// Each yields the cases that match, most urgent first, without holding them all
// in memory. Inside a [Tx], nothing else may run until it has ended.
func (r Reader) Each(ctx context.Context, q cases.Query) iter.Seq2[*cases.Case, error] {
	return matches(ctx, r, q, scanDoc[cases.Case])
}

// EachJSON is [Reader.Each] without the decoding, which is most of its cost.
func (r Reader) EachJSON(ctx context.Context, q cases.Query) iter.Seq2[cases.JSON, error] {
	return matches(ctx, r, q, func(rows *sql.Rows) (cases.JSON, error) { return scanValue[[]byte](rows) })
}

func matches[T any](ctx context.Context, r Reader, q cases.Query, scan func(*sql.Rows) (T, error)) iter.Seq2[T, error] {
	s := r.selection(q)
	return stream(ctx, r.db, scan, `SELECT doc FROM cases WHERE place IN (`+s.page(q)+`) ORDER BY place`, s.args...)
}

// IDs returns the ids of the cases that match, most urgent first.
func (r Reader) IDs(ctx context.Context, q cases.Query) ([]cases.ID, error) {
	s := r.selection(q)
	places, err := all(ctx, r.db, scanValue[place], s.page(q), s.args...)
	if err != nil {
		return nil, fmt.Errorf("ledger: list cases: %w", err)
	}
	ids := make([]cases.ID, len(places))
	for i, p := range places {
		ids[i] = cases.ID(idField.get(p))
	}
	return ids, nil
}

// A selection is a query for the places of matching cases.
type selection struct {
	table, column string
	conditions    []string
	args          []any
	// tallied is set when the tallies can count the matches.
	tallied bool
}

func (r Reader) selection(q cases.Query) *selection {
	s := &selection{table: "cases", column: "cases.place"}
	if len(q.Terms) > 0 {
		s.table, s.column = "case_search", "case_search.rowid"
		s.where(r.dialect.match(clipped(q.Terms...), clipped(q.Excluded...), s.bind))
	}
	r.filter(s, q)
	s.tallied = len(s.conditions) == 0

	low, high := place(0), place(math.MaxInt64)
	if q.State != "" {
		low, high = stateField.put(stateIndex(q.State)), stateField.put(stateIndex(q.State)+1)
		if q.Overdue { // those come first in their state
			high = low + onTimeField.put(1)
		}
	}
	s.where(s.column + " >= " + s.bind(low) + " AND " + s.column + " < " + s.bind(high))
	switch {
	case q.Kind != "" && len(q.Terms) == 0:
		s.where("kind = " + s.bind(q.Kind))
	case q.Kind != "":
		s.whereField(kindField, "=", kindIndex(q.Kind))
	}
	if q.PublicOnly {
		s.whereField(confidentialField, "=", 0)
	}
	return s
}

// filter adds the conditions that the tallies know nothing of.
func (r Reader) filter(s *selection, q cases.Query) {
	if q.MinSeverity != vuln.Unknown {
		s.whereField(severityField, "<=", severityIndex(q.MinSeverity))
		s.whereField(severityField, "<>", severityIndex(vuln.Unknown))
	}
	if q.Exploited {
		s.whereField(unexploitedField, "=", 0)
	}
	if q.Overdue {
		s.whereField(onTimeField, "=", 0)
	}
	if q.Owner != "" {
		s.where(s.column + " IN (SELECT place FROM cases WHERE owner = " + s.bind(folded(q.Owner)) + ")")
	}
	if q.Unowned {
		s.where(r.dialect.unowned(s.column))
	}
	if len(q.Terms) > 0 {
		return // their match has the excluded ones too
	}
	for _, term := range q.Excluded {
		s.where(r.dialect.lacks(s.column, r.dialect.match(clipped(term), nil, s.bind)))
	}
}

func (s *selection) bind(value any) string {
	s.args = append(s.args, value)
	return "$" + strconv.Itoa(len(s.args))
}

func (s *selection) where(condition string) { s.conditions = append(s.conditions, condition) }

func (s *selection) whereField(f field, operator string, value int) {
	s.where(f.in(s.column) + " " + operator + " " + strconv.Itoa(value))
}

func (s *selection) sql() string {
	return "SELECT " + s.column + " FROM " + s.table + " WHERE " + strings.Join(s.conditions, " AND ")
}

func (s *selection) page(q cases.Query) string {
	limit := q.Limit
	if limit == 0 {
		limit = math.MaxInt32
	}
	return s.sql() + " ORDER BY " + s.column + " LIMIT " + s.bind(limit) + " OFFSET " + s.bind(q.Offset)
}
