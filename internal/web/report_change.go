package web

import (
	"context"
	"strings"

	"docket/internal/cases"
	"docket/internal/desk"
	reports "docket/internal/report"
)

func (s *Server) setEmbargo(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.SetEmbargo(ctx, f.who, name, f.Get("embargo"))
	return report(outcome, "embargo changed"), err
}

func (s *Server) recordResponse(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.RecordResponse(ctx, f.who, name)
	return report(outcome, "marked as answered"), err
}

func (s *Server) proposeOnReport(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	var outcome desk.Outcome
	switch action := cases.ActionType(f.Get("proposal")); action {
	case cases.ActionUpdateAdvisory:
		outcome, err = s.proposeAmendment(ctx, f, name)
	case cases.ActionAcceptReport, cases.ActionCloseReport, cases.ActionRequestCVE:
		outcome, err = s.desk.ProposeOnReport(ctx, f.who, name, action)
	default:
		err = cases.Refuse("%.40q is no action on a report", action)
	}
	return report(outcome, "proposed; approve it to send it"), err
}

func (s *Server) proposeAmendment(ctx context.Context, f form, name string) (desk.Outcome, error) {
	line := func(field string) string { return strings.TrimSpace(f.Get(field)) }
	list := func(field string) []string { return strings.Fields(strings.ReplaceAll(f.Get(field), ",", " ")) }
	m := reports.Amendment{
		Affected: cases.Affected{Ecosystem: line("ecosystem"), Package: line("package"), Versions: line("affected"), Patched: line("patched")},
		Credits:  list("credits"),
	}
	if err := m.Rate(line("severity"), list("cwes")); err != nil {
		return desk.Outcome{}, err
	}
	return s.desk.ProposeAmendment(ctx, f.who, name, m)
}
