package online_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/feed/feedtest"
	"docket/internal/feed/online"
	"docket/internal/vuln"
)

func TestOSVFetchesWhatChanged(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.PutAdvisories(
		feedtest.Advisory{ID: "GO-2026-1", Modified: daysAgo(40)},
		feedtest.Advisory{ID: "GO-2026-2", Modified: daysAgo(3), Withdrawn: true},
		feedtest.Advisory{ID: "RHSA-2026:3", Modified: daysAgo(2), Ecosystem: "Red Hat"},
		feedtest.Advisory{ID: "OSV-2026-4", Modified: daysAgo(4), Ecosystem: "PyPI"},
		feedtest.Advisory{ID: "OSV-2026-4", Modified: daysAgo(4), Ecosystem: "npm"},
	)
	for ecosystem, want := range map[string][]string{
		"": {"GO-2026-2", "OSV-2026-4", "RHSA-2026:3"}, "Go": {"GO-2026-2"}, "red hat": {"RHSA-2026:3"},
	} {
		got := read(t.Context(), online.OSV(o, ecosystem), daysAgo(30))
		if got.wantRecords(t, len(want)); !slices.Equal(got.ids(), want) {
			t.Errorf("%q: got %v, want %v", ecosystem, got.ids(), want)
		}
	}
	read(t.Context(), online.OSV(o, "Go"), daysAgo(3).Add(time.Minute)).wantRecords(t, 1) // by the overlap
	got := read(t.Context(), online.OSV(o, "Go"), daysAgo(30))
	if got.wantRecords(t, 1); !got.Records[0].Rejected || !got.Covered.Equal(daysAgo(3)) {
		t.Errorf("got %+v, covered to %v", got.Records[0], got.Covered)
	}
	quiet := read(t.Context(), online.OSV(o, "Go"), daysAgo(1))
	quiet.wantRecords(t, 0)
	read(t.Context(), online.OSV(o, "Go"), quiet.Covered).wantRecords(t, 0)
	read(t.Context(), online.OSV(o, "Golang"), daysAgo(1)).wantFailure(t, "use one of Go, PyPI, Red Hat, npm")
}

func TestOSVTakesManyChangesFromTheArchive(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	for i := range 1200 {
		fake.PutAdvisories(feedtest.Advisory{ID: fmt.Sprintf("GO-2026-%d", i), Details: "Old.", Modified: daysAgo(1 + i/1100*100)})
	}
	fake.FreezeArchives()
	fake.PutAdvisories(feedtest.Advisory{ID: "GO-2026-7", Details: "New."}, feedtest.Advisory{ID: "GO-2027-1", Details: "New."})
	fake.Inject("all.zip", feedtest.CutOff())

	got := read(t.Context(), online.OSV(o, "Go"), daysAgo(30))
	got.wantRecords(t, 1101)
	fresh := slices.DeleteFunc(got.Records, func(r vuln.Record) bool { return r.Description != "New." })
	if singles := len(fake.Requests(".json")); len(fresh) != 2 || singles != 2 {
		t.Errorf("%d fresh records from %d single requests, want the 2 that the archive lacks", len(fresh), singles)
	}
}

func TestOSVNamesWhatItCannotRead(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	fake.PutAdvisories(feedtest.Advisory{ID: "GO-2026-1"})
	const now = "2026-09-05T12:00:00Z,"
	fake.Inject("modified_id", feedtest.Body(now+"../escape\r\n"+now+"GO-GONE\r\n"+now+"GO-BROKEN\r\n"+now+"GO-2026-1\r\n"))
	fake.Inject("GO-BROKEN", feedtest.Body(`{"id": "GO-BROKEN", "details": }`))

	got := read(t.Context(), online.OSV(o, "Go"), daysAgo(30))
	if got.err != nil || len(got.Records) != 1 || len(got.Problems) != 3 || len(fake.Requests("escape")) > 0 {
		t.Fatalf("got %+v", got)
	}
	for i, want := range []string{"GO-GONE", "GO-BROKEN", "modified_id.csv:1"} {
		if !strings.Contains(got.Problems[i].Where, want) {
			t.Errorf("problem %v does not name %s", got.Problems[i], want)
		}
	}
}
