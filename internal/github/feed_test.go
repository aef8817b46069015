package github_test

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/vuln"
)

func TestFeedRecords(t *testing.T) {
	w := newWorld(t)
	now := w.hub.Now()
	since := now.Add(-48 * time.Hour)
	const vector = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"
	w.hub.PutGlobalAdvisory(githubtest.GlobalAdvisory{Summary: "Too old", Updated: since.Add(-24 * time.Hour)})
	w.hub.PutGlobalAdvisory(githubtest.GlobalAdvisory{
		ID: "GHSA-2222-3333-4444", CVE: "CVE-2026-1000", Summary: "Command injection", Description: "In the tool runner.\n",
		Severity: "high", Vector: vector, Score: 9.3, CWEs: []string{"CWE-78", "CWE-20", "CWE-78"},
		Packages:   []github.Package{{Ecosystem: "npm", Name: "runner"}, {Ecosystem: "pip", Name: "runner"}},
		References: []string{"https://example.invalid/fix"}, Updated: since.Add(-time.Hour),
	})
	w.hub.PutGlobalAdvisory(githubtest.GlobalAdvisory{ID: "GHSA-5555-6666-7777", Severity: "medium", Published: since, Withdrawn: now})

	feed := w.hub.Client("").Advisories()
	equal(t, "name", feed.Name(), "ghsa")
	equal(t, "batches", must(github.Collect(feed.Read(t.Context(), since)))(t), []vuln.Batch{{
		Done: 1,
		Records: []vuln.Record{{
			ID: "GHSA-5555-6666-7777", Format: vuln.GHSA, Severity: vuln.Medium, Rejected: true, Published: since, Modified: now,
			References: []string{"https://github.invalid/advisories/GHSA-5555-6666-7777"},
		}},
	}, {
		Done: 3, Covered: now,
		Records: []vuln.Record{{
			ID: "GHSA-2222-3333-4444", Aliases: []string{"CVE-2026-1000"}, Format: vuln.GHSA,
			Summary: "Command injection", Description: "In the tool runner.", CWEs: []vuln.CWE{20, 78}, Products: []string{"runner"},
			References: []string{"https://github.invalid/advisories/GHSA-2222-3333-4444", "https://example.invalid/fix"},
			CVSS:       vuln.CVSS{Version: "4.0", Vector: vector, Score: 9.3}, Severity: vuln.Critical,
			Published: since.Add(-time.Hour), Modified: since.Add(-time.Hour),
		}},
	}})
}

// Wherever a read breaks off, everything up to Covered has been yielded.
func TestFeedCoversOnlyWhatItYielded(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t)
		w.hub.SetPageSize(1 + random.IntN(5))
		unread := make(map[string]time.Time)
		for range 25 {
			advisory := githubtest.GlobalAdvisory{Updated: w.hub.Now().AddDate(0, 0, -1-random.IntN(6))}
			if random.IntN(8) == 0 {
				advisory.Withdrawn = advisory.Updated
			}
			unread[w.hub.PutGlobalAdvisory(advisory).ID] = advisory.Updated
		}
		w.hub.Inject(githubtest.Fault{Skip: random.IntN(8), Times: 1, Effect: githubtest.PrimaryLimit(time.Hour)})
		var covered time.Time
		for range 2 {
			covered = readAndCheck(t, w.client.Advisories(), covered, unread)
			w.hub.Advance(2 * time.Hour)
		}
		equal(t, "unread after a second read", len(unread), 0)
	}
}

// readAndCheck strikes what it reads from unread, and returns the new cursor.
func readAndCheck(t *testing.T, feed *github.AdvisoryFeed, cursor time.Time, unread map[string]time.Time) time.Time {
	t.Helper()
	for batch, err := range feed.Read(t.Context(), cursor) {
		if err != nil {
			failsWith(t, err, github.RateLimited, "advisory database")
		}
		for _, record := range batch.Records {
			delete(unread, record.ID)
		}
		for id, updated := range unread {
			if !updated.After(batch.Covered) {
				t.Fatalf("covered up to %v without %s of %v", batch.Covered, id, updated)
			}
		}
		if !batch.Covered.IsZero() {
			cursor = batch.Covered
		}
	}
	return cursor
}

func TestFeedTrustsTheSlowerClock(t *testing.T) {
	w := newWorld(t)
	client := w.clientWith(t, func(o *github.Options) { o.Now = func() time.Time { return w.hub.Now().AddDate(0, 0, 1) } })
	batches := must(github.Collect(client.Advisories().Read(t.Context(), time.Time{})))(t)
	equal(t, "covered", batches[len(batches)-1].Covered, w.hub.Now())
}

func TestFeedNamesBrokenRecords(t *testing.T) {
	w := newWorld(t)
	page := `[{"ghsa_id": "GHSA-bad", "updated_at": "soon"}, null, {"ghsa_id": "ghsa-GOOD", "cwes": null, "severity": "odd"}]`
	w.hub.Inject(githubtest.Fault{Skip: 1, Effect: githubtest.Respond(http.StatusOK, nil, page)})
	batch := must(github.Collect(w.client.Advisories().Read(t.Context(), time.Time{})))(t)[1]
	equal(t, "records", batch.Records, []vuln.Record{{ID: "GHSA-good", Format: vuln.GHSA}})
	if len(batch.Problems) != 2 || !strings.Contains(batch.Problems[0].Where, "GHSA-bad") || batch.Problems[1].String() != "ghsa: advisory 2: it has no id" {
		t.Errorf("problems are %v", batch.Problems)
	}
}
