package web

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/desk"
	"docket/internal/redact"
	"docket/internal/web/auth"
)

// fail answers an error: to a program as {"error": "..."}, and to a person as a page.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, _ desk.Person, err error) {
	status, message := s.explain(r, err)
	if !strings.HasPrefix(r.URL.Path, "/api/") && r.URL.Path != "/metrics" {
		http.Error(w, message, status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, map[string]string{"error": message}, jsontext.AllowInvalidUTF8(true))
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
