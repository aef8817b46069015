package github_test

import (
	"strings"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/vuln"
)

func TestReportLife(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	reporter := w.hub.Client(w.hub.AddUser("reporter"))
	report := github.Report{Summary: "Path traversal", Description: "In the upload handler", Severity: vuln.High, CWEs: []vuln.CWE{22}}
	failsWith(t, errorOf(reporter.SubmitReport(ctx, w.name, report)), github.Forbidden, "private vulnerability reporting")
	w.repo.SetPrivateReporting(true)
	equal(t, "private reporting", must(reporter.PrivateReporting(ctx, w.name))(t), true)

	sent := must(reporter.SubmitReport(ctx, w.name, report))(t)
	equal(t, "state", sent.State, github.AdvisoryTriage)
	equal(t, "submission", sent.Submission, &github.Submission{})
	equal(t, "severity", sent.Severity(), vuln.High)
	equal(t, "weaknesses", sent.CWEs(), report.CWEs)
	equal(t, "package", sent.Vulnerabilities[0].Package, github.Package{Ecosystem: "other", Name: "gateway"})

	seen := must(reporter.AdvisoryIfChanged(ctx, w.name, strings.ToUpper(sent.ID), ""))(t)
	must(w.client.CreateAdvisoryComment(ctx, w.name, sent.ID, "Which version?"))(t)
	equal(t, "unchanged by a comment", must(reporter.AdvisoryIfChanged(ctx, w.name, sent.ID, seen.ETag))(t).NotModified, true)
	equal(t, "last speaker", must(github.Collect(reporter.AdvisoryComments(ctx, w.name, sent.ID)))(t)[0].Author.Login, "maintainer")

	accept := github.AdvisoryUpdate{State: github.AdvisoryDraft, Credits: append(sent.Credits, github.Credit{Login: "analyst", Type: "analyst"})}
	failsWith(t, errorOf(reporter.UpdateAdvisory(ctx, w.name, sent.ID, accept)), github.Forbidden, "admin")
	must(w.client.UpdateAdvisory(ctx, w.name, sent.ID, accept))(t)
	want := seen.Value
	want.State, want.Submission, want.Credits = github.AdvisoryDraft, &github.Submission{Accepted: true}, accept.Credits
	equal(t, "accepted report", must(reporter.AdvisoryIfChanged(ctx, w.name, sent.ID, seen.ETag))(t).Value, want)

	check(t, w.client.RequestCVE(ctx, w.name, sent.ID))
	equal(t, "CVE requests", w.repo.Advisory(sent.ID).CVERequests, 1)
	closed := must(w.client.UpdateAdvisory(ctx, w.name, sent.ID, github.AdvisoryUpdate{State: github.AdvisoryClosed, CWEs: []vuln.CWE{}}))(t)
	if closed.Closed.IsZero() || !closed.Withdrawn.IsZero() || !closed.Submission.Accepted || len(closed.CWEIDs) > 0 {
		t.Errorf("closed report is %+v", closed)
	}

	w.repo.Rename("acme/edge")
	equal(t, "repository", must(reporter.Advisory(ctx, w.name, sent.ID))(t).Repo().String(), "acme/edge")
}

func TestReportTemplate(t *testing.T) {
	w := newWorld(t)
	w.repo.SetPrivateReporting(true).SetReportTemplate("Summary", "Impact", "Steps")
	submit := func(text string) error {
		return errorOf(w.client.SubmitReport(t.Context(), w.name, github.Report{Summary: "Flaw", Description: text}))
	}
	failsWith(t, submit("## Impact\n## Summary\nText"), github.Invalid,
		`section "Impact" of the report template is empty; the report template needs a section "Steps"; the sections must be in the order`)
	check(t, submit("## Summary\na\n## Impact\nb\n## Steps\nc"))
}

func TestAdvisoryVisibility(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.hub.SetPageSize(1)
	report := w.repo.AddAdvisory(githubtest.Advisory{Summary: "report", Author: "reporter"})
	w.repo.AddAdvisory(githubtest.Advisory{Summary: "public", State: github.AdvisoryPublished})
	w.hub.Advance(time.Minute)
	w.repo.EditAdvisory(report.ID, func(a *githubtest.Advisory) { a.Severity = "low" })
	summaries := func(advisories []github.Advisory, err error) (all []string) {
		check(t, err)
		for _, a := range advisories {
			all = append(all, a.Summary)
		}
		return all
	}
	workflow, stranger := w.hub.Client(w.repo.AddActionsToken()), w.hub.Client(w.hub.AddUser("stranger"))
	equal(t, "admin", summaries(github.Collect(w.client.RepoAdvisories(ctx, w.name, ""))), []string{"report", "public"})
	equal(t, "by state", summaries(github.Collect(w.client.RepoAdvisories(ctx, w.name, github.AdvisoryTriage))), []string{"report"})
	equal(t, "workflow", summaries(github.Collect(workflow.RepoAdvisories(ctx, w.name, ""))), []string{"public"})
	failsWith(t, errorOf(workflow.Advisory(ctx, w.name, report.ID)), github.Forbidden, "repository_advisories=read")
	failsWith(t, errorOf(stranger.Advisory(ctx, w.name, report.ID)), github.NotFound, report.ID)

	etag := must(w.client.RepoAdvisoriesIfChanged(ctx, w.name, "", ""))(t).ETag
	equal(t, "quiet poll", must(w.client.RepoAdvisoriesIfChanged(ctx, w.name, "", etag))(t).NotModified, true)
}

// BenchmarkQuietPoll asks after one unchanged advisory and its comments. The
// time includes the fake's.
func BenchmarkQuietPoll(b *testing.B) {
	hub := githubtest.New(b)
	repo := hub.AddRepo("acme/gateway")
	id := repo.AddAdvisory(githubtest.Advisory{Author: "reporter"}).ID
	client := hub.Client(hub.AddUser("reporter"))
	var advisory github.Fetched[github.Advisory]
	var comments github.Fetched[[]github.Comment]
	var err error
	for b.Loop() {
		if advisory, err = client.AdvisoryIfChanged(b.Context(), repo.Name(), id, advisory.ETag); err != nil {
			b.Fatal(err)
		}
		if comments, err = client.AdvisoryCommentsIfChanged(b.Context(), repo.Name(), id, comments.ETag); err != nil {
			b.Fatal(err)
		}
	}
}
