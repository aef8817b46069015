package online_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"docket/internal/feed/feedtest"
	"docket/internal/feed/online"
	"docket/internal/vuln"
)

func TestNVDReadsWindowsAndPages(t *testing.T) {
	fake, o := start(t, feedtest.Options{PageSize: 7})
	all := cves(400, time.Time{})
	for i := range all {
		all[i].Modified = daysAgo(i)
	}
	all[0].Rejected, all[0].CWEs, all[0].CVSS = true, []vuln.CWE{78}, vuln.CVSS{Score: 9.8}
	fake.PutCVEs(all...)

	got := read(t.Context(), online.NVD(o), daysAgo(300))
	got.wantRecords(t, 301)
	i := slices.IndexFunc(got.Records, func(r vuln.Record) bool { return r.ID == all[0].ID })
	if r := got.Records[i]; !r.Rejected || r.Severity != vuln.Critical || len(r.CWEs) != 1 || !got.Covered.Equal(today()) {
		t.Errorf("got %+v, covered to %v", r, got.Covered)
	}
}

func TestNVDCoversWholeWindowsOnly(t *testing.T) {
	fake, o := start(t, feedtest.Options{PageSize: 4})
	fake.PutCVEs(cves(10, daysAgo(1))...)
	fake.Inject("", feedtest.Pass(), feedtest.Pass(), feedtest.Status(400, 0))

	got := read(t.Context(), online.NVD(o), daysAgo(200))
	if want := daysAgo(80).Add(-2 * time.Hour); got.err == nil || len(got.Records) != 4 || !got.Covered.Equal(want) {
		t.Fatalf("got %d records, %v, covered to %v; want the first window, to %v", len(got.Records), got.err, got.Covered, want)
	}
	read(t.Context(), online.NVD(o), got.Covered).wantRecords(t, 10)
}

func TestNVDOverlapsTheCursor(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.PutCVEs(cves(1, today().Add(-time.Hour))...)
	read(t.Context(), online.NVD(o), today()).wantRecords(t, 1)
	read(t.Context(), online.NVD(o), today().Add(day)).wantRecords(t, 1)
}

func TestNVDDoesNotCoverTheServersFuture(t *testing.T) {
	_, o := start(t, feedtest.Options{})
	o.Now = func() time.Time { return today().Add(day) }
	if got := read(t.Context(), online.NVD(o), daysAgo(1)); !got.Covered.Equal(today()) {
		t.Errorf("covered to %v (%v), want %v", got.Covered, got.err, today())
	}
}

// Between pages, runs of records leave the window and others enter it.
func TestNVDSkipsNothingWhileResultsShift(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		fake := feedtest.New(feedtest.Options{Now: today, PageSize: rapid.IntRange(2, 50).Draw(rt, "page size")})
		all := cves(120, daysAgo(1))
		late := rapid.IntRange(0, len(all)-1).Draw(rt, "late")
		all[late].Modified = daysAgo(400)
		fake.PutCVEs(all...)

		steady := map[string]bool{}
		for _, cve := range all {
			steady[cve.ID] = cve.ID != all[late].ID
		}
		for range rapid.IntRange(1, 6).Draw(rt, "shifts") {
			from := rapid.IntRange(0, len(all)).Draw(rt, "from")
			moved := slices.Clone(all[from:min(len(all), from+rapid.IntRange(0, 60).Draw(rt, "count"))])
			for i := range moved {
				moved[i].Modified, steady[moved[i].ID] = today().Add(time.Minute), false
			}
			if rapid.Bool().Draw(rt, "one enters") {
				moved = append(moved, feedtest.CVE{ID: all[late].ID, Description: "A flaw.", Modified: daysAgo(1)})
			}
			fake.Inject("", feedtest.Before(func() { fake.PutCVEs(moved...) }))
		}

		o := overPipes(t, fake)
		o.BaseURL, o.Now = "http://localhost", today
		got := read(t.Context(), online.NVD(o), daysAgo(30))
		for _, id := range got.ids() {
			delete(steady, id)
		}
		for id, missed := range steady {
			if missed || got.err != nil {
				rt.Fatalf("%s was skipped (error: %v)", id, got.err)
			}
		}
	})
}

func TestNVDFindsARecordThatEntersBehindTheRead(t *testing.T) {
	fake, o := start(t, feedtest.Options{PageSize: 4})
	fake.PutCVEs(cves(10, daysAgo(5))...)
	fake.PutCVEs(cves(1, daysAgo(400))...)
	fake.Inject("", feedtest.Pass(), feedtest.Before(func() { fake.PutCVEs(cves(1, daysAgo(5))...) }))
	read(t.Context(), online.NVD(o), daysAgo(30)).wantRecords(t, 10)
}

func TestNVDNamesABrokenRecordAndGoesOn(t *testing.T) {
	for _, size := range []int{1, 2, 5} {
		fake, o := start(t, feedtest.Options{PageSize: size})
		all := cves(9, daysAgo(1))
		all[3].JSON = []byte(`{"id": "CVE-2026-1003", "descriptions": 7}`)
		fake.PutCVEs(all...)
		got := read(t.Context(), online.NVD(o), daysAgo(30))
		if got.err != nil || len(got.Records) != 8 || len(got.Problems) != 1 || !strings.Contains(got.Problems[0].Where, all[3].ID) {
			t.Errorf("pages of %d: %d records, problems %v, error %v", size, len(got.Records), got.Problems, got.err)
		}
	}
}

func TestNVDDistrustsAnEmptyPage(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.Inject("", feedtest.Always(feedtest.Body(`{"startIndex": 0, "totalResults": 5, "vulnerabilities": []}`))...)
	read(t.Context(), online.NVD(o), daysAgo(1)).wantFailure(t, "the page is empty")
}

func TestNVDKeepsToTheRateLimit(t *testing.T) {
	for key, limit := range map[string]time.Duration{"": 6500 * time.Millisecond, "key": 650 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(today()))
			fake := feedtest.New(feedtest.Options{RateLimit: true, APIKey: key, PageSize: 1})
			fake.PutCVEs(cves(60, daysAgo(1))...)
			o := overPipes(t, fake)
			o.APIKey = key
			read(t.Context(), online.NVD(o), daysAgo(30)).wantRecords(t, 60)
			if n, took := len(fake.Requests("")), time.Since(today()); n != 60 || took > 60*limit {
				t.Errorf("key %q: %d requests in %v", key, n, took)
			}
		})
	}
}

func TestNVDExplainsARefusal(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.Inject("", feedtest.Status(403, 0), feedtest.Status(403, 0))
	read(t.Context(), online.NVD(o), today()).wantFailure(t, "403 Forbidden; set NVD_API_KEY")
	o.APIKey = "wrong"
	read(t.Context(), online.NVD(o), today()).wantFailure(t, "404 Not Found: invalid apiKey; check that NVD_API_KEY")
	fake.Inject("", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Message", "no such key: wrong")
		w.WriteHeader(http.StatusNotFound)
	})
	read(t.Context(), online.NVD(o), today()).wantFailure(t, "no such key: (the key)")
}

func TestBulkIsReadOnlyWhenChanged(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.PutCVEs(cves(1500, daysAgo(100))...)
	fake.PutCVEs(cves(1, daysAgo(2))...)
	source := online.NVDBulk(o, "2026")

	first := read(t.Context(), source, daysAgo(30))
	first.wantRecords(t, 1500)
	read(t.Context(), source, first.Covered).wantRecords(t, 0)
	if n := len(fake.Requests(".json.gz")); n != 1 || !first.Covered.Equal(daysAgo(2)) {
		t.Errorf("%d downloads, covered to %v", n, first.Covered)
	}
	fake.PutCVEs(cves(1, daysAgo(1))...)
	read(t.Context(), source, first.Covered).wantRecords(t, 1500)
	read(t.Context(), online.NVDBulk(o, "Modified"), first.Covered).wantRecords(t, 1)
	read(t.Context(), online.NVDBulk(o, "../x"), first.Covered).wantFailure(t, "use recent, modified or a year")
}

func TestBulkChecksTheDigest(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	grow := func(n int) feedtest.Fault { return feedtest.Before(func() { fake.PutCVEs(cves(n, daysAgo(1))...) }) }
	fake.PutCVEs(cves(1, daysAgo(1))...)
	fake.Inject(".json.gz", grow(2))
	read(t.Context(), online.NVDBulk(o, "recent"), daysAgo(30)).wantRecords(t, 2)

	fake.Inject(".json.gz", grow(3), grow(4))
	got := read(t.Context(), online.NVDBulk(o, "recent"), daysAgo(30))
	if got.wantFailure(t, "sha256"); len(got.Records) > 0 {
		t.Errorf("%d records of a file that failed its check", len(got.Records))
	}
}

func TestBulkLeavesNoFileWhenTheCallerStops(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	fake, o := start(t, feedtest.Options{})
	fake.PutCVEs(feedtest.CVE{ID: "CVE-2026-1000", JSON: []byte(`{"id": 7}`)})
	var first vuln.Batch
	for first = range online.NVDBulk(o, "2026").Read(t.Context(), daysAgo(30)) {
		break
	}
	if len(first.Problems) != 1 || !strings.HasPrefix(first.Problems[0].Where, fake.URL) {
		t.Errorf("problems %v, want one named by its URL", first.Problems)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v (%v)", left, err)
	}
}
