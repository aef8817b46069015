package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
)

// attemptLife is how long a person may stay at their provider.
const attemptLife = 10 * time.Minute

// LinkURL returns the address at which a one-time link is redeemed.
func LinkURL(origin string, link config.Secret) string {
	return strings.TrimSuffix(origin, "/") + "/signin/link?code=" + link.Reveal()
}

// LocalPath returns target if it leads to a page of this desk, and "/" otherwise.
func LocalPath(target string) string {
	if !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") ||
		strings.ContainsFunc(target, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return target
}

func (g *Gate) signInRoutes() []Route {
	routes := []Route{
		{Pattern: "GET /signin/link", Handle: g.redeemLink, open: true},
		{Pattern: "POST /signout", Role: cases.Viewer, Handle: g.signOut},
	}
	for _, p := range g.providers {
		routes = append(routes,
			Route{Pattern: "GET " + p.Address, Handle: g.leaveFor(p), open: true},
			Route{Pattern: "GET " + p.Address + "/callback", Handle: g.returnFrom(p), open: true})
	}
	return routes
}

// Ways lists the providers that a stranger can sign in with.
func (g *Gate) Ways() []Way {
	ways := make([]Way, len(g.providers))
	for i, p := range g.providers {
		// The attempt's cookie must be set at the host that the provider comes back to.
		ways[i] = Way{p.Name, g.origin.String() + p.Address}
	}
	return ways
}

func (g *Gate) redeemLink(w http.ResponseWriter, r *http.Request, _ desk.Person) error {
	if r.Method == http.MethodHead {
		return nil // a link checker must not use it up
	}
	session, err := g.desk.Redeem(r.Context(), config.Secret(r.URL.Query().Get("code")))
	if err == nil {
		g.startSession(w, r, session, "/")
		return nil
	}
	if _, stranger := g.identify(r); stranger == nil {
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return nil
	}
	return fmt.Errorf("%w: a link works once, within an hour, and this one no longer does", err)
}

func (g *Gate) startSession(w http.ResponseWriter, r *http.Request, session config.Secret, then string) {
	g.SetCookie(w, r, sessionCookie, session.Reveal(), desk.SessionLife)
	http.Redirect(w, r, LocalPath(then), http.StatusSeeOther)
}

func (g *Gate) signOut(w http.ResponseWriter, r *http.Request, _ desk.Person) error {
	if err := g.desk.SignOut(r.Context(), config.Secret(g.Cookie(r, sessionCookie))); err != nil {
		return err
	}
	g.SetCookie(w, r, sessionCookie, "", 0)
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}

// leaveFor sends the browser to a provider. The attempt is kept in a cookie, so
// a stranger stores nothing here, and any process can take the answer.
func (g *Gate) leaveFor(p *provider) Handler {
	return func(w http.ResponseWriter, r *http.Request, _ desk.Person) error {
		client, err := p.client(g.providerContext(r))
		if err != nil {
			return fmt.Errorf("%w: %w", errProvider, err)
		}
		state, verifier := rand.Text(), oauth2.GenerateVerifier()
		attempt := url.Values{"with": {p.Address}, "state": {state}, "verifier": {verifier}, "then": {LocalPath(r.URL.Query().Get("then"))}}
		g.SetCookie(w, r, attemptCookie, attempt.Encode(), attemptLife)
		target := client.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("nonce", state))
		http.Redirect(w, r, target, http.StatusSeeOther)
		return nil
	}
}

func (g *Gate) returnFrom(p *provider) Handler {
	return func(w http.ResponseWriter, r *http.Request, _ desk.Person) error {
		answer := r.URL.Query()
		attempt, _ := url.ParseQuery(g.Cookie(r, attemptCookie))
		state := attempt.Get("state")
		if attempt.Get("with") != p.Address || state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(answer.Get("state"))) != 1 {
			return fmt.Errorf("%w: this browser did not start that sign-in, or took over ten minutes", desk.ErrStranger)
		}
		g.SetCookie(w, r, attemptCookie, "", 0)
		if answer.Get("code") == "" {
			return fmt.Errorf("%w: %s did not sign you in", desk.ErrStranger, p.Name)
		}
		identity, err := p.exchange(g.providerContext(r), answer.Get("code"), attempt.Get("verifier"), state)
		if err != nil {
			return fmt.Errorf("%w: %w", errProvider, err)
		}
		session, err := g.desk.Admit(r.Context(), identity)
		if err != nil {
			return err
		}
		g.startSession(w, r, session, attempt.Get("then"))
		return nil
	}
}

func (g *Gate) providerContext(r *http.Request) context.Context {
	return context.WithValue(r.Context(), oauth2.HTTPClient, g.HTTP)
}
