package web

import (
	"net/http"
	"slices"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/web/auth"
)

type briefPage struct {
	Case *cases.Case
	*desk.Briefing
}

// showBrief has a page of its own because it reads the repository, which the
// case's page should not wait for. That page fetches this one and takes it in.
func (s *Server) showBrief(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	file, err := s.desk.Show(r.Context(), who, r.PathValue("id"))
	if err != nil {
		return err
	}
	briefing, err := s.desk.Brief(r.Context(), who, file.Case)
	if err != nil {
		return err
	}
	if briefing == nil {
		return auth.ErrNotFound
	}
	statuses := cases.ClaimStatuses()
	slices.SortStableFunc(briefing.Claims, func(a, b cases.Claim) int {
		return slices.Index(statuses, a.Status) - slices.Index(statuses, b.Status)
	})
	return render(s, w, r, who, view{template: "brief", Title: "Brief on " + file.Label(), Section: "inbox"}, briefPage{file.Case, briefing})
}

// HasBrief reports whether the case has a brief to show.
func (p *casePage) HasBrief() bool { return desk.HasBrief(p.Case) }
