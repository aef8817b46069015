package web

import (
	"context"
	"errors"

	"docket/internal/cases"
	"docket/internal/disclosure"
)

func (s *Server) remind(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	reminder, err := s.desk.Remind(ctx, f.who, name)
	if err == nil && reminder.Effect == 0 {
		err = cases.Refuse("docket cannot post there: send the reminder on the case's page yourself")
	}
	return flash{Text: name + " · reminder drafted"}, err
}

func (s *Server) updateDisclosure(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	u, now := disclosure.Update{Stage: cases.Stage(f.Get("stage"))}, s.desk.Now()
	zone := s.desk.Workspace().Disclosures.Zone
	var errs [3]error
	u.Replied, errs[0] = disclosure.ParsePast(f.Get("replied"), zone, now)
	u.Wrote, errs[1] = disclosure.ParsePast(f.Get("wrote"), zone, now)
	if deadline := f.Get("deadline"); deadline != "" {
		u.Deadline, errs[2] = disclosure.ParseDeadline(deadline, zone, now)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return flash{}, &cases.RefusedError{Err: err}
	}
	_, err = s.desk.UpdateDisclosure(ctx, f.who, name, u)
	return flash{Text: name + " · recorded in its file"}, err
}
