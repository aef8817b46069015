package github

import (
	"bytes"
	"context"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A Pull is a pull request. Its ID is not the one that it has as an [Issue].
type Pull struct {
	ID           int64       `json:"id"`
	Number       int         `json:"number"`
	URL          string      `json:"html_url"`
	Title        string      `json:"title"`
	Body         string      `json:"body"`
	Author       User        `json:"user"`
	Association  Association `json:"author_association"`
	State        State       `json:"state"`
	Labels       Labels      `json:"labels"`
	Draft        bool        `json:"draft"`
	Merged       bool        `json:"merged"`
	Head         Branch      `json:"head"`
	Base         Branch      `json:"base"`
	Additions    int         `json:"additions"`
	Deletions    int         `json:"deletions"`
	ChangedFiles int         `json:"changed_files"`
	Created      time.Time   `json:"created_at"`
	Updated      time.Time   `json:"updated_at"`
}

// Repo returns the repository that the pull request is in now.
func (p Pull) Repo() Repo { return repoOfPage(p.URL) }

// A Branch is one side of a pull request.
type Branch struct {
	Name   string `json:"ref"`
	Commit string `json:"sha"`
}

func (r Repo) onPull(verb string, number int, path ...string) request {
	return r.get(verb+" "+r.Ref(number), append([]string{"pulls", strconv.Itoa(number)}, path...)...)
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, repo Repo, number int) (Pull, error) {
	return call[Pull](ctx, c, repo.onPull("read pull request", number))
}

// A Diff is the start of a unified diff, or all of it.
type Diff struct {
	Text string
	// Cut is set when there was more.
	Cut bool
}

// Diff reads as many whole lines of a pull request's diff as fit in limit
// bytes. A diff that GitHub itself finds too long fails as [TooLarge].
func (c *Client) Diff(ctx context.Context, repo Repo, number, limit int) (Diff, error) {
	req := repo.onPull("read the diff of", number)
	req.accept, req.cutAt = "application/vnd.github.diff", max(limit, 1)
	resp, err := c.do(ctx, req)
	if err != nil {
		return Diff{}, err
	}
	text := resp.body
	if resp.cut {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	return Diff{Text: strings.ToValidUTF8(string(text), "?"), Cut: resp.cut}, nil
}

// A ReviewState is the verdict of a review that has been made.
type ReviewState string

// The states of a review.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Commented        ReviewState = "COMMENTED"
	Dismissed        ReviewState = "DISMISSED"
	Pending          ReviewState = "PENDING"
)

// A Review is a review of a pull request.
type Review struct {
	ID          int64       `json:"id"`
	URL         string      `json:"html_url"`
	Body        string      `json:"body"`
	Author      User        `json:"user"`
	Association Association `json:"author_association"`
	State       ReviewState `json:"state"`
	Commit      string      `json:"commit_id"`
	Submitted   time.Time   `json:"submitted_at,omitzero"`
}

// A ReviewEvent is the verdict of a review to be made.
type ReviewEvent string

// The verdicts. All but Approve need a body.
const (
	Approve        ReviewEvent = "APPROVE"
	RequestChanges ReviewEvent = "REQUEST_CHANGES"
	CommentOnly    ReviewEvent = "COMMENT"
)

// A NewReview is a review to be submitted.
type NewReview struct {
	Event ReviewEvent `json:"event"`
	Body  string      `json:"body,omitempty"`
	// Commit is the head that was reviewed. Without it, the review applies to
	// whatever has been pushed since.
	Commit string `json:"commit_id,omitempty"`
}

// Reviews lists the reviews of a pull request, oldest first.
func (c *Client) Reviews(ctx context.Context, repo Repo, number int) iter.Seq2[Review, error] {
	return list[Review](ctx, c, repo.onPull("list the reviews of", number, "reviews"))
}

// CreateReview submits a review.
func (c *Client) CreateReview(ctx context.Context, repo Repo, number int, review NewReview) (Review, error) {
	return call[Review](ctx, c, repo.onPull("review", number, "reviews").as(http.MethodPost, review))
}
