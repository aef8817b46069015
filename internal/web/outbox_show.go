package web

import (
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
)

type outboxPage struct {
	Effects []*cases.Effect
	Total   int
	// Stopped is why nothing can be sent, or "".
	Stopped string
}

func (s *Server) showOutbox(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	effects, err := s.desk.Outbox(r.Context(), who, false)
	if err != nil {
		return err
	}
	p := outboxPage{Effects: effects[:min(len(effects), pageSize)], Total: len(effects)}
	paused, err := s.desk.Paused(r.Context())
	if err != nil {
		return err
	}
	if err := s.desk.Workspace().RequireTrust(); err != nil {
		p.Stopped = "nothing is sent, because " + err.Error()
	} else if paused {
		p.Stopped = desk.ErrPaused.Error()
	}
	return render(s, w, r, who, view{template: "outbox", Title: "Outbox", Section: "outbox"}, p)
}
