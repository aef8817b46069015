package web

import (
	"html/template"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/desk"
	"docket/internal/redact"
	"docket/internal/web/auth"
)

// fail answers an error: to a program as {"error": "..."}, and to a person as a page.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, who desk.Person, err error) {
	status, message := s.explain(r, err)
	if !strings.HasPrefix(r.URL.Path, "/api/") && r.URL.Path != "/metrics" {
		s.showProblem(w, r, who, status, message)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, map[string]string{"error": message}, jsontext.AllowInvalidUTF8(true))
}

// A doorstep is the page of someone who is not signed in. They may load nothing
// more, so it carries its style inside.
type doorstep struct {
	Style   template.CSS
	Message string
	Ways    []auth.Way
	// Then is where they were going.
	Then string
}

type problem struct {
	Status  int
	Message string
}

func (s *Server) showProblem(w http.ResponseWriter, r *http.Request, who desk.Person, status int, message string) {
	var err error
	if who.Name != "" {
		err = render(s, w, r, who, view{template: "problem", Title: http.StatusText(status), status: status}, problem{status, message})
	} else {
		assets := s.assets()
		page := doorstep{Style: assets.style, Ways: s.gate.Ways(), Then: "/"}
		if page.Message = strings.TrimPrefix(message, desk.ErrStranger.Error()); page.Message == "" && r.Method == http.MethodGet {
			page.Then = r.URL.RequestURI()
		}
		page.Message = strings.TrimPrefix(page.Message, ": ")
		w.Header().Set("Content-Security-Policy", auth.Policy+" "+assets.styleHash)
		err = write(w, status, assets.pages["signin"], "doorstep", page)
	}
	if err != nil {
		http.Error(w, message, status)
	}
}

// explain keeps the cause of a failure that is not the asker's for the log.
func (s *Server) explain(r *http.Request, err error) (status int, message string) {
	status, message = auth.Status(err), redact.Secrets(err.Error())
	if status < http.StatusInternalServerError {
		return status, message
	}
	if r.Context().Err() == nil || status != http.StatusServiceUnavailable {
		s.log.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "error", message)
	}
	switch status {
	case http.StatusBadGateway:
		return status, "the sign-in provider failed; the server's log has the cause"
	case http.StatusServiceUnavailable:
		return status, "that took too long; try again"
	}
	return status, "something went wrong; the server's log has the cause"
}
