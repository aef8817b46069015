package github_test

import (
	"net/http"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestListsAreLazyAndNeverPartial(t *testing.T) {
	w := newWorld(t)
	for range 250 {
		w.repo.AddIssue(githubtest.Issue{})
	}
	issues := w.client.Issues(t.Context(), w.name, github.IssueQuery{})
	for range issues {
		break
	}
	equal(t, "requests for one item", len(w.hub.Requests()), 1)
	equal(t, "items", len(must(github.Collect(issues))(t)), 250)
	equal(t, "requests in all", len(w.hub.Requests()), 4)

	w.hub.Inject(githubtest.Fault{Path: "/repos/acme/*/issues", Skip: 1, Effect: githubtest.Status(http.StatusNotFound)})
	got, err := github.Collect(issues)
	failsWith(t, err, github.NotFound, "list the issues")
	equal(t, "items with an error", got, nil)
}

func TestPollingALongList(t *testing.T) {
	w := newWorld(t)
	for range 150 {
		w.repo.AddIssue(githubtest.Issue{})
	}
	poll := func(etag github.ETag) github.Fetched[[]github.Issue] {
		return must(w.client.IssuesIfChanged(t.Context(), w.name, github.IssueQuery{Sort: github.ByUpdated}, etag))(t)
	}
	first := poll("")
	equal(t, "items", len(first.Value), 150)
	w.hub.SetQuota("maintainer", 3)
	for range 5 {
		equal(t, "quiet poll", poll(first.ETag), github.Fetched[[]github.Issue]{ETag: first.ETag, NotModified: true})
	}
	w.hub.Advance(time.Minute)
	w.repo.EditIssue(1, func(i *githubtest.Issue) { i.Title = "From the last page" })
	equal(t, "latest change", poll(first.ETag).Value[0].Title, "From the last page")
}

// A full first page stays the same when an item is added after it.
func TestPollingSeesPastAFullPage(t *testing.T) {
	w := newWorld(t)
	id := w.repo.AddAdvisory(githubtest.Advisory{}).ID
	var etag github.ETag
	for n := 1; n <= 102; n++ {
		w.repo.AddAdvisoryComment(id, githubtest.Comment{})
		if n < 99 {
			continue
		}
		got := must(w.client.AdvisoryCommentsIfChanged(t.Context(), w.name, id, etag))(t)
		equal(t, "comments", len(got.Value), n)
		equal(t, "has an ETag", got.ETag != "", n < 100)
		etag = got.ETag
	}
}
