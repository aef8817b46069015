package github_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestReadsAreRetried(t *testing.T) {
	for name, effect := range map[string]githubtest.Effect{
		"server error": githubtest.Status(http.StatusBadGateway),
		"cut body":     githubtest.CutBody(),
		"cut JSON":     githubtest.Respond(http.StatusOK, nil, `{"user": {}`),
		"empty body":   githubtest.Respond(http.StatusOK, nil, ""),
		"no reply":     githubtest.DropReply(),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.AddIssue(githubtest.Issue{Title: "Crash"})
			w.hub.Inject(githubtest.Fault{Times: 3, Effect: effect})
			equal(t, "title", must(w.client.Issue(t.Context(), w.name, 1))(t).Title, "Crash")

			w.hub.Inject(githubtest.Fault{Effect: effect})
			_, err := w.client.Issue(t.Context(), w.name, 1)
			failsWith(t, err, github.Unavailable, "try again later")
			equal(t, "may have applied", mayHaveApplied(err), false)
		})
	}
}

func TestWritesAreNotRetried(t *testing.T) {
	seeOther := http.Header{"Location": {"/repos/acme/gateway/issues/1/comments"}}
	for name, test := range map[string]struct {
		effect   githubtest.Effect
		cause    github.Cause
		maybe    bool
		comments int
	}{
		"no reply":     {githubtest.DropReply(), github.Unavailable, true, 1},
		"cut body":     {githubtest.CutBody(), github.Unavailable, true, 1},
		"server error": {githubtest.Status(http.StatusBadGateway), github.Unavailable, true, 0},
		"not JSON":     {githubtest.Respond(http.StatusCreated, nil, "<html>"), github.Unexpected, true, 0},
		"found":        {githubtest.Respond(http.StatusFound, seeOther, ""), github.Unexpected, true, 0},
		"forbidden":    {githubtest.Status(http.StatusForbidden), github.Forbidden, false, 0},
		"long limit":   {githubtest.PrimaryLimit(time.Hour), github.RateLimited, false, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.repo.AddIssue(githubtest.Issue{})
			must(w.client.Issue(t.Context(), w.name, 1))(t) // the transport is keenest to retry on a used connection
			w.hub.Inject(githubtest.Fault{Method: http.MethodPost, Times: 1, Effect: test.effect})
			_, err := w.client.CreateComment(t.Context(), w.name, 1, "Thanks")
			failsWith(t, err, test.cause, "comment on acme/gateway#1")
			equal(t, "may have applied", mayHaveApplied(err), test.maybe)
			equal(t, "writes", len(w.hub.Writes()), 1)
			equal(t, "comments", len(w.repo.Comments(1)), test.comments)
		})
	}
}

func TestWriteThatNeverLeft(t *testing.T) {
	w := newWorld(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := w.client.CreateComment(cancelled, w.name, 1, "Thanks")
	if !errors.Is(err, context.Canceled) || mayHaveApplied(err) {
		t.Errorf("cancelled before sending: got %v", err)
	}
	w.hub.Close()
	_, err = w.client.CreateComment(t.Context(), w.name, 1, "Thanks")
	if github.CauseOf(err) != github.Unavailable || mayHaveApplied(err) {
		t.Errorf("connection refused: got %v", err)
	}
}

func TestHang(t *testing.T) {
	w := newWorld(t)
	w.repo.AddIssue(githubtest.Issue{})
	client := w.clientWith(t, func(o *github.Options) { o.Timeout = 300 * time.Millisecond })
	w.hub.Inject(githubtest.Fault{Times: 1, Effect: githubtest.Hang()})
	must(client.Issue(t.Context(), w.name, 1))(t)

	w.hub.Inject(githubtest.Fault{Times: 1, Effect: githubtest.HangAfterActing()})
	_, err := client.CreateComment(t.Context(), w.name, 1, "Thanks")
	failsWith(t, err, github.Unavailable, "may have acted")
	equal(t, "comments", len(w.repo.Comments(1)), 1)
}

func TestShortLimitsAreWaitedOut(t *testing.T) {
	byLink := `{"documentation_url": "https://docs.github.invalid/rest#abuse-rate-limits"}`
	for name, test := range map[string]struct {
		effect githubtest.Effect
		wait   time.Duration
	}{
		"primary":            {githubtest.PrimaryLimit(30 * time.Second), 31 * time.Second},
		"secondary":          {githubtest.SecondaryLimit(7 * time.Second), 7 * time.Second},
		"secondary, no time": {githubtest.SecondaryLimit(0), time.Minute},
		"told by its link":   {githubtest.Respond(http.StatusForbidden, nil, byLink), time.Minute},
		"bare 429":           {githubtest.Status(http.StatusTooManyRequests), time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// The wait must not depend on our clock agreeing with the server's.
			client := w.clientWith(t, func(o *github.Options) { o.Now = func() time.Time { return w.hub.Now().Add(3 * time.Hour) } })
			start := w.hub.Now()
			w.hub.Inject(githubtest.Fault{Times: 1, Effect: test.effect})
			must(client.CreateIssue(t.Context(), w.name, github.NewIssue{Title: "Crash"}))(t)
			equal(t, "wait", w.hub.Now().Sub(start), test.wait)
			equal(t, "issues", len(w.repo.Issues()), 1)
		})
	}
}

func TestWaitsAreBounded(t *testing.T) {
	w := newWorld(t)
	start := w.hub.Now()
	w.hub.Inject(githubtest.Fault{Effect: githubtest.SecondaryLimit(0)})
	e := asError(t, errorOf(w.client.Repository(t.Context(), w.name)))
	equal(t, "cause", e.Cause, github.RateLimited)
	equal(t, "wait", w.hub.Now().Sub(start), time.Minute)
	equal(t, "retry time, backed off", e.RetryAt.Sub(start), 3*time.Minute)
}

func TestSpentQuotaHoldsRequests(t *testing.T) {
	w := newWorld(t)
	w.hub.SetQuota("", 1)
	client := w.hub.Client("")
	must(client.Repository(t.Context(), w.name))(t)
	_, err := client.Repository(t.Context(), w.name)
	failsWith(t, err, github.RateLimited, "set DOCKET_GITHUB_TOKEN for a higher limit, or try again after 2026-11-02 10:00:01 UTC")
	equal(t, "requests", len(w.hub.Requests()), 1)

	w.hub.Advance(asError(t, err).RetryAt.Sub(w.hub.Now()))
	must(client.Repository(t.Context(), w.name))(t)
}

// distantClient takes the fake for GitHub itself, and so keeps GitHub's rules.
func (w world) distantClient(t *testing.T) *github.Client {
	t.Helper()
	var inFlight atomic.Int32
	return w.clientWith(t, func(o *github.Options) {
		loopback := o.HTTP.Transport
		o.BaseURL = "https://api.github.invalid"
		o.HTTP = &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
			if inFlight.Add(1) > 1 {
				t.Error("two requests at once")
			}
			defer inFlight.Add(-1)
			r = r.Clone(r.Context())
			r.URL.Scheme, r.URL.Host = "http", strings.TrimPrefix(w.hub.URL, "http://")
			return loopback.RoundTrip(r)
		})}
	})
}

func TestAMinuteHolds800Points(t *testing.T) {
	w := newWorld(t)
	client, start := w.distantClient(t), w.hub.Now()
	for range 1000 {
		must(client.Repository(t.Context(), w.name))(t)
	}
	requests := w.hub.Requests()
	for i, later := range requests[800:] {
		if gap := later.Time.Sub(requests[i].Time); gap < time.Minute {
			t.Fatalf("801 requests in %v", gap)
		}
	}
	equal(t, "time of the 800th", requests[799].Time.Sub(start), 0)
	equal(t, "time in all", w.hub.Now().Sub(start), time.Minute)
}

func TestRequestsAreSerialAndWritesSpaced(t *testing.T) {
	w := newWorld(t)
	client, start := w.distantClient(t), w.hub.Now()
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			_, err := client.CreateIssue(t.Context(), w.name, github.NewIssue{Title: "Crash"})
			if err = errors.Join(err, errorOf(client.Repository(t.Context(), w.name))); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	for i, write := range w.hub.Writes() {
		equal(t, "time of write", write.Time.Sub(start), time.Duration(i)*time.Second)
	}

	must(w.client.CreateIssue(t.Context(), w.name, github.NewIssue{Title: "On"}))(t)
	must(w.client.CreateIssue(t.Context(), w.name, github.NewIssue{Title: "loopback"}))(t)
	equal(t, "time in all", w.hub.Now().Sub(start), 4*time.Second)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessAnswer(t *testing.T) {
	w := newWorld(t)
	client := w.clientWith(t, func(o *github.Options) {
		o.HTTP = &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(endless{})}, nil
		})}
	})
	failsWith(t, errorOf(client.Repository(t.Context(), w.name)), github.TooLarge, "64 MiB")
}

func TestWaitEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := transport(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusTooManyRequests, Body: http.NoBody}, nil
		})
		client := must(github.New(github.Options{BaseURL: "https://api.github.invalid", HTTP: &http.Client{Transport: limited}}))(t)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		start := time.Now()
		_, err := client.CreateComment(ctx, github.Repo{Owner: "acme", Name: "gateway"}, 1, "Thanks")
		if !errors.Is(err, context.DeadlineExceeded) || mayHaveApplied(err) {
			t.Errorf("got %v, want the context's error for a write that was not applied", err)
		}
		equal(t, "wait", time.Since(start), 5*time.Second)
	})
}

func mayHaveApplied(err error) bool {
	failure, ok := errors.AsType[*github.Error](err)
	return ok && failure.MaybeApplied
}
