package desk

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"docket/internal/cases"
	"docket/internal/disclosure"
	"docket/internal/outbox"
)

// A Submission is what became of a draft.
type Submission struct {
	Case cases.ID `json:"case"`
	// File is the draft's name in the folder of disclosures.
	File string `json:"file"`
	// GHSA and URL are empty if the repository has private reporting off. The draft
	// is then watched until it is on.
	GHSA string `json:"ghsa,omitempty"`
	URL  string `json:"url,omitempty"`
}

// SubmitDraft sends the draft in a file as a private report, once. It first calls
// approve with exactly what would be sent, and stops if that returns an error.
func (d *Desk) SubmitDraft(ctx context.Context, who Person, path string, approve func(*disclosure.Draft) error) (s Submission, err error) {
	draft, err := d.tracker().ReadDraft(path)
	if err != nil {
		return s, err
	}
	if err := d.workspace.RequireTrust(); err != nil {
		return s, &cases.RefusedError{Err: err}
	}
	if !d.github.Authenticated() {
		return s, cases.Refuse("a report is sent with a token: %s", tokenAdvice)
	}
	var status *disclosure.Status
	err = d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) error {
		status, err = keepDraft(ctx, t, draft)
		return err
	})
	if err != nil {
		return s, err
	}
	if s.Case, s.File = status.Case, status.Detail.File; !status.Detail.Seen.ReportingOn {
		return s, nil
	}
	// No lock is held while a person reads.
	if err := approve(draft); err != nil {
		return s, err
	}
	err = d.withTracker(ctx, who, func(ctx context.Context, t *disclosure.Tracker) error { return d.sendDraft(ctx, who, t, draft, &s) })
	return s, err
}

// keepDraft gives a draft its file and its case, and asks whether it can be sent.
func keepDraft(ctx context.Context, t *disclosure.Tracker, draft *disclosure.Draft) (*disclosure.Status, error) {
	file, err := t.Keep(draft)
	if err != nil {
		return nil, err
	}
	report, err := mirrorFiles(ctx, t, file)
	switch {
	case err != nil:
		return nil, err
	case len(report.Statuses) != 1:
		return nil, errors.New("check the draft: " + strings.Join(append(report.Problems, report.Halted), " "))
	}
	status := report.Statuses[0]
	switch detail := status.Detail; {
	case detail.GHSA != "":
		return nil, cases.Refuse("the draft was already submitted, as %s", detail.GHSA)
	case detail.Unseen != "":
		return nil, errors.New("nothing was sent: " + detail.Unseen)
	}
	return status, nil
}

func (d *Desk) sendDraft(ctx context.Context, who Person, t *disclosure.Tracker, draft *disclosure.Draft, s *Submission) error {
	if err := d.requireResumed(ctx); err != nil {
		return err
	}
	e, err := t.Submit(ctx, s.Case, draft, who.Name)
	if err != nil {
		return err
	}
	if _, err := d.Send(ctx, who, outbox.Options{Cases: []cases.ID{s.Case}}); err != nil {
		return err
	}
	if e, err = d.ledger.Effect(ctx, e.ID, false); err != nil {
		return err
	}
	switch {
	case e.State == cases.EffectFailed && e.RetryAt.IsZero():
		return fmt.Errorf("nothing was sent: %s", e.Error)
	case e.State != cases.EffectSent:
		return fmt.Errorf(`%s stays in the outbox, and "docket outbox send" looks for the report before it tries again: %s`, e.ID, e.Error)
	}
	s.URL = e.Result
	_, s.GHSA, _ = disclosure.ParseAdvisoryURL(e.Result)
	report, err := mirrorFiles(ctx, t, s.File)
	if err == nil && len(report.Problems) > 0 {
		err = fmt.Errorf("the report was sent, as %s, but: %s", s.GHSA, report.Problems[0])
	}
	return err
}
