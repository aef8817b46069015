package github_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func numbers(issues []github.Issue) []int {
	var all []int
	for _, issue := range issues {
		all = append(all, issue.Number)
	}
	return all
}

func TestIssueLife(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	issue := must(w.client.CreateIssue(ctx, w.name, github.NewIssue{Title: "Crash", Body: "On start", Labels: []string{"bug"}}))(t)
	equal(t, "new issue", issue, github.Issue{
		ID: issue.ID, Number: 1, URL: "https://github.invalid/acme/gateway/issues/1", Title: "Crash", Body: "On start",
		Author: github.User{ID: issue.Author.ID, Login: "maintainer", Type: "User"}, Association: github.Collaborator,
		State: github.Open, Labels: github.Labels{"bug"}, Created: w.hub.Now(), Updated: w.hub.Now(),
	})

	const odd = "área/cli ?#%"
	equal(t, "labels", must(w.client.AddLabels(ctx, w.name, 1, odd, "BUG"))(t), github.Labels{"bug", odd})
	for range 2 {
		if err := w.client.RemoveLabel(ctx, w.name, 1, odd); err != nil {
			t.Fatal(err)
		}
	}
	failsWith(t, w.client.RemoveLabel(ctx, w.name, 2, "bug"), github.NotFound, "acme/gateway#2")
	failsWith(t, w.client.RemoveLabel(ctx, w.name, 1, ".."), github.Invalid, "not a name")
	failsWith(t, errorOf(w.client.AddLabels(ctx, w.name, 1)), github.Invalid, "no label")

	w.repo.AddComment(1, githubtest.Comment{Author: "reporter", Body: "Me too"})
	must(w.client.CreateComment(ctx, w.name, 1, "Broken \xff text"))(t)
	var thread []string
	for _, c := range must(github.Collect(w.client.Comments(ctx, w.name, 1)))(t) {
		thread = append(thread, fmt.Sprint(c.Author.Login, " ", c.Association.Maintainer(), " ", c.Body))
	}
	equal(t, "thread", thread, []string{"reporter false Me too", "maintainer true Broken \ufffd text"})

	must(w.client.SetIssueState(ctx, w.name, 1, github.Closed, github.NotPlanned))(t)
	issue = must(w.client.Issue(ctx, w.name, 1))(t)
	if issue.State != github.Closed || issue.StateReason != github.NotPlanned || issue.Closed.IsZero() || issue.Comments != 2 {
		t.Errorf("closed issue is %+v", issue)
	}
	equal(t, "stored labels", w.repo.Issue(1).Labels, []string{"bug"})
	equal(t, "reason", must(w.client.SetIssueState(ctx, w.name, 1, github.Open, ""))(t).StateReason, github.Reopened)
}

func TestIssueQuery(t *testing.T) {
	w := newWorld(t)
	w.hub.SetPageSize(2)
	start := w.hub.Now()
	for _, issue := range []githubtest.Issue{
		{Labels: []string{"a"}, Author: "reporter"},
		{Labels: []string{"a", "b"}},
		{State: github.Closed, Labels: []string{"A"}},
		{Pull: &githubtest.Pull{}},
		{},
	} {
		w.repo.AddIssue(issue)
		w.hub.Advance(time.Hour)
	}
	w.repo.AddComment(1, githubtest.Comment{Body: "Still here"})

	for name, test := range map[string]struct {
		query github.IssueQuery
		want  []int
	}{
		"default":   {github.IssueQuery{}, []int{5, 4, 2, 1}},
		"ascending": {github.IssueQuery{State: github.AnyState, Ascending: true}, []int{1, 2, 3, 4, 5}},
		"label":     {github.IssueQuery{State: github.AnyState, Labels: []string{"a"}}, []int{3, 2, 1}},
		"labels":    {github.IssueQuery{Labels: []string{"a", "b"}}, []int{2}},
		"creator":   {github.IssueQuery{Creator: "reporter"}, []int{1}},
		"since":     {github.IssueQuery{Since: start.Add(3 * time.Hour), Sort: github.ByUpdated}, []int{1, 5, 4}},
	} {
		issues := must(github.Collect(w.client.Issues(t.Context(), w.name, test.query)))(t)
		equal(t, name, numbers(issues), test.want)
		if slices.ContainsFunc(issues, func(i github.Issue) bool { return i.IsPull() != (i.Number == 4) }) {
			t.Errorf("%s: only number 4 is a pull request", name)
		}
	}
}

func TestIssueAccess(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	stranger := w.hub.Client(w.hub.AddUser("reporter"))
	draft := github.NewIssue{Title: "Crash", Labels: []string{"bug"}}
	equal(t, "a stranger's labels", must(stranger.CreateIssue(ctx, w.name, draft))(t).Labels, nil)
	equal(t, "a workflow's labels", must(w.hub.Client(w.repo.AddActionsToken()).CreateIssue(ctx, w.name, draft))(t).Labels, github.Labels{"bug"})
	failsWith(t, errorOf(stranger.SetIssueState(ctx, w.name, 2, github.Closed, "")), github.Forbidden, "close acme/gateway#2")
	failsWith(t, errorOf(w.hub.Client("").CreateIssue(ctx, w.name, draft)), github.Unauthorized, "DOCKET_GITHUB_TOKEN")
	reader := w.hub.Client(w.hub.AddToken(githubtest.Token{Login: "maintainer", ReadOnly: true}))
	failsWith(t, errorOf(reader.CreateIssue(ctx, w.name, draft)), github.Forbidden, "give the token the permission issues=write")

	failsWith(t, errorOf(w.client.CreateIssue(ctx, w.name, github.NewIssue{})), github.Invalid, "title missing field")
	failsWith(t, errorOf(w.client.CreateComment(ctx, w.name, 1, strings.Repeat("é", github.MaxBody+1))), github.Invalid, "body is too long")
	w.repo.DeleteIssue(2)
	failsWith(t, errorOf(w.client.Issue(ctx, w.name, 2)), github.Gone, "deleted")
	w.repo.SetPrivate(true)
	failsWith(t, errorOf(stranger.Issue(ctx, w.name, 1)), github.NotFound, "that the token may see it")
	failsWith(t, errorOf(w.client.Issue(ctx, github.Repo{}, 1)), github.Invalid, "not a name")
}
