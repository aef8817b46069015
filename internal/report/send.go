package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

// Senders returns the senders of the actions on a report's advisory. Each tells
// the case what it did. If that fails, the send still stands, and the next poll
// catches up.
func (j *Reports) Senders() map[cases.ActionType]outbox.Sender {
	return map[cases.ActionType]outbox.Sender{
		cases.ActionAcceptReport:    editor{j},
		cases.ActionCloseReport:     editor{j},
		cases.ActionUpdateAdvisory:  editor{j},
		cases.ActionRequestCVE:      cveRequester{editor{j}},
		cases.ActionAdvisoryComment: commenter{outbox.AdvisorySenders(j.GitHub)[cases.ActionAdvisoryComment], j},
	}
}

// An editor reads an advisory before it writes, so it can safely repeat itself,
// and never undoes what was done on GitHub meanwhile.
type editor struct{ job *Reports }

func (editor) Destination(*cases.Effect) cases.Destination { return cases.ToOwnAdvisory }

func (editor) Find(context.Context, *cases.Effect) (string, bool, error) { return "", false, nil }

func (s editor) read(ctx context.Context, e *cases.Effect) (Sighting, error) {
	name, id, _ := strings.Cut(e.Action.Target, "#")
	repo, err := github.ParseRepo(name)
	if err != nil {
		return Sighting{}, err
	}
	a, err := s.job.GitHub.Advisory(ctx, repo, id)
	return Sighting{repo, a}, err
}

func (s editor) Send(ctx context.Context, e *cases.Effect) (string, error) {
	now, err := s.read(ctx, e)
	if err != nil {
		return "", outbox.FromGitHub(err)
	}
	update, err := updateFor(e.Action, now.Advisory)
	if err == nil && (update.State == "" || update.State != now.Advisory.State) {
		if why := obstacle(&cases.Report{Stage: stageOf(now.Advisory)}, e.Action.Type); why != "" {
			return "", &outbox.SendError{Err: fmt.Errorf("on GitHub %s", why), Permanent: true}
		}
		now.Advisory, err = s.job.GitHub.UpdateAdvisory(ctx, now.Repo, now.Advisory.ID, update)
	}
	if err != nil {
		return "", outbox.FromGitHub(err)
	}
	_ = s.job.store(ctx, now)
	return now.Advisory.URL, nil
}

func updateFor(action cases.Action, a github.Advisory) (github.AdvisoryUpdate, error) {
	switch action.Type {
	case cases.ActionAcceptReport:
		return github.AdvisoryUpdate{State: github.AdvisoryDraft}, nil
	case cases.ActionCloseReport:
		return github.AdvisoryUpdate{State: github.AdvisoryClosed}, nil
	default:
		var m Amendment
		err := json.Unmarshal(action.Params, &m)
		return m.applyTo(a), err
	}
}

type cveRequester struct{ editor }

func (s cveRequester) Send(ctx context.Context, e *cases.Effect) (string, error) {
	now, err := s.read(ctx, e)
	if err == nil && now.Advisory.CVE == "" {
		err = s.job.GitHub.RequestCVE(ctx, now.Repo, now.Advisory.ID)
	}
	if err != nil {
		return "", outbox.FromGitHub(err)
	}
	_ = s.job.update(ctx, e.Case, func(c *cases.Case, tx *ledger.Tx) []cases.Event {
		c.Report.CVERequested = tx.Now()
		return nil
	})
	return now.Advisory.URL, nil
}

// Find cannot see a request that GitHub has not answered yet.
func (s cveRequester) Find(ctx context.Context, e *cases.Effect) (string, bool, error) {
	now, err := s.read(ctx, e)
	if err == nil && now.Advisory.CVE == "" {
		err = outbox.ErrUnverifiable
	}
	return now.Advisory.URL, err == nil, err
}

// A commenter counts a comment on a report as a response to it.
type commenter struct {
	outbox.Sender
	job *Reports
}

func (s commenter) Send(ctx context.Context, e *cases.Effect) (string, error) {
	result, err := s.Sender.Send(ctx, e)
	if err == nil {
		_ = s.job.update(ctx, e.Case, func(c *cases.Case, tx *ledger.Tx) []cases.Event { return Responded(c, tx.Now()) })
	}
	return result, err
}
