package githubtest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const docsURL = "https://docs.github.com/rest"

// A call is a request being served. Its handler holds the server's lock.
type call struct {
	*http.Request
	server *Server
	body   []byte
	token  Token // zero for an anonymous call
	app    *App  // set for a call that an App signed as itself
	repo   *Repo // set under a repository's routes
}

// A reply is a response that has not been sent.
type reply struct {
	status int
	header http.Header
	body   []byte
}

type handler func(*call) reply

// An object is JSON on its way out. The fake shares no wire type with the
// client, so that a wrong name in one is not mirrored by the other.
type object map[string]any

func (s *Server) route(pattern string, handle handler) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client has gone
		}
		rep, delivery := s.serve(&call{Request: r, server: s, body: body}, handle)
		s.deliver(w, r, rep, delivery)
	})
}

// serve decides the reply to a call, and logs it.
func (s *Server) serve(c *call, handle handler) (reply, delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := c.authenticate()
	effect := s.effectOn(c)
	var rep reply
	switch {
	case effect.instead != nil:
		rep = effect.instead(c)
	case !known:
		rep = failure(http.StatusUnauthorized, "Bad credentials")
	default:
		rep = c.answer(handle)
	}
	rep = rep.with("Date", s.now().Format(http.TimeFormat))
	s.requests = append(s.requests, Request{
		Method: c.Method, Path: c.URL.Path, Query: c.URL.Query(), Header: c.Header.Clone(), Body: string(c.body),
		Login: c.token.Login, Status: rep.status, Time: s.now(),
	})
	return rep, effect.delivery
}

// answer applies the rules that hold on every endpoint.
func (c *call) answer(handle handler) reply {
	switch c.Header.Get("X-GitHub-Api-Version") {
	case "", "2022-11-28":
	default:
		return failure(http.StatusBadRequest, "The API version is not supported.")
	}
	quota := c.server.quotaOf(c.token.Login)
	switch {
	case c.UserAgent() == "":
		return failure(http.StatusForbidden, "Please make sure your request has a User-Agent header.")
	case quota.used >= quota.limit:
		return quota.exceeded()
	case c.Method != http.MethodGet && c.token.Login == "":
		return quota.stamp(unauthenticated())
	}
	rep := handle(c)
	if c.Method == http.MethodGet && rep.status == http.StatusOK {
		etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(rep.body))
		if rep = rep.with("ETag", etag); c.Header.Get("If-None-Match") == etag {
			rep.status, rep.body = http.StatusNotModified, nil
		}
	}
	if rep.status != http.StatusNotModified || c.token.Login == "" {
		quota.used++
	}
	return c.token.stamp(quota.stamp(rep))
}

func (s *Server) deliver(w http.ResponseWriter, r *http.Request, rep reply, how delivery) {
	if how == never {
		select {
		case <-r.Context().Done():
		case <-s.closed:
		}
	}
	if how == never || how == dropped {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), rep.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(rep.body)))
	w.WriteHeader(rep.status)
	// A write fails only if the client has gone.
	if how == halved {
		_, _ = w.Write(rep.body[:len(rep.body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(rep.body)
}

// decode reads the call's JSON body, and reports whether it could.
func (c *call) decode(into any) bool { return json.Unmarshal(c.body, into) == nil }

func (r reply) with(name, value string) reply {
	if r.header == nil {
		r.header = make(http.Header)
	}
	r.header.Set(name, value)
	return r
}

func respond[T object | []object](status int, value T) reply {
	body, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return reply{status: status, body: body}.with("Content-Type", "application/json; charset=utf-8")
}

func failure(status int, message string) reply {
	return respond(status, object{"message": message, "documentation_url": docsURL, "status": strconv.Itoa(status)})
}

func notFound() reply        { return failure(http.StatusNotFound, "Not Found") }
func unauthenticated() reply { return failure(http.StatusUnauthorized, "Requires authentication") }
func needsAdmin() reply {
	return failure(http.StatusForbidden, "Must have admin rights to Repository.")
}
func badJSON() reply { return failure(http.StatusBadRequest, "Problems parsing JSON") }

// invalid is a 422 about one field.
func invalid(resource, field, code string) reply {
	return invalidBecause(object{"resource": resource, "field": field, "code": code})
}

func invalidBecause(errors ...object) reply {
	return respond(http.StatusUnprocessableEntity, object{"message": "Validation Failed", "documentation_url": docsURL, "errors": errors})
}

// redirect sends a GET on with 301, and any other method with 307.
func (c *call) redirect(path string) reply {
	status, to := http.StatusTemporaryRedirect, c.server.URL+path
	if c.Method == http.MethodGet {
		status = http.StatusMovedPermanently
	}
	if c.URL.RawQuery != "" {
		to += "?" + c.URL.RawQuery
	}
	return respond(status, object{"message": "Moved Permanently", "url": to, "documentation_url": docsURL}).with("Location", to)
}

// orNull gives JSON's null for a zero value.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// stamp spells a time as GitHub does, and the zero time as null.
func stamp(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

func each[T any](items []T, render func(T) object) []object {
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i] = render(item)
	}
	return objects
}
