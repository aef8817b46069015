// Package mirror keeps CVE cases and GitHub issues in step, in both directions.
//
// The issues carry enough to stand in for the ledger. A CI runner that starts
// with an empty one reads them back, and so neither files a flaw twice nor
// forgets what was decided.
package mirror

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
)

// The labels of mirrored issues.
const (
	LabelResponse  = "cve-response"
	LabelCandidate = "cve-candidate"
	LabelDeferred  = "cve-deferred"
)

// maxFilings bounds the issues that one pass opens, well inside GitHub's limit
// of 80 new items a minute.
const maxFilings = 25

// A Mirror joins a ledger to one repository's issues.
type Mirror struct {
	Ledger *ledger.Ledger
	GitHub *github.Client
	Repo   github.Repo
}

// Sync takes over what was decided on GitHub, calls admit to fill the room that
// this has made, and then proposes the issues that are lacking. If GitHub cannot be
// read, the reading says so and nothing is filed, since it might be filed twice.
func (m *Mirror) Sync(ctx context.Context, admit func(context.Context) error) (cases.Reading, error) {
	reading := cases.Reading{Source: "mirror " + m.Repo.String(), Account: "nothing was filed"}
	found, readErr := m.read(ctx)
	if err := admit(ctx); err != nil {
		return reading, err
	}
	if readErr != nil {
		reading.Error = readErr.Error()
		return reading, nil //nolint:nilerr // a source that fails is named in its reading
	}
	left, err := m.plan(ctx)
	reading.Account = fmt.Sprintf("issues: %d read, %d changed their case", found.issues, found.changes)
	if left > 0 {
		reading.Account += fmt.Sprintf(", %d left for the next run to file", left)
	}
	return reading, err
}

// plan proposes an issue for each open or waiting case that lacks one, and
// brings the issues of reopened cases up to date. It returns how many cases
// are left for a later pass to file.
func (m *Mirror) plan(ctx context.Context) (left int, err error) {
	filed := 0
	err = m.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, state := range []cases.State{cases.Open, cases.Waiting} {
			page, err := tx.List(ctx, cases.Query{Kind: cases.KindCVE, State: state})
			if err != nil {
				return err
			}
			for _, c := range page.Cases {
				lacks, err := m.follow(ctx, tx, c)
				switch {
				case err == nil && lacks && filed == maxFilings:
					left++
				case err == nil && lacks:
					filed++
					err = m.file(ctx, tx, c)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	return left, err
}

// Follow proposes the effects that make a case's issue show its present state.
// It belongs in the transaction that changed the case, after that was saved.
func (m *Mirror) Follow(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	if c.Kind != cases.KindCVE {
		return nil
	}
	_, err := m.follow(ctx, tx, c)
	return err
}

// follow also reports whether the case has neither an issue nor one on its way.
func (m *Mirror) follow(ctx context.Context, tx *ledger.Tx, c *cases.Case) (lacksIssue bool, err error) {
	if m.linked(c) {
		return false, m.catchUp(ctx, tx, c)
	}
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err != nil {
		return false, err
	}
	i := slices.IndexFunc(effects, func(e *cases.Effect) bool {
		return e.Action.Type == cases.ActionOpenIssue && strings.EqualFold(e.Action.Target, m.Repo.String())
	})
	if i < 0 {
		return true, nil
	}
	filing := effects[i]
	if number, err := strconv.Atoi(path.Base(filing.Result)); err == nil {
		c.CVE.Mirror = &cases.Mirror{Repo: m.Repo.String(), Number: number, URL: filing.Result}
		if err := tx.Save(ctx, c); err != nil {
			return false, err
		}
		return false, m.catchUp(ctx, tx, c)
	}
	return false, reconsider(ctx, tx, c, filing)
}

// closedFirst marks a filing that docket, and not a person, called off.
const closedFirst = "the case was closed before its issue was filed"

// reconsider calls off the filing of a case that was closed first, and renews it
// if that case comes back.
func reconsider(ctx context.Context, tx *ledger.Tx, c *cases.Case, filing *cases.Effect) error {
	unsent := filing.State == cases.EffectApproved || filing.State == cases.EffectFailed
	switch {
	case c.State == cases.Closed && unsent:
		filing.State, filing.Error = cases.EffectDiscarded, closedFirst
	case c.State != cases.Closed && filing.Error == closedFirst:
		filing.State, filing.Error = cases.EffectApproved, ""
	default:
		return nil
	}
	return tx.SaveEffect(ctx, filing)
}

func (m *Mirror) linked(c *cases.Case) bool {
	return c.CVE.Mirror != nil && strings.EqualFold(c.CVE.Mirror.Repo, m.Repo.String())
}

func (m *Mirror) file(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	// The key is the same in every ledger, so that two of them file one issue.
	return tx.Propose(ctx, &cases.Effect{
		Key:          strings.ToLower("mirror/" + m.Repo.String() + "/" + c.Ref),
		Case:         c.ID,
		Confidential: c.Confidential,
		ApprovedBy:   cases.Docket,
		Action: cases.Action{
			Type:   cases.ActionOpenIssue,
			Target: m.Repo.String(),
			Title:  issueTitle(c),
			Text:   issueBody(c),
			Labels: []string{LabelResponse, LabelCandidate},
		},
	})
}

// catchUp proposes whatever separates a linked issue from its case.
func (m *Mirror) catchUp(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	shown := c.CVE.Mirror
	want := *shown
	want.Disposition, want.Closed, want.Deferred = cases.Disposition{}, c.State == cases.Closed, c.State == cases.Deferred
	approver := cases.Docket
	if c.Decision != nil {
		want.Disposition, approver = c.Decision.Disposition, c.Decision.By
	}

	var actions []cases.Action
	if !want.Disposition.Equal(shown.Disposition) {
		text, err := decisionComment(ctx, tx.Reader, c)
		if err != nil {
			return err
		}
		actions = append(actions, cases.Action{Type: cases.ActionComment, Text: text})
	}
	actions = append(actions, stateActions(shown, &want)...)
	if len(actions) == 0 {
		return nil
	}

	target := m.Repo.Ref(shown.Number)
	for _, action := range actions {
		action.Target = target
		key := strings.Join([]string{"mirror", target, strconv.FormatInt(tx.Now().UnixMilli(), 10), strconv.Itoa(c.Version), string(action.Type)}, "/")
		effect := &cases.Effect{Key: key, Case: c.ID, Confidential: c.Confidential, ApprovedBy: approver, Action: action}
		if err := tx.Propose(ctx, effect); err != nil {
			return err
		}
	}
	c.CVE.Mirror = &want
	return tx.Save(ctx, c)
}

func stateActions(shown, want *cases.Mirror) []cases.Action {
	var actions []cases.Action
	switch {
	case want.Deferred && !shown.Deferred:
		actions = append(actions, cases.Action{Type: cases.ActionLabel, Labels: []string{LabelDeferred}})
	case shown.Deferred && !want.Deferred:
		actions = append(actions, cases.Action{Type: cases.ActionUnlabel, Labels: []string{LabelDeferred}})
	}
	switch {
	case want.Closed == shown.Closed:
	case !want.Closed:
		actions = append(actions, cases.Action{Type: cases.ActionReopenIssue})
	case want.Disposition.Outcome == cases.Fixed:
		actions = append(actions, cases.Action{Type: cases.ActionComplete})
	default:
		actions = append(actions, cases.Action{Type: cases.ActionNotPlanned})
	}
	return actions
}
