package online_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/feed/feedtest"
	"docket/internal/feed/online"
	"docket/internal/remote"
	"docket/internal/vuln"
)

// Each kind of request must survive a passing fault, and fail on a lasting one.
func TestFaults(t *testing.T) {
	bulk := func(o online.Options) *online.Source { return online.NVDBulk(o, "2026") }
	osv := func(o online.Options) *online.Source { return online.OSV(o, "Go") }
	sources := map[string]func(online.Options) *online.Source{
		"cves/2.0": online.NVD, ".meta": bulk, ".json.gz": bulk, "modified_id": osv, "GO-2026-1": osv,
		"known_exploited": online.KEV, "epss_scores-2026": online.EPSS,
	}
	faults := map[string]feedtest.Fault{
		"408": feedtest.Status(408, 0), "429": feedtest.Status(429, time.Second), "403": feedtest.Status(403, 0),
		"503": feedtest.Status(503, 0), "cut off": feedtest.CutOff(), "hangup": feedtest.Hangup(), "empty": feedtest.Body(""),
		"error page": feedtest.Body("<html>Try later</html>\n"),
	}
	for path, source := range sources {
		for name, fault := range faults {
			t.Run(path+"/"+name, func(t *testing.T) {
				t.Parallel()
				fake, o := start(t, feedtest.Options{})
				fake.PutCVEs(cves(1, daysAgo(1))...)
				fake.PutAdvisories(feedtest.Advisory{ID: "GO-2026-1", Details: "A flaw."})
				fake.SetExploited(vuln.Exploited{ID: "CVE-2026-1000"})
				fake.SetForecasts(vuln.EPSS{ID: "CVE-2026-1000", Probability: 0.5})

				fake.Inject(path, fault)
				got := read(t.Context(), source(o), daysAgo(30))
				if got.err != nil || len(got.Problems) > 0 || len(got.Records)+len(got.Exploited)+len(got.Forecasts) != 1 {
					t.Fatalf("after one fault: %+v", got)
				}
				fake.Inject(path, feedtest.Always(fault)...)
				read(t.Context(), source(o), daysAgo(30)).wantFailure(t, fake.URL)
			})
		}
	}
}

func TestWaits(t *testing.T) {
	tests := map[string]struct {
		fault feedtest.Fault
		want  time.Duration
	}{
		"server error":        {feedtest.Status(502, 0), 2 * time.Second},
		"throttled":           {feedtest.Status(429, 0), 30 * time.Second},
		"Retry-After":         {feedtest.Status(503, 45*time.Second), 45 * time.Second},
		"Retry-After, on 403": {feedtest.Status(403, 7*time.Second), 7 * time.Second},
		"stall":               {feedtest.Stall(), 92 * time.Second},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fake, began := feedtest.New(feedtest.Options{}), time.Now()
				fake.SetExploited(vuln.Exploited{ID: "CVE-2026-1000"})
				fake.Inject("", test.fault)
				if got := read(t.Context(), online.KEV(overPipes(t, fake)), began); got.err != nil || time.Since(began) != test.want {
					t.Errorf("got %v after %v, want success after %v", got.err, time.Since(began), test.want)
				}
			})
		})
	}
}

func TestLongRetryAfterEndsTheRead(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.Inject("", feedtest.Status(429, time.Hour))
	read(t.Context(), online.KEV(o), today()).wantFailure(t, "pause of 1h0m0s")
}

func TestUnreachableHostFailsSoon(t *testing.T) {
	dialers := map[string]func(ctx context.Context) error{
		"no such host": func(context.Context) error { return &net.DNSError{Err: "no such host", Name: "feeds.test"} },
		"no connection within": func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		},
	}
	for cause, dial := range dialers {
		synctest.Test(t, func(t *testing.T) {
			transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
				return nil, dial(t.Context())
			}}
			began := time.Now()
			got := read(t.Context(), online.NVD(online.Options{BaseURL: "https://feeds.test", HTTP: &http.Client{Transport: transport}}), began)
			got.wantFailure(t, "cannot reach feeds.test")
			got.wantFailure(t, cause)
			if waited := time.Since(began); waited != map[string]time.Duration{"no connection within": 6 * time.Second}[cause] {
				t.Errorf("failed after %v", waited)
			}
		})
	}
}

func TestCancelEndsAWait(t *testing.T) {
	for _, fault := range []feedtest.Fault{feedtest.Stall(), feedtest.Status(429, time.Minute)} {
		synctest.Test(t, func(t *testing.T) {
			fake, began := feedtest.New(feedtest.Options{}), time.Now()
			fake.Inject("", fault)
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			if got := read(ctx, online.KEV(overPipes(t, fake)), began); !errors.Is(got.err, context.Canceled) || time.Since(began) != time.Second {
				t.Errorf("got %v after %v", got.err, time.Since(began))
			}
		})
	}
}

func redirectTo(origin string) feedtest.Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		http.Redirect(w, r, origin+r.URL.RequestURI(), http.StatusFound)
	}
}

func TestKeyGoesToTheNVDAPIOnly(t *testing.T) {
	home, o := start(t, feedtest.Options{APIKey: "key"})
	other, _ := start(t, feedtest.Options{})
	o.APIKey = " key\n"
	home.Inject("", redirectTo(other.URL))
	read(t.Context(), online.NVD(o), daysAgo(1)).wantRecords(t, 0)
	read(t.Context(), online.NVDBulk(o, "recent"), daysAgo(1)).wantRecords(t, 0)

	key := func(fake *feedtest.Server, path string) string { return fake.Requests(path)[0].Header.Get("apiKey") }
	if key(home, "cves") != "key" || key(other, "cves") != "" || key(home, ".meta") != "" {
		t.Errorf("the API got %q, the other host %q, the bulk files %q", key(home, "cves"), key(other, "cves"), key(home, ".meta"))
	}
}

func TestInsecureAddressesAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := feedtest.New(feedtest.Options{})
		o := overPipes(t, fake)
		for _, origin := range []string{"http://feeds.test", "https://localhost"} {
			fake.Inject("", redirectTo(origin))
			read(t.Context(), online.KEV(o), today()).wantFailure(t, "refused a redirect")
		}
		for _, o.BaseURL = range []string{"http://feeds.test", "feeds.test", "https://a:hidden@feeds.test"} {
			got := read(t.Context(), online.KEV(o), today())
			if got.wantFailure(t, "must be https"); strings.Contains(got.err.Error(), "hidden") {
				t.Errorf("the error has the password: %v", got.err)
			}
		}
		if n := len(fake.Requests("")); n != 2 {
			t.Errorf("%d requests, want only the two that were redirected", n)
		}
	})
}

func TestLargeAnswerIsRefusedAtOnce(t *testing.T) {
	declared := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Content-Length", "9000000000")
	}
	undeclared := func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		_, _ = w.Write(make([]byte, 2<<20))
	}
	for _, fault := range []feedtest.Fault{declared, undeclared} {
		fake, o := start(t, feedtest.Options{})
		fake.Inject("", fault)
		read(t.Context(), online.NVDBulk(o, "recent"), today()).wantFailure(t, "limit of 1 MiB")
	}
}

func TestATrickleEndsAfterAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trickle := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for remote.Sleep(r.Context(), time.Minute+time.Second) == nil {
				_, _ = w.Write([]byte(" "))
				_ = http.NewResponseController(w).Flush()
			}
		})
		began := time.Now()
		read(t.Context(), online.KEV(overPipes(t, trickle)), began).wantFailure(t, "more than 1h")
		if waited := time.Since(began); waited != time.Hour {
			t.Errorf("failed after %v", waited)
		}
	})
}

func TestRetriesEnd(t *testing.T) {
	for status, want := range map[int]time.Duration{503: (2 + 4 + 8 + 16) * time.Second, 429: 4 * 30 * time.Second, 403: 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			refuse, began := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }), time.Now()
			if got := read(t.Context(), online.KEV(overPipes(t, refuse)), began); got.err == nil || time.Since(began) != want {
				t.Errorf("%d: got %v after %v, want a failure after %v", status, got.err, time.Since(began), want)
			}
		})
	}
}
