package intake

import (
	"context"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/outbox"
)

// reviewParams ties a review to the commit that was judged.
type reviewParams struct {
	Commit string `json:"commit"`
}

// A reviewSender submits reviews of pull requests.
type reviewSender struct{ client *github.Client }

func (reviewSender) Destination(*cases.Effect) cases.Destination { return cases.ToGitHubIssues }

func (s reviewSender) Send(ctx context.Context, e *cases.Effect) (string, error) {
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
	review, err := s.client.CreateReview(ctx, repo, number, github.NewReview{Event: event, Body: outbox.MarkedText(e), Commit: params.Commit})
	return review.URL, outbox.FromGitHub(err)
}

// Find looks for the effect's marker in our own account's reviews.
func (s reviewSender) Find(ctx context.Context, e *cases.Effect) (string, bool, error) {
	repo, number, err := github.ParseRef(e.Action.Target)
	if err != nil {
		return "", false, err
	}
	account, err := s.client.Account(ctx)
	if err != nil {
		return "", false, err
	}
	for review, err := range s.client.Reviews(ctx, repo, number) {
		if err != nil || outbox.Posted(e, account, review.Author, review.Body) {
			return review.URL, err == nil, err
		}
	}
	return "", false, nil
}
