package githubtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/internal/github"
)

// maxDiffLines is the longest diff that GitHub serves.
const maxDiffLines = 20_000

// A Review is a submitted review of a pull request.
type Review struct {
	ID     int64
	Author string
	Body   string
	State  github.ReviewState
	// Commit, when empty, is the pull request's head.
	Commit    string
	Submitted time.Time
}

// Commit returns the id of the pull request's head commit.
func (p *Pull) Commit() string { return commitID(p.Diff) }

func commitID(content string) string { return fmt.Sprintf("%.20x", sha256.Sum256([]byte(content))) }

// AddReview reviews a pull request, and returns the review as stored.
func (r *Repo) AddReview(number int, review Review) Review {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.addReview(r.thread(number), review)
}

func (r *Repo) addReview(t *thread, review Review) Review {
	review.ID = r.server.nextID()
	review.State = cmp.Or(review.State, github.Commented)
	review.Commit = cmp.Or(review.Commit, t.Pull.Commit())
	review.Submitted = cmp.Or(review.Submitted, r.server.now())
	t.reviews, t.Updated = append(t.reviews, review), r.server.now()
	return review
}

// Reviews returns the reviews of a pull request, oldest first.
func (r *Repo) Reviews(number int) []Review {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return slices.Clone(r.thread(number).reviews)
}

func (s *Server) routePulls() {
	s.routeInRepo(http.MethodGet, "/pulls/{number}", "pull_requests", onPull(getPull))
	s.routeInRepo(http.MethodGet, "/pulls/{number}/reviews", "pull_requests", onPull(listReviews))
	s.routeInRepo(http.MethodPost, "/pulls/{number}/reviews", "pull_requests", onPull(createReview))
}

func onPull(handle func(*call, *thread) reply) handler {
	return onThread(func(c *call, t *thread) reply {
		if t.Pull == nil {
			return notFound()
		}
		return handle(c, t)
	})
}

func getPull(c *call, t *thread) reply {
	switch {
	case !strings.HasSuffix(c.Header.Get("Accept"), ".diff"):
		return respond(http.StatusOK, c.renderPull(t))
	case strings.Count(t.Pull.Diff, "\n") > maxDiffLines:
		return failure(http.StatusNotAcceptable, fmt.Sprintf("Sorry, the diff exceeded the maximum number of lines (%d)", maxDiffLines))
	}
	return reply{status: http.StatusOK, body: []byte(t.Pull.Diff)}.with("Content-Type", "application/vnd.github.diff; charset=utf-8")
}

func listReviews(c *call, t *thread) reply {
	return numberedPage(c, t.reviews, func(review Review) object { return c.renderReview(t, review) })
}

func createReview(c *call, t *thread) reply {
	var fields struct {
		Event  string `json:"event"`
		Body   string `json:"body"`
		Commit string `json:"commit_id"`
	}
	if !c.decode(&fields) {
		return badJSON()
	}
	state := map[string]github.ReviewState{
		"APPROVE": github.Approved, "REQUEST_CHANGES": github.ChangesRequested, "COMMENT": github.Commented,
	}[fields.Event]
	switch {
	case state == "":
		return unprocessable("The event is not valid")
	case state != github.Approved && strings.TrimSpace(fields.Body) == "":
		return unprocessable("The review needs a body")
	case state != github.Commented && strings.EqualFold(t.Author, c.token.Login):
		return unprocessable("Can not approve or request changes on your own pull request")
	}
	review := c.repo.addReview(t, Review{Author: c.token.Login, Body: fields.Body, State: state, Commit: fields.Commit})
	return respond(http.StatusOK, c.renderReview(t, review))
}

// unprocessable is the 422 whose errors are bare strings.
func unprocessable(reason string) reply {
	return respond(http.StatusUnprocessableEntity, object{"message": "Unprocessable Entity", "documentation_url": docsURL, "errors": []string{reason}})
}

func (c *call) renderPull(t *thread) object {
	issueURL, _ := c.threadURLs(t)
	api := fmt.Sprintf("%s/pulls/%d", c.repo.apiURL(), t.Number)
	links := make(object)
	for name := range strings.FieldsSeq("comments commits html issue review_comment review_comments self statuses") {
		links[name] = object{"href": api + "/" + name}
	}
	count := func(prefix string) int { return strings.Count("\n"+t.Pull.Diff, "\n"+prefix) }
	pull := c.renderIssue(t)
	delete(pull, "pull_request")
	maps.Copy(pull, object{
		"id": t.id + 1_000_000, "url": api, "issue_url": issueURL, "_links": links,
		"head":   c.renderBranch(cmp.Or(t.Pull.Head, "topic"), t.Pull.Commit()),
		"base":   c.renderBranch(cmp.Or(t.Pull.Base, "main"), commitID(c.repo.pathByID())),
		"merged": t.Pull.Merged, "merged_at": t.mergedAt(), "merged_by": nil, "merge_commit_sha": nil,
		"mergeable": nil, "mergeable_state": "unknown", "auto_merge": nil, "maintainer_can_modify": false,
		"additions": count("+") - count("+++ "), "deletions": count("-") - count("--- "), "changed_files": count("diff --git "),
		"commits": 1, "review_comments": 0,
	})
	pull.addLinks(api, "commits diff patch review_comment review_comments statuses")
	return pull
}

func (c *call) renderBranch(name, commit string) object {
	owner := c.repo.name.Owner
	return object{"label": owner + ":" + name, "ref": name, "sha": commit, "repo": c.renderRepo(c.repo), "user": c.server.renderUser(owner)}
}

func (c *call) renderReview(t *thread, review Review) object {
	_, web := c.threadURLs(t)
	return object{
		"id": review.ID, "node_id": nodeID(review.ID), "html_url": fmt.Sprintf("%s#pullrequestreview-%d", web, review.ID),
		"body": review.Body, "state": review.State, "commit_id": review.Commit, "submitted_at": stamp(review.Submitted),
		"user": c.server.renderUser(review.Author), "author_association": c.repo.associationOf(review.Author),
	}
}
