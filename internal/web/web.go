// Package web is the desk in a browser. Pages are rendered on the server from
// embedded templates, work without scripts, and load nothing from elsewhere.
//
// A handler reads its request, calls the desk and renders the result; the rules
// are the desk's, and package auth says who is asking. Files are named for a
// noun and a verb, and routes.go lists every route.
package web

import (
	"log/slog"
	"net/http"
	"sync"

	"docket/internal/desk"
	"docket/internal/web/auth"
)

// Options are what a server takes from its surroundings.
type Options struct {
	// Log receives the errors that a response does not explain.
	Log *slog.Logger
	// HTTP reaches the sign-in providers. It may be nil.
	HTTP *http.Client
}

// A Server answers every request of the web desk.
type Server struct {
	desk *desk.Desk
	gate *auth.Gate
	log  *slog.Logger
	// assets are prepared at the first request, and not at start-up.
	assets  func() *assets
	studies studies
}

// New returns the web desk of d.
func New(d *desk.Desk, opts Options) (*Server, error) {
	s := &Server{desk: d, log: opts.Log, assets: sync.OnceValue(loadAssets)}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	var err error
	if s.gate, err = auth.New(d, auth.Options{Routes: s.routes(), Fail: s.fail, HTTP: opts.HTTP}); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.gate.ServeHTTP(w, r) }

// Routes lists every route, with those of signing in.
func (s *Server) Routes() []auth.Route { return s.gate.Routes }
