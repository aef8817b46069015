package watch_test

import (
	"context"
	"errors"
	"iter"
	"testing"
	"time"

	"docket/internal/ledger"
	"docket/internal/vuln"
	"docket/internal/watch"
)

func TestOneCasePerFlawInAnyOrder(t *testing.T) {
	a, b, link := record("CVE-1", injection), record("GHSA-b", authz), record("GO-3", unrelated, "CVE-1", "GHSA-b")
	for _, order := range [][]vuln.Record{{a, b, link}, {a, link, b}, {b, a, link}, {b, link, a}, {link, a, b}, {link, b, a}} {
		w := newWatch(t)
		run(t, w, file(order...))
		expect(t, w, "CVE-1=GHSA-b=GO-3 open")
	}
}

func TestALateAliasReopensConflictingDecisions(t *testing.T) {
	w := newWatch(t)
	run(t, w, file(record("GHSA-b", injection), record("CVE-1", injection)))
	decide(t, w, "GHSA-b", "in")
	decide(t, w, "CVE-1", "out not ours")
	report := run(t, w, file(record("GHSA-b", injection, "CVE-1")))
	expect(t, w, "CVE-1=GHSA-b open")
	if len(report.Reopened) != 1 {
		t.Errorf("reported %v as reopened", report.Reopened)
	}
}

func TestChangedRecords(t *testing.T) {
	for name, test := range map[string]struct {
		description, decision string
		change                func(*vuln.Record)
		want                  string
	}{
		"a late CWE promotes":         {"A flaw in gateway.", "", func(r *vuln.Record) { r.CWEs = []vuln.CWE{78} }, "open"},
		"a new date changes nothing":  {injection, "fixed", func(*vuln.Record) {}, "closed"},
		"new words reopen":            {injection, "fixed", func(r *vuln.Record) { r.Description += " Again." }, "open"},
		"a bad rating reopens":        {injection, "defer 9d", func(r *vuln.Record) { r.Severity = vuln.Critical }, "open"},
		"an older copy is ignored":    {injection, "fixed", func(r *vuln.Record) { r.Description, r.Modified = authz, daysAgo(20) }, "closed"},
		"a rejection reopens work":    {injection, "in", func(r *vuln.Record) { r.Description, r.Rejected = "Withdrawn.", true }, "open"},
		"a rejection leaves it ended": {injection, "fixed", func(r *vuln.Record) { r.Description, r.Rejected = "Withdrawn.", true }, "closed"},
	} {
		t.Run(name, func(t *testing.T) {
			w, r := newWatch(t), record("CVE-1", test.description)
			run(t, w, file(r))
			if test.decision == "" {
				expect(t, w, "CVE-1 filtered")
			} else {
				decide(t, w, "CVE-1", test.decision)
			}
			r.Modified = clock()
			test.change(&r)
			run(t, w, file(r))
			expect(t, w, "CVE-1 "+test.want)
			if shown := find(t, w, "CVE-1").Row().Rejected; shown != r.Rejected {
				t.Errorf("shown as rejected: %v", shown)
			}
		})
	}
}

func TestNotAffected(t *testing.T) {
	w := newWatch(t)
	run(t, w, file(record("CVE-1", unrelated+" The gateway is not affected.")))
	expect(t, w, "CVE-1 filtered")
	if c := find(t, w, "CVE-1"); c.CVE.Shape != "not-affected" || len(c.Reasons) != 1 || c.Reasons[0].Quote == "" {
		t.Errorf("filtered as %s, for %v", c.CVE.Shape, c.Reasons)
	}
	run(t, w, file(record("GHSA-b", injection, "CVE-1")))
	expect(t, w, "CVE-1=GHSA-b open")
}

func TestBackPressure(t *testing.T) {
	w := newWatch(t)
	w.Limit = 1
	records := []vuln.Record{record("CVE-1", injection), record("CVE-2", injection), record("CVE-3", injection), record("CVE-4", injection)}
	records[2].Severity = vuln.Critical
	run(t, w, feedOf(vuln.Batch{Forecasts: []vuln.EPSS{{ID: "CVE-2", Probability: 0.4, Percentile: 0.9}}}, vuln.Batch{Records: records}))
	expect(t, w, "CVE-3 open, CVE-2 held, CVE-1 held, CVE-4 held")
	decide(t, w, "CVE-3", "in")
	run(t, w)
	expect(t, w, "CVE-3 waiting, CVE-2 held, CVE-1 held, CVE-4 held")
	decide(t, w, "CVE-3", "defer 30d")
	run(t, w)
	expect(t, w, "CVE-2 open, CVE-3 deferred, CVE-1 held, CVE-4 held")
	run(t, w, kev("CVE-4"))
	expect(t, w, "CVE-4 open, CVE-2 open, CVE-3 deferred, CVE-1 held")
}

func TestEnteringKEVReopensOnce(t *testing.T) {
	w := newWatch(t)
	run(t, w, kev("CVE-3"), file(record("CVE-1", injection), record("CVE-2", authz), record("CVE-3", authz)))
	decide(t, w, "CVE-1", "out not ours")
	run(t, w, kev("CVE-1"), kev("CVE-2"), kev("CVE-3"), kev("CVE-9"))
	expect(t, w, "CVE-1 open, CVE-2 open, CVE-3 filtered")
	decide(t, w, "CVE-1", "fixed")
	run(t, w, kev("CVE-1"))
	expect(t, w, "CVE-2 open, CVE-3 filtered, CVE-1 closed")
}

func TestAFailingFeedIsReportedAndTheRestRead(t *testing.T) {
	w := newWatch(t)
	down := watch.Feed{Name: "down", Read: func(context.Context, time.Time) iter.Seq2[vuln.Batch, error] {
		return func(yield func(vuln.Batch, error) bool) { yield(vuln.Batch{}, errors.New("status 503")) }
	}}
	report := run(t, w, down, feedOf(vuln.Batch{
		Records:  []vuln.Record{record("CVE-1", injection), record("CVE-2", authz), record("CVE-3", unrelated)},
		Problems: []vuln.Problem{{Cause: "a bad date", Kept: true}, {Cause: "no id"}},
	}))
	if got := report.Feeds[0].Reading(); got.Error != "status 503" {
		t.Errorf("reading = %+v", got)
	}
	got, want := report.Feeds[1].Reading(), "4 records: 1 new candidate, 1 filtered, 1 without a keyword, 1 broken"
	if got.Account != want || len(got.Problems) != 2 || len(report.Filtered) != 1 {
		t.Errorf("reading = %+v, filtered %v; want %s", got, report.Filtered, want)
	}
}

func TestCursor(t *testing.T) {
	w := newWatch(t)
	step := func(what string, since, covered, wantSince, wantCursor time.Time) {
		t.Helper()
		feed := feedOf(vuln.Batch{Covered: covered})
		feed.Local = false
		got := must(w.Read(t.Context(), []watch.Feed{feed}, watch.Options{Since: since})).Feeds[0].Since
		if cursor := must(ledger.Sources.Get(t.Context(), w.Ledger.Reader, feed.Name)).Cursor; !got.Equal(wantSince) || !cursor.Equal(wantCursor) {
			t.Errorf("%s: read from %v, and left the cursor at %v", what, got, cursor)
		}
	}
	var never time.Time
	step("a first read", never, daysAgo(10), daysAgo(30), daysAgo(10))
	step("a later start", daysAgo(2), clock(), daysAgo(2), daysAgo(10))
	step("an earlier start", daysAgo(90), daysAgo(50), daysAgo(90), daysAgo(10))
	step("the next read", never, daysAgo(5), daysAgo(10), daysAgo(5))
	w.Keywords = []string{"router"}
	step("other keywords", never, daysAgo(1), daysAgo(30), daysAgo(1))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cut := watch.Feed{Name: "file", Read: func(ctx context.Context, since time.Time) iter.Seq2[vuln.Batch, error] {
		cancel()
		return feedOf(vuln.Batch{Records: []vuln.Record{record("CVE-1", unrelated)}, Covered: clock()}).Read(ctx, since)
	}}
	if _, err := w.Read(ctx, []watch.Feed{cut}, watch.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("ended with %v", err)
	}
	step("after a batch that was not stored", never, never, daysAgo(1), daysAgo(1))
}

func TestAnEditedProfile(t *testing.T) {
	w := newWatch(t)
	w.Limit = 1
	run(t, w, file(record("CVE-1", injection), record("CVE-2", injection), record("CVE-3", authz), record("CVE-4", authz)))
	decide(t, w, "CVE-1", "fixed")
	decide(t, w, "CVE-4", "fixed")
	w.Profile = profile(t, "missing authorization", "command injection")

	var found []watch.Contradiction
	decisions := must(watch.ReplayProfile(t.Context(), w.Ledger, w.Profile, func(c watch.Contradiction) error {
		found = append(found, c)
		return nil
	}))
	if decisions != 2 || len(found) != 1 || found[0].Case.Ref != "CVE-1" || !found[0].Fresh {
		t.Errorf("of %d decisions, these are contradicted: %+v", decisions, found)
	}
	expect(t, w, "CVE-2 held, CVE-3 filtered, CVE-1 closed, CVE-4 closed")
	run(t, w)
	expect(t, w, "CVE-3 open, CVE-2 filtered, CVE-1 closed, CVE-4 closed")
}
