package web

import (
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
)

type outboxPage struct {
	Effects []*cases.Effect
	Total   int
	// Untrusted is why nothing can be sent, or "".
	Untrusted string
}

func (s *Server) showOutbox(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	effects, err := s.desk.Outbox(r.Context(), who, false)
	if err != nil {
		return err
	}
	p := outboxPage{Effects: effects[:min(len(effects), pageSize)], Total: len(effects)}
	if err := s.desk.Workspace().RequireTrust(); err != nil {
		p.Untrusted = err.Error()
	}
	return render(s, w, r, who, view{template: "outbox", Title: "Outbox", Section: "outbox"}, p)
}
