package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// actions turns an assessment into the writes that carry it out, in order.
func (in *Intake) actions(c *cases.Case, a *cases.Assessment) ([]cases.Action, error) {
	var actions []cases.Action
	if len(a.Labels) > 0 {
		actions = append(actions, cases.Action{Type: cases.ActionLabel, Target: c.Ref, Labels: a.Labels})
	}
	review, err := json.Marshal(reviewParams{Commit: c.Issue.Head})
	if err != nil {
		return nil, err
	}
	for _, class := range a.Classes {
		switch class {
		case cases.ClassRespond:
			// It goes before the labels, which a token may be unable to set.
			actions = slices.Insert(actions, 0, cases.Action{Type: cases.ActionComment, Target: c.Ref, Text: a.Reply})
		case cases.ClassRequestChanges:
			actions = slices.Insert(actions, 0, cases.Action{Type: cases.ActionRequestChanges, Target: c.Ref, Text: a.Reply, Params: review})
		case cases.ClassApprove:
			actions = append(actions, cases.Action{Type: cases.ActionApprovePull, Target: c.Ref, Params: review})
		case cases.ClassClose:
			actions = append(actions, cases.Action{Type: cases.ActionNotPlanned, Target: c.Ref})
		case cases.ClassDispatch:
			dispatches, err := in.dispatches(c, a)
			if err != nil {
				return nil, err
			}
			actions = append(actions, dispatches...)
		case cases.ClassEscalate:
		}
	}
	return actions, nil
}

// keyPrefix is shared by the effects that answer the case as it now stands.
func keyPrefix(c *cases.Case) string { return "intake/" + c.Ref + "/" + c.Basis() + "/" }

// propose stores an effect, which is approved unless by is empty.
func propose(ctx context.Context, tx *ledger.Tx, c *cases.Case, action cases.Action, by cases.Actor) error {
	key := fmt.Sprintf("%s%d/%s/%s", keyPrefix(c), c.Version, action.Type, action.Target)
	return tx.Propose(ctx, &cases.Effect{Key: key, Case: c.ID, Action: action, ApprovedBy: by, Confidential: c.Confidential})
}

// withdraw ends a case's suggestion. It discards the effects that wait for a
// person, and those that a policy approved but that have certainly not gone out.
func withdraw(ctx context.Context, tx *ledger.Tx, c *cases.Case, by cases.Actor) ([]cases.Event, error) {
	c.Suggestion = nil
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	var log []cases.Event
	for _, e := range effects {
		unsent := e.State == cases.EffectApproved || e.State == cases.EffectFailed
		byPolicy := unsent && e.ApprovedBy == cases.Docket && e.Action.Target == c.Ref
		if e.State != cases.EffectProposed && !byPolicy {
			continue
		}
		e.State, e.RetryAt = cases.EffectDiscarded, time.Time{}
		if err := tx.SaveEffect(ctx, e); err != nil {
			return nil, err
		}
		log = append(log, cases.Event{Actor: by, Type: cases.EventEffect, Text: fmt.Sprintf("%s withdrawn: %s", e.ID, e.Action)})
		// A policy's decision rested on the effect.
		if byPolicy && !c.Issue.Closed && c.Decision != nil && c.Decision.By == cases.Docket {
			log = append(log, c.Reopen(cases.Docket, "what the policy approved was never sent"))
		}
	}
	return log, nil
}

// Follow runs after a person has changed a case. A decision replaces the
// suggestion by the offer of the matching action, and a case that is back in
// the inbox is queued for the model.
func (in *Intake) Follow(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	log, err := tx.Log(ctx, c.ID)
	if err != nil || len(log) == 0 {
		return err
	}
	switch last := log[len(log)-1]; last.Type {
	case cases.EventDecided, cases.EventReopened, cases.EventOverturned, cases.EventOpened:
		return in.followRuling(ctx, tx, c, last.Actor)
	default:
		return nil
	}
}

func (in *Intake) followRuling(ctx context.Context, tx *ledger.Tx, c *cases.Case, by cases.Actor) error {
	log, err := withdraw(ctx, tx, c, by)
	if err != nil {
		return err
	}
	switch {
	case c.State == cases.Open:
		log = append(log, flagVulnerability(c)...)
		if in.needsAssessment(c) {
			err = enqueue(ctx, tx, c)
		}
	case c.State == cases.Closed && !c.Issue.Closed && c.Decision != nil:
		action := cases.Action{Type: cases.ActionNotPlanned, Target: c.Ref}
		if c.Decision.Disposition.Outcome == cases.Fixed {
			action.Type = cases.ActionComplete
		}
		c.Suggestion = &cases.Suggestion{By: cases.Docket, Text: "close it on GitHub too"}
		err = propose(ctx, tx, c, action, "")
	}
	if err != nil {
		return err
	}
	return tx.Save(ctx, c, log...)
}

// alreadyDone finds an effect that has done the same to the case as it stands.
func alreadyDone(c *cases.Case, effects []*cases.Effect, action cases.Action) *cases.Effect {
	for _, e := range effects {
		same := e.Action.Type == action.Type && e.Action.Target == action.Target && e.Action.Text == action.Text
		if same && e.State != cases.EffectDiscarded && e.State != cases.EffectProposed && strings.HasPrefix(e.Key, keyPrefix(c)) {
			return e
		}
	}
	return nil
}
