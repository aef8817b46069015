package web

import (
	"cmp"
	"context"

	"docket/internal/cases"
)

// A choice is a decision as the pages offer it.
type choice struct {
	Outcome     cases.Outcome
	Key         string
	Label, Done string
	// Ask is the question for its argument, if it takes one.
	Ask, Hint, Default string
}

func choices() []choice {
	const aDate = "A date, or 30d, 2w, 3m"
	return []choice{
		{Outcome: cases.Scheduled, Key: "i", Label: "In scope", Done: "in scope"},
		{Outcome: cases.OutOfScope, Key: "o", Label: "Out of scope", Done: "out of scope", Ask: "Why is it out of scope?", Hint: "One clause; the log keeps it with the text"},
		{Outcome: cases.DeferredUntil, Key: "d", Label: "Defer", Done: "deferred", Ask: "When should it come back?", Hint: aDate, Default: "30d"},
		{Outcome: cases.Duplicate, Key: "=", Label: "Duplicate", Done: "duplicate", Ask: "Which case does it repeat?", Hint: "An id or a ref, such as D-7"},
		{Outcome: cases.Invalid, Key: "v", Label: "Invalid", Done: "invalid", Ask: "Why is it invalid?", Hint: "One clause"},
		{Outcome: cases.RiskAccepted, Key: "r", Label: "Accept risk", Done: "risk accepted", Ask: "Until when is the risk accepted?", Hint: aDate, Default: "3m"},
		{Outcome: cases.NeedsInfo, Key: "n", Label: "Needs info", Done: "needs information"},
		{Outcome: cases.Fixed, Key: "f", Label: "Fixed", Done: "fixed"},
	}
}

// decide takes an outcome, and its argument from the field of that name.
func (s *Server) decide(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Decide(ctx, f.who, f.cases, f.Get("outcome")+" "+f.Get(f.Get("outcome")))
	if err != nil {
		return flash{}, err
	}
	return undoable(outcome, f.who.Saw, ruling(outcome.Cases[0].Decision.Disposition)), nil
}

func (s *Server) reopen(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Reopen(ctx, f.who, f.cases, f.text())
	return undoable(outcome, f.who.Saw, "in the inbox"), err
}

func (s *Server) undo(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	f.who.Saw = nil // what the decision sent has moved the version on; the desk checks the log
	outcome, err := s.desk.Undo(ctx, f.who, f.cases)
	return report(outcome, "undone"), err
}

func (s *Server) uphold(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Uphold(ctx, f.who, f.cases)
	return report(outcome, "rightly filtered"), err
}

func (s *Server) justify(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Justify(ctx, f.who, f.cases, f.Get("ground"), f.text())
	if f.Get("ground") == "none" {
		return report(outcome, "justification withdrawn"), err
	}
	return report(outcome, "not affected"), err
}

func (s *Server) note(ctx context.Context, f form) (flash, error) {
	name, err := f.onCase()
	if err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Note(ctx, f.who, name, f.text())
	return report(outcome, "note added"), err
}

func (s *Server) assign(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.Assign(ctx, f.who, f.cases, f.Get("owner"))
	if err != nil {
		return flash{}, err
	}
	return report(outcome, "assigned to "+cmp.Or(outcome.Cases[0].Owner, "nobody")), nil
}

func (s *Server) setDue(ctx context.Context, f form) (flash, error) {
	if err := f.onCases(); err != nil {
		return flash{}, err
	}
	outcome, err := s.desk.SetDue(ctx, f.who, f.cases, f.Get("due"))
	if err != nil {
		return flash{}, err
	}
	if due := outcome.Cases[0].Due; !due.IsZero() {
		return report(outcome, "due "+outcome.Cases[0].FormatTime(due)), nil
	}
	return report(outcome, "no due time"), nil
}
