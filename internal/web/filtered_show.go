package web

import (
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
)

const sampleSize = 3

type filteredPage struct {
	desk.Audit
	Sheet sheet
}

func (s *Server) showFiltered(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	l := listing{Path: "/filtered", State: string(cases.Filtered), Page: listingOf(r.URL.Query()).Page}
	q, err := l.query()
	if err != nil {
		return err
	}
	found, err := s.desk.Inbox(r.Context(), who, q)
	if err != nil {
		return err
	}
	audit, err := s.desk.Audit(r.Context(), who, sampleSize)
	if err != nil {
		return err
	}
	return render(s, w, r, who, view{template: "filtered", Title: "Filtered", Section: "filtered"}, filteredPage{audit, sheetOf(l, q, found)})
}
