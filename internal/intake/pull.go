package intake

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/outbox"
)

// reviewParams ties a review to the commit that was judged.
type reviewParams struct {
	Commit string `json:"commit"`
}

// A ReviewSender submits reviews of pull requests.
type ReviewSender struct{ GitHub *github.Client }

// Destination implements [outbox.Sender].
func (ReviewSender) Destination(*cases.Effect) cases.Destination { return cases.ToGitHubIssues }

// Send implements [outbox.Sender].
func (s ReviewSender) Send(ctx context.Context, e *cases.Effect) (string, error) {
	var params reviewParams
	repo, number, err := github.ParseRef(e.Action.Target)
	if err == nil {
		err = json.Unmarshal(e.Action.Params, &params)
	}
	if err != nil {
		return "", &outbox.SendError{Err: err, Permanent: true}
	}
	event := github.RequestChanges
	if e.Action.Type == cases.ActionApprovePull {
		event = github.Approve
	}
	review, err := s.GitHub.CreateReview(ctx, repo, number, github.NewReview{Event: event, Body: outbox.MarkedText(e), Commit: params.Commit})
	return review.URL, outbox.FromGitHub(err)
}

// Find looks for the effect's marker in our own account's reviews.
func (s ReviewSender) Find(ctx context.Context, e *cases.Effect) (string, bool, error) {
	repo, number, err := github.ParseRef(e.Action.Target)
	if err != nil {
		return "", false, err
	}
	account, err := s.GitHub.Account(ctx)
	if err != nil {
		return "", false, err
	}
	for review, err := range s.GitHub.Reviews(ctx, repo, number) {
		if err != nil || (account.Wrote(review.Author) && strings.Contains(review.Body, e.Marker())) {
			return review.URL, err == nil, err
		}
	}
	return "", false, nil
}
