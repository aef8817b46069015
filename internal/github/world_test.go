package github_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

// A world is a fake GitHub with one repository, and a client for its admin.
type world struct {
	hub    *githubtest.Server
	repo   *githubtest.Repo
	name   github.Repo
	token  string
	client *github.Client
}

func newWorld(t *testing.T) world {
	t.Helper()
	hub := githubtest.New(t)
	hub.SetClock(func() time.Time { return time.Date(2026, 11, 2, 9, 0, 0, 0, time.UTC) })
	repo := hub.AddRepo("acme/gateway").Grant("maintainer", githubtest.Admin)
	token := hub.AddUser("maintainer")
	return world{hub, repo, repo.Name(), token, hub.Client(token)}
}

// clientWith returns another client for the admin, with changed options.
func (w world) clientWith(t *testing.T, change func(*github.Options)) *github.Client {
	t.Helper()
	opts := w.hub.Options(w.token)
	change(&opts)
	return must(github.New(opts))(t)
}

// log returns the method, path and status of each request so far.
func (w world) log() []string {
	var lines []string
	for _, r := range w.hub.Requests() {
		lines = append(lines, r.String())
	}
	return lines
}

// must takes a call's results, and fails the test on an error.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// failsWith checks an error's cause and a part of its text.
func failsWith(t *testing.T, err error, cause github.Cause, text string) {
	t.Helper()
	if github.CauseOf(err) != cause || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that is %q and says %q", err, cause, text)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func asError(t *testing.T, err error) *github.Error {
	t.Helper()
	e, ok := errors.AsType[*github.Error](err)
	if !ok {
		t.Fatalf("got %v, want a *github.Error", err)
	}
	return e
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// transport is an HTTP transport made of a function.
type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
