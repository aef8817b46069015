package web_test

import (
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/github/githubtest"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/web"
	"docket/internal/web/auth"
)

// A site is a web desk on loopback, with a clock of its own.
type site struct {
	t      *testing.T
	url    string
	desk   *desk.Desk
	server *web.Server
	// ledger is a second connection, as another process would have.
	ledger *ledger.Ledger
	hub    *githubtest.Server
	dir    string
	env    map[string]string
	// ahead is added to the real time.
	ahead atomic.Int64
}

// operator is whoever opened the workspace.
var operator = desk.Person{Name: "operator"}

// newSite serves a workspace. In its settings, $URL is the site's own.
func newSite(t *testing.T, settings string, env map[string]string) *site {
	t.Helper()
	s := &site{t: t, dir: t.TempDir(), hub: githubtest.New(t)}
	s.env = map[string]string{
		"HOME": t.TempDir(), "PATH": os.Getenv("PATH"), "GITHUB_API_URL": s.hub.URL, "GITHUB_TOKEN": s.hub.AddUser("triage-bot"),
	}
	maps.Copy(s.env, env)
	s.start(settings)
	var err error
	if database := s.env["DOCKET_DATABASE_URL"]; database != "" {
		s.ledger, err = ledger.OpenPostgres(t.Context(), database, s.now)
	} else {
		s.ledger, err = ledger.OpenSQLite(t.Context(), filepath.Join(s.dir, ".docket", config.LedgerFile), s.now)
	}
	s.check(err)
	t.Cleanup(func() { _ = s.ledger.Close() })
	return s
}

// start serves the workspace at a new address, as another process would.
func (s *site) start(settings string) {
	s.t.Helper()
	listener := httptest.NewUnstartedServer(nil)
	s.url = "http://" + listener.Listener.Addr().String()
	file := filepath.Join(s.dir, config.FileName)
	s.check(os.WriteFile(file, []byte(strings.ReplaceAll(settings, "$URL", s.url)), 0o600))
	workspace, err := config.Load(s.t.Context(), config.Options{Dir: s.dir, File: file, Getenv: func(name string) string { return s.env[name] }})
	s.check(err)
	d, err := desk.Open(s.t.Context(), workspace, desk.Options{Create: true, Now: s.now})
	s.check(err)
	s.t.Cleanup(func() { _ = d.Close() })
	s.desk = d
	s.server, err = web.New(d, web.Options{Log: slog.New(slog.NewTextHandler(s.t.Output(), nil))})
	s.check(err)
	listener.Config.Handler = s.server
	listener.Start()
	s.t.Cleanup(listener.Close)
}

func onEachDatabase(t *testing.T, test func(*testing.T, *site)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, newSite(t, sampleSettings, nil))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, newSite(t, sampleSettings, map[string]string{"DOCKET_DATABASE_URL": ledgertest.PostgresURL(t)}))
	})
}

func (s *site) now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

// at sets the clock to a distance from the real time.
func (s *site) at(d time.Duration) { s.ahead.Store(int64(d)) }

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) update(change func(*ledger.Tx) error) {
	s.t.Helper()
	s.check(s.ledger.Update(s.t.Context(), change))
}

// add stores new cases, as a source would.
func (s *site) add(all ...*cases.Case) {
	s.t.Helper()
	s.update(func(tx *ledger.Tx) error {
		for _, c := range all {
			if err := tx.Save(s.t.Context(), c, cases.Logged(cases.EventCreated, "from its source")); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *site) file(name string) *desk.File {
	s.t.Helper()
	file, err := s.desk.Show(s.t.Context(), operator, name)
	s.check(err)
	return file
}

func (s *site) wantState(want cases.State, names ...string) {
	s.t.Helper()
	for _, name := range names {
		if got := s.file(name).State; got != want {
			s.t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

// handles names cases as a form that is shown now would.
func (s *site) handles(names ...string) (handles []string) {
	for _, name := range names {
		c := s.file(name).Case
		handles = append(handles, c.ID.String()+"@"+strconv.Itoa(c.Version))
	}
	return handles
}

func (s *site) grant(kind desk.CredentialKind, name string, role cases.Role, confidential bool) config.Secret {
	s.t.Helper()
	secret, err := s.desk.Grant(s.t.Context(), operator, &desk.Credential{Kind: kind, Name: cases.Actor(name), Role: role, Confidential: confidential})
	s.check(err)
	return secret
}

func (s *site) link(name string, role cases.Role, confidential bool) string {
	return auth.LinkURL(s.url, s.grant(desk.Link, name, role, confidential))
}

// A visitor keeps cookies and follows redirects, as a browser does.
type visitor struct {
	site   *site
	client *http.Client
	header http.Header
}

func (s *site) stranger() *visitor {
	jar, err := cookiejar.New(nil)
	s.check(err)
	return &visitor{s, &http.Client{Jar: jar}, http.Header{}}
}

// signIn returns a visitor who is named for their role.
func (s *site) signIn(role cases.Role, confidential bool) *visitor {
	s.t.Helper()
	v := s.stranger()
	v.get(s.link(string(role), role, confidential)).want(http.StatusOK)
	return v
}

func (s *site) bearer(token config.Secret) *visitor {
	v := s.stranger()
	v.header.Set("Authorization", "Bearer "+token.Reveal())
	return v
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	// url is where the redirects ended.
	url  *url.URL
	body string
}

func (v *visitor) get(target string) reply {
	v.site.t.Helper()
	return v.request(http.MethodGet, target, nil)
}

// do posts a form about cases, with further fields given as names and values.
func (v *visitor) do(action string, handles []string, fields ...string) reply {
	v.site.t.Helper()
	form := url.Values{"case": handles}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return v.request(http.MethodPost, "/do/"+action, form)
}

func (v *visitor) request(method, target string, form url.Values) reply {
	s := v.site
	s.t.Helper()
	if strings.HasPrefix(target, "/") {
		target = s.url + target
	}
	r, err := http.NewRequestWithContext(s.t.Context(), method, target, strings.NewReader(form.Encode()))
	s.check(err)
	r.Header, r.Host = v.header.Clone(), v.header.Get("Host")
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(r)
	s.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	s.check(err)
	return reply{s.t, response.StatusCode, response.Header, response.Request.URL, string(body)}
}

func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s gave %d, want %d:\n%s", r.url, r.status, status, r.content())
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Errorf("%s lacks %q:\n%s", r.url, text, r.content())
		}
	}
	return r
}

func (r reply) lacks(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if before, _, found := strings.Cut(r.body, text); found {
			r.t.Errorf("%s has %q after %q", r.url, text, before[max(0, len(before)-80):])
		}
	}
}

// content is the start of what is particular to a page.
func (r reply) content() string {
	content := r.body[max(0, strings.Index(r.body, "<main")):]
	return content[:min(len(content), 1200)]
}
