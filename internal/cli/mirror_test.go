package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

// A mirrored office files its three records as issues, two at a time.
type mirrored struct {
	*office
	hub  *githubtest.Server
	repo *githubtest.Repo
}

func newMirrored(t *testing.T) mirrored {
	t.Helper()
	t.Parallel()
	m := mirrored{hub: githubtest.New(t)}
	m.office = newOffice(t, "project: {repo: acme/gateway}\nwatch: {feeds: [feed.jsonl], limit: 2, mirror: true}")
	m.hub.AddUser("maintainer")
	m.hub.AddUser("reader")
	m.repo = m.hub.AddRepo("acme/gateway").Grant("maintainer", githubtest.Write).Grant("reader", githubtest.Read)
	m.env["GITHUB_API_URL"], m.env["GITHUB_TOKEN"] = m.hub.URL, m.repo.AddActionsToken()
	m.write("feed.jsonl", plainFeed(3))
	return m
}

// forget removes the ledger, as the end of a CI job does.
func (m mirrored) forget() {
	m.t.Helper()
	if err := os.RemoveAll(filepath.Join(m.dir, ".docket")); err != nil {
		m.t.Fatal(err)
	}
}

func (m mirrored) wantIssues(n int) {
	m.t.Helper()
	if got := len(m.repo.Issues()); got != n {
		m.t.Fatalf("%d issues, want %d", got, n)
	}
}

// wantQuiet requires that a run writes nothing, with this ledger and with none.
func (m mirrored) wantQuiet() {
	m.t.Helper()
	before := len(m.hub.Writes())
	m.run(0, "run")
	m.forget()
	m.run(0, "run")
	if writes := m.hub.Writes()[before:]; len(writes) > 0 {
		m.t.Fatalf("a quiet run wrote %v", writes)
	}
}

func TestMirrorFilesEachFlawOnce(t *testing.T) {
	m := newMirrored(t)
	wantText(t, m.run(0, "run", "--dry-run").stdout, "would be sent", "open-issue acme/gateway")
	m.wantIssues(0)

	m.run(0, "run")
	m.wantIssues(2)
	issue := m.repo.Issue(1)
	if issue.Title != "CVE-triage: CVE-2099-1001 (UNKNOWN CVSS n/a)" || !slices.Equal(slices.Sorted(slices.Values(issue.Labels)), []string{"cve-candidate", "cve-response"}) {
		t.Errorf("filed %q with %v", issue.Title, issue.Labels)
	}
	wantText(t, issue.Body, "> Command injection in the gateway", "CWE-78")
	m.wantQuiet()

	// An open issue holds its place after its record has left the feed.
	m.write("feed.jsonl", `{"id":"CVE-2099-7","description":"Another flaw."}`)
	m.wantQuiet()
	m.wantRefs("held", "CVE-2099-7")
}

func TestMirrorCarriesDecisionsOut(t *testing.T) {
	m := newMirrored(t)
	m.run(0, "run")
	m.run(0, "decide", "D-1", "out", "the check belongs to @the route")
	m.run(0, "decide", "D-2", "defer", "30d")
	if issue := m.repo.Issue(1); issue.State != github.Closed || issue.StateReason != github.NotPlanned {
		t.Errorf("out of scope left the issue %s as %q", issue.State, issue.StateReason)
	}
	wantText(t, m.repo.Comments(1)[0].Body, "`out-of-scope-because-the check belongs to @the route`", "> Command injection in the gateway")
	if !slices.Contains(m.repo.Issue(2).Labels, "cve-deferred") {
		t.Error("the deferred issue lacks its label")
	}

	m.forget()
	m.run(0, "run")
	m.wantIssues(3)
	m.wantRefs("closed", "CVE-2099-1001")
	m.wantRefs("deferred", "CVE-2099-1002")
	m.wantQuiet()

	m.forget()
	m.ahead = 31 * day
	m.run(0, "run")
	m.wantRefs("open", "CVE-2099-1002", "CVE-2099-1003")
	if slices.Contains(m.repo.Issue(2).Labels, "cve-deferred") {
		t.Error("the label outlived the deferral")
	}
	m.wantQuiet()

	m.run(0, "reopen", "D-1")
	if m.repo.Issue(1).State != github.Open {
		t.Error("the reopened case's issue is still closed")
	}
	m.wantQuiet()
}

func TestMirrorObeysOnlyMaintainers(t *testing.T) {
	m := newMirrored(t)
	m.run(0, "run")
	for _, comment := range []githubtest.Comment{
		{Author: "reader", Body: "out-of-scope-because-I say so"},
		{Author: "maintainer", Body: "> out-of-scope-because-I say so\n\nFixed in their next release, I hear."},
	} {
		m.repo.AddComment(1, comment)
	}
	m.run(0, "run")
	m.wantRefs("closed")

	m.repo.AddComment(1, githubtest.Comment{Author: "maintainer", Body: "Agreed.\r\n\r\n**Disposition:** `Out-Of-Scope-Because-route auth`\r\n"})
	m.run(0, "run")
	wantText(t, m.run(0, "show", "D-1").stdout, "out-of-scope-because-route auth, by github:maintainer")
	if issue := m.repo.Issue(1); issue.StateReason != github.NotPlanned || len(m.repo.Comments(1)) != 3 {
		t.Errorf("the issue is %s as %q, with %d comments", issue.State, issue.StateReason, len(m.repo.Comments(1)))
	}
	m.wantIssues(3)
	m.wantQuiet()
}

func TestMirrorFollowsAnIssueClosedAndReopenedByHand(t *testing.T) {
	m := newMirrored(t)
	m.run(0, "run")
	m.repo.EditIssue(1, func(i *githubtest.Issue) { i.State, i.StateReason = github.Closed, github.Completed })
	m.run(0, "run")
	m.wantRefs("closed", "CVE-2099-1001")
	m.wantQuiet()

	m.run(0, "decide", "D-2", "out", "not ours")
	m.hub.Advance(time.Minute)
	m.repo.EditIssue(2, func(i *githubtest.Issue) { i.State, i.StateReason = github.Open, github.Reopened })
	m.wantQuiet()
	m.wantRefs("open", "CVE-2099-1002", "CVE-2099-1003")
}

func TestMirrorIgnoresAStrangersIssue(t *testing.T) {
	m := newMirrored(t)
	m.hub.AddUser("stranger")
	m.repo.AddIssue(githubtest.Issue{Title: "CVE-triage: CVE-2099-1001", Author: "stranger", Labels: []string{"cve-response"}, State: github.Closed})
	m.run(0, "run")
	m.wantRefs("open", "CVE-2099-1001", "CVE-2099-1002")
	m.wantIssues(3)
}

func TestMirrorFilesNothingWhenGitHubCannotBeRead(t *testing.T) {
	m := newMirrored(t)
	m.hub.Inject(githubtest.Fault{Method: http.MethodGet, Path: "/repos/*/*/issues", Times: 1, Effect: githubtest.Status(http.StatusForbidden)})
	wantText(t, m.run(1, "run").stderr, "mirror acme/gateway failed")
	m.wantIssues(0)
	m.run(0, "run")
	m.wantIssues(2)
}

func TestLostRepliesDoubleNothing(t *testing.T) {
	m := newMirrored(t)
	m.hub.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/repos/*/*/issues", Times: 1, Effect: githubtest.DropReply()})
	m.run(0, "run")
	m.wantIssues(2)

	// The reply is lost, and so is the first look for the comment.
	m.hub.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/repos/*/*/issues/*/comments", Times: 1, Effect: githubtest.DropReply()})
	m.hub.Inject(githubtest.Fault{Method: http.MethodGet, Path: "/repos/*/*/issues/*/comments", Times: 1, Effect: githubtest.Status(http.StatusForbidden)})
	m.run(1, "decide", "D-1", "fixed")
	wantText(t, m.run(0, "outbox").stdout, "unknown", "`fixed`", "close-as-completed")
	if m.repo.Issue(1).State != github.Open {
		t.Error("the issue was closed ahead of its comment")
	}

	m.run(0, "outbox", "send")
	if comments, issue := m.repo.Comments(1), m.repo.Issue(1); len(comments) != 1 || issue.StateReason != github.Completed {
		t.Errorf("%d comments on an issue closed as %q", len(comments), issue.StateReason)
	}
	wantText(t, m.run(0, "outbox").stderr, "no effect waits")
}

func TestKillBetweenSendAndRecordDoublesNothing(t *testing.T) {
	m := newMirrored(t)
	m.run(0, "run")
	m.hub.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/repos/*/*/issues/*/comments", Times: 1, Effect: githubtest.HangAfterActing()})
	cmd := m.command("decide", "D-1", "fixed")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); len(m.repo.Comments(1)) == 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait() // it was killed

	m.run(0, "run")
	if comments, issue := m.repo.Comments(1), m.repo.Issue(1); len(comments) != 1 || issue.State != github.Closed {
		t.Errorf("%d comments on an issue that is %s", len(comments), issue.State)
	}
}

func TestCaseClosedBeforeItsFilingIsNotFiled(t *testing.T) {
	m := newMirrored(t)
	m.hub.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/repos/*/*/issues", Times: 2, Effect: githubtest.Status(http.StatusForbidden)})
	m.run(1, "run")
	m.run(0, "decide", "D-1", "out", "not ours")
	m.run(0, "outbox", "discard", "E-2")
	m.run(0, "run")
	m.wantIssues(1)
	m.run(0, "reopen", "D-1")
	m.wantIssues(2)
}
