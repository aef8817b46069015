package github

import (
	"context"
	"iter"
	"net/http"
	"time"
)

// A Comment is on an issue, a pull request or a repository advisory.
type Comment struct {
	ID          int64       `json:"id"`
	URL         string      `json:"html_url"`
	Body        string      `json:"body"`
	Author      User        `json:"user"`
	Association Association `json:"author_association"`
	Created     time.Time   `json:"created_at"`
	Updated     time.Time   `json:"updated_at"`
}

type newComment struct {
	Body string `json:"body"`
}

// Comments lists the comments on an issue or pull request, oldest first.
func (c *Client) Comments(ctx context.Context, repo Repo, number int) iter.Seq2[Comment, error] {
	return list[Comment](ctx, c, repo.onIssue("list the comments on", number, "comments"))
}

// CreateComment comments on an issue or pull request.
func (c *Client) CreateComment(ctx context.Context, repo Repo, number int, body string) (Comment, error) {
	return call[Comment](ctx, c, repo.onIssue("comment on", number, "comments").as(http.MethodPost, newComment{body}))
}
