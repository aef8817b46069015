package api

import (
	"context"
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/web/auth"
)

// An outcome is the answer to every change.
type outcome struct {
	Cases []cases.Row `json:"cases"`
	// Effects holds the sends that the change set off, as they ended.
	Effects []*cases.Effect `json:"effects"`
	Offered []*cases.Effect `json:"offered,omitempty"`
}

func outcomeOf(o desk.Outcome, err error) (outcome, error) {
	return outcome{cases.Rows(o.Cases), o.Effects, o.Offered}, err
}

// seen is the part of a body that says which version of a case it was written for.
type seen struct {
	Version *int `json:"version"`
}

func (s seen) version() *int { return s.Version }

type versioned interface{ version() *int }

// onCase returns the handler of a change to the case in the path.
func onCase[B versioned](s *server, change func(ctx context.Context, who desk.Person, name string, body B) (desk.Outcome, error)) auth.Handler {
	return answer(func(r *http.Request, who desk.Person) (outcome, error) {
		body, err := bodyOf[B](r)
		if err != nil {
			return outcome{}, err
		}
		name := r.PathValue("id")
		if version := body.version(); version != nil {
			if who, err = s.desk.Seen(r.Context(), who, name, *version); err != nil {
				return outcome{}, err
			}
		}
		return outcomeOf(change(r.Context(), who, name, body))
	})
}

type decision struct {
	seen
	Disposition string `json:"disposition"`
}

func (s *server) decide(ctx context.Context, who desk.Person, name string, body decision) (desk.Outcome, error) {
	return s.desk.Decide(ctx, who, []string{name}, body.Disposition)
}

type decisions struct {
	Cases []struct {
		seen
		ID string `json:"id"`
	} `json:"cases"`
	Disposition string `json:"disposition"`
}

func (s *server) decideMany(r *http.Request, who desk.Person) (outcome, error) {
	body, err := bodyOf[decisions](r)
	if err != nil {
		return outcome{}, err
	}
	if n := len(body.Cases); n == 0 || n > maxLimit {
		return outcome{}, cases.Refuse("cases takes from 1 to %d cases", maxLimit)
	}
	var names []string
	for _, c := range body.Cases {
		if names = append(names, c.ID); c.Version == nil {
			continue
		}
		if who, err = s.desk.Seen(r.Context(), who, c.ID, *c.Version); err != nil {
			return outcome{}, err
		}
	}
	return outcomeOf(s.desk.Decide(r.Context(), who, names, body.Disposition))
}

type wording struct {
	seen
	Text string `json:"text"`
}

func (s *server) reopen(ctx context.Context, who desk.Person, name string, body wording) (desk.Outcome, error) {
	return s.desk.Reopen(ctx, who, []string{name}, body.Text)
}

func (s *server) note(ctx context.Context, who desk.Person, name string, body wording) (desk.Outcome, error) {
	return s.desk.Note(ctx, who, name, body.Text)
}

func (s *server) approve(ctx context.Context, who desk.Person, name string, body wording) (desk.Outcome, error) {
	return s.desk.Approve(ctx, who, name, body.Text)
}

func (s *server) reply(ctx context.Context, who desk.Person, name string, body wording) (desk.Outcome, error) {
	return s.desk.Reply(ctx, who, name, body.Text)
}

func (s *server) reject(ctx context.Context, who desk.Person, name string, _ seen) (desk.Outcome, error) {
	return s.desk.Reject(ctx, who, name)
}

type overriding struct {
	wording
	Action string `json:"action"`
}

func (s *server) override(ctx context.Context, who desk.Person, name string, body overriding) (desk.Outcome, error) {
	var class cases.Class
	if err := class.UnmarshalText([]byte(body.Action)); err != nil {
		return desk.Outcome{}, &cases.RefusedError{Err: err}
	}
	return s.desk.Override(ctx, who, name, class, body.Text)
}

type justification struct {
	seen
	Ground string `json:"ground"`
	Impact string `json:"impact"`
}

func (s *server) justify(ctx context.Context, who desk.Person, name string, body justification) (desk.Outcome, error) {
	return s.desk.Justify(ctx, who, []string{name}, body.Ground, body.Impact)
}

type assignment struct {
	seen
	Owner string `json:"owner"`
}

func (s *server) assign(ctx context.Context, who desk.Person, name string, body assignment) (desk.Outcome, error) {
	if body.Owner == "" {
		return desk.Outcome{}, cases.Refuse(`owner takes a name, "me" or "none"`)
	}
	return s.desk.Assign(ctx, who, []string{name}, body.Owner)
}

type deadline struct {
	seen
	Due string `json:"due"`
}

func (s *server) setDue(ctx context.Context, who desk.Person, name string, body deadline) (desk.Outcome, error) {
	return s.desk.SetDue(ctx, who, []string{name}, body.Due)
}

// onEffect returns the handler of a person's word on the effect in the path.
func onEffect(review func(context.Context, desk.Person, []cases.EffectID) ([]*cases.Effect, error)) auth.Handler {
	return answer(func(r *http.Request, who desk.Person) (outcome, error) {
		var id cases.EffectID
		if err := id.UnmarshalText([]byte(r.PathValue("id"))); err != nil {
			return outcome{}, err
		}
		effects, err := review(r.Context(), who, []cases.EffectID{id})
		return outcome{Effects: effects}, err
	})
}
