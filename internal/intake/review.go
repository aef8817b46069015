package intake

import (
	"cmp"
	"context"
	"slices"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// Approved records what follows for a case once a person has approved the
// effects of its suggestion, and returns the events for its log.
func Approved(tx *ledger.Tx, c *cases.Case, by cases.Actor) []cases.Event {
	if a := c.Issue.Assessment; a != nil && c.Decision == nil && c.Suggestion != nil && !c.Suggestion.Agent {
		return conclude(c, a, by, tx.Now())
	}
	return nil
}

// Override replaces the suggestion by one class of action, on a person's word.
// A class that posts takes text, or else the drafted reply.
func (in *Intake) Override(ctx context.Context, tx *ledger.Tx, c *cases.Case, class cases.Class, text string, by cases.Actor) ([]cases.Event, error) {
	a := cases.Assessment{Verdict: cases.VerdictEscalate}
	if c.Issue.Assessment != nil {
		a = *c.Issue.Assessment
	}
	if c.Suggestion == nil || c.Suggestion.Agent {
		a.Reply = "" // the draft was sent, rejected or overtaken
	}
	a.Classes, a.Reply, a.Labels, a.Dispatcher = []cases.Class{class}, cmp.Or(text, a.Reply), nil, ""
	if why := in.unfit(class, c, a.Reply); why != nil {
		return nil, cases.Refuse("%s cannot take %s: %w", c.ID, class, why)
	}
	switch class {
	case cases.ClassApprove, cases.ClassDispatch:
		a.Verdict = cases.VerdictAccept
	case cases.ClassEscalate:
		a.Verdict = cases.VerdictEscalate
	default:
	}
	if text != "" && class != cases.ClassRespond && class != cases.ClassRequestChanges {
		a.Classes = slices.Insert(a.Classes, 0, cases.ClassRespond)
	}

	log, err := withdraw(ctx, tx, c, by)
	if err != nil {
		return nil, err
	}
	actions, err := in.actions(c, &a)
	if err != nil {
		return nil, err
	}
	if err := perform(ctx, tx, c, actions, by); err != nil {
		return nil, err
	}
	log = append(log, cases.Event{Actor: by, Type: cases.EventOverridden, Text: "with " + string(class)})
	if class != cases.ClassEscalate {
		return append(log, conclude(c, &a, by, tx.Now())...), nil
	}
	if c.State != cases.Open {
		log = append(log, c.Reopen(by, "escalated"))
	}
	return log, in.callHooks(ctx, tx, c, &a)
}

// Reply posts a person's own words, in place of any suggestion.
func Reply(ctx context.Context, tx *ledger.Tx, c *cases.Case, text string, by cases.Actor) ([]cases.Event, error) {
	var log []cases.Event
	if c.Decision == nil {
		var err error
		if log, err = withdraw(ctx, tx, c, by); err != nil {
			return nil, err
		}
	}
	return log, perform(ctx, tx, c, []cases.Action{{Type: cases.ActionComment, Target: c.Ref, Text: text}}, by)
}

// perform stores actions that a person has ordered. It refuses to repeat one
// while the case stands as it did, so that a second click posts nothing.
func perform(ctx context.Context, tx *ledger.Tx, c *cases.Case, actions []cases.Action, by cases.Actor) error {
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return err
	}
	for _, action := range actions {
		// An issue can be reopened without changing, and then closed again.
		again := action.Type == cases.ActionNotPlanned && c.State != cases.Closed
		if e := alreadyDone(c, effects, action); e != nil && !again {
			return cases.Refuse("%s already has this: %s is %s, on the word of %s", c.ID, e.ID, e.State, e.ApprovedBy)
		}
		if err := propose(ctx, tx, c, action, by); err != nil {
			return err
		}
	}
	return nil
}
