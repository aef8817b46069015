package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/github/githubtest"
)

const (
	reportsConfig = "project: {name: gateway, repo: acme/gateway}\nreports: {repos: [acme/gateway], owner: maintainer}\n"
	unpackSource  = "package archive\n\nimport \"path/filepath\"\n\nfunc unpackEntry(root, name string) string {\n\treturn filepath.Join(root, name)\n}\n"
	unpackReport  = "In gateway 1.1.0, `unpackEntry()` in archive/unpack.go:6 joins the name of a zip entry unchecked (CWE-22).\n\n" +
		"## Impact\n\nAn attacker can overwrite any file that the server may write.\n\n" +
		"## Steps to reproduce\n\n```sh\nzip evil.zip ../../etc/cron.d/job && curl -F file=@evil.zip localhost/upload\n```"
)

// A project is an office in a clone of acme/gateway, which receives reports.
type project struct {
	*office
	hub  *githubtest.Server
	repo *githubtest.Repo
}

func newProject(t *testing.T) project {
	t.Helper()
	t.Parallel()
	return projectIn(newOffice(t, reportsConfig))
}

func projectIn(o *office) project {
	p := project{office: o, hub: githubtest.New(o.t)}
	p.repo = p.hub.AddRepo("acme/gateway").Grant("maintainer", githubtest.Admin)
	p.env["GITHUB_API_URL"], p.env["GITHUB_TOKEN"] = p.hub.URL, p.hub.AddUser("maintainer")
	p.git("init", "-q")
	p.git("remote", "add", "origin", "https://github.com/acme/gateway.git")
	p.release("v0.9.0", "main.go", "package main\n")
	p.release("v1.0.0", "archive/unpack.go", unpackSource)
	p.release("v1.1.0", "main.go", "package main\n\nfunc main() {}\n")
	return p
}

func (p project) git(args ...string) {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), "git", append([]string{"-C", p.dir, "-c", "user.name=maintainer", "-c", "user.email=maintainer@example.org"}, args...)...)
	cmd.Env = []string{"HOME=" + p.env["HOME"], "GIT_COMMITTER_DATE=2026-01-02T00:00:00Z", "GIT_AUTHOR_DATE=2026-01-02T00:00:00Z"}
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p project) release(tag, file, content string) {
	p.write(file, content)
	p.git("add", file)
	p.git("commit", "-qm", "Change "+file)
	p.git("tag", tag)
}

// receive files a private report, and returns its id.
func (p project) receive(summary, description string) string {
	return p.repo.AddAdvisory(githubtest.Advisory{Summary: summary, Description: description, Author: "reporter", Severity: "high"}).ID
}

func (p project) show(name string) string {
	p.t.Helper()
	return strings.Join(strings.Fields(p.run(0, "show", name).stdout), " ")
}

func (p project) wantState(id string, want github.AdvisoryState) {
	p.t.Helper()
	if got := p.repo.Advisory(id).State; got != want {
		p.t.Fatalf("on GitHub it is %s, want %s", got, want)
	}
}

func TestReportFromArrivalToPublication(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, reportsConfig, func(t *testing.T, o *office) {
		p := projectIn(o)
		id := p.receive("Zip entries escape the upload folder", unpackReport)
		wantText(t, p.run(0, "run").stdout, "1 unpublished; 1 new or changed", id)
		wantText(t, p.show("D-1"), "owner maintainer", "waiting on maintainers", "not yet given", "embargo until",
			"confirmed", "return filepath.Join(root, name)", "nothing alike", "shape", "[ ] accepted")
		wantText(t, p.run(0, "run").stdout, "0 new or changed")

		wantText(t, p.run(0, "decide", "D-1", "in").stdout, "accept-report", "We have accepted it")
		p.run(2, "report", "request-cve", "D-1")
		if writes := p.hub.Writes(); len(writes) > 0 {
			t.Fatalf("without approval GitHub got %v", writes)
		}
		p.run(0, "approve", "D-1")
		p.wantState(id, github.AdvisoryDraft)
		wantText(t, p.show("D-1"), "waiting on fix", "first response given", "[x] accepted")

		p.repo.EditAdvisory(id, func(a *githubtest.Advisory) { a.Credits = []github.Credit{{Login: "analyst", Type: "analyst"}} })
		wantText(t, p.run(0, "report", "update", "D-1", "--patched", "1.1.1").stdout, ">= 1.0.0, < 1.1.1", "CWE-22", "credit reporter")
		p.run(0, "report", "request-cve", "D-1")
		p.run(0, "approve", "D-1")
		a := p.repo.Advisory(id)
		got := fmt.Sprint(a.Vulnerabilities[0].Affected, a.CWEs, a.Credits, a.CVERequests)
		if want := ">= 1.0.0, < 1.1.1[CWE-22] [{analyst analyst} {reporter reporter}] 1"; got != want {
			t.Errorf("the advisory has %s, want %s", got, want)
		}
		p.run(2, "report", "request-cve", "D-1")
		p.run(0, "decide", "D-1", "fixed")
		wantNoText(t, p.show("D-1"), "[ ]")

		p.repo.EditAdvisory(id, func(a *githubtest.Advisory) {
			a.State, a.Description = github.AdvisoryPublished, "Rewritten for the public."
		})
		p.run(0, "run")
		wantText(t, p.show("D-1"), "waiting on nobody", "Rewritten for the public.", "As first seen", "overwrite any file")
	})
}

func TestReportsRankByEvidenceUntilOverdue(t *testing.T) {
	p := newProject(t)
	vague, full := p.receive("Something is wrong", "It is bad."), p.receive("Zip entries escape", unpackReport)
	p.run(0, "run")
	p.wantRefs("open", full, vague)

	p.run(0, "reply", full, "We are looking into it.")
	p.repo.AddAdvisoryComment(vague, githubtest.Comment{Author: "greeter[bot]", Body: "Thanks!"})
	p.ahead = 4 * 24 * time.Hour
	p.run(0, "run")
	if rows := p.inbox("open"); rows[0].Ref != vague || !rows[0].Overdue || rows[1].Overdue {
		t.Errorf("after the deadline the inbox is %+v", rows)
	}
	p.run(0, "report", "embargo", full, "1d")
	p.ahead += 3 * 24 * time.Hour
	p.wantRefs("open", full, vague)
}

func TestReporterIsAskedAndAnswers(t *testing.T) {
	p := newProject(t)
	id := p.receive("Something is wrong", "It is bad.")
	p.run(0, "run")
	wantText(t, p.run(0, "decide", "D-1", "info").stdout, "Which release")
	p.run(0, "approve", "D-1")
	p.run(0, "run")
	wantText(t, p.show("D-1"), "waiting on reporter")

	p.hub.Advance(time.Minute)
	p.repo.AddAdvisoryComment(id, githubtest.Comment{Author: "reporter", Body: unpackReport})
	p.run(0, "run")
	p.wantRefs("open", id)
	wantNoText(t, p.show("D-1"), "Missing:")
}

func TestClosingAReportTellsNoSecrets(t *testing.T) {
	p := newProject(t)
	first := p.receive("Zip entries escape the upload folder", unpackReport)
	p.run(0, "run")
	p.run(0, "note", "D-1", "internal-note")
	p.run(0, "decide", "D-1", "out", "internal-clause")
	second := p.receive("Arbitrary file write", "A crafted zip makes unpackEntry in unpack.go write outside the upload folder.")
	p.run(0, "run")
	wantText(t, p.show("D-2"), "D-1 "+first, "likely duplicate", "out-of-scope-because-internal-clause", "why internal-note", "unpackEntry")

	p.run(0, "decide", "D-2", "dup", "D-1")
	p.run(0, "approve", "D-1")
	p.run(0, "approve", "D-2")
	p.wantState(first, github.AdvisoryClosed)
	p.wantState(second, github.AdvisoryClosed)
	for _, write := range p.hub.Writes() {
		wantNoText(t, write.Body, "internal-", first, "D-1")
	}
}

func TestApprovalOfAChangedReportIsRefused(t *testing.T) {
	p := newProject(t)
	id := p.receive("Something is wrong", "It is bad.")
	p.run(0, "run")
	p.run(0, "decide", "D-1", "invalid", "no detail")
	p.repo.AddAdvisoryComment(id, githubtest.Comment{Author: "reporter", Body: "Here is a reproducer."})
	wantText(t, p.run(2, "approve", "D-1").stderr, "has changed")
	p.run(2, "approve", "D-1")
	p.wantRefs("open", id)
	p.wantState(id, github.AdvisoryTriage)
}

func TestLostAnswerSendsNothingTwice(t *testing.T) {
	p := newProject(t)
	id := p.receive("Zip entries escape", unpackReport)
	p.run(0, "run")
	p.run(0, "decide", "D-1", "in")
	p.hub.Inject(githubtest.Fault{Method: http.MethodPost, Times: 1, Effect: githubtest.DropReply()})
	p.run(0, "approve", "D-1")
	p.run(0, "report", "request-cve", "D-1")
	p.hub.Inject(githubtest.Fault{Method: http.MethodPost, Times: 1, Effect: githubtest.DropReply()})
	p.run(1, "approve", "D-1")
	p.run(1, "run")
	if comments, requests := len(p.repo.AdvisoryComments(id)), p.repo.Advisory(id).CVERequests; comments != 1 || requests != 1 {
		t.Errorf("%d comments and %d requests for a CVE, want one of each", comments, requests)
	}
}

func TestTokenThatCannotSeeReports(t *testing.T) {
	p := newProject(t)
	p.receive("Zip entries escape", unpackReport)
	for token, status := range map[string]int{
		"": 1, p.repo.AddActionsToken(): 1, p.hub.AddUser("stranger"): 0,
		p.hub.AddToken(githubtest.Token{Login: "maintainer", Scopes: []string{"public_repo"}, NoAdvisories: true}): 1,
		p.hub.AddToken(githubtest.Token{Login: "maintainer", NoAdvisories: true}):                                  0,
	} {
		p.env["GITHUB_TOKEN"] = token
		out := p.run(status, "run")
		wantText(t, strings.Join(strings.Fields(out.stdout+out.stderr), " "), "an empty list proves nothing")
	}
}

func TestInitTurnsReportsOn(t *testing.T) {
	p := newProject(t)
	for login, on := range map[string]bool{"maintainer": true, "stranger": false} {
		if err := os.Remove(p.dir + "/docket.yml"); err != nil {
			t.Fatal(err)
		}
		p.env["DOCKET_CONFIG"], p.env["GITHUB_TOKEN"] = "", p.hub.AddUser(login)
		p.run(0, "init")
		if config := p.read("docket.yml"); strings.Contains(config, "reports:\n  repos: [\"acme/gateway\"]\n  owner: \"maintainer\"") != on {
			t.Errorf("for %s init wrote:\n%s", login, config)
		}
	}
}

func TestImportedReport(t *testing.T) {
	p := newProject(t)
	p.repo.AddAdvisory(githubtest.Advisory{
		State: github.AdvisoryPublished, CVE: "CVE-2026-1111", Summary: "Zip entries escape the upload folder", Description: "unpackEntry joins names unchecked.",
	})
	p.run(0, "run")
	mail := "From: reporter@example.org\nDate: Mon, 2 Feb 2026 10:00:00 +0000\nSubject: Zip entries escape\n\nSeverity: High\n\n" + unpackReport
	wantText(t, p.run(0, "import", p.write("report.eml", mail)).stdout, "a new report, D-2")
	wantText(t, p.run(0, "import", p.write("again.EML", strings.ReplaceAll(mail, "\n", "\r\n"))).stdout, "already D-2")
	wantText(t, p.show("D-2"), "reporter@example.org", "severity high", "due by 2026-02-05", "published on GitHub as CVE-2026-1111")
	wantText(t, p.run(0, "check", "report.eml").stdout, "Duplicates and precedents", "CVE-2026-1111")
	wantText(t, p.run(2, "reply", "D-2", "Thanks.").stderr, "sends no mail")
	wantText(t, p.run(0, "report", "replied", "D-2").stdout, "is answered")
	p.run(1, "import", p.write("empty.md", "\n"))

	p.env["CI"] = "true"
	out := p.run(0, "check", p.write("public.md", "Zip entries escape through unpackEntry")).stdout
	wantText(t, out, "D-1")
	wantNoText(t, out, "D-2")
}

func advisoryDelivery(id, summary string) string {
	return fmt.Sprintf(`{"action":"reported","repository":{"full_name":"acme/gateway"},"repository_advisory":{"ghsa_id":%q,"state":"triage",`+
		`"summary":%q,"description":%[2]q,"severity":null,"author":{"login":"reporter"},"submission":{"accepted":false}}}`, id, summary)
}

func TestCapsNeverRefuseAReport(t *testing.T) {
	p := newProject(t)
	p.write("docket.yml", "intake: {repos: [acme/gateway]}\nwebhooks: {max_events_per_minute: 1}")
	p.env["DOCKET_WEBHOOK_SECRET"] = webhookSecret
	n := p.serve()
	n.open(1).want(t, http.StatusAccepted)
	n.open(2).want(t, http.StatusTooManyRequests)
	for _, id := range []string{"GHSA-2222-2222-2222", "GHSA-3333-3333-3333"} {
		n.deliver("repository_advisory", id, advisoryDelivery(id, "A flaw")).want(t, http.StatusAccepted, "accepted")
	}
	n.deliver("repository_advisory", "bad", `{"action":"reported"}`).want(t, http.StatusBadRequest)
	eventually(t, "both are cases", func() bool {
		return len(decodeLines[cases.Row](t, p.run(0, "inbox", "--json", "--kind", "received").stdout)) == 2
	})
}

func TestReportIsNotJudgedByAnotherRepository(t *testing.T) {
	p := newProject(t)
	p.hub.AddRepo("acme/client").Grant("maintainer", githubtest.Admin).AddAdvisory(githubtest.Advisory{Summary: "`unpackEntry()` is wrong", Author: "reporter"})
	p.write("docket.yml", "project: {repo: acme/gateway}\nreports: {repos: [acme/client]}")
	p.run(0, "run")
	wantText(t, p.show("D-1"), "names no clone of acme/client", "Missing: version, reproducer, impact")
	p.write("docket.yml", "project: {repo: acme/gateway}\nreports: {repos: [acme/client], checkouts: {Acme/Client: .}}")
	wantText(t, p.run(0, "run", "--json").stdout, "1 confirmed")
}
