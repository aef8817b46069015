// Package githubtest is a fake of GitHub's REST API on loopback, for tests and
// benchmarks.
//
// The fake keeps state: what a client writes, it can read back, and so can the
// test. It checks tokens and access, pages by Link, answers ETags, counts
// quota and redirects after renames, as GitHub does.
//
//	hub := githubtest.New(t)
//	token := hub.AddUser("maintainer")
//	repo := hub.AddRepo("acme/gateway").Grant("maintainer", githubtest.Admin)
//	repo.AddIssue(githubtest.Issue{Title: "Crash on start", Author: "reporter"})
//	hub.Inject(githubtest.Fault{Method: "POST", Path: "/repos/*/*/issues", Times: 1, Effect: githubtest.DropReply()})
//	client := hub.Client(token) // or give hub.URL and the token to a program
//
// All methods are safe for concurrent use. Those that set up or inspect panic
// when they name something that does not exist, which is a mistake in the test.
package githubtest

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"docket/internal/github"
)

// A Server is one fake GitHub.
type Server struct {
	// URL is the base URL of the API.
	URL string

	http   *httptest.Server
	mux    *http.ServeMux
	closed chan struct{}
	close  sync.Once

	mu       sync.Mutex
	clock    func() time.Time
	skipped  time.Duration
	lastID   int64
	pageSize int
	users    map[string]int64
	tokens   map[string]*Token
	quotas   map[string]*quota
	apps     []*App
	repos    []*Repo
	byName   map[string]*Repo // by [nameKey] each name, present or former
	global   map[string]globalEntry
	faults   []*Fault
	requests []Request
}

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	s := Start()
	t.Cleanup(s.Close)
	return s
}

// Start starts a server outside a test. The caller must close it.
func Start() *Server {
	s := &Server{
		mux:      http.NewServeMux(),
		closed:   make(chan struct{}),
		clock:    time.Now,
		pageSize: 100,
		users:    make(map[string]int64),
		tokens:   make(map[string]*Token),
		quotas:   make(map[string]*quota),
		byName:   make(map[string]*Repo),
		global:   make(map[string]globalEntry),
	}
	s.route("/", func(*call) reply { return notFound() })
	s.routeAccounts()
	s.routeRepos()
	s.routeIssues()
	s.routePulls()
	s.routeFiles()
	s.routeAdvisories()
	s.routeApps()
	s.route("GET /advisories", listGlobal)
	s.http = httptest.NewServer(s.mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server. Its address then refuses connections, and its state
// can still be inspected.
func (s *Server) Close() {
	s.close.Do(func() {
		close(s.closed)
		s.http.Close()
	})
}

// Options returns a client's options for this server. They use its clock, so
// the client's waits take no real time. An empty token is anonymous.
func (s *Server) Options(token string) github.Options {
	return github.Options{BaseURL: s.URL, Token: token, HTTP: s.http.Client(), Now: s.Now, Sleep: s.Sleep}
}

// Client returns a client with [Server.Options].
func (s *Server) Client(token string) *github.Client {
	client, err := github.New(s.Options(token))
	if err != nil {
		panic(err)
	}
	return client
}

// SetClock replaces the real clock, which the server follows at first.
func (s *Server) SetClock(now func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock, s.skipped = now, 0
}

// Now returns the server's time.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clock().Add(s.skipped)
}

// Advance moves the server's time forward.
func (s *Server) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skipped += d
}

// Sleep advances the server's time instead of waiting.
func (s *Server) Sleep(ctx context.Context, d time.Duration) error {
	s.Advance(d)
	return ctx.Err()
}

// now is the time as GitHub records it, in whole seconds.
func (s *Server) now() time.Time { return s.clock().Add(s.skipped).UTC().Truncate(time.Second) }

// SetPageSize caps pages below GitHub's 100, so that short lists are paged.
func (s *Server) SetPageSize(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pageSize = n
}

func (s *Server) nextID() int64 {
	s.lastID++
	return 1000 + s.lastID
}

// A Request is an entry in the server's log.
type Request struct {
	Method string
	Path   string
	Query  url.Values
	Header http.Header
	Body   string
	// Login is who the token belongs to, or "" without a valid one.
	Login string
	// Status is that of the reply, even one that was then cut or dropped. It
	// is 0 for a request that was left hanging.
	Status int
	Time   time.Time
}

func (r Request) String() string { return fmt.Sprintf("%s %s %d", r.Method, r.Path, r.Status) }

// Requests returns the log of requests, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Writes returns the logged requests that are not GETs, failed ones included.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.Method == http.MethodGet })
}

// ClearRequests empties the log.
func (s *Server) ClearRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}
