package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"time"

	"docket/internal/feed/feedtest"
	"docket/internal/github/githubtest"
	"docket/internal/vuln"
)

// timeOnlineFeeds times each built-in feed on an empty ledger.
func (v *visit) timeOnlineFeeds(ctx context.Context) {
	feeds := feedtest.New(feedtest.Options{})
	server := httptest.NewServer(feeds)
	defer server.Close()
	v.publish(ctx, feeds)
	v.logIn("maintainer")

	watch := func(name, feed string) {
		v.configure(fmt.Sprintf("watch:\n  feeds: [%s]\n  keywords: %s\n"+
			"  endpoints: {nvd: %[3]q, nvd_bulk: %[3]q, osv: %[3]q, kev: %[3]q, epss: %[3]q}", feed, commonKeywords, server.URL))
		// The fakes encode and pack each answer anew, which the wall time includes.
		own := func(c cost) string { return rounded(c.cpu) + " of CPU" }
		v.onceWith(ctx, own, name+": first `run`", "run")
		v.onceWith(ctx, own, name+": the next `run`", "run")
	}
	watch("NVD API", "nvd")
	watch("KEV and EPSS", "kev, epss")
	for _, feed := range []struct{ name, setting string }{{"NVD bulk file", "'nvd:modified'"}, {"OSV", "'osv:Go'"}, {"GitHub's advisories", "ghsa"}} {
		v.newWorkspace(ctx)
		watch(feed.name, feed.setting)
	}
}

// publish has the fakes hold the feeds' texts, last changed over the past week.
func (v *visit) publish(ctx context.Context, feeds *feedtest.Server) {
	const exploitedOneIn, span = 100, 6 * 24 * time.Hour
	yesterday := time.Now().AddDate(0, 0, -1)
	var (
		cves      []feedtest.CVE
		exploited []vuln.Exploited
		forecasts []vuln.EPSS
	)
	for n, record := range v.texts(ctx, v.records) {
		modified := yesterday.Add(-time.Duration(n%v.advisories) * (span / time.Duration(v.advisories)))
		cves = append(cves, feedtest.CVE{ID: record.ID, Description: record.Description, CWEs: record.CWEs, Modified: modified})
		forecasts = append(forecasts, vuln.EPSS{ID: record.ID, Probability: 0.01, Percentile: 0.5})
		if n%exploitedOneIn == 0 {
			exploited = append(exploited, vuln.Exploited{ID: record.ID})
		}
		if n < v.advisories {
			feeds.PutAdvisories(feedtest.Advisory{
				ID: fmt.Sprintf("GO-2099-%04d", n), Package: "example.com/m", Aliases: []string{record.ID}, Details: record.Description, Modified: modified,
			})
			v.hub.PutGlobalAdvisory(githubtest.GlobalAdvisory{CVE: record.ID, Summary: "A flaw", Description: record.Description, Updated: modified})
		}
	}
	feeds.PutCVEs(cves...)
	feeds.SetExploited(exploited...)
	feeds.SetForecasts(forecasts...)
}
