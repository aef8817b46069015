package web

import (
	"net/http"
	"slices"

	"docket/internal/cases"
	"docket/internal/desk"
)

// maxPreview is how many rows a card shows of a list that has a page of its own.
const maxPreview = 6

type overviewPage struct {
	*desk.Overview
	BacklogChart, ResponseChart chart
	// Change is how the backlog differs from a week ago.
	Change   int
	Timeline timeline
	Preview  []*cases.Effect
	Model    desk.ModelUsage
}

func (s *Server) showOverview(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	o, err := s.desk.Overview(r.Context(), who)
	if err != nil {
		return err
	}
	// A failing source comes first, since the inbox's warning leads here.
	slices.SortStableFunc(o.Sources, func(a, b *cases.Source) int { return min(len(b.LastError), 1) - min(len(a.LastError), 1) })
	today := len(o.Backlog) - 1
	p := overviewPage{
		Overview: o, Timeline: timelineOf(o.Disclosures, s.desk.Now()), BacklogChart: backlogChart(o.Backlog), ResponseChart: responseChart(o.Responses),
		Change: o.Backlog[today].Count - o.Backlog[today-7].Count, Preview: o.Effects[:min(len(o.Effects), maxPreview)],
	}
	if p.Model, err = s.desk.ModelUsage(r.Context(), who); err != nil {
		return err
	}
	return render(s, w, r, who, view{template: "overview", Title: "Overview", Section: "overview"}, p)
}
