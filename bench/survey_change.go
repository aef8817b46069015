package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// A change is one thing that a person does, as each door takes it; a door that
// lacks it is left empty. In each, {id} stands for what is changed.
type change struct {
	feature string
	// command is docket's arguments, none of which has a space.
	command string
	// form is "VERB?FIELDS" for /do/VERB. {seen} stands for a case with its version.
	form string
	// call is "PATH BODY" for the API.
	call string
}

// An errand is a series of changes, and what each door makes them to.
type errand struct {
	changes       []change
	cli, web, api []string
}

// errand gives each door so many of the ids, and takes them out of the list.
func (v *visit) errand(ids *[]string, each int, changes ...change) errand {
	each = min(each, v.repeats)
	v.expect("things to change", min(len(*ids), 3*each), 3*each)
	if v.err != nil {
		return errand{}
	}
	all := *ids
	*ids = all[3*each:]
	return errand{changes, all[:each], all[each : 2*each], all[2*each : 3*each]}
}

// timeCommands times errands at the command line.
func (v *visit) timeCommands(ctx context.Context, errands ...errand) {
	for _, e := range errands {
		for _, c := range e.changes {
			v.timeEach(c.feature, cliDoor, c.command, e.cli, func(command, _ string) (cost, error) {
				return v.timeCommand(ctx, strings.Fields(command)...)
			})
		}
	}
}

// timeRequests times errands through the pages and the API.
func (s *server) timeRequests(ctx context.Context, errands ...errand) {
	for _, e := range errands {
		for _, c := range e.changes {
			s.timeEach(c.feature, webDoor, c.form, e.web, func(form, id string) (cost, error) {
				return s.timeForm(ctx, form, id)
			})
			s.timeEach(c.feature, apiDoor, c.call, e.api, func(call, _ string) (cost, error) {
				path, body, _ := strings.Cut(call, " ")
				return s.timeRequest(ctx, http.MethodPost, apiRoot+path, body)
			})
		}
	}
}

func (v *visit) timeEach(feature string, d door, pattern string, ids []string, call func(filled, id string) (cost, error)) {
	if pattern != "" && len(ids) > 0 {
		v.measureAll(feature, d, len(ids), func(n int) (cost, error) {
			return call(strings.ReplaceAll(pattern, "{id}", ids[n]), ids[n])
		})
	}
}

// timeForm posts a form, having first read the versions of its cases as a page would.
func (s *server) timeForm(ctx context.Context, form string, ids ...string) (cost, error) {
	verb, fields, _ := strings.Cut(form, "?")
	if strings.Contains(fields, "{seen}") {
		seen := make([]string, len(ids))
		for i, id := range ids {
			var shown strings.Builder
			var c struct {
				Version int `json:"version"`
			}
			if _, err := s.ask(ctx, http.MethodGet, apiRoot+"cases/"+id, "", &shown); err != nil {
				return cost{}, err
			}
			if err := json.Unmarshal([]byte(shown.String()), &c); err != nil {
				return cost{}, err
			}
			seen[i] = fmt.Sprint("case=", id, "@", c.Version)
		}
		fields = strings.Replace(fields, "{seen}", strings.Join(seen, "&"), 1)
	}
	return s.timeRequest(ctx, http.MethodPost, "/do/"+verb, fields)
}
