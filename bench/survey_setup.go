package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/oauth2-proxy/mockoidc"

	"docket/internal/github/githubtest"
)

// timeSetup times what comes before the work: settings, tokens and signing in.
func (v *visit) timeSetup(ctx context.Context) {
	v.command(ctx, "`--version`", "--version")
	v.command(ctx, "help", "help")
	shells := []string{"bash", "zsh", "fish", "powershell"}
	v.measureAll("shell completion", cliDoor, len(shells), func(n int) (cost, error) { return v.timeCommand(ctx, "completion", shells[n]) })
	v.timeInit(ctx)

	v.measureAll("make a token", cliDoor, v.people, func(n int) (cost, error) {
		return v.timeCommand(ctx, "token", "create", fmt.Sprint("program-", n))
	})
	v.command(ctx, "list tokens and sign-ins", "token", "list")
	tokens := v.listed(ctx, "token", "list")
	revoking := v.errand(&tokens, sends, change{feature: "revoke one", command: "token revoke {id}", form: "revoke?id={id}"})
	v.timeCommands(ctx, revoking)
	v.command(ctx, "make a link", "token", "link")

	hub := githubtest.StartSignIn()
	defer hub.Close()
	hub.SetUser("person-0", 1)
	v.step(func() error {
		provider, err := mockoidc.Run()
		if err != nil {
			return err
		}
		defer provider.Shutdown() //nolint:errcheck // nothing is lost with it
		if err := v.configureTeam(ctx, hub, provider); err != nil {
			return err
		}
		v.serve(ctx, func(s *server) {
			s.timeSigningIn(ctx)
			s.get(ctx, "list tokens and sign-ins", "/access")
			s.timeRequests(ctx, revoking)
			s.timeFixedFiles(ctx)
		})
		return nil
	})
}

func (v *visit) timeInit(ctx context.Context) {
	fresh := *v
	fresh.setenv("DOCKET_CONFIG", "")
	fresh.measure("`init`", cliDoor, func(n int) (cost, error) {
		fresh.dir = filepath.Join(v.dir, fmt.Sprint("project-", n))
		fresh.step(func() error { return os.Mkdir(fresh.dir, 0o700) })
		fresh.write("go.mod", "module example.com/gateway\n")
		return fresh.timeCommand(ctx, "init")
	})
	fresh.command(ctx, "`trust`", "trust")
	v.err = fresh.err
}

// configureTeam lets the scale's people in through both providers. They send a
// browser back to the configured address, so the server cannot pick its own port.
func (v *visit) configureTeam(ctx context.Context, hub *githubtest.SignIn, provider *mockoidc.MockOIDC) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", v.listen)
	if err != nil {
		return err
	}
	v.listen = listener.Addr().String()
	people := []string{fmt.Sprintf("{subject: %q}", mockoidc.DefaultUser().Subject)}
	for n := range v.people {
		people = append(people, fmt.Sprintf("{github: person-%d}", n))
	}
	v.setenv("GITHUB_API_URL", hub.URL)
	v.setenv("DOCKET_GITHUB_CLIENT_SECRET", githubtest.ClientSecret)
	v.setenv("DOCKET_OIDC_CLIENT_SECRET", provider.ClientSecret)
	v.configure(fmt.Sprintf("web:\n  url: http://%s\n  github: {client_id: app}\n  oidc: {issuer: %q, client_id: %q}\n  people: [%s]",
		v.listen, provider.Issuer(), provider.ClientID, strings.Join(people, ", ")))
	return listener.Close()
}

// timeSigningIn times each way in, from its first request to the inbox.
func (s *server) timeSigningIn(ctx context.Context) {
	s.measure("sign in with a link", webDoor, func(int) (cost, error) {
		link := regexp.MustCompile(`/signin/link\S+`).FindString(s.prepare(ctx, "token", "link"))
		return s.newBrowser().open(ctx, http.MethodGet, link, http.StatusOK)
	})
	for _, way := range []struct{ name, path string }{{"GitHub", "/signin/github"}, {"OIDC", "/signin/oidc"}} {
		s.measure("sign in with "+way.name, webDoor, func(int) (cost, error) {
			return s.newBrowser().open(ctx, http.MethodGet, way.path, http.StatusOK)
		})
	}
	s.measure("sign out", webDoor, func(int) (cost, error) {
		b := s.newBrowser()
		if _, err := b.open(ctx, http.MethodGet, "/signin/github", http.StatusOK); err != nil {
			return cost{}, err
		}
		return b.open(ctx, http.MethodPost, "/signout", http.StatusUnauthorized)
	})
}

func (s *server) timeFixedFiles(ctx context.Context) {
	var inbox strings.Builder
	s.step(func() error {
		_, err := s.ask(ctx, http.MethodGet, "/", "", &inbox)
		return err
	})
	s.get(ctx, "the style sheet", regexp.MustCompile(`/static/[^"]+\.css[^"]*`).FindString(inbox.String()))
	s.get(ctx, "the OpenAPI document", apiRoot+"openapi.json")
	s.get(ctx, "health", "/healthz")
}

// A browser keeps cookies and follows redirects.
type browser struct {
	*server
	client *http.Client
}

func (s *server) newBrowser() browser {
	jar, _ := cookiejar.New(nil) // which has no way to fail
	return browser{s, &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		s.timed.add(next.Method, next.URL.Path)
		return nil
	}}}
}

// open times a request up to the page where it ends.
func (b browser) open(ctx context.Context, method, path string, want int) (cost, error) {
	b.timed.add(method, path)
	return elapsed(func() error {
		request, err := http.NewRequestWithContext(ctx, method, "http://"+b.address+path, http.NoBody)
		if err != nil {
			return err
		}
		response, err := b.client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != want {
			return fmt.Errorf("%s: %s", response.Request.URL.Path, response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	})
}
