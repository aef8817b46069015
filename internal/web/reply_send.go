package web

import (
	"context"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
)

func (s *Server) approve(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	file, err := s.desk.Show(ctx, f.who, name)
	if err != nil {
		return flash{}, err
	}
	text := f.text()
	switch draft := file.Draft(); {
	case f.Has("text") && strings.TrimSpace(text) == "":
		return flash{}, cases.Refuse("the reply is empty, so nothing was sent")
	case draft != nil && text == escape.Terminal(draft.Action.Text):
		text = "" // that is how the page shows the draft, so it was not edited
	}
	outcome, err := s.desk.Approve(ctx, f.who, name, text)
	return report(outcome, "approved"), err
}

func (s *Server) override(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	var class cases.Class
	if err := class.UnmarshalText([]byte(f.Get("class"))); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Override(ctx, f.who, name, class, f.text())
	return report(outcome, words(string(class))), err
}

func (s *Server) reject(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Reject(ctx, f.who, name)
	return report(outcome, "suggestion discarded"), err
}

func (s *Server) reply(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Reply(ctx, f.who, name, f.text())
	return report(outcome, "replied"), err
}
