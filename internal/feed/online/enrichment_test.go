package online_test

import (
	"os"
	"slices"
	"testing"

	"docket/internal/feed/feedtest"
	"docket/internal/feed/online"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

func TestListsAreReadWhole(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	entry := vuln.Exploited{ID: "CVE-2020-1000", Added: daysAgo(900).Truncate(day), Action: "Update.", Ransomware: true}
	score := vuln.EPSS{ID: "CVE-2020-1000", Probability: 0.25, Percentile: 0.75}
	fake.SetExploited(entry)
	fake.SetForecasts(score)

	if got := read(t.Context(), online.KEV(o), today()); !slices.Equal(got.Exploited, []vuln.Exploited{entry}) {
		t.Errorf("KEV: %+v", got)
	}
	if got := read(t.Context(), online.EPSS(o), today()); !slices.Equal(got.Forecasts, []vuln.EPSS{score}) {
		t.Errorf("EPSS: %+v", got)
	}
}

func TestEmptyOrShortListIsAnError(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	read(t.Context(), online.KEV(o), today()).wantFailure(t, "empty")
	read(t.Context(), online.EPSS(o), today()).wantFailure(t, "no entry")
	fake.Inject("", feedtest.Always(feedtest.Body(`{"count": 2, "vulnerabilities": [{"cveID": "CVE-2020-1000", "dateAdded": "2024-01-01"}]}`))...)
	read(t.Context(), online.KEV(o), today()).wantFailure(t, "1 of its 2 entries")
}

func TestRealLists(t *testing.T) {
	fake, o := start(t, feedtest.Options{})
	for path, name := range map[string]string{
		"known_exploited": "feeds/kev/known_exploited_vulnerabilities.json", "epss": "feeds/epss/epss-format-sample.csv.gz",
	} {
		content, err := os.ReadFile(testkit.SharedData(t, name))
		if err != nil {
			t.Fatal(err)
		}
		fake.Inject(path, feedtest.Body(string(content)))
	}
	kev, epss := read(t.Context(), online.KEV(o), today()), read(t.Context(), online.EPSS(o), today())
	if len(kev.Exploited) != 1404 || len(epss.Forecasts) != 2 {
		t.Errorf("%d KEV entries (%v) and %d scores (%v)", len(kev.Exploited), kev.err, len(epss.Forecasts), epss.err)
	}
}
