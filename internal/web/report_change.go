package web

import (
	"context"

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
		outcome, err = s.desk.ProposeAmendment(ctx, f.who, name, reports.Amendment{})
	case cases.ActionAcceptReport, cases.ActionCloseReport, cases.ActionRequestCVE:
		outcome, err = s.desk.ProposeOnReport(ctx, f.who, name, action)
	default:
		err = cases.Refuse("%.40q is no action on a report", action)
	}
	return report(outcome, "proposed; approve it to send it"), err
}
