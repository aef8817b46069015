package web

import (
	"encoding/base64"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/escape"
	"docket/internal/web/auth"
)

const (
	flashCookie = "flash"
	// A browser drops a cookie of over 4 KiB.
	maxFlashText, maxFlashBack = 120, 1000
)

// A flash tells, on the next page only, what a form did.
type flash struct {
	Text string `json:"text"`
	// Sent and Unsent count the effects that were tried.
	Sent   int `json:"sent,omitzero"`
	Unsent int `json:"unsent,omitzero"`
	// Undo holds the handles of the cases that can be put back, and Back the page
	// on which they were.
	Undo []string `json:"undo,omitempty"`
	Back string   `json:"back,omitempty"`
}

func (s *Server) setFlash(w http.ResponseWriter, r *http.Request, f flash) {
	f.Text = escape.Truncate(f.Text, maxFlashText)
	if len(f.Back) > maxFlashBack {
		f.Back = "/"
	}
	if encoded, err := json.Marshal(f, jsontext.AllowInvalidUTF8(true)); err == nil {
		s.gate.SetCookie(w, r, flashCookie, base64.RawURLEncoding.EncodeToString(encoded), time.Minute)
	}
}

func (s *Server) takeFlash(w http.ResponseWriter, r *http.Request) (f flash) {
	value := s.gate.Cookie(r, flashCookie)
	if value == "" {
		return flash{}
	}
	s.gate.SetCookie(w, r, flashCookie, "", 0)
	encoded, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil || json.Unmarshal(encoded, &f) != nil {
		return flash{}
	}
	f.Back = auth.LocalPath(f.Back)
	return f
}
