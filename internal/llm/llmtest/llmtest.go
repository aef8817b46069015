// Package llmtest is a fake model on loopback. It speaks the protocols of all
// three HTTP runners, and says what a test tells it to.
package llmtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

// Tokens is what the fake charges for each answer.
const Tokens = 1000

// A Request is one question that the fake was asked.
type Request struct {
	Path, Model string
	Header      http.Header
	// Prompt joins all the text of the question.
	Prompt string
}

// A Server is one fake model. Its methods are safe for concurrent use.
type Server struct {
	// URL is the base URL for every runner.
	URL string

	server   *httptest.Server
	mu       sync.Mutex
	answer   func(Request) string
	failures []int
	requests []Request
}

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	s := Start()
	t.Cleanup(s.Close)
	return s
}

// Start starts a server outside a test. The caller must close it.
func Start() *Server {
	s := &Server{answer: func(Request) string { return "" }}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// Say makes text the answer to every question.
func (s *Server) Say(text string) { s.Answer(func(Request) string { return text }) }

// Answer makes a function answer the questions. It may be called concurrently.
func (s *Server) Answer(answer func(Request) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Fail answers the next requests with these statuses, asks for no wait, and
// echoes the credential that it was sent.
func (s *Server) Fail(statuses ...int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = statuses
}

// Requests returns the questions so far, failed ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model, System, Prompt string
		MaxTokens             int `json:"max_tokens"`
		Messages              []struct{ Content string }
	}
	if err := json.UnmarshalRead(r.Body, &body, json.MatchCaseInsensitiveNames(true)); err != nil || body.Model == "" {
		fail(w, http.StatusBadRequest, "want JSON with a model")
		return
	}
	request := Request{Path: r.URL.Path, Model: body.Model, Header: r.Header, Prompt: body.System + body.Prompt}
	for _, message := range body.Messages {
		request.Prompt += "\n" + message.Content
	}
	answer, status := s.take(request)
	switch {
	case status != 0:
		fail(w, status, "no answer for "+r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"))
	case r.URL.Path == "/v1/messages" && (body.MaxTokens == 0 || r.Header.Get("Anthropic-Version") == ""):
		fail(w, http.StatusBadRequest, "max_tokens and anthropic-version are required")
	case r.URL.Path == "/v1/messages":
		fmt.Fprintf(w, `{"type":"message","role":"assistant","model":%s,"content":[{"type":"text","text":%s}],`+
			`"stop_reason":"end_turn","usage":{"input_tokens":%d,"output_tokens":1}}`, quote(body.Model), quote(answer(request)), Tokens-1)
	case r.URL.Path == "/chat/completions":
		fmt.Fprintf(w, `{"object":"chat.completion","model":%s,"choices":[{"index":0,"message":{"role":"assistant","content":%s},`+
			`"finish_reason":"stop"}],"usage":{"total_tokens":%d}}`, quote(body.Model), quote(answer(request)), Tokens)
	case r.URL.Path == "/v1/assess":
		_, _ = io.WriteString(w, answer(request))
	default:
		fail(w, http.StatusNotFound, "no such route")
	}
}

func (s *Server) take(request Request) (answer func(Request) string, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.failures) > 0 {
		status, s.failures = s.failures[0], s.failures[1:]
	}
	return s.answer, status
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Retry-After", "0")
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","message":%s}}`, quote(message))
}

func quote(text string) string {
	encoded, err := json.Marshal(text)
	if err != nil {
		panic("llmtest: " + strconv.Quote(text) + " is not UTF-8")
	}
	return string(encoded)
}
