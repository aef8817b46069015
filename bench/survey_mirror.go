package main

import (
	"context"
	"fmt"

	"docket/internal/github/githubtest"
	"docket/internal/watch/mirror"
)

// timeMirror times a watch whose candidates have their issues, all but a run's worth.
func (v *visit) timeMirror(ctx context.Context) {
	const unfiled = 25
	repo := v.hub.AddRepo(ownRepo).Grant("maintainer", githubtest.Write)
	for n, record := range v.texts(ctx, v.issues) {
		if n >= unfiled {
			repo.AddIssue(githubtest.Issue{
				Title: fmt.Sprintf("CVE-triage: %s (UNKNOWN CVSS n/a)", record.ID), Body: record.Description,
				Author: "maintainer", Created: v.hub.Now().AddDate(0, 0, -7), Labels: []string{mirror.LabelResponse, mirror.LabelCandidate},
			})
		}
	}
	v.logIn("maintainer")
	v.writeFeed(ctx, v.issues)
	v.configure("watch: {feeds: [feed.jsonl], limit: 0, mirror: true}")
	v.onceAgainstGitHub(ctx, "`run` on an empty ledger, which files 25", "run")
	v.expect("issues", len(repo.Issues()), v.issues)
	v.onceAgainstGitHub(ctx, "the next `run`", "run")
	v.onceAgainstGitHub(ctx, "`run` with nothing new", "run")

	mirrored := v.listed(ctx, "inbox", "--limit", "0")
	decisions := v.errand(&mirrored, sends,
		change{"decide, comment and close", "decide {id} fixed", "decide?{seen}&outcome=fixed", `cases/{id}/decide {"disposition": "fixed"}`})
	v.timeCommands(ctx, decisions)
	v.serve(ctx, func(s *server) { s.timeRequests(ctx, decisions) })
}
