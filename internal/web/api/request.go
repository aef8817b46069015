package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/textfile"
	"docket/internal/web/auth"
)

// The sizes of a list.
const (
	defaultLimit = 50
	maxLimit     = 500
)

// params is a request's query.
type params struct{ url.Values }

// paramsOf refuses a parameter that is not among the known ones, since a misspelt
// filter would otherwise select everything.
func paramsOf(r *http.Request, known ...string) (params, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return params{}, cases.Refuse("the query cannot be read: %w", err)
	}
	for name := range values {
		if !slices.Contains(known, name) {
			return params{}, cases.Refuse("%.40q is no parameter here; there are: %s", name, strings.Join(known, ", "))
		}
	}
	return params{values}, nil
}

// query returns the selection of cases, in a state unless it names another.
func (p params) query(state string) (cases.Query, error) {
	return cases.ParseQuery(cmp.Or(p.Get("state"), state), p.Get("kind"), p.Get("q"))
}

// stretch returns the part of a list that is asked for.
func (p params) stretch() (limit, offset int, err error) {
	if limit, err = p.number("limit", defaultLimit, 1, maxLimit); err != nil {
		return 0, 0, err
	}
	offset, err = p.number("offset", 0, 0, math.MaxInt32)
	return limit, offset, err
}

func (p params) number(name string, absent, least, most int) (int, error) {
	if !p.Has(name) {
		return absent, nil
	}
	n, err := strconv.Atoi(p.Get(name))
	if err != nil || n < least || n > most {
		return 0, cases.Refuse("%s takes a number from %d to %d", name, least, most)
	}
	return n, nil
}

func (p params) flag(name string) (bool, error) {
	if !p.Has(name) {
		return false, nil
	}
	on, err := strconv.ParseBool(p.Get(name))
	if err != nil {
		return false, cases.Refuse("%s takes true or false", name)
	}
	return on, nil
}

// bodyOf reads a request's JSON. No body is an empty object.
func bodyOf[T any](r *http.Request) (body T, err error) {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return body, auth.Unreadable(err)
	}
	text = bytes.TrimSpace(textfile.Decode(text))
	if len(text) == 0 {
		return body, nil
	}
	err = json.Unmarshal(text, &body, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		why := "has a value of the wrong type"
		if errors.Is(err, json.ErrUnknownName) {
			why = "has an unknown field"
		}
		return body, cases.Refuse("the body %s at %.80q: /api/v1/openapi.json says what it takes", why, cmp.Or(wrong.JSONPointer, "/"))
	}
	if err != nil {
		return body, cases.Refuse("the body is not JSON: %w", err)
	}
	return body, nil
}
