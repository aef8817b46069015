package web

import (
	"net/http"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/desk"
)

type inboxPage struct {
	listing
	Sheet         sheet
	States, Kinds []tab
	Examples      []tab
	// Selected is the state that is listed, or "" for all.
	Selected cases.State
	// Problem is why the search cannot be read.
	Problem string
	// Failing counts the sources whose last reading failed.
	Failing int
}

// A tab is a link to a listing.
type tab struct {
	Label, Href string
	Count       int
	Current     bool
}

func (s *Server) showInbox(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	ctx, l := r.Context(), listingOf(r.URL.Query())
	v := view{template: "inbox", Title: "Inbox", Section: "inbox"}
	var p inboxPage
	var found cases.Page
	q, err := l.query()
	if err != nil {
		p.Problem, v.status = err.Error(), http.StatusBadRequest
	} else if found, err = s.desk.Inbox(ctx, who, q); err != nil {
		return err
	}
	tally, err := s.desk.Tally(ctx, who)
	if err != nil {
		return err
	}
	sources, err := s.desk.Standings(ctx, who)
	if err != nil {
		return err
	}
	p.listing, p.Sheet, p.Selected, p.Failing = l, sheetOf(l, q, found), q.State, failing(sources)
	p.States, p.Kinds, p.Examples = stateTabs(l, q, tally), kindTabs(l, q, tally), examples(l, who)
	return render(s, w, r, who, v, p)
}

func failing(sources []*cases.Source) (n int) {
	for _, source := range sources {
		if source.LastError != "" {
			n++
		}
	}
	return n
}

// without drops a field from the search, where it would overrule a tab.
func (l listing) without(field string) listing {
	words := slices.DeleteFunc(strings.Fields(l.Search), func(word string) bool { return strings.HasPrefix(strings.ToLower(word), field+":") })
	l.Search, l.Page = strings.Join(words, " "), 0
	return l
}

func stateTabs(l listing, q cases.Query, tally cases.Tally) (tabs []tab) {
	l = l.without("state")
	for _, state := range append(cases.States(), "") {
		if l.State = string(state); state == "" {
			l.State = "all"
		}
		tabs = append(tabs, tab{sentence(l.State), l.URL(), tally.Count(q.Kind, state), state == q.State})
	}
	return tabs
}

func kindTabs(l listing, q cases.Query, tally cases.Tally) []tab {
	l = l.without("kind")
	l.Kind = ""
	tabs := []tab{{"All kinds", l.URL(), tally.Count("", q.State), q.Kind == ""}}
	for _, kind := range cases.Kinds() {
		if l.Kind = string(kind); tally.Count(kind, "") > 0 || kind == q.Kind {
			tabs = append(tabs, tab{kindName(kind), l.URL(), tally.Count(kind, q.State), kind == q.Kind})
		}
	}
	return tabs
}

func examples(l listing, who desk.Person) (tabs []tab) {
	mine := "owner:" + string(who.Name)
	if strings.Contains(mine, " ") {
		mine = `owner:"` + string(who.Name) + `"`
	}
	l.Page = 0
	for _, search := range []string{"severity:high", "is:exploited", "is:overdue", mine, "owner:none", `"path traversal"`, "inject* -sql", "cwe:78"} {
		l.Search = search
		tabs = append(tabs, tab{Label: search, Href: l.URL()})
	}
	return tabs
}
