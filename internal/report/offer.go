package report

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

// offerKey opens the key of every effect that a decision offers.
const offerKey = "report-offer:"

// Follow proposes the actions that match a report's decision, and withdraws the
// proposals that no longer fit. An offer that a person rejected is not made again.
func Follow(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	if c.Report == nil || !c.Report.OnGitHub() {
		return nil
	}
	var key string
	if c.Decision != nil {
		key = offerKey + cases.Fingerprint(c.Ref, c.Decision.Disposition.String(), c.Decision.At.UTC().Format("2006-01-02T15:04:05.000")) + ":"
	}
	err := outbox.Withdraw(ctx, tx, c, cases.Docket, func(e *cases.Effect) bool {
		outdated := strings.HasPrefix(e.Key, offerKey) && (key == "" || !strings.HasPrefix(e.Key, key))
		return outdated || obstacle(c.Report, e.Action.Type) != ""
	})
	if err != nil || key == "" || !c.Report.Stage.InFlight() {
		return err
	}
	offers, err := offersFor(ctx, tx, c)
	if err != nil {
		return err
	}
	for _, action := range offers {
		if obstacle(c.Report, action.Type) == "" {
			if err := tx.Propose(ctx, effectOf(c, key+string(action.Type), action)); err != nil {
				return err
			}
		}
	}
	return nil
}

// obstacle says why an action does not fit an advisory as it stands, or returns "".
func obstacle(r *cases.Report, action cases.ActionType) string {
	switch {
	case action == cases.ActionAcceptReport && r.Stage != cases.StageTriage,
		action == cases.ActionCloseReport && !r.Stage.InFlight(),
		action == cases.ActionUpdateAdvisory && !r.Stage.InFlight() && r.Stage != cases.StagePublished:
		return "it is " + stageText(r.Stage)
	case action == cases.ActionAdvisoryComment && r.NoComments:
		return "GitHub takes no comments on it by API"
	case action != cases.ActionRequestCVE:
		return ""
	case r.CVE != "":
		return "it has " + r.CVE
	case !r.CVERequested.IsZero():
		return "one was requested at " + cases.FormatTime(r.CVERequested)
	case r.Stage != cases.StageDraft && r.Stage != cases.StagePublished:
		return "it is " + stageText(r.Stage) + ", and only an accepted report gets one"
	}
	return ""
}

func offersFor(ctx context.Context, tx *ledger.Tx, c *cases.Case) ([]cases.Action, error) {
	comment := func(text string) cases.Action { return cases.Action{Type: cases.ActionAdvisoryComment, Text: text} }
	// The comment comes first, since a reporter may lose sight of a closed report.
	closing := func(why string) []cases.Action {
		return []cases.Action{comment("Thank you for the report. " + why + ", so we are closing it."), {Type: cases.ActionCloseReport}}
	}
	switch ruling := c.Decision.Disposition; ruling.Outcome {
	case cases.Scheduled, cases.DeferredUntil, cases.Fixed:
		if c.Report.Stage != cases.StageTriage {
			return nil, nil
		}
		return []cases.Action{
			{Type: cases.ActionAcceptReport},
			comment("Thank you for the report. We have accepted it. Please keep it private until the advisory is published."),
		}, nil
	case cases.NeedsInfo:
		return []cases.Action{comment(cmp.Or(c.Report.Ask, "Thank you for the report. Could you tell us more about how to reproduce it?"))}, nil
	case cases.OutOfScope:
		return closing("It lies outside this project's security model"), nil
	case cases.Invalid:
		return closing("We could not confirm a vulnerability"), nil
	case cases.Duplicate:
		original, err := tx.Find(ctx, ruling.Clause, false)
		if err != nil {
			return nil, err
		}
		if original.Confidential {
			return closing("We already know of this flaw"), nil
		}
		return closing("It is the same flaw as " + escape.CodeSpan(original.Ref)), nil
	default:
		return nil, nil
	}
}

func effectOf(c *cases.Case, key string, action cases.Action) *cases.Effect {
	action.Target = c.Report.Repo + "#" + c.Ref
	return &cases.Effect{Key: key, Case: c.ID, Confidential: true, Action: action}
}

// Propose stores an action on a report's advisory for a person to approve, in
// place of a proposal of the same type or of its opposite.
func Propose(ctx context.Context, tx *ledger.Tx, c *cases.Case, action cases.Action) error {
	if err := requireAdvisory(c); err != nil {
		return err
	}
	if why := obstacle(c.Report, action.Type); why != "" {
		return cases.Refuse("%s cannot take %s: %s", c.Label(), action.Type, why)
	}
	restages := func(t cases.ActionType) bool { return t == cases.ActionAcceptReport || t == cases.ActionCloseReport }
	err := outbox.Withdraw(ctx, tx, c, cases.Docket, func(e *cases.Effect) bool {
		return e.Action.Type == action.Type || (restages(action.Type) && (restages(e.Action.Type) || strings.HasPrefix(e.Key, offerKey)))
	})
	if err != nil {
		return err
	}
	return tx.Propose(ctx, effectOf(c, fmt.Sprintf("report:%s:%s", action.Type, rand.Text()), action))
}

// Reply stores the effect that posts a person's own text on a report's advisory.
// It takes the place of a drafted comment.
func Reply(ctx context.Context, tx *ledger.Tx, c *cases.Case, text string, by cases.Actor) ([]cases.Event, error) {
	if err := requireAdvisory(c); err != nil {
		return nil, err
	}
	if err := outbox.Withdraw(ctx, tx, c, cases.Docket, func(e *cases.Effect) bool { return e.Action.Type == cases.ActionAdvisoryComment }); err != nil {
		return nil, err
	}
	e := effectOf(c, "report:reply:"+rand.Text(), cases.Action{Type: cases.ActionAdvisoryComment, Text: text})
	e.ApprovedBy = by
	return nil, tx.Propose(ctx, e)
}

func requireAdvisory(c *cases.Case) error {
	if c.Report.OnGitHub() {
		return nil
	}
	return cases.Refuse(`%s came in a file, and docket sends no mail: write to %s yourself, and record that with "docket report replied %s"`,
		c.Label(), cmp.Or(c.Report.Reporter, "the reporter"), c.ID)
}
