// Package feedtest is a fake of the public vulnerability feeds, for tests. One
// server answers at the real paths of the NVD's API and bulk files, the OSV
// bucket, the KEV catalog and the EPSS scores, so that its URL can be the base
// URL of every source.
package feedtest

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"docket/internal/vuln"
)

// Options configure a fake. The zero value is a willing server.
type Options struct {
	// Now defaults to [time.Now].
	Now func() time.Time
	// APIKey is the one key that the NVD API accepts. None is needed.
	APIKey string
	// RateLimit has the NVD API refuse more than 5 requests in 30 seconds, or
	// 50 with the key. Sources do not pace themselves on loopback.
	RateLimit bool
	// PageSize lowers the NVD API's 2,000 results a page.
	PageSize int
}

// A Server holds the feeds' content, which may be changed while it serves.
type Server struct {
	// URL is set by [Start].
	URL string

	options Options
	routes  *http.ServeMux

	mu         sync.Mutex
	cves       []CVE // in the order first put, which is the API's
	advisories map[string]Advisory
	archived   map[string]Advisory // nil while all.zip is current
	exploited  []vuln.Exploited
	forecasts  []vuln.EPSS
	nvdCalls   []time.Time
	faults     []plannedFault
	requests   []*http.Request
}

// Start serves a new fake on loopback until the test ends.
func Start(t testing.TB, o Options) *Server {
	t.Helper()
	s := New(o)
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// New returns a fake that listens nowhere, to be used as a handler.
func New(o Options) *Server {
	if o.Now == nil {
		o.Now = time.Now
	}
	s := &Server{options: o, routes: http.NewServeMux(), advisories: map[string]Advisory{}}
	s.routes.HandleFunc("GET /rest/json/cves/2.0", s.serveNVD)
	s.routes.HandleFunc("GET /feeds/json/cve/2.0/{file}", s.serveBulk)
	s.routes.HandleFunc("GET /osv-vulnerabilities/{file}", s.serveOSV)
	s.routes.HandleFunc("GET /osv-vulnerabilities/{ecosystem}/{file}", s.serveOSV)
	s.routes.HandleFunc("GET /sites/default/files/feeds/known_exploited_vulnerabilities.json", s.serveKEV)
	s.routes.HandleFunc("GET /{file}", s.serveEPSS)
	return s
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Date", s.options.Now().UTC().Format(http.TimeFormat))
	s.admit(r)(w, r, s.answer)
}

// admit logs a request, and returns the fault that it is to meet.
func (s *Server) admit(r *http.Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	for i, planned := range s.faults {
		if strings.Contains(r.URL.Path, planned.pathPart) {
			s.faults = slices.Delete(s.faults, i, i+1)
			return planned.fault
		}
	}
	return Pass()
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes.ServeHTTP(w, r)
}

// Requests returns the requests so far whose path contains pathPart.
func (s *Server) Requests(pathPart string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool {
		return !strings.Contains(r.URL.Path, pathPart)
	})
}

// A Fault answers one request in the fake's place. It may call on the sound
// answer, and change the fake's content.
type Fault func(w http.ResponseWriter, r *http.Request, sound http.HandlerFunc)

type plannedFault struct {
	pathPart string
	fault    Fault
}

// Inject has each of the next requests whose path contains pathPart meet one of
// the faults, in order. A source gives up after five in a row.
func (s *Server) Inject(pathPart string, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, fault := range faults {
		s.faults = append(s.faults, plannedFault{pathPart, fault})
	}
}

// Always repeats a fault more often than a source tries.
func Always(fault Fault) []Fault { return slices.Repeat([]Fault{fault}, 100) }

// Heal drops the faults that have yet to be met.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// Pass lets a request through, so that a later one meets the next fault.
func Pass() Fault { return Before(func() {}) }

// Before calls change, and then answers soundly.
func Before(change func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, sound http.HandlerFunc) {
		change()
		sound(w, r)
	}
}

// Status answers with a status code, and a Retry-After unless that is 0.
func Status(code int, retryAfter time.Duration) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		if retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
		}
		w.WriteHeader(code)
	}
}

// Body answers 200 with other content, as a proxy's error page does.
func Body(content string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { send(w, []byte(content)) }
}

// CutOff sends half of the answer as if that were all.
func CutOff() Fault { return half(false) }

// Hangup promises the whole answer, and closes the connection after half.
func Hangup() Fault { return half(true) }

// Stall sends half of the answer, and then nothing until the client leaves.
func Stall() Fault {
	return func(w http.ResponseWriter, r *http.Request, sound http.HandlerFunc) {
		half(true)(w, r, sound)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func half(promiseWhole bool) Fault {
	return func(w http.ResponseWriter, r *http.Request, sound http.HandlerFunc) {
		whole := httptest.NewRecorder()
		sound(whole, r)
		maps.Copy(w.Header(), whole.Header())
		if !promiseWhole {
			w.Header().Del("Content-Length")
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	}
}

// send ignores errors, since a client may leave when it likes.
func send(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
}

// An object is a JSON object under construction.
type object map[string]any

func (o object) encode() jsontext.Value {
	text, err := json.Marshal(o, json.Deterministic(true))
	must(err)
	return text
}

func pack(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	must(err)
	must(w.Close())
	return packed.Bytes()
}

// must panics on what only a mistake in a test can cause.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("feedtest: %w", err))
	}
}
