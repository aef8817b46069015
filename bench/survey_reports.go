package main

import (
	"context"
	"fmt"

	"docket/internal/github/githubtest"
)

func proposal(feature, verb, action string) change {
	return change{feature: feature, command: "report " + verb + " {id}", form: "propose?{seen}&proposal=" + action}
}

// timeReports times the work on received reports, which have the feeds' texts.
func (v *visit) timeReports(ctx context.Context) {
	repo := v.hub.AddRepo(ownRepo).Grant("maintainer", githubtest.Admin).SetPrivateReporting(true)
	for n, record := range v.texts(ctx, v.reports) {
		repo.AddAdvisory(githubtest.Advisory{
			Author: fmt.Sprint("reporter-", n), Summary: fmt.Sprint("Report ", n), Description: record.Description, Severity: "high",
		})
	}
	v.logIn("maintainer")
	v.configure("reports: {repos: [" + ownRepo + "]}")
	v.onceAgainstGitHub(ctx, "first `run`", "run")
	v.onceAgainstGitHub(ctx, "`run` with nothing new", "run")

	reports := v.listed(ctx, "inbox", "--limit", "0")
	v.expect("reports", len(reports), v.reports)
	update := proposal("propose to update the advisory", "update", "update-advisory")
	update.command += " --patched 1.4.1 --package gateway --ecosystem go"
	update.form += "&patched=1.4.1&package=gateway&ecosystem=go"
	errands := []errand{
		v.errand(&reports, sends,
			change{feature: "move the embargo", command: "report embargo {id} 30d", form: "embargo?{seen}&embargo=30d"},
			change{feature: "mark as answered", command: "report replied {id}", form: "responded?{seen}"},
			reply(),
			proposal("propose to close it", "close", "close-report"),
			proposal("propose to accept it", "accept", "accept-report"),
			update),
		v.errand(&reports, sends,
			change{"decide", "decide {id} in", "decide?{seen}&outcome=in", `cases/{id}/decide {"disposition": "in"}`},
			approval("accept it on GitHub, with a comment"),
			proposal("propose to request a CVE id", "request-cve", "request-cve")),
	}
	const brief = "brief, with duplicates and no clone"
	v.commands(ctx, brief, func(n int) []string { return []string{"show", reports[n%len(reports)]} })
	v.timeCommands(ctx, errands...)
	v.serve(ctx, func(s *server) {
		s.gets(ctx, brief, func(n int) string { return "/cases/" + reports[n%len(reports)] + "/brief" })
		s.timeRequests(ctx, errands...)
	})
}
