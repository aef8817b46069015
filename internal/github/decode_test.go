package github_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

func TestLenientDecoding(t *testing.T) {
	w := newWorld(t)
	answer := func(body string) {
		w.hub.Inject(githubtest.Fault{Times: 1, Effect: githubtest.Respond(http.StatusOK, nil, body)})
	}
	answer(`{"number": 7, "title": "half \ud83d", "body": null, "user": null, "labels": ["a", {"name": "b"}], "closed_at": null, "new": {}}`)
	issue := must(w.client.Issue(t.Context(), w.name, 7))(t)
	equal(t, "issue", issue, github.Issue{Number: 7, Title: "half \ufffd", Labels: github.Labels{"a", "b"}})
	var stored github.Issue
	check(t, json.Unmarshal(must(json.Marshal(issue))(t), &stored))
	equal(t, "issue read back", stored, issue)

	answer(`{"ghsa_id": "GHSA-x", "state": "later", "severity": "odd", "author": null, "created_at": null, "cwe_ids": ["CWE-79", "none"],
		"cvss_severities": {"cvss_v3": null, "cvss_v4": {"vector_string": null, "score": 0}}, "vulnerabilities": [{"package": null}]}`)
	advisory := must(w.client.Advisory(t.Context(), w.name, "GHSA-x"))(t)
	equal(t, "severity", advisory.Severity(), vuln.Unknown)
	equal(t, "weaknesses", advisory.CWEs(), []vuln.CWE{79})
}

func TestPublishedSamples(t *testing.T) {
	dir := testkit.SharedData(t, "github")
	read := func(name string, into any) {
		t.Helper()
		check(t, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, name)))(t), into))
	}
	var issues []github.Issue
	read("examples/issue-items.json", &issues)
	if i := issues[0]; !i.IsPull() || !i.Labels.Has("bug") || i.Repo().String() != "octocat/Hello-World" {
		t.Errorf("issue is %+v", i)
	}
	var advisories []github.Advisory
	read("examples/list-repository-advisories.json", &advisories)
	for _, a := range advisories {
		if a.ID == "" || a.Severity() == vuln.Unknown || len(a.CWEs()) == 0 || a.Vulnerabilities[0].Package.Name == "" || a.Repo().Name == "" {
			t.Errorf("advisory is %+v", a)
		}
	}
	var event struct {
		Repository github.Repository `json:"repository"`
		Issue      github.Issue      `json:"issue"`
		Comment    github.Comment    `json:"comment"`
		Pull       github.Pull       `json:"pull_request"`
	}
	read("webhooks/issue_comment.created.payload.json", &event)
	read("webhooks/pull_request.opened.with-null-body.json", &event)
	if event.Issue.Repo() != event.Repository.Repo || event.Comment.Body == "" || event.Pull.Head.Commit == "" {
		t.Errorf("event is %+v", event)
	}
}
