package outbox

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/github"
)

// clockSkew is how far GitHub's clock may be behind ours.
const clockSkew = 24 * time.Hour

// IssueSenders returns the senders of the actions on GitHub issues.
func IssueSenders(client *github.Client) map[cases.ActionType]Sender {
	sender := issueSender{client}
	return map[cases.ActionType]Sender{
		cases.ActionOpenIssue: sender, cases.ActionComment: sender,
		cases.ActionLabel: sender, cases.ActionUnlabel: sender,
		cases.ActionComplete: sender, cases.ActionNotPlanned: sender, cases.ActionReopenIssue: sender,
	}
}

type issueSender struct{ client *github.Client }

func (issueSender) Destination(*cases.Effect) cases.Destination { return cases.ToGitHubIssues }

func (s issueSender) Send(ctx context.Context, e *cases.Effect) (string, error) {
	result, err := s.perform(ctx, e)
	return result, FromGitHub(err)
}

func (s issueSender) perform(ctx context.Context, e *cases.Effect) (string, error) {
	action := e.Action
	if action.Type == cases.ActionOpenIssue {
		return s.openIssue(ctx, e)
	}
	repo, number, err := github.ParseRef(action.Target)
	if err != nil {
		return "", err
	}
	var issue github.Issue
	switch action.Type {
	case cases.ActionComment:
		comment, err := s.client.CreateComment(ctx, repo, number, MarkedText(e))
		return comment.URL, err
	case cases.ActionLabel:
		_, err = s.client.AddLabels(ctx, repo, number, action.Labels...)
	case cases.ActionUnlabel:
		for _, label := range action.Labels {
			err = errors.Join(err, s.client.RemoveLabel(ctx, repo, number, label))
		}
	case cases.ActionComplete:
		issue, err = s.client.SetIssueState(ctx, repo, number, github.Closed, github.Completed)
	case cases.ActionNotPlanned:
		issue, err = s.client.SetIssueState(ctx, repo, number, github.Closed, github.NotPlanned)
	case cases.ActionReopenIssue:
		issue, err = s.client.SetIssueState(ctx, repo, number, github.Open, github.Reopened)
	default:
		err = fmt.Errorf("%s is no action on an issue", action.Type)
	}
	return issue.URL, err
}

// openIssue looks before it files, even on a first attempt: another ledger, such
// as a second CI job's, may have filed under the same key.
func (s issueSender) openIssue(ctx context.Context, e *cases.Effect) (string, error) {
	if result, found, err := s.Find(ctx, e); found || err != nil {
		return result, err
	}
	repo, err := github.ParseRepo(e.Action.Target)
	if err != nil {
		return "", err
	}
	issue, err := s.client.CreateIssue(ctx, repo, github.NewIssue{
		Title: escape.Truncate(e.Action.Title, github.MaxTitle), Body: MarkedText(e), Labels: e.Action.Labels,
	})
	return issue.URL, err
}

// Find looks for the effect's marker in what our own account wrote. The other
// actions set a label or a state, and are safe to repeat.
func (s issueSender) Find(ctx context.Context, e *cases.Effect) (string, bool, error) {
	if e.Action.Type != cases.ActionOpenIssue && e.Action.Type != cases.ActionComment {
		return "", false, nil
	}
	account, err := s.client.Account(ctx)
	if err != nil {
		return "", false, err
	}
	if e.Action.Type == cases.ActionOpenIssue {
		return s.findIssue(ctx, account, e)
	}
	repo, number, err := github.ParseRef(e.Action.Target)
	if err != nil {
		return "", false, err
	}
	return findComment(s.client.Comments(ctx, repo, number), account, e)
}

func findComment(comments iter.Seq2[github.Comment, error], account github.Account, e *cases.Effect) (string, bool, error) {
	for comment, err := range comments {
		if err != nil || Posted(e, account, comment.Author, comment.Body) {
			return comment.URL, err == nil, err
		}
	}
	return "", false, nil
}

func (s issueSender) findIssue(ctx context.Context, account github.Account, e *cases.Effect) (string, bool, error) {
	repo, err := github.ParseRepo(e.Action.Target)
	if err != nil {
		return "", false, err
	}
	for issue, err := range s.client.Issues(ctx, repo, github.IssueQuery{State: github.AnyState, Since: e.Created.Add(-clockSkew)}) {
		if err != nil || Posted(e, account, issue.Author, issue.Body) {
			return issue.URL, err == nil, err
		}
	}
	return "", false, nil
}

// MarkedText returns an effect's Markdown, cut to GitHub's limit, with its marker.
func MarkedText(e *cases.Effect) string {
	marker := "\n\n" + e.Marker()
	return escape.Truncate(e.Action.Text, github.MaxBody-len(marker)) + marker
}

// Posted reports whether a text on GitHub is an effect's [MarkedText]. Anyone can
// copy a marker, so it counts only in what our own account wrote.
func Posted(e *cases.Effect, ours github.Account, author github.User, text string) bool {
	return ours.Wrote(author) && strings.Contains(text, e.Marker())
}

// FromGitHub says what a failed GitHub call means for the effect behind it.
func FromGitHub(err error) error {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*github.Error](err)
	if !ok {
		return &SendError{Err: err, Permanent: true}
	}
	return &SendError{
		Err:          err,
		MaybeApplied: failure.MaybeApplied,
		Permanent:    failure.Cause == github.Invalid || failure.Cause == github.Gone,
		NotBefore:    failure.RetryAt,
	}
}
