package github

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// The longest texts that GitHub takes, in characters.
const (
	MaxTitle = 256
	MaxBody  = 65_536
)

// A State says whether an issue or pull request is open.
type State string

// The states. AnyState is for queries only.
const (
	Open     State = "open"
	Closed   State = "closed"
	AnyState State = "all"
)

// A StateReason says why an issue is in its state.
type StateReason string

// The reasons for a state.
const (
	Completed  StateReason = "completed"
	NotPlanned StateReason = "not_planned"
	Duplicate  StateReason = "duplicate"
	Reopened   StateReason = "reopened"
)

// An Issue is an issue, or the part of a pull request that is like one.
type Issue struct {
	ID          int64       `json:"id"`
	Number      int         `json:"number"`
	URL         string      `json:"html_url"`
	Title       string      `json:"title"`
	Body        string      `json:"body"`
	Author      User        `json:"user"`
	Association Association `json:"author_association"`
	State       State       `json:"state"`
	StateReason StateReason `json:"state_reason"`
	Labels      Labels      `json:"labels"`
	Locked      bool        `json:"locked"`
	// Comments is how many there are.
	Comments int       `json:"comments"`
	Created  time.Time `json:"created_at"`
	Updated  time.Time `json:"updated_at"`
	Closed   time.Time `json:"closed_at,omitzero"`
	// Pull is set for a pull request that was read as an issue.
	Pull *PullLink `json:"pull_request,omitzero"`
}

// A PullLink marks an issue as a pull request.
type PullLink struct {
	Merged time.Time `json:"merged_at,omitzero"`
}

// IsPull reports whether the issue is a pull request.
func (i Issue) IsPull() bool { return i.Pull != nil }

// Repo returns the repository that the issue is in now. After a rename or a
// transfer that is not the one that was asked for.
func (i Issue) Repo() Repo { return repoOfPage(i.URL) }

// Labels are the names of an issue's labels.
type Labels []string

// Has reports whether a label is among them. GitHub ignores case.
func (l Labels) Has(name string) bool {
	return slices.ContainsFunc(l, func(label string) bool { return strings.EqualFold(label, name) })
}

// UnmarshalJSON reads labels in both of GitHub's forms, names and objects.
func (l *Labels) UnmarshalJSON(data []byte) error {
	var values []jsontext.Value
	if err := decode(data, &values); err != nil {
		return err
	}
	*l = nil
	for _, value := range values {
		var label struct {
			Name string `json:"name"`
		}
		if decode(value, &label.Name) != nil {
			if err := decode(value, &label); err != nil {
				return err
			}
		}
		*l = append(*l, label.Name)
	}
	return nil
}

// A Sort is the time by which a list is ordered.
type Sort string

// The orders of a list.
const (
	ByCreated Sort = "created"
	ByUpdated Sort = "updated"
)

// An IssueQuery selects issues. The zero value is the open ones, newest first.
type IssueQuery struct {
	State State
	// Labels selects the issues that have all of them.
	Labels []string
	// Creator is a login.
	Creator string
	// Since selects the issues last updated at that time or later.
	Since time.Time
	Sort  Sort
	// Ascending puts the oldest first. With ByUpdated, an issue that changes
	// during the read can then push another off its page unseen. Descending,
	// it can only cause a repeat.
	Ascending bool
}

func (q IssueQuery) request(repo Repo) request {
	req := repo.get("list the issues of "+repo.String(), "issues")
	req.query = filters(map[string]string{
		"state":     string(q.State),
		"labels":    strings.Join(q.Labels, ","),
		"creator":   q.Creator,
		"since":     timestamp(q.Since),
		"sort":      string(q.Sort),
		"direction": "desc",
	})
	if q.Ascending {
		req.query.Set("direction", "asc")
	}
	return req
}

// Issues lists issues, with the pull requests among them.
func (c *Client) Issues(ctx context.Context, repo Repo, q IssueQuery) iter.Seq2[Issue, error] {
	return list[Issue](ctx, c, q.request(repo))
}

// IssuesIfChanged is [Client.Issues] for polling. A list of 100 or more has an
// ETag only when it is sorted ByUpdated, descending.
func (c *Client) IssuesIfChanged(ctx context.Context, repo Repo, q IssueQuery, etag ETag) (Fetched[[]Issue], error) {
	return listIfChanged[Issue](ctx, c, q.request(repo), etag)
}

// onIssue returns a request for a path under an issue. Its action is the verb
// followed by the issue's name.
func (r Repo) onIssue(verb string, number int, path ...string) request {
	return r.get(verb+" "+r.Ref(number), append([]string{"issues", strconv.Itoa(number)}, path...)...)
}

// Issue reads one issue. It follows a transfer to another repository.
func (c *Client) Issue(ctx context.Context, repo Repo, number int) (Issue, error) {
	return call[Issue](ctx, c, repo.onIssue("read", number))
}

// A NewIssue is an issue to be filed.
type NewIssue struct {
	Title  string   `json:"title"`
	Body   string   `json:"body"`
	Labels []string `json:"labels,omitempty"`
}

// CreateIssue files an issue. Without push access GitHub drops the labels and
// says nothing; the result has those that it kept.
func (c *Client) CreateIssue(ctx context.Context, repo Repo, issue NewIssue) (Issue, error) {
	return call[Issue](ctx, c, repo.get("file an issue in "+repo.String(), "issues").as(http.MethodPost, issue))
}

// SetIssueState closes or reopens an issue or pull request. The reason may be
// empty, and GitHub ignores it unless the state changes.
func (c *Client) SetIssueState(ctx context.Context, repo Repo, number int, state State, reason StateReason) (Issue, error) {
	verb := "close"
	if state == Open {
		verb = "reopen"
	}
	return call[Issue](ctx, c, repo.onIssue(verb, number).as(http.MethodPatch, struct {
		State  State       `json:"state"`
		Reason StateReason `json:"state_reason,omitempty"`
	}{state, reason}))
}

// AddLabels adds to an issue's labels, and returns all that it then has.
func (c *Client) AddLabels(ctx context.Context, repo Repo, number int, labels ...string) (Labels, error) {
	req := repo.onIssue("label", number, "labels")
	if len(labels) == 0 {
		// GitHub takes an empty list as an order to remove them all.
		return nil, req.fail(Invalid, "no label is named")
	}
	return call[Labels](ctx, c, req.as(http.MethodPost, struct {
		Labels []string `json:"labels"`
	}{labels}))
}

// RemoveLabel takes a label off an issue. It is no error if the issue does not
// have it.
func (c *Client) RemoveLabel(ctx context.Context, repo Repo, number int, label string) error {
	_, err := c.do(ctx, repo.onIssue("take a label off", number, "labels", label).as(http.MethodDelete, nil))
	if CauseOf(err) == NotFound {
		// The same status stands for a missing issue and for missing access.
		if issue, readErr := c.Issue(ctx, repo, number); readErr == nil && !issue.Labels.Has(label) {
			return nil
		}
	}
	return err
}
