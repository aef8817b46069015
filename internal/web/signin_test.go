package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/github/githubtest"
)

func TestLinksAndSessionsEnd(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(_ *testing.T, s *site) {
		late := s.link("late", cases.Viewer, false)
		link, v := s.link("maintainer", cases.Triager, false), s.stranger()
		s.stranger().request(http.MethodHead, link, nil).want(http.StatusOK)
		v.get(link).want(http.StatusOK, "maintainer")
		v.get(link).want(http.StatusOK, "maintainer")
		s.stranger().get(link).want(http.StatusUnauthorized, "works once")

		s.at(desk.LinkLife + time.Minute)
		s.stranger().get(late).want(http.StatusUnauthorized)
		v.get("/").want(http.StatusOK)
		s.at(desk.SessionLife + time.Minute)
		v.get("/").want(http.StatusUnauthorized)

		v, admin := s.signIn(cases.Viewer, false), s.signIn(cases.Admin, false)
		admin.do("revoke", nil, "id", "viewer", "back", "/access").want(http.StatusOK, "1 credential revoked")
		v.get("/").want(http.StatusUnauthorized)

		// Signing out ends the session itself, and not just this browser's copy.
		home, _ := url.Parse(s.url)
		v.client.Jar.SetCookies(home, admin.client.Jar.Cookies(home))
		v.get("/").want(http.StatusOK)
		admin.request(http.MethodPost, "/signout", nil).want(http.StatusUnauthorized)
		v.get("/").want(http.StatusUnauthorized)
	})
}

func TestALinkAdmitsOneOfMany(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		link := s.grant(desk.Link, "maintainer", cases.Admin, true)
		var admitted atomic.Int32
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if _, err := s.desk.Redeem(t.Context(), link); err == nil {
					admitted.Add(1)
				}
			})
		}
		group.Wait()
		if n := admitted.Load(); n != 1 {
			t.Errorf("the link admitted %d", n)
		}
	})
}

// restart replaces the server by another process behind the same address, as
// far as the visitor's cookies can tell.
func (s *site) restart(settings string, v *visitor) {
	old, _ := url.Parse(s.url)
	v.header.Set("Host", old.Host)
	s.start(settings)
}

func TestSignInWithGitHub(t *testing.T) {
	t.Parallel()
	const team = "web: {url: $URL, github: {client_id: app}, people: [%s]}"
	hub := githubtest.StartSignIn()
	defer hub.Close()
	s := newSite(t, fmt.Sprintf(team, "{github: '@Maintainer', role: Triager}"),
		map[string]string{"GITHUB_API_URL": hub.URL, "DOCKET_GITHUB_CLIENT_SECRET": githubtest.ClientSecret})
	refs, v := s.addFlaws(1), s.stranger()

	hub.SetUser("maintainer", 7)
	v.get("/cases/D-1").want(http.StatusUnauthorized, "Continue with GitHub", "then=%2fcases%2fD-1")
	v.get("/signin/github?then=/cases/D-1").want(http.StatusOK, "Next step")
	v.do("decide", s.handles(refs...), "outcome", "fixed").want(http.StatusOK)
	if by := s.file(refs[0]).Decision.By; by != "Maintainer" {
		t.Errorf("decided by %q", by)
	}

	s.stranger().get("/signin/github/callback?code=granted&state=").want(http.StatusUnauthorized, "did not start")
	hub.SetUser("reporter", 8)
	s.stranger().get("/signin/github").want(http.StatusForbidden, "allow-list does not have github:reporter")
	hub.SetUser("maintainer", 9) // the login has passed to someone else
	s.stranger().get("/signin/github").want(http.StatusForbidden, "was another account")

	s.restart(fmt.Sprintf(team, "{github: maintainer}"), v)
	v.get("/").want(http.StatusOK)
	v.do("reopen", s.handles(refs...)).want(http.StatusForbidden)
	s.start(fmt.Sprintf(team, "{github: someone-else}"))
	v.get("/").want(http.StatusUnauthorized)

	s.start(fmt.Sprintf(team, "{github: maintainer}"))
	s.check(errorOf(s.desk.Revoke(t.Context(), operator, "maintainer")))
	s.stranger().get("/signin/github").want(http.StatusOK)
}

func TestAClientsSecretFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another host was given the secret %q", r.FormValue("client_secret"))
	}))
	defer elsewhere.Close()
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target := elsewhere.URL
		if r.Method == http.MethodGet {
			target = r.FormValue("redirect_uri") + "?code=granted&state=" + r.FormValue("state")
		}
		http.Redirect(w, r, target, http.StatusTemporaryRedirect)
	}))
	defer provider.Close()
	s := newSite(t, "web: {url: $URL, github: {client_id: app}, people: [{github: maintainer}]}",
		map[string]string{"GITHUB_API_URL": provider.URL + "/api/v3", "DOCKET_GITHUB_CLIENT_SECRET": "app secret"})
	s.stranger().get("/signin/github").want(http.StatusBadGateway)
}

func TestSignInWithOIDC(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Shutdown() })
	s := newSite(t, fmt.Sprintf(`web:
  url: $URL
  oidc: {issuer: %q, client_id: %q}
  people:
    - {email: Keeper@example.org, role: admin, confidential: true}
    - {subject: "1234", name: auditor}
`, provider.Issuer(), provider.ClientID), map[string]string{"DOCKET_OIDC_CLIENT_SECRET": provider.ClientSecret})

	for _, c := range []struct {
		user mockoidc.MockUser
		want int
		text string
	}{
		{mockoidc.MockUser{Subject: "1", Email: "keeper@example.org"}, http.StatusForbidden, "allow-list"},
		{mockoidc.MockUser{Subject: "2", Email: "\u212Aeeper@example.org", EmailVerified: true}, http.StatusForbidden, "allow-list"},
		{mockoidc.MockUser{Subject: "3", Email: "keeper@example.org", EmailVerified: true}, http.StatusOK, "<small>admin</small>"},
		{mockoidc.MockUser{Subject: "4", Email: "keeper@example.org", EmailVerified: true}, http.StatusForbidden, "another account"},
		{mockoidc.MockUser{Subject: "1234"}, http.StatusOK, "<b>auditor</b><small>viewer · public cases"},
	} {
		provider.QueueUser(&c.user)
		s.stranger().get("/signin/oidc").want(c.want, c.text)
	}

	// A token that was issued for another sign-in has another nonce.
	provider.QueueUser(&mockoidc.MockUser{Subject: "1234"})
	v := s.stranger()
	v.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "nonce=", "nonce=other", 1)
		return nil
	}
	v.get("/signin/oidc").want(http.StatusBadGateway)
	v.get("/").want(http.StatusUnauthorized)
}
