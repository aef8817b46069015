package api

import (
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/scope"
)

func (s *server) listCases(r *http.Request, who desk.Person) (cases.Listing, error) {
	p, err := paramsOf(r, "q", "state", "kind", "limit", "offset")
	if err != nil {
		return cases.Listing{}, err
	}
	q, err := p.query(string(cases.Open))
	if err != nil {
		return cases.Listing{}, err
	}
	if q.Limit, q.Offset, err = p.stretch(); err != nil {
		return cases.Listing{}, err
	}
	page, err := s.desk.Inbox(r.Context(), who, q)
	return page.Listing(q), err
}

func (s *server) showCase(r *http.Request, who desk.Person) (*desk.File, error) {
	return s.desk.Show(r.Context(), who, r.PathValue("id"))
}

type counts struct {
	Total  int         `json:"total"`
	Counts cases.Tally `json:"counts"`
}

func (s *server) countCases(r *http.Request, who desk.Person) (counts, error) {
	tally, err := s.desk.Tally(r.Context(), who)
	return counts{tally.Count("", ""), tally}, err
}

type effectList struct {
	Effects []*cases.Effect `json:"effects"`
	Total   int             `json:"total"`
}

func (s *server) listOutbox(r *http.Request, who desk.Person) (effectList, error) {
	p, err := paramsOf(r, "limit", "offset")
	if err != nil {
		return effectList{}, err
	}
	limit, offset, err := p.stretch()
	if err != nil {
		return effectList{}, err
	}
	all, err := s.desk.Outbox(r.Context(), who, false)
	rest := all[min(offset, len(all)):]
	return effectList{rest[:min(limit, len(rest))], len(all)}, err
}

type sourceList struct {
	Sources []*cases.Source `json:"sources"`
}

func (s *server) listSources(r *http.Request, who desk.Person) (sourceList, error) {
	sources, err := s.desk.Standings(r.Context(), who)
	return sourceList{sources}, err
}

func (s *server) judge(r *http.Request, _ desk.Person) (scope.Judgement, error) {
	p, err := paramsOf(r, "description", "cwe")
	if err != nil {
		return scope.Judgement{}, err
	}
	profile, err := desk.LoadProfile(s.desk.Workspace().Watch.Profile)
	if err != nil {
		return scope.Judgement{}, err
	}
	return profile.JudgeText(p.Get("description"), p.Values["cwe"])
}
