package githubtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"docket/internal/github"
)

const (
	maxTitle  = 256
	maxBody   = 65_536
	maxLabel  = 50
	maxLabels = 100
)

func (s *Server) routeIssues() {
	s.routeInRepo(http.MethodGet, "/issues", "issues", listIssues)
	s.routeInRepo(http.MethodPost, "/issues", "issues", createIssue)
	s.routeInRepo(http.MethodGet, "/issues/{number}", "issues", onThread(getIssue))
	s.routeInRepo(http.MethodPatch, "/issues/{number}", "issues", onThread(updateIssue))
	s.routeInRepo(http.MethodGet, "/issues/{number}/comments", "issues", onThread(listComments))
	s.routeInRepo(http.MethodPost, "/issues/{number}/comments", "issues", onThread(createComment))
	s.routeInRepo(http.MethodPost, "/issues/{number}/labels", "issues", onThread(addLabels))
	s.routeInRepo(http.MethodDelete, "/issues/{number}/labels/{name}", "issues", onThread(removeLabel))
}

// onThread serves a path under the issue that the call names.
func onThread(handle func(*call, *thread) reply) handler {
	return func(c *call) reply {
		number, err := strconv.Atoi(c.PathValue("number"))
		if err != nil || number < 1 || number > len(c.repo.threads) {
			return notFound()
		}
		t := c.repo.threads[number-1]
		switch {
		case t.deleted:
			return failure(http.StatusGone, "This issue was deleted")
		case t.movedTo != "":
			return c.redirect(t.movedTo + strings.TrimPrefix(c.subpath(), "/issues/"+c.PathValue("number")))
		}
		return handle(c, t)
	}
}

func listIssues(c *call) reply {
	state, creator := github.State(cmp.Or(c.param("state"), "open")), c.param("creator")
	if state != github.Open && state != github.Closed && state != github.AnyState {
		return invalid("Issue", "state", "invalid")
	}
	since, ok := c.since()
	if !ok {
		return invalid("Issue", "since", "invalid")
	}
	labels := strings.FieldsFunc(c.param("labels"), func(r rune) bool { return r == ',' })
	found := filter(c.repo.threads, func(t *thread) bool {
		return t.present() && !t.Updated.Before(since) &&
			(state == github.AnyState || t.State == state) &&
			(creator == "" || strings.EqualFold(t.Author, creator)) &&
			!slices.ContainsFunc(labels, func(label string) bool { return !github.Labels(t.Labels).Has(label) })
	})
	key := func(t *thread) sortKey { return keyOf(t.Created, t.id) }
	if c.param("sort") == "updated" {
		key = func(t *thread) sortKey { return keyOf(t.Updated, t.id) }
	}
	// GitHub refuses page numbers deep in this list, and links on by cursor.
	if c.param("page") != "" {
		return numberedPage(c, sorted(c, found, key), c.renderIssue)
	}
	return cursorPage(c, found, key, c.renderIssue)
}

func getIssue(c *call, t *thread) reply { return respond(http.StatusOK, c.renderIssue(t)) }

// issueFields is the body of a request that creates or updates an issue.
type issueFields struct {
	Title       *string            `json:"title"`
	Body        *string            `json:"body"`
	Labels      *[]string          `json:"labels"`
	State       github.State       `json:"state"`
	StateReason github.StateReason `json:"state_reason"`
}

// edited returns the issue with the call's changes, or else a refusal.
func (c *call) edited(issue Issue) (Issue, *reply) {
	var fields issueFields
	if !c.decode(&fields) {
		return issue, new(badJSON())
	}
	issue.Title, issue.Body = *cmp.Or(fields.Title, &issue.Title), *cmp.Or(fields.Body, &issue.Body)
	if fields.Labels != nil && c.role() >= Write {
		issue.Labels = withLabels(nil, *fields.Labels)
	}
	issue.Updated = c.server.now()
	switch fields.State {
	case "", issue.State:
	case github.Closed:
		issue.State, issue.StateReason, issue.Closed = github.Closed, cmp.Or(fields.StateReason, github.Completed), issue.Updated
	case github.Open:
		issue.State, issue.StateReason, issue.Closed = github.Open, github.Reopened, time.Time{}
	default:
		return issue, new(invalid("Issue", "state", "invalid"))
	}
	return issue, objection(issue)
}

// objection returns the 422 that an issue deserves, or nil.
func objection(issue Issue) *reply {
	reasons := []github.StateReason{"", github.Completed, github.NotPlanned, github.Duplicate, github.Reopened}
	switch {
	case strings.TrimSpace(issue.Title) == "":
		return new(invalid("Issue", "title", "missing_field"))
	case utf8.RuneCountInString(issue.Title) > maxTitle:
		return new(tooLong("Issue", "title", maxTitle))
	case utf8.RuneCountInString(issue.Body) > maxBody:
		return new(tooLong("Issue", "body", maxBody))
	case !slices.Contains(reasons, issue.StateReason):
		return new(invalid("Issue", "state_reason", "invalid"))
	}
	return labelObjection(issue.Labels)
}

func labelObjection(labels []string) *reply {
	isBad := func(label string) bool { return label == "" || utf8.RuneCountInString(label) > maxLabel }
	if len(labels) > maxLabels || slices.ContainsFunc(labels, isBad) {
		return new(invalid("Label", "name", "invalid"))
	}
	return nil
}

func tooLong(resource, field string, limit int) reply {
	message := fmt.Sprintf("%s is too long (maximum is %d characters)", field, limit)
	return invalidBecause(object{"resource": resource, "field": field, "code": "custom", "message": message})
}

func createIssue(c *call) reply {
	if c.repo.noIssues {
		return failure(http.StatusGone, "Issues has been disabled in this repository.")
	}
	issue, refusal := c.edited(Issue{Author: c.token.Login, State: github.Open})
	if refusal != nil {
		return *refusal
	}
	return respond(http.StatusCreated, c.renderIssue(c.repo.addThread(issue)))
}

func updateIssue(c *call, t *thread) reply {
	if c.role() < Triage && !strings.EqualFold(t.Author, c.token.Login) {
		return needsAdmin()
	}
	issue, refusal := c.edited(t.Issue)
	if refusal != nil {
		return *refusal
	}
	t.Issue = issue
	return getIssue(c, t)
}

func listComments(c *call, t *thread) reply {
	return c.commentPage(t.comments, func(comment Comment) object { return c.renderIssueComment(t, comment) })
}

func (c *call) commentPage(comments []Comment, render func(Comment) object) reply {
	since, ok := c.since()
	if !ok {
		return invalid("Comment", "since", "invalid")
	}
	return numberedPage(c, filter(comments, func(comment Comment) bool { return !comment.Updated.Before(since) }), render)
}

func createComment(c *call, t *thread) reply {
	if t.Locked && c.role() < Write {
		return failure(http.StatusForbidden, "Unable to create comment because issue is locked.")
	}
	comment, refusal := c.newComment()
	if refusal != nil {
		return *refusal
	}
	return respond(http.StatusCreated, c.renderIssueComment(t, t.addComment(comment)))
}

// newComment returns the comment that the call posts, or else a refusal.
func (c *call) newComment() (Comment, *reply) {
	var fields struct {
		Body string `json:"body"`
	}
	switch {
	case !c.decode(&fields):
		return Comment{}, new(badJSON())
	case strings.TrimSpace(fields.Body) == "":
		return Comment{}, new(invalid("Comment", "body", "missing_field"))
	case utf8.RuneCountInString(fields.Body) > maxBody:
		return Comment{}, new(tooLong("Comment", "body", maxBody))
	}
	return c.server.complete(Comment{Author: c.token.Login, Body: fields.Body}), nil
}

func addLabels(c *call, t *thread) reply {
	var fields struct {
		Labels []string `json:"labels"`
	}
	if !c.decode(&fields) {
		return badJSON()
	}
	return c.relabel(t, withLabels(t.Labels, fields.Labels))
}

func removeLabel(c *call, t *thread) reply {
	if !github.Labels(t.Labels).Has(c.PathValue("name")) {
		return failure(http.StatusNotFound, "Label does not exist")
	}
	return c.relabel(t, filter(t.Labels, func(label string) bool { return !strings.EqualFold(label, c.PathValue("name")) }))
}

func (c *call) relabel(t *thread, labels []string) reply {
	if c.role() < Triage {
		return needsAdmin()
	}
	if refusal := labelObjection(labels); refusal != nil {
		return *refusal
	}
	t.Labels, t.Updated = labels, c.server.now()
	return respond(http.StatusOK, each(labels, c.renderLabel))
}

func withLabels(labels, more []string) []string {
	labels = slices.Clone(labels)
	for _, label := range more {
		if !github.Labels(labels).Has(label) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (c *call) renderLabel(name string) object {
	id := int64(crc32.ChecksumIEEE([]byte(name)))
	return object{
		"id": id, "node_id": nodeID(id), "name": name, "url": c.repo.apiURL() + "/labels/" + url.PathEscape(name),
		"color": "ededed", "default": false, "description": nil, "archived_at": nil, "archived_by": nil,
	}
}

func (c *call) threadURLs(t *thread) (api, web string) {
	kind := "issues"
	if t.Pull != nil {
		kind = "pull"
	}
	return fmt.Sprintf("%s/issues/%d", c.repo.apiURL(), t.Number), fmt.Sprintf("%s/%s/%d", c.repo.webURL(), kind, t.Number)
}

func (c *call) renderIssue(t *thread) object {
	api, web := c.threadURLs(t)
	issue := object{
		"id": t.id, "node_id": nodeID(t.id), "number": t.Number, "url": api, "html_url": web, "repository_url": c.repo.apiURL(),
		"title": t.Title, "body": orNull(t.Body), "labels": each(t.Labels, c.renderLabel), "comments": len(t.comments),
		"user": c.server.renderUser(t.Author), "author_association": cmp.Or(t.Association, c.repo.associationOf(t.Author)),
		"state": t.State, "state_reason": orNull(t.StateReason), "locked": t.Locked, "assignee": nil, "milestone": nil,
		"created_at": stamp(t.Created), "updated_at": stamp(t.Updated), "closed_at": stamp(t.Closed),
	}
	issue.addLinks(api, "comments events labels")
	if t.Pull != nil {
		issue["draft"] = t.Pull.Draft
		issue["pull_request"] = object{
			"url": fmt.Sprintf("%s/pulls/%d", c.repo.apiURL(), t.Number), "html_url": web,
			"diff_url": web + ".diff", "patch_url": web + ".patch", "merged_at": t.mergedAt(),
		}
	}
	return issue
}

func (t *thread) mergedAt() *string {
	if !t.Pull.Merged {
		return nil
	}
	return stamp(cmp.Or(t.Closed, t.Updated))
}

func (c *call) renderIssueComment(t *thread, comment Comment) object {
	api, web := c.threadURLs(t)
	rendered := c.renderComment(comment, c.repo.apiURL()+"/issues", web+"#issuecomment-")
	rendered["issue_url"] = api
	return rendered
}

func (c *call) renderComment(comment Comment, api, anchor string) object {
	return object{
		"id": comment.ID, "node_id": nodeID(comment.ID), "body": comment.Body,
		"url": fmt.Sprintf("%s/comments/%d", api, comment.ID), "html_url": fmt.Sprintf("%s%d", anchor, comment.ID),
		"user": c.server.renderUser(comment.Author), "author_association": cmp.Or(comment.Association, c.repo.associationOf(comment.Author)),
		"created_at": stamp(comment.Created), "updated_at": stamp(comment.Updated),
	}
}
