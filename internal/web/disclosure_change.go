package web

import (
	"context"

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
	typed := disclosure.TypedUpdate{Replied: f.Get("replied"), Wrote: f.Get("wrote"), Deadline: f.Get("deadline"), Stage: f.Get("stage")}
	_, err = s.desk.UpdateDisclosure(ctx, f.who, name, typed)
	return flash{Text: name + " · recorded in its file"}, err
}
