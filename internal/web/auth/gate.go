// Package auth is the gate in front of the web desk and its API. It turns away
// foreign hosts and cross-site requests, signs people in, and lets a request
// reach a [Route] only with a person who has that route's role.
package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/remote"
)

// The limits of one request.
const (
	MaxBody   = 1 << 20
	readTime  = 30 * time.Second
	writeTime = 2 * time.Minute // a change may send what follows from it
)

// Policy is the content security policy of every response: nothing runs or
// loads but the desk's own files.
const Policy = "default-src 'none'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; style-src 'self'"

// A Handler answers a person who has signed in. If it returns an error, it must
// have written nothing.
type Handler func(w http.ResponseWriter, r *http.Request, who desk.Person) error

// A Route is one thing that can be asked of the desk.
type Route struct {
	// Pattern is as for [http.ServeMux], with its method.
	Pattern string
	// Role is the least that the person needs. A route without one admits nobody.
	Role   cases.Role
	Handle Handler
	// open is set on the routes by which a stranger signs in. No other package can.
	open bool
}

// Open reports whether the route is a step of signing in, and so needs no role.
func (r Route) Open() bool { return r.open }

// Options are what a gate needs besides its desk.
type Options struct {
	Routes []Route
	// Fail answers a request that was refused or failed; [Status] gives the
	// status. The person is zero for a stranger.
	Fail func(w http.ResponseWriter, r *http.Request, who desk.Person, err error)
	// HTTP reaches the sign-in providers. It may be nil.
	HTTP *http.Client
}

// A Gate serves routes to those who may use them.
type Gate struct {
	Options
	desk      *desk.Desk
	origin    *url.URL // web.url; empty without one
	providers []*provider
	mux       *http.ServeMux
	crossSite *http.CrossOriginProtection
}

// New returns the gate of a desk. It contacts nobody.
func New(d *desk.Desk, opts Options) (*Gate, error) {
	g := &Gate{Options: opts, desk: d, mux: http.NewServeMux(), crossSite: http.NewCrossOriginProtection()}
	g.HTTP = remote.WithoutRedirects(g.HTTP) // a client's secret travels in the body, which a redirect passes on
	var err error
	if g.origin, err = url.Parse(d.Workspace().Web.URL); err != nil {
		return nil, fmt.Errorf("web.url: %w", err)
	}
	if g.origin.Host != "" {
		// A proxy may pass on another Host than the one that the browser asked for.
		if err := g.crossSite.AddTrustedOrigin(g.origin.String()); err != nil {
			return nil, fmt.Errorf("web.url: %w", err)
		}
	}
	if g.providers, err = providersOf(d.Workspace()); err != nil {
		return nil, err
	}
	g.Routes = slices.Concat(opts.Routes, g.signInRoutes())
	for _, route := range g.Routes {
		g.mux.Handle(route.Pattern, g.guard(route))
	}
	g.mux.Handle("/", g.guard(Route{Role: cases.Viewer, Handle: g.unrouted}))
	return g, nil
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", Policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if g.secure() {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
	if !g.knowsHost(r.Host) {
		// Whoever owns that name could read the answer, so it says nothing of this desk.
		http.Error(w, "docket does not answer to this host name: set web.url to it", http.StatusMisdirectedRequest)
		return
	}
	if err := g.crossSite.Check(r); err != nil {
		g.Fail(w, r, desk.Person{}, cases.Refuse("%w: the request came from another site", desk.ErrForbidden))
		return
	}
	limit := writeTime
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		limit = readTime
	}
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(w, r.Body, MaxBody)
	g.mux.ServeHTTP(w, r)
}

// knowsHost stops DNS rebinding, which needs a name that the attacker controls.
// An address is no such name.
func (g *Gate) knowsHost(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || (name != "" && name == g.origin.Hostname())
}

func (g *Gate) secure() bool { return g.origin.Scheme == "https" }

func (g *Gate) guard(route Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var who desk.Person
		var err error
		if !route.open {
			if who, err = g.identify(r); err == nil {
				err = who.Require(route.Role)
			}
		}
		if err == nil {
			err = route.Handle(w, r, who)
		}
		if errors.Is(err, desk.ErrStranger) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="docket"`)
		}
		if err != nil {
			g.Fail(w, r, who, err)
		}
	})
}

// identify goes by the bearer token if there is one, and else by the cookie.
func (g *Gate) identify(r *http.Request) (desk.Person, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.desk.Identify(r.Context(), desk.Token, config.Secret(strings.TrimSpace(token)))
	}
	session := g.Cookie(r, sessionCookie)
	if session == "" {
		return desk.Person{}, desk.ErrStranger
	}
	return g.desk.Identify(r.Context(), desk.Session, config.Secret(session))
}

// unrouted tells a wrong method from a wrong address, but only to someone who
// has signed in.
func (g *Gate) unrouted(w http.ResponseWriter, r *http.Request, _ desk.Person) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := g.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return ErrNotFound
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return errWrongMethod
}
