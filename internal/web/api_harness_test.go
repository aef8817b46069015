package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/desk"
)

// A contract is the OpenAPI document that a site serves.
type contract struct {
	site *site
	doc  *openapi3.T
	// mux finds the operation of a request.
	mux *http.ServeMux
	// met holds the operations that have succeeded.
	met map[string]bool
}

func (s *site) contract() *contract {
	s.t.Helper()
	served := s.bearer(s.grant(desk.Token, "reader", cases.Viewer, false)).get("/api/v1/openapi.json").want(http.StatusOK)
	doc, err := openapi3.NewLoader().LoadFromData([]byte(served.body))
	s.check(err)
	s.check(doc.Validate(s.t.Context()))
	// Clients must allow for new fields, but here each must be documented.
	for _, schema := range doc.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.WithoutAdditionalProperties()
		}
	}
	c := &contract{site: s, doc: doc, mux: http.NewServeMux(), met: map[string]bool{}}
	for _, operation := range c.operations() {
		c.mux.Handle(operation, http.NotFoundHandler())
	}
	return c
}

// operations lists them as patterns of routes.
func (c *contract) operations() (patterns []string) {
	for path, item := range c.doc.Paths.Map() {
		for method := range item.Operations() {
			patterns = append(patterns, method+" "+path)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// A program calls the API, and holds each exchange to the contract.
type program struct {
	*contract
	token string
}

func (c *contract) program(role cases.Role, confidential bool) *program {
	return &program{c, c.site.grant(desk.Token, "script", role, confidential).Reveal()}
}

func (p *program) get(path string) reply {
	p.site.t.Helper()
	return p.call(http.MethodGet, path, "")
}

func (p *program) post(path, body string) reply {
	p.site.t.Helper()
	return p.call(http.MethodPost, path, body)
}

func (p *program) call(method, path, body string) reply {
	s := p.site
	s.t.Helper()
	if path != "/metrics" {
		path = "/api/v1" + path
	}
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	s.check(err)
	r.Header.Set("Authorization", "Bearer "+p.token)
	if body != "" {
		r.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(r)
	s.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	s.check(err)
	got := reply{t: s.t, status: response.StatusCode, header: response.Header, url: r.URL, body: string(text)}
	r.Body, err = r.GetBody()
	s.check(err)
	p.hold(r, got)
	return got
}

// hold requires a documented response, and of a request that succeeded, a documented form.
func (c *contract) hold(r *http.Request, got reply) {
	t := c.site.t
	t.Helper()
	c.mux.ServeHTTP(httptest.NewRecorder(), r) // fills in the pattern and the path's values
	_, path, _ := strings.Cut(r.Pattern, " ")
	item := c.doc.Paths.Value(path)
	operation := item.GetOperation(r.Method)
	documented := operation.Responses.Status(got.status)
	if documented == nil {
		t.Fatalf("%s gave the undocumented status %d: %s", r.URL, got.status, got.body)
	}
	mediaType := got.header.Get("Content-Type")
	if documented.Value.Content.Get(mediaType) == nil {
		t.Errorf("%s gave the undocumented type %q", r.URL, mediaType)
	}
	request := &openapi3filter.RequestValidationInput{
		Request:    r,
		PathParams: map[string]string{"id": r.PathValue("id"), "format": r.PathValue("format")},
		Route:      &routers.Route{Spec: c.doc, Path: path, PathItem: item, Method: r.Method, Operation: operation},
		Options:    &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if got.status == http.StatusOK {
		c.met[r.Pattern] = true
		c.site.check(openapi3filter.ValidateRequest(t.Context(), request))
	}
	c.site.check(openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: got.status, Header: got.header, Body: io.NopCloser(strings.NewReader(got.body)),
		Options: &openapi3filter.Options{ExcludeResponseBody: mediaType != "application/json"},
	}))
}

func decoded[T any](t *testing.T, r reply) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.want(http.StatusOK).body), &value); err != nil {
		t.Fatal(err)
	}
	return value
}
