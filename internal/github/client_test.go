package github_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestNew(t *testing.T) {
	for _, base := range []string{"", "https://ghe.invalid/api/v3/", "http://127.0.0.1:1", "http://[::1]:1", "http://LOCALHOST:1"} {
		if _, err := github.New(github.Options{BaseURL: base, Token: " token\r\n"}); err != nil {
			t.Errorf("base URL %q: %v", base, err)
		}
	}
	for _, opts := range []github.Options{
		{BaseURL: "http://ghe.invalid"},
		{BaseURL: "http://127.0.0.1.invalid"},
		{BaseURL: "ghe.invalid"},
		{BaseURL: "ftp://127.0.0.1"},
		{BaseURL: "https://user:secret@ghe.invalid"},
		{BaseURL: "https://ghe.invalid?token=secret"},
		{Token: "secret\nX-Other: 1"},
		{App: &github.AppCredentials{ID: "1", PrivateKey: []byte("secret")}},
		{App: &github.AppCredentials{}},
	} {
		if _, err := github.New(opts); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("New(%+v): got %v, want an error without the secret", opts, err)
		}
	}
}

func TestBasePathIsKept(t *testing.T) {
	w := newWorld(t)
	client := w.clientWith(t, func(o *github.Options) { o.BaseURL += "/api/v3/" })
	failsWith(t, errorOf(client.Issue(t.Context(), w.name, 7)), github.NotFound, "read acme/gateway#7")
	equal(t, "requests", w.log(), []string{"GET /api/v3/repos/acme/gateway/issues/7 404"})
}

func TestOtherHostsGetNothing(t *testing.T) {
	other := githubtest.New(t)
	for name, effect := range map[string]githubtest.Effect{
		"redirect":          githubtest.Respond(http.StatusMovedPermanently, http.Header{"Location": {other.URL + "/user"}}, ""),
		"relative redirect": githubtest.Respond(http.StatusFound, http.Header{"Location": {strings.TrimPrefix(other.URL, "http:")}}, ""),
		"link":              githubtest.Respond(http.StatusOK, http.Header{"Link": {"<" + other.URL + `/user>; rel="next"`}}, "[]"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.hub.Inject(githubtest.Fault{Effect: effect})
			failsWith(t, errorOf(github.Collect(w.client.Issues(t.Context(), w.name, github.IssueQuery{}))), github.Unexpected, "refused to follow")
			equal(t, "requests elsewhere", len(other.Requests()), 0)
		})
	}
}

func TestErrorsAreShortPlainAndWithoutToken(t *testing.T) {
	w := newWorld(t)
	body := fmt.Sprintf(`{"message": "bad\u001b[2J\n%[1]s %[2]s", "errors": ["%[1]s", {"message": "%[1]s"}]}`, w.token, strings.Repeat("x", 5000))
	w.hub.Inject(githubtest.Fault{Effect: githubtest.Respond(http.StatusUnprocessableEntity, nil, body)})
	e := asError(t, errorOf(w.client.Repository(t.Context(), w.name)))
	equal(t, "details", e.Details, []github.Detail{{Message: "[token]"}, {Message: "[token]"}})
	if text := fmt.Sprintf("%v %#v", e, *e); strings.Contains(text, w.token) || strings.ContainsAny(text, "\x1b\n") || len(e.Error()) > 500 {
		t.Errorf("error is %q", text)
	}
}

func TestCauses(t *testing.T) {
	sso := http.Header{"X-Github-Sso": {"required"}}
	for _, test := range []struct {
		effect githubtest.Effect
		cause  github.Cause
		text   string
	}{
		{githubtest.Status(http.StatusUnauthorized), github.Unauthorized, "still valid"},
		{githubtest.Status(http.StatusForbidden), github.Forbidden, "have access"},
		{githubtest.Respond(http.StatusForbidden, sso, ""), github.Forbidden, "single sign-on"},
		{githubtest.Respond(http.StatusServiceUnavailable, nil, "<html>"), github.Unavailable, "HTTP 503"},
		{githubtest.Respond(http.StatusOK, nil, "<html>"), github.Unexpected, "GITHUB_API_URL"},
		{githubtest.Respond(http.StatusOK, nil, "null"), github.Unexpected, "null"},
		{githubtest.Respond(http.StatusNotModified, nil, ""), github.Unexpected, "HTTP 304"},
		{githubtest.Respond(http.StatusMovedPermanently, nil, ""), github.Unexpected, "no valid URL"},
		{githubtest.Respond(http.StatusMovedPermanently, http.Header{"Location": {"/again"}}, ""), github.Unexpected, "redirects"},
		{githubtest.Respond(http.StatusOK, http.Header{"Link": {`</again>; rel="next"`}}, "[]"), github.Unexpected, "do not end"},
	} {
		w := newWorld(t)
		w.hub.Inject(githubtest.Fault{Effect: test.effect})
		failsWith(t, errorOf(github.Collect(w.client.Issues(t.Context(), w.name, github.IssueQuery{}))), test.cause, test.text)
	}
}

func TestRename(t *testing.T) {
	w := newWorld(t)
	var renames []string
	client := w.clientWith(t, func(o *github.Options) {
		o.OnRename = func(from, to github.Repo) { renames = append(renames, from.String()+" is "+to.String()) }
	})
	w.repo.AddIssue(githubtest.Issue{Title: "Stays"})
	w.repo.AddIssue(githubtest.Issue{Title: "Moves"})
	w.repo.TransferIssue(2, w.hub.AddRepo("acme/cli"))
	moved := must(client.Issue(t.Context(), w.name, 2))(t)
	equal(t, "transferred issue", moved.Repo().Ref(moved.Number), "acme/cli#1")
	equal(t, "renames after a transfer", renames, nil)

	w.repo.Rename("acme/edge")
	must(client.CreateComment(t.Context(), w.name, 1, "Thanks"))(t)
	equal(t, "repository", must(client.Issue(t.Context(), w.name, 1))(t).Repo().String(), "acme/edge")
	equal(t, "renames", renames, []string{"acme/gateway is acme/edge"})

	moves := http.Header{"Location": {"/repos/acme/edge/issues/1/comments"}}
	w.hub.Inject(githubtest.Fault{Times: 1, Effect: githubtest.Respond(http.StatusMovedPermanently, moves, "")})
	must(client.CreateComment(t.Context(), w.name, 1, "A 301 keeps the method too"))(t)
	equal(t, "comments", len(w.repo.Comments(1)), 2)
}
