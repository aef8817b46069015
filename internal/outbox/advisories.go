package outbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/redact"
)

// AdvisorySenders returns the senders of the actions on repository advisories.
// Their effects come from [AdvisoryComment] and [PrivateReport], which aim a
// case's text at that case's own advisory and nowhere else.
func AdvisorySenders(client *github.Client) map[cases.ActionType]Sender {
	return map[cases.ActionType]Sender{
		cases.ActionAdvisoryComment: advisoryCommenter{client},
		cases.ActionReport:          reportSender{client},
	}
}

// AdvisoryComment returns the effect that comments on the advisory of a saved case,
// whose ref is its GHSA id. Everyone on the advisory can read the Markdown.
func AdvisoryComment(c *cases.Case, repo github.Repo, key, markdown string) *cases.Effect {
	return &cases.Effect{
		Key: key, Case: c.ID, Confidential: true,
		Action: cases.Action{Type: cases.ActionAdvisoryComment, Target: repo.String() + "#" + c.Ref, Text: markdown},
	}
}

// PrivateReport returns the effect that turns a saved case into an advisory.
func PrivateReport(c *cases.Case, repo github.Repo, key string, report github.Report) (*cases.Effect, error) {
	action := cases.Action{Type: cases.ActionReport, Target: repo.String(), Title: report.Summary, Text: report.Description}
	report.Summary, report.Description = "", ""
	var err error
	action.Params, err = json.Marshal(report)
	return &cases.Effect{Key: key, Case: c.ID, Confidential: true, Action: action}, err
}

type advisoryCommenter struct{ client *github.Client }

func (advisoryCommenter) Destination(*cases.Effect) cases.Destination { return cases.ToOwnAdvisory }

func advisoryOf(e *cases.Effect) (github.Repo, string, error) {
	name, id, _ := strings.Cut(e.Action.Target, "#")
	repo, err := github.ParseRepo(name)
	return repo, id, err
}

func (s advisoryCommenter) Send(ctx context.Context, e *cases.Effect) (string, error) {
	repo, id, err := advisoryOf(e)
	if err != nil {
		return "", FromGitHub(err)
	}
	comment, err := s.client.CreateAdvisoryComment(ctx, repo, id, MarkedText(e))
	if github.CauseOf(err) == github.NotFound {
		err = fmt.Errorf("%w; GitHub does not take comments by API everywhere, so you may have to paste the text there", err)
		return "", &SendError{Err: err, Permanent: true}
	}
	return comment.URL, FromGitHub(err)
}

func (s advisoryCommenter) Find(ctx context.Context, e *cases.Effect) (string, bool, error) {
	repo, id, err := advisoryOf(e)
	if err != nil {
		return "", false, err
	}
	account, err := s.client.Account(ctx)
	if err != nil {
		return "", false, err
	}
	return findComment(s.client.AdvisoryComments(ctx, repo, id), account, e)
}

type reportSender struct{ client *github.Client }

func (reportSender) Destination(*cases.Effect) cases.Destination { return cases.ToOwnAdvisory }

// Send looks before it reports, even on a first attempt: the same draft may have
// been sent from another machine, or through the web form.
func (s reportSender) Send(ctx context.Context, e *cases.Effect) (string, error) {
	if result, found, err := s.Find(ctx, e); found || err != nil {
		return result, FromGitHub(err)
	}
	var report github.Report
	repo, err := github.ParseRepo(e.Action.Target)
	if err == nil {
		err = json.Unmarshal(e.Action.Params, &report)
	}
	if err != nil {
		return "", FromGitHub(err)
	}
	report.Summary, report.Description = e.Action.Title, e.Action.Text
	advisory, err := s.client.SubmitReport(ctx, repo, report)
	if cause := github.CauseOf(err); cause == github.Forbidden || cause == github.NotFound {
		return "", &SendError{Err: err, Permanent: true}
	}
	return advisory.URL, FromGitHub(err)
}

// Find knows a report by its author and its text. It carries no marker, which
// would be published with it, and which a template might refuse.
func (s reportSender) Find(ctx context.Context, e *cases.Effect) (string, bool, error) {
	repo, err := github.ParseRepo(e.Action.Target)
	if err != nil {
		return "", false, err
	}
	account, err := s.client.Account(ctx)
	if err != nil {
		return "", false, err
	}
	same := func(theirs, ours string) bool { return strings.TrimSpace(theirs) == redact.Secrets(ours) }
	for advisory, err := range s.client.RepoAdvisories(ctx, repo, "") {
		if err != nil {
			return "", false, err
		}
		// A title may well come back for a new flaw once the old report is finished.
		sameTitle := same(advisory.Summary, e.Action.Title) && cases.Stage(advisory.State).InFlight()
		if account.Wrote(advisory.Author) && (sameTitle || same(advisory.Description, e.Action.Text)) {
			return advisory.URL, true, nil
		}
	}
	return "", false, nil
}
