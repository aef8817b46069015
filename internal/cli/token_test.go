package cli_test

import (
	"bufio"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"strings"
	"testing"
)

func TestTokensOpenTheServerUntilRevoked(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, "project: {name: gateway}", func(t *testing.T, o *office) {
		token := strings.TrimSpace(o.run(0, "token", "create", "dashboard").stdout)
		bearer := http.Header{"Authorization": {"Bearer " + token}}
		n := o.serve()
		n.request(http.MethodGet, n.url, nil, "").want(t, 401, "Sign in")
		n.request(http.MethodGet, n.url, bearer, "").want(t, 200, "dashboard")
		n.request(http.MethodPost, n.url+"/do/decide", bearer, "").want(t, 403, "triager")

		listed := o.run(0, "token", "list").stdout
		wantText(t, listed, "dashboard", "viewer")
		wantNoText(t, listed+o.run(0, "token", "--json").stdout+n.logged(), token)
		files, _ := filepath.Glob(filepath.Join(o.dir, ".docket", "ledger.db*"))
		for _, file := range files {
			wantNoText(t, o.read(filepath.Join(".docket", filepath.Base(file))), token)
		}

		o.run(0, "token", "revoke", "Dashboard")
		n.request(http.MethodGet, n.url, bearer, "").want(t, 401)
		wantText(t, o.run(2, "token", "revoke", "dashboard").stderr, "no token")
	})
}

func TestTokenRefusesBadGrants(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	wantText(t, o.run(2, "token", "create", "bot", "--role", "owner").stderr, "viewer, triager, admin")
	wantText(t, o.run(2, "token", "create", "bot", "--expires", "2001-01-01").stderr, "not in the future")
	wantText(t, o.run(2, "token", "create", "Docket").stderr, "for rules")
	wantText(t, o.run(2, "token", "create", " ").stderr, "give a name")
}

// invitation starts a server, and returns the address that it prints.
func invitation(t *testing.T, o *office) string {
	t.Helper()
	cmd := o.command("serve", "--listen", "127.0.0.1:0", "--json")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup((&node{cmd: cmd}).kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return decodeLines[map[string]string](t, line)[0]["url"]
}

func TestServePrintsALinkThatWorksOnce(t *testing.T) {
	t.Parallel()
	link := invitation(t, newOffice(t, "project: {name: gateway}"))
	for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
		jar, _ := cookiejar.New(nil)
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)
		if err != nil {
			t.Fatal(err)
		}
		reply, err := (&http.Client{Jar: jar}).Do(r)
		if err != nil {
			t.Fatal(err)
		}
		reply.Body.Close()
		if reply.StatusCode != want {
			t.Errorf("the link gave %d, want %d", reply.StatusCode, want)
		}
	}
}

func TestATeamsServerPrintsNoLink(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "web: {url: 'https://desk.example.org', github: {client_id: app}, people: [{github: maintainer}]}")
	wantText(t, o.run(2, "serve", "--listen", "127.0.0.1:0").stderr, "DOCKET_GITHUB_CLIENT_SECRET")
	o.env["DOCKET_GITHUB_CLIENT_SECRET"] = "client secret"
	if got := invitation(t, o); got != "https://desk.example.org" {
		t.Errorf("it printed %q", got)
	}
}

func TestWebSettingsAreChecked(t *testing.T) {
	t.Parallel()
	const team = "url: 'https://desk.example.org', github: {client_id: app}, "
	for settings, want := range map[string]string{
		"url: 'http://desk.example.org'":                      "want https",
		"url: 'https://example.org/desk'":                     "without a path",
		"github: {client_id: app}":                            "web.people",
		"oidc: {client_id: app}":                              "both issuer and client_id",
		team + "people: [{role: admin}]":                      "exactly one of",
		team + "people: [{email: triager@example.org}]":       "web.oidc is not set",
		team + "people: [{github: maintainer, role: owner}]":  "unknown role",
		team + "people: [{github: lead}, {github: '@Lead'}]":  "repeats",
		team + "people: [{github: maintainer, name: docket}]": "for rules",
	} {
		wantText(t, newOffice(t, "web: {"+settings+"}").run(2, "token", "list").stderr, want)
	}
}
