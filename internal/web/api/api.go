// Package api is the desk for programs: JSON under /api/v1/, and Prometheus
// metrics. Its routes join those of the pages, behind the same gate.
//
// A handler reads its request and calls the desk, which holds every rule.
// openapi.yml is the contract, and the tests hold each route and response to it.
package api

import (
	_ "embed"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/web/auth"
)

//go:embed openapi.yml
var contract []byte

type server struct {
	desk     *desk.Desk
	contract func() ([]byte, error)
}

// Routes returns the routes of a desk's API. Packets are the same for a program
// as for a browser, so the pages lend their handler.
func Routes(d *desk.Desk, showPacket auth.Handler) []auth.Route {
	s := &server{desk: d, contract: sync.OnceValues(func() ([]byte, error) { return yaml.YAMLToJSON(contract) })}
	read := func(path string, handle auth.Handler) auth.Route {
		return auth.Route{Pattern: "GET " + path, Role: cases.Viewer, Handle: handle}
	}
	change := func(path string, handle auth.Handler) auth.Route {
		return auth.Route{Pattern: "POST " + path, Role: cases.Triager, Handle: handle}
	}
	return []auth.Route{
		read("/api/v1/openapi.json", answer(s.showContract)),
		read("/api/v1/cases", answer(s.listCases)),
		read("/api/v1/cases/{id}", answer(s.showCase)),
		read("/api/v1/counts", answer(s.countCases)),
		read("/api/v1/outbox", answer(s.listOutbox)),
		read("/api/v1/sources", answer(s.listSources)),
		read("/api/v1/scope", answer(s.judge)),
		read("/api/v1/packets/{format}", showPacket),
		read("/api/v1/export", Export(d)),
		read("/metrics", s.showMetrics),

		change("/api/v1/cases/{id}/decide", onCase(s, s.decide)),
		change("/api/v1/cases/{id}/reopen", onCase(s, s.reopen)),
		change("/api/v1/cases/{id}/justify", onCase(s, s.justify)),
		change("/api/v1/cases/{id}/note", onCase(s, s.note)),
		change("/api/v1/cases/{id}/assign", onCase(s, s.assign)),
		change("/api/v1/cases/{id}/due", onCase(s, s.setDue)),
		change("/api/v1/cases/{id}/approve", onCase(s, s.approve)),
		change("/api/v1/cases/{id}/override", onCase(s, s.override)),
		change("/api/v1/cases/{id}/reject", onCase(s, s.reject)),
		change("/api/v1/cases/{id}/reply", onCase(s, s.reply)),
		change("/api/v1/decisions", answer(s.decideMany)),
		change("/api/v1/outbox/{id}/send", onEffect(d.Release)),
		change("/api/v1/outbox/{id}/discard", onEffect(d.Discard)),
	}
}

// answer returns the handler that sends a question's result as JSON.
func answer[T any](ask func(*http.Request, desk.Person) (T, error)) auth.Handler {
	return func(w http.ResponseWriter, r *http.Request, who desk.Person) error {
		result, err := ask(r, who)
		if err != nil {
			return err
		}
		body, err := json.Marshal(result, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n')) // a client that has gone needs no answer
		return nil
	}
}

func (s *server) showContract(*http.Request, desk.Person) (jsontext.Value, error) {
	return s.contract()
}
