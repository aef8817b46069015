package web_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/ledger"
	"docket/internal/web/auth"
)

// instance turns a route into a request about the case D-1.
func instance(route auth.Route) (method, path string) {
	method, path, _ = strings.Cut(route.Pattern, " ")
	path = strings.NewReplacer("{$}", "", "{name}", "base.css", "{format}", "html").Replace(path)
	return method, regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "D-1")
}

func TestEveryRouteAsAStrangerAndAsEachRole(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	s.addFlaws(1)
	wrongKind := s.bearer(s.grant(desk.Link, "admin", cases.Admin, true))
	for _, route := range s.server.Routes() {
		method, path := instance(route)
		if route.Open() {
			if !strings.HasPrefix(path, "/signin/") {
				t.Errorf("%s is open", route.Pattern)
			}
			continue
		}
		changes := method != http.MethodGet && path != "/signout"
		if changes && !route.Role.Covers(cases.Triager) {
			t.Errorf("%s changes something for a %s", route.Pattern, route.Role)
		}
		for _, stranger := range []*visitor{s.stranger(), s.bearer("docket_token_GUESSED"), s.bearer(""), wrongKind} {
			stranger.request(method, path, nil).want(http.StatusUnauthorized).lacks("gateway", "number1")
		}
		for _, role := range cases.Roles() {
			s.signIn(role, true).tryRoute(route, role)
			s.bearer(s.grant(desk.Token, "program", role, true)).tryRoute(route, role)
		}
	}
	s.stranger().get("/no/such/page").want(http.StatusUnauthorized)
	s.signIn(cases.Viewer, false).get("/no/such/page").want(http.StatusNotFound)
	s.signIn(cases.Admin, false).get("/do/decide").want(http.StatusMethodNotAllowed)
	s.signIn(cases.Triager, true).get("/access").want(http.StatusForbidden)
	s.signIn(cases.Viewer, true).get("/cases/D-1").want(http.StatusOK).lacks("/do/decide", "/do/note")
}

// tryRoute requires that the route admits the visitor just if their role covers it.
func (v *visitor) tryRoute(route auth.Route, role cases.Role) {
	method, path := instance(route)
	got := v.stay().request(method, path, nil)
	if refused := got.status == http.StatusForbidden; refused == role.Covers(route.Role) || got.status == http.StatusUnauthorized || got.status >= 500 {
		got.t.Errorf("%s, which is for a %s, gave a %s %d", route.Pattern, route.Role, role, got.status)
	}
	if got.header.Get("Content-Security-Policy") == "" {
		got.t.Errorf("%s has no content security policy", route.Pattern)
	}
}

// stay makes the visitor follow no redirect.
func (v *visitor) stay() *visitor {
	v.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return v
}

func TestTheDeskItselfRefusesAViewer(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	_, ref := s.addIssue("It crashes", "On start.", "Which version?")
	ctx, d, names := t.Context(), s.desk, []string{ref}
	viewer, effects := desk.Person{Name: "viewer", Role: cases.Viewer}, []cases.EffectID{s.file(ref).Effects[0].ID}
	for i, err := range []error{
		errorOf(d.Decide(ctx, viewer, names, "in")),
		errorOf(d.Reopen(ctx, viewer, names, "")),
		errorOf(d.Undo(ctx, viewer, names)),
		errorOf(d.Uphold(ctx, viewer, names)),
		errorOf(d.Note(ctx, viewer, ref, "text")),
		errorOf(d.Assign(ctx, viewer, names, "me")),
		errorOf(d.SetDue(ctx, viewer, names, "3d")),
		errorOf(d.Approve(ctx, viewer, ref, "")),
		errorOf(d.Override(ctx, viewer, ref, cases.ClassClose, "")),
		errorOf(d.Reject(ctx, viewer, ref)),
		errorOf(d.Reply(ctx, viewer, ref, "text")),
		errorOf(d.Release(ctx, viewer, effects)),
		errorOf(d.Discard(ctx, viewer, effects)),
		errorOf(d.Credentials(ctx, viewer)),
		errorOf(d.Revoke(ctx, viewer, "admin")),
		errorOf(d.Grant(ctx, viewer, &desk.Credential{Kind: desk.Token, Name: "mine", Role: cases.Viewer})),
		errorOf(d.Grant(ctx, desk.Person{Role: cases.Admin, PublicOnly: true}, &desk.Credential{Kind: desk.Token, Name: "mine", Role: cases.Viewer, Confidential: true})),
	} {
		if err == nil || auth.Status(err) != http.StatusForbidden {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

// A confidential case must leave no trace: each page is the same with and without it.
func TestConfidentialCasesLeaveNoTrace(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		public := flaw(1, 7.5, 78, "Quarry runs commands", "It is like CVE-2099-2 and D-2.")
		s.add(public, turnedAway(flaw(5, 5, 79, "Tidepool", "A page."), "a web page"))
		admin := s.signIn(cases.Admin, false)
		paths := []string{"/?q=embargoed&state=all", "/?q=quarry", "/cases/D-1?at=0", "/cases/D-3", "/cases/CVE-2099-2"}
		for _, route := range s.server.Routes() {
			if method, path := instance(route); method == http.MethodGet && !route.Open() && path != "/metrics" {
				paths = append(paths, path)
			}
		}
		var before []reply
		for _, path := range paths {
			before = append(before, admin.get(path))
		}

		secrets := []*cases.Case{
			flaw(2, 9.8, 78, "Quarry embargoed", "It is CVE-2099-1 again."),
			flaw(3, 9.8, 78, "Quarry embargoed", "Decided."),
			turnedAway(flaw(4, 5, 78, "Quarry embargoed", "Filtered."), "embargoed"),
			turnedAway(flaw(6, 5, 78, "Quarry embargoed", "Upheld."), "embargoed"),
		}
		for _, c := range secrets {
			c.Confidential, c.Due = true, s.now().Add(day)
		}
		s.add(secrets...)
		s.must(s.desk.Decide(t.Context(), operator, []string{"CVE-2099-3"}, "in"))
		s.must(s.desk.Uphold(t.Context(), operator, []string{"CVE-2099-6"}))
		s.update(func(tx *ledger.Tx) error {
			return tx.Propose(t.Context(), &cases.Effect{Key: "secret", Case: secrets[0].ID, Confidential: true, Action: cases.Action{Type: cases.ActionComment, Text: "embargoed"}})
		})

		// Time passes between the two looks.
		timeless := regexp.MustCompile(`just now|\d+ min ago|"generated[^,}]*`)
		for i, path := range paths {
			if after := admin.get(path); after.status != before[i].status || timeless.ReplaceAllString(after.body, "") != timeless.ReplaceAllString(before[i].body, "") {
				t.Errorf("%s has changed:\n%s", path, strings.Join(slices.DeleteFunc(strings.Split(after.body, "\n"), func(line string) bool { return strings.Contains(before[i].body, line) }), "\n"))
			}
		}
		admin.do("decide", s.handles("CVE-2099-2"), "outcome", "fixed").want(http.StatusNotFound)
		admin.do("decide", s.handles("D-1"), "outcome", "dup", "dup", "CVE-2099-2").want(http.StatusNotFound)
		admin.do("discard", nil, "effect", "E-1").want(http.StatusBadRequest, "No such effect")

		granted := s.signIn(cases.Viewer, true)
		for _, path := range []string{"/", "/cases/D-1", "/filtered", "/overview", "/outbox"} {
			granted.get(path).want(http.StatusOK, "embargoed")
		}
	})
}

func TestOtherSitesAndHostsAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings+"web: {url: 'https://desk.example.org'}", nil)
	refs := s.addFlaws(1)
	token := s.grant(desk.Token, "program", cases.Triager, false)
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Sec-Fetch-Site", "cross-site", http.StatusForbidden},
		{"Sec-Fetch-Site", "same-site", http.StatusForbidden},
		{"Origin", "https://elsewhere.example", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"Host", "rebound.example:8742", http.StatusMisdirectedRequest},
		{"Host", "127.0.0.1.rebound.example", http.StatusMisdirectedRequest},
		{"Host", "desk.example.org.rebound.example", http.StatusMisdirectedRequest},
	} {
		v := s.bearer(token)
		v.header.Set(c.header, c.value)
		v.do("decide", s.handles(refs...), "outcome", "fixed").want(c.want)
	}
	s.wantState(cases.Open, refs...)
	for _, host := range []string{"Desk.Example.org", "localhost:8742", "[::1]:8742"} {
		v := s.bearer(token)
		v.header.Set("Host", host)
		v.get("/").want(http.StatusOK)
	}

	cookie := s.stranger().stay().get(s.link("maintainer", cases.Viewer, false)).want(http.StatusSeeOther).header.Get("Set-Cookie")
	if !regexp.MustCompile(`^__Host-.*; HttpOnly; Secure; SameSite=Lax$`).MatchString(cookie) {
		t.Errorf("the cookie is %q", cookie)
	}
}

func TestFormsLeadOnlyToThisDesk(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	refs, triager := s.addFlaws(1), s.signIn(cases.Triager, false).stay()
	for _, then := range []string{"https://elsewhere.example", "//elsewhere.example", `/\elsewhere.example`, "/\t/elsewhere.example", hostileLink} {
		if got := triager.do("assign", s.handles(refs...), "then", then).want(http.StatusSeeOther).header.Get("Location"); got != "/" {
			t.Errorf("%q leads to %q", then, got)
		}
	}
	triager.request(http.MethodPost, "/do/note", url.Values{"text": {strings.Repeat("x", auth.MaxBody)}}).want(http.StatusRequestEntityTooLarge)
}
