package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"docket/internal/cases"
)

const (
	pageSize = 50
	// maxPage keeps an offset within what both databases take.
	maxPage = 1_000_000
)

// A listing is a view of the inbox, exactly as its URL holds it.
type listing struct {
	// Path is "" for the inbox.
	Path        string
	Search      string
	State, Kind string
	// Page counts from 0.
	Page int
}

func listingOf(params url.Values) listing {
	number, _ := strconv.Atoi(params.Get("page"))
	return listing{Search: params.Get("q"), State: params.Get("state"), Kind: params.Get("kind"), Page: min(max(number, 1), maxPage) - 1}
}

// query reads the listing as "docket inbox" reads its flags and arguments.
func (l listing) query() (q cases.Query, err error) {
	q, err = cases.ParseQuery(cmp.Or(l.State, string(cases.Open)), l.Kind, l.Search)
	q.Limit, q.Offset = pageSize, l.Page*pageSize
	return q, err
}

func (l listing) params() url.Values {
	params := url.Values{}
	for name, value := range map[string]string{"q": l.Search, "state": l.State, "kind": l.Kind} {
		if value != "" {
			params.Set(name, value)
		}
	}
	if l.Page > 0 {
		params.Set("page", strconv.Itoa(l.Page+1))
	}
	return params
}

// URL is the address of the listing.
func (l listing) URL() string { return address(cmp.Or(l.Path, "/"), l.params()) }

// caseURL is the address of a case at an index of the whole listing, from where
// the case's page finds its neighbours.
func (l listing) caseURL(id cases.ID, at int) string {
	l.Page = 0
	params := l.params()
	params.Set("at", strconv.Itoa(at))
	return address("/cases/"+id.String(), params)
}

func address(path string, params url.Values) string {
	if len(params) == 0 {
		return path
	}
	return path + "?" + params.Encode()
}

// A sheet is one page of a listing.
type sheet struct {
	Rows     []row
	Total    int
	TotalCut bool
	// First and Last number the rows from 1.
	First, Last int
	// Previous and Next are addresses, or "".
	Previous, Next string
	// Mixed is set when the rows may be in different states.
	Mixed bool
	// Reopens is set when some may be outside the inbox.
	Reopens bool
}

type row struct {
	*cases.Case
	Href string
	// Words are those to highlight, and Why is the first of the evidence.
	Words []string
	Why   string
}

func sheetOf(l listing, q cases.Query, found cases.Page) sheet {
	s := sheet{Reopens: q.State != cases.Open, Total: found.Total, TotalCut: found.TotalCut, First: q.Offset + 1, Last: q.Offset + len(found.Cases), Mixed: q.State == ""}
	var searched []string
	for _, term := range q.Terms {
		searched = append(searched, term.Words...)
	}
	for i, c := range found.Cases {
		r := row{Case: c, Href: l.caseURL(c.ID, q.Offset+i), Words: searched}
		switch {
		case c.Decision != nil:
			r.Why = ruling(c.Decision.Disposition)
		case c.Suggestion != nil && !c.Suggestion.Disposition.IsZero():
			r.Why = "suggested: " + ruling(c.Suggestion.Disposition)
		case len(c.Reasons) > 0 && c.Finding != nil && c.Finding.Tool != "" && len(c.Finding.Locations) > 0:
			// A scanner's results often differ in nothing else.
			where := c.Finding.Locations[0]
			r.Why = where + " · " + strings.TrimSuffix(c.Reasons[0].Text, ", at "+where)
		case len(c.Reasons) > 0:
			r.Why = c.Reasons[0].Text
		}
		s.Rows = append(s.Rows, r)
	}
	page := l.Page
	if page > 0 {
		l.Page = min(page-1, max(found.Total-1, 0)/pageSize)
		s.Previous = l.URL()
	}
	if len(found.Cases) > 0 && s.Last < found.Total {
		l.Page = page + 1
		s.Next = l.URL()
	}
	return s
}
