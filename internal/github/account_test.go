package github_test

import (
	"bytes"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestAccount(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	expires := w.hub.Now().Add(time.Hour)
	user := w.hub.Client(w.hub.AddToken(githubtest.Token{Login: "reporter", Scopes: []string{"repo", "read:org"}, Expires: expires}))
	equal(t, "user", must(user.Account(ctx))(t), github.Account{
		Login: "reporter", Kind: github.UserAccount, Scopes: []string{"repo", "read:org"}, Expires: expires,
	})
	workflow := w.hub.Client(w.repo.AddActionsToken())
	equal(t, "workflow", must(workflow.Account(ctx))(t), github.Account{Login: "github-actions[bot]", Kind: github.ActionsAccount})

	w.hub.Advance(time.Hour)
	failsWith(t, errorOf(user.Account(ctx)), github.Unauthorized, "Bad credentials")
	failsWith(t, errorOf(w.hub.Client("").Account(ctx)), github.Unauthorized, "no token")
	w.hub.Inject(githubtest.Fault{Effect: githubtest.Status(403)})
	failsWith(t, errorOf(w.client.Account(ctx)), github.Forbidden, "identify")
}

func TestRepositoriesAndAccess(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.hub.AddRepo("acme/vault").SetPrivate(true)
	w.hub.AddRepo("acme/old").Archive()
	w.hub.SetPageSize(1)
	archived := make(map[string]bool)
	for _, r := range must(github.Collect(w.client.OrgRepositories(ctx, "acme")))(t) {
		archived[r.Repo.String()] = r.Archived
	}
	equal(t, "visible repositories", archived, map[string]bool{"acme/gateway": false, "acme/old": true})
	equal(t, "admin", must(w.client.Repository(ctx, w.name))(t).Permissions.Admin, true)

	w.repo.Grant("triager", githubtest.Triage).Grant("developer", githubtest.Write)
	for login, want := range map[string]bool{"maintainer": true, "developer": true, "triager": false, "reporter": false} {
		equal(t, login+" can push", must(w.client.CanPush(ctx, w.name, login))(t), want)
	}
}

func TestApp(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	app := w.hub.AddApp("triage")
	installation := app.Install("acme")
	app.Install("labs")
	as := func(change func(*github.AppCredentials)) *github.Client {
		return w.clientWith(t, func(o *github.Options) {
			o.App = app.Credentials()
			change(o.App)
		})
	}
	client := as(func(c *github.AppCredentials) {
		c.PrivateKey = append([]byte("\ufeff"), bytes.ReplaceAll(c.PrivateKey, []byte("\n"), []byte("\r\n"))...)
	})
	account := must(client.Account(ctx))(t)
	equal(t, "account", account, github.Account{Login: "triage[bot]", Kind: github.AppAccount})

	// requestsToFile counts the requests that one new issue takes.
	requestsToFile := func(c *github.Client, repo github.Repo) int {
		t.Helper()
		w.hub.ClearRequests()
		if author := must(c.CreateIssue(ctx, repo, github.NewIssue{Title: "Crash"}))(t).Author; !author.Is(account.Login) || !author.IsBot() {
			t.Errorf("author is %+v", author)
		}
		return len(w.hub.Requests())
	}
	equal(t, "first call", requestsToFile(client, w.name), 3)
	equal(t, "with a kept token", requestsToFile(client, w.name), 1)
	equal(t, "for another owner", requestsToFile(client, w.hub.AddRepo("labs/tool").Name()), 3)
	w.hub.Advance(56 * time.Minute)
	equal(t, "near the token's end", requestsToFile(client, w.name), 3)
	w.hub.Revoke(account.Login)
	equal(t, "after revocation", requestsToFile(client, w.name), 4)
	equal(t, "with a known installation", requestsToFile(as(func(c *github.AppCredentials) { c.InstallationID = installation }), w.name), 2)
	equal(t, "issues", len(w.repo.Issues()), 5)
	equal(t, "repositories", len(must(github.Collect(as(func(*github.AppCredentials) {}).OrgRepositories(ctx, "labs")))(t)), 1)

	failsWith(t, errorOf(client.Repository(ctx, w.hub.AddRepo("other/tool").Name())), github.NotFound, "App is installed")
	failsWith(t, errorOf(as(func(c *github.AppCredentials) { c.ID = "1" }).Account(ctx)), github.Unauthorized, "App's id")

	w.hub.Advance(time.Hour)
	w.hub.Inject(githubtest.Fault{Path: "/app/installations/*/access_tokens", Effect: githubtest.DropReply()})
	_, err := client.CreateComment(ctx, w.name, 1, "Thanks")
	failsWith(t, err, github.Unavailable, "get a token")
	equal(t, "may have applied without a token", mayHaveApplied(err), false)
}
