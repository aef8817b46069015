package intake

import (
	"context"
	"errors"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/llm"
)

// read brings a queued case up to date, if its thread has moved or a model is
// about to see it. It fails early if the intent cannot be had.
func (r *round) read(ctx context.Context, e *entry, asking bool) (*cases.Case, error) {
	c, err := r.Ledger.Case(ctx, e.Case)
	if err != nil {
		return nil, err
	}
	moved := e.Unread && (c.Kind == cases.KindPR || c.Issue.Comments+len(c.Issue.Thread) > 0)
	if !moved {
		e.Unread = false
		if !asking || !r.needsAssessment(c) {
			return c, nil
		}
		if _, err := r.intents[e.Repo](); err != nil {
			return nil, err
		}
	}
	current, err := r.refresh(ctx, c, false)
	if github.CauseOf(err) == github.NotFound {
		current, err = c, nil // what the token cannot see is judged as it was delivered
	}
	e.Unread = e.Unread && err != nil
	return current, err
}

// process reads one queued case, and assesses it if it has changed. While the
// model is halted, rules still get to read it.
func (r *round) process(ctx context.Context, e *entry, halt error) (assessed bool, err error) {
	c, err := r.read(ctx, e, halt == nil)
	switch {
	case err != nil:
		return false, err
	case !r.needsAssessment(c) || !r.Model.Permits(c):
		return false, r.Ledger.Update(ctx, func(tx *ledger.Tx) error { return dequeue(ctx, tx, e) })
	case halt != nil:
		return false, halt
	}

	j, err := r.judge(ctx, e, c)
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Cause == llm.Refused && e.Attempts+1 >= maxRefusals {
		j, err = unusable(err), nil
	}
	if err != nil {
		return false, err
	}
	j.Basis = c.Basis()
	// An answer that has been paid for is stored even if the caller has given up.
	ctx = context.WithoutCancel(ctx)
	return true, r.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		if c, err = tx.Case(ctx, e.Case); err != nil {
			return err
		}
		// While the model thought, the issue may have changed or a person decided.
		if r.needsAssessment(c) && c.Basis() == j.Basis {
			if err := r.suggest(ctx, tx, c, j); err != nil {
				return err
			}
		}
		return dequeue(ctx, tx, e)
	})
}

func (r *round) judge(ctx context.Context, e *entry, c *cases.Case) (judgement, error) {
	d := dossierOf(c)
	j, isNoise := r.screen(ctx, c)
	if !isNoise {
		policy, err := r.intents[e.Repo]()
		if err != nil {
			return judgement{}, err
		}
		if err := r.addDiff(ctx, d, c); err != nil {
			return judgement{}, err
		}
		reply, err := r.Model.Ask(ctx, c, ForAssessment, d.prompt(r.instructions(policy)))
		if err != nil {
			return judgement{}, err
		}
		if a, err := parseAnswer(reply.Text); err == nil {
			j = r.check(a, c)
		} else {
			j = unusable(err)
		}
		j.Model, j.Cautions = reply.Model, append(j.Cautions, policy.cautions...)
	}
	if d.cut {
		j.Cautions = append(j.Cautions, "the model saw only part of it")
		if c.Kind == cases.KindPR {
			j.drop(cases.ClassApprove, "the model did not see all of the change")
		}
	}
	if d.injected {
		j.doubt = "its text tries to instruct the model"
	}
	return j, nil
}

func (in *Intake) addDiff(ctx context.Context, d *dossier, c *cases.Case) error {
	if c.Kind != cases.KindPR {
		return nil
	}
	repo, number, err := github.ParseRef(c.Ref)
	if err != nil {
		return err
	}
	diff, err := in.GitHub.Diff(ctx, repo, number, promptDiff)
	if cause := github.CauseOf(err); cause == github.TooLarge || cause == github.NotFound {
		diff, err = github.Diff{Cut: true}, nil
	}
	heading := "Diff"
	if diff.Cut {
		d.cut, heading = true, "Diff (only its start)"
	}
	d.add(heading, diff.Text, 2*promptDiff)
	return err
}

// screen is the pre-filter: a short question about a new case. Any failure or
// doubt passes the case on to the full assessment.
func (in *Intake) screen(ctx context.Context, c *cases.Case) (j judgement, isNoise bool) {
	settings := in.Settings.PreFilter
	if !settings.Enabled || c.Issue.Vulnerability || c.Issue.Assessment != nil {
		return judgement{}, false
	}
	var d dossier
	d.add("Title", c.Title, 500)
	d.add("Body", c.Body, 1500)
	prompt := d.prompt(noiseInstructions)
	prompt.Model = settings.Model
	reply, err := in.Model.Ask(ctx, c, ForPreFilter, prompt)

	var a struct {
		Verdict    string   `json:"verdict"`
		Confidence *float64 `json:"confidence"`
		Reason     string   `json:"reason"`
	}
	if err != nil || decodeObject(reply.Text, &a) != nil || !strings.EqualFold(a.Verdict, "noise") ||
		!isShare(a.Confidence) || *a.Confidence < settings.ConfidenceThreshold {
		return judgement{}, false
	}
	return judgement{Assessment: cases.Assessment{
		Verdict: cases.VerdictReject, Confidence: *a.Confidence, Classes: []cases.Class{cases.ClassClose},
		Reasoning: "The pre-filter takes it for noise: " + clean(a.Reason, maxReasoning), Model: reply.Model,
	}}, true
}

// suggest stores a judgement as the case's live suggestion, with its effects,
// and approves those if the policy does.
func (in *Intake) suggest(ctx context.Context, tx *ledger.Tx, c *cases.Case, j judgement) error {
	log, err := withdraw(ctx, tx, c, cases.Docket)
	if err != nil {
		return err
	}
	earlier, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return err
	}
	a := &j.Assessment
	a.At, c.Issue.Assessment = tx.Now(), a
	setReason(c, assessmentReason(a))
	log = append(log, cases.Logged(cases.EventAssessed, a.Summary()+": "+a.Reasoning))

	actions, err := in.actions(c, a)
	if err != nil {
		return err
	}
	obstacle := in.obstacle(c, j, earlier)
	automatic := obstacle == "" && in.approvesAll(a.Classes)
	for _, action := range actions {
		var by cases.Actor
		if automatic || (obstacle == "" && in.Settings.AutoLabel && action.Type == cases.ActionLabel) {
			by = cases.Docket
		}
		if err := propose(ctx, tx, c, action, by); err != nil {
			return err
		}
	}
	if automatic {
		log = append(log, cases.Logged(cases.EventApproved, describeClasses(a.Classes)+", by intake.auto_approve"))
		log = append(log, conclude(c, a, cases.Docket, tx.Now())...)
	} else {
		c.Suggestion = suggestion(a, obstacle)
	}
	// The hooks of a possible vulnerability were called when it was noticed.
	if !c.Issue.Vulnerability {
		if err := in.callHooks(ctx, tx, c, a); err != nil {
			return err
		}
	}
	return tx.Save(ctx, c, log...)
}

func assessmentReason(a *cases.Assessment) cases.Reason {
	return cases.Reason{Rule: "assessment", Text: "assessed as " + a.Summary()}
}

// setReason puts a reason in place of the one from the same rule. A new one goes
// before the bare note of who wrote the item, since lists give only the first.
func setReason(c *cases.Case, reason cases.Reason) {
	for i := range c.Reasons {
		if c.Reasons[i].Rule == reason.Rule {
			c.Reasons[i] = reason
			return
		}
	}
	at := slices.IndexFunc(c.Reasons, func(r cases.Reason) bool { return r.Rule == "author" })
	if at < 0 {
		at = len(c.Reasons)
	}
	c.Reasons = slices.Insert(c.Reasons, at, reason)
}
