package online_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/feed/feedtest"
	"docket/internal/feed/online"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

// changed returns a list of OSV's changes, all of today.
func changed(folder string, n int) string {
	var list strings.Builder
	for i := range n {
		fmt.Fprintf(&list, "%s,%sGO-2026-%d\n", today().Format(time.RFC3339), folder, i)
	}
	return list.String()
}

func TestOSVTurnsToTheArchivePastSoManyChanges(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		for _, tt := range []struct {
			ecosystem, folder string
			most              int
		}{{"Go", "", 1000}, {"", "Go/", 20_000}} {
			for n, want := range map[int]string{tt.most: ".json", tt.most + 1: "all.zip"} {
				fake, o := start(t, feedtest.Options{})
				fake.PutAdvisories(feedtest.Advisory{ID: "GO-2026-1"})
				fake.Inject("modified_id", feedtest.Body(changed(tt.folder, n)))
				// The first request shows the way taken, and so may end the read.
				fake.Inject(want, feedtest.Always(feedtest.Status(http.StatusTeapot, 0))...)
				read(t.Context(), online.OSV(o, tt.ecosystem), daysAgo(1)).wantFailure(t, "418")
				if len(fake.Requests(".json")) > 0 == (len(fake.Requests("all.zip")) > 0) {
					t.Errorf("%d changes in %q were fetched both ways", n, tt.ecosystem)
				}
			}
		}
	})
}

func TestOSVFetchesEightAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, began := feedtest.New(feedtest.Options{}), time.Now()
		for i := range 72 {
			fake.PutAdvisories(feedtest.Advisory{ID: fmt.Sprint("GO-2026-", i)})
		}
		fake.Inject(".json", feedtest.Always(feedtest.Before(func() { time.Sleep(time.Second) }))...)
		read(t.Context(), online.OSV(overPipes(t, fake), "Go"), began).wantRecords(t, 72)
		if took := time.Since(began); took != 72/8*time.Second {
			t.Errorf("72 records of a second each took %v", took)
		}
	})
}

func TestOSVBearsAHundredUnreadableRows(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.PutAdvisories(feedtest.Advisory{ID: "GO-2026-0"})
	fake.Inject("modified_id", feedtest.Body(changed("", 1)+strings.Repeat("x\n", 100)))
	if got := read(t.Context(), online.OSV(o, "Go"), daysAgo(1)); got.err != nil || len(got.Records) != 1 || len(got.Problems) != 100 {
		t.Errorf("%d records, %d problems, and %v", len(got.Records), len(got.Problems), got.err)
	}
}

func TestAReadStartsSoLongBeforeItsCursor(t *testing.T) {
	osv := func(o online.Options) *online.Source { return online.OSV(o, "Go") }
	for overlap, source := range map[time.Duration]func(online.Options) *online.Source{2 * time.Hour: online.NVD, time.Hour: osv} {
		fake, o := start(t, feedtest.Options{})
		for i, late := range []time.Duration{overlap - time.Second, overlap + time.Second} {
			id, modified := fmt.Sprint("CVE-2026-100", i), today().Add(-late)
			fake.PutCVEs(feedtest.CVE{ID: id, Description: "A flaw.", Modified: modified})
			fake.PutAdvisories(feedtest.Advisory{ID: id, Modified: modified})
		}
		read(t.Context(), source(o), today()).wantRecords(t, 1)
	}
}

func TestNVDPagesHold2000RecordsAndRepeat20(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		fake, o := start(t, feedtest.Options{})
		fake.PutCVEs(cves(2001, daysAgo(1))...)
		read(t.Context(), online.NVD(o), daysAgo(2)).wantRecords(t, 2001)
		var starts []string
		for _, r := range fake.Requests("") {
			starts = append(starts, r.URL.Query().Get("startIndex"))
		}
		if !slices.Equal(starts, []string{"0", "1980"}) {
			t.Errorf("the pages start at %v", starts)
		}
	})
}

func TestNVDRequestsAreSpaced(t *testing.T) {
	for key, gap := range map[string]time.Duration{"": 6200 * time.Millisecond, "key": 620 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			fake, began := feedtest.New(feedtest.Options{APIKey: key, PageSize: 1}), time.Now()
			fake.PutCVEs(cves(2, began)...)
			o := overPipes(t, fake)
			o.APIKey = key
			read(t.Context(), online.NVD(o), began).wantRecords(t, 2)
			if took := time.Since(began).Round(time.Millisecond); took != gap {
				t.Errorf("key %q: two requests took %v, want %v", key, took, gap)
			}
		})
	}
}

func TestTheCursorFollowsAClockUpToAMinuteAhead(t *testing.T) {
	for ahead, want := range map[time.Duration]time.Time{time.Minute: today().Add(time.Minute), time.Minute + time.Second: today()} {
		_, o := start(t, feedtest.Options{})
		o.Now = func() time.Time { return today().Add(ahead) }
		if got := read(t.Context(), online.NVD(o), daysAgo(1)); !got.Covered.Equal(want) {
			t.Errorf("%v ahead: covered to %v (%v), want %v", ahead, got.Covered, got.err, want)
		}
	}
}

func TestAServerMayAskForSoMuchAndNoMore(t *testing.T) {
	redirects := func(n int) []feedtest.Fault {
		return slices.Repeat([]feedtest.Fault{redirectTo("https://feeds.test")}, n)
	}
	pause := func(d time.Duration) []feedtest.Fault { return []feedtest.Fault{feedtest.Status(503, d)} }
	for _, tt := range []struct {
		within, past []feedtest.Fault
		want         string
	}{
		{redirects(5), redirects(6), "too many redirects"},
		{pause(5 * time.Minute), pause(5*time.Minute + time.Second), "pause of 5m1s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			fake := feedtest.New(feedtest.Options{})
			fake.SetExploited(vuln.Exploited{ID: "CVE-2026-1000"})
			source := online.KEV(overPipes(t, fake))
			fake.Inject("", tt.within...)
			if got := read(t.Context(), source, today()); got.err != nil {
				t.Error(got.err)
			}
			fake.Inject("", tt.past...)
			read(t.Context(), source, today()).wantFailure(t, tt.want)
		})
	}
}
