package watch_test

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/scope"
	"docket/internal/vuln"
	"docket/internal/watch"
)

// Descriptions that the test profile admits, turns away and never sees.
const (
	injection = "Command injection in gateway."
	authz     = "Missing authorization in gateway."
	unrelated = "Command injection in a router."
)

func clock() time.Time { return time.Date(2031, 3, 24, 9, 0, 0, 0, time.UTC) }

func daysAgo(n int) time.Time { return clock().AddDate(0, 0, -n) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func profile(t testing.TB, in, out string) *scope.Profile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "profile.yml")
	source := fmt.Sprintf("in: [{name: ours, words: [%s], cwes: [78]}]\nout: [{name: theirs, words: [%s]}]\n", in, out)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return must(scope.Load(path))
}

func newWatch(t testing.TB) *watch.Watch {
	t.Helper()
	return &watch.Watch{
		Ledger: ledgertest.SQLite(t, clock), Profile: profile(t, "command injection", "missing authorization"),
		Keywords: []string{"gateway"}, Now: clock,
	}
}

func record(id, description string, aliases ...string) vuln.Record {
	return vuln.Record{ID: id, Aliases: aliases, Format: vuln.OSV, Description: description, Modified: daysAgo(9)}
}

func feedOf(batches ...vuln.Batch) watch.Feed {
	return watch.Feed{Name: "file", Local: true, Read: func(context.Context, time.Time) iter.Seq2[vuln.Batch, error] {
		return func(yield func(vuln.Batch, error) bool) {
			for _, batch := range batches {
				if !yield(batch, nil) {
					return
				}
			}
		}
	}}
}

func file(records ...vuln.Record) watch.Feed { return feedOf(vuln.Batch{Records: records}) }

func kev(id string) watch.Feed {
	feed := feedOf(vuln.Batch{Exploited: []vuln.Exploited{{ID: id}}})
	feed.Name = "kev"
	return feed
}

// run makes a whole pass, and checks that its accounts add up.
func run(t testing.TB, w *watch.Watch, feeds ...watch.Feed) *watch.Report {
	t.Helper()
	report := must(w.Read(t.Context(), feeds, watch.Options{}))
	if err := w.Admit(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, a := range report.Feeds {
		if a.Records != a.Candidates+a.Filtered+a.Updated+a.Unchanged+a.Unrelated+a.Broken || min(a.Updated, a.Unchanged) < 0 {
			t.Errorf("the account does not add up: %+v", *a)
		}
	}
	return report
}

func find(t testing.TB, w *watch.Watch, name string) *cases.Case {
	return must(w.Ledger.Find(t.Context(), name, false))
}

func everything(t testing.TB, w *watch.Watch) []*cases.Case {
	return must(w.Ledger.List(t.Context(), cases.Query{})).Cases
}

// expect checks the names and state of every case, in the order of the inbox.
func expect(t *testing.T, w *watch.Watch, want string) {
	t.Helper()
	var got []string
	for _, c := range everything(t, w) {
		got = append(got, strings.Join(c.Names(), "=")+" "+string(c.State))
	}
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("cases: %s\n want: %s", got, want)
	}
}

func decide(t *testing.T, w *watch.Watch, name, line string) {
	t.Helper()
	c := find(t, w, name)
	event := c.Decide(must(cases.ParseDisposition(line, clock())), "maintainer", clock())
	if err := w.Ledger.Update(t.Context(), func(tx *ledger.Tx) error { return tx.Save(t.Context(), c, event) }); err != nil {
		t.Fatal(err)
	}
}
