package cli_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/internal/github/githubtest"
	"docket/internal/llm/llmtest"
)

const (
	privateMarker = "zebrafinch"
	publicMarker  = "wombat"
)

// outsiders records what every service but GitHub and the model was sent, by path.
type outsiders struct {
	mu    sync.Mutex
	heard map[string]string
}

func (o *outsiders) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.heard[r.URL.Path] += string(body)
}

// TestPrivateReportStaysIn turns on every way out, and clears none for confidential
// text. Public cases with the same words prove that each way was taken.
func TestPrivateReportStaysIn(t *testing.T) {
	p, model := newProject(t), llmtest.New(t)
	outside := &outsiders{heard: map[string]string{}}
	services := httptest.NewServer(outside)
	defer services.Close()
	p.env["CHAT_URL"], p.env["DOCKET_WEBHOOK_SECRET"] = services.URL+"/chat", webhookSecret
	p.write("docket.yml", reportsConfig+fmt.Sprintf(`watch: {feeds: [feed.jsonl], mirror: true}
llm: {runner: openai-compatible, base_url: %q, second_opinion: true}
notify: {channels: {team: {webhook_env: CHAT_URL, secret_env: DOCKET_WEBHOOK_SECRET}}}
intake:
  repos: [acme/gateway]
  auto_approve: [respond, dispatch]
  dispatchers: [{name: tracker, url: "%[2]s/dispatcher"}]
  hooks: [{name: pager, url: "%[2]s/hook"}]
`, model.URL, services.URL))
	model.Say(says("accept", "Thank you.", "respond", "dispatch"))
	alike := "Path traversal in the gateway's unpackEntry lets a zip entry escape, " + publicMarker
	p.write("feed.jsonl", fmt.Sprintf(`{"id":"CVE-2027-0001","description":%q}`+"\n", alike))
	p.repo.AddIssue(githubtest.Issue{Title: "Uploads fail, " + publicMarker, Body: "The zip entry has a long name.", Author: "user"})
	p.repo.AddIssue(githubtest.Issue{Title: "Security vulnerability", Body: alike, Author: "user"})

	id := p.receive("Zip entries escape "+privateMarker, unpackReport+"\n"+privateMarker)
	p.repo.AddAdvisoryComment(id, githubtest.Comment{Author: "reporter", Body: privateMarker})
	p.run(0, "import", p.write("report.md", "# "+privateMarker+" flaw\n\n"+unpackReport))
	p.run(0, "run")
	wantText(t, p.show(id), privateMarker, "CVE-2027-0001")
	p.run(0, "note", id, privateMarker)
	p.ahead = 4 * 24 * time.Hour
	p.run(0, "run")
	p.ahead = 0
	p.run(0, "decide", "CVE-2027-0001", "dup", id)
	p.run(0, "decide", id, "invalid", privateMarker)
	p.run(0, "approve", id)

	n := p.serve()
	n.deliver("repository_advisory", "1", advisoryDelivery("GHSA-2222-2222-2222", privateMarker)).want(t, http.StatusAccepted)
	n.deliver("repository_advisory", "2", `{"repository_advisory":{"created_at":"`+privateMarker+`"}}`).want(t, http.StatusBadRequest)
	eventually(t, "the delivery is a case", func() bool { return strings.Contains(p.run(0, "inbox").stdout, "GHSA-2222") })
	n.stop()

	ways := map[string]string{"serve's log": n.logged(), "GitHub": fmt.Sprint(bodiesOf(p.hub.Writes())), "the model": fmt.Sprint(model.Requests())}
	ways["CI"], ways["the step summary"] = p.workInCI(id)
	services.Close()
	for _, path := range []string{"/chat", "/dispatcher", "/hook"} {
		ways[path] = outside.heard[path]
	}
	for name, text := range ways {
		if strings.Contains(strings.ToLower(text), privateMarker) {
			t.Errorf("the report reached %s:\n%s", name, text)
		}
		if !strings.Contains(text, publicMarker) && (name != "serve's log" || text == "") {
			t.Errorf("nothing reached %s, so the test proves nothing of it:\n%s", name, text)
		}
	}
	p.wantNoFileWith(privateMarker)
}

func bodiesOf(requests []githubtest.Request) (bodies []string) {
	for _, r := range requests {
		bodies = append(bodies, r.Body)
	}
	return bodies
}

// workInCI runs the commands that print cases as a CI job would, whatever their
// exit status, and returns the log and the step summary.
func (p project) workInCI(id string) (log, summary string) {
	p.env["CI"], p.env["GITHUB_STEP_SUMMARY"] = "true", filepath.Join(p.t.TempDir(), "summary.md")
	p.receive("Another "+privateMarker, privateMarker)
	sarif := p.write("scan.sarif", `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scanner"}},"results":[{"ruleId":"zip","message":{"text":"A zip entry escapes"}}]}]}`)
	for _, args := range [][]string{
		{"run"}, {"run", "--dry-run"}, {"inbox", "--state", "all"}, {"inbox", "zip"}, {"outbox", "--all"}, {"doctor"}, {"models"},
		{"show", id}, {"show", "D-1"}, {"show", "acme/gateway#2"}, {"show", "CVE-2027-0001"}, {"decide", "D-1", "in"}, {"report", "update", id},
		{"import", "report.md"}, {"check", p.write("public.md", "unpackEntry lets a zip entry escape"), "--brief"},
		{"packet", sarif}, {"packet"}, {"scope", "--replay"}, {"export"}, {"export", "--format", "csv"},
	} {
		for _, format := range [][]string{nil, {"--json"}} {
			out, _ := p.command(append(args, format...)...).CombinedOutput()
			log += string(out)
		}
	}
	written, err := os.ReadFile(p.env["GITHUB_STEP_SUMMARY"])
	if err != nil {
		p.t.Fatal(err)
	}
	return log, string(written)
}

// wantNoFileWith searches what a job could upload: all but the state folder and the
// imported report itself.
func (p project) wantNoFileWith(text string) {
	err := fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "report.md" && !strings.HasPrefix(name, ".docket/") && strings.Contains(p.read(name), text) {
			p.t.Errorf("the report reached %s", name)
		}
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
}
