package githubtest_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestFaultsSelectAndExpire(t *testing.T) {
	hub := githubtest.New(t)
	name := hub.AddRepo("acme/gateway").Name()
	client := hub.Client("")
	hub.Inject(githubtest.Fault{Method: http.MethodPost, Effect: githubtest.Status(http.StatusConflict)})
	hub.Inject(githubtest.Fault{Path: "/repos/other/*", Effect: githubtest.Status(http.StatusConflict)})
	hub.Inject(githubtest.Fault{Path: "/repos/*/gateway", Skip: 1, Times: 2, Effect: githubtest.Status(http.StatusGone)})
	hub.Inject(githubtest.Fault{Skip: 2, Effect: githubtest.Status(http.StatusForbidden)})
	var causes []github.Cause
	for i := range 6 {
		if i == 5 {
			hub.ClearFaults()
		}
		_, err := client.Repository(t.Context(), name)
		causes = append(causes, github.CauseOf(err))
	}
	if want := []github.Cause{"", github.Gone, github.Gone, "", github.Forbidden, ""}; !slices.Equal(causes, want) {
		t.Errorf("got %q, want %q", causes, want)
	}
}

func TestRepositoriesThatRefuseIssues(t *testing.T) {
	hub := githubtest.New(t)
	hub.AddRepo("acme/archived").Archive()
	hub.AddRepo("acme/mirror").DisableIssues()
	client := hub.Client(hub.AddUser("acme"))
	for name, want := range map[string]github.Cause{"acme/archived": github.Forbidden, "acme/mirror": github.Gone} {
		repo := hub.Repo(name)
		if _, err := client.CreateIssue(t.Context(), repo.Name(), github.NewIssue{Title: "Crash"}); github.CauseOf(err) != want || repo.Issues() != nil {
			t.Errorf("%s: got %v and %v, want %s and no issue", name, err, repo.Issues(), want)
		}
	}
}

func TestEditingACommentUpdatesItsIssue(t *testing.T) {
	hub := githubtest.New(t)
	repo := hub.AddRepo("acme/gateway")
	issue := repo.AddIssue(githubtest.Issue{})
	comment := repo.AddComment(issue.Number, githubtest.Comment{Body: "Before"})
	hub.Advance(time.Hour)
	repo.EditComment(issue.Number, comment.ID, "After")
	edited := repo.Comments(issue.Number)[0]
	if edited.Body != "After" || !edited.Updated.After(edited.Created) || !repo.Issue(issue.Number).Updated.Equal(edited.Updated) {
		t.Errorf("comment is %+v on %+v", edited, repo.Issue(issue.Number))
	}
}

func TestInspectionReturnsCopies(t *testing.T) {
	repo := githubtest.New(t).AddRepo("acme/gateway")
	repo.AddIssue(githubtest.Issue{Labels: []string{"bug"}}).Labels[0] = "changed"
	repo.AddAdvisory(githubtest.Advisory{CWEs: []string{"CWE-22"}}).CWEs[0] = "changed"
	if label, cwe := repo.Issues()[0].Labels[0], repo.Advisories()[0].CWEs[0]; label != "bug" || cwe != "CWE-22" {
		t.Errorf("the server now has %q and %q", label, cwe)
	}
}
