package web

import (
	"cmp"
	"context"

	"docket/internal/cases"
)

func (s *Server) remind(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	reminder, err := s.desk.Remind(ctx, f.who, name)
	if err == nil && reminder.Effect == 0 {
		err = cases.Refuse("docket cannot post there, so send this to %s yourself:\n\n%s", cmp.Or(reminder.Where, "the maintainers"), reminder.Text)
	}
	return flash{Text: name + " · reminder drafted"}, err
}
