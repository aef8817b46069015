package cli_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/cases"
	"docket/internal/github/githubtest"
	"docket/internal/llm/llmtest"
	"docket/internal/testkit"
)

var fixture = flag.String("fixture", "", "keep the ledger of TestOneLedgerHoldsEveryKind in this file")

// TestOneLedgerHoldsEveryKind also makes the fixtures of internal/ledger/testdata.
func TestOneLedgerHoldsEveryKind(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t)
	model.Say(says("needs_changes", "Which version is this?", "respond"))
	p := projectIn(newOffice(t, reportsConfig+fmt.Sprintf("intake: {repos: [acme/gateway]}\nllm: {runner: openai-compatible, base_url: %q}\n", model.URL)+
		"watch: {profile: tool-arguments, keywords: [mcp], limit: 3, feeds: [feeds/nvd.json, feeds/osv.jsonl, feeds/kev.json, feeds/epss.csv, feed.jsonl]}"))
	for _, folder := range []string{"feeds", "workspace"} {
		if err := os.CopyFS(filepath.Join(p.dir, folder), os.DirFS(filepath.Join(testkit.ModuleRoot(), "example", folder))); err != nil {
			t.Fatal(err)
		}
	}
	const twin = `{"id":"GHSA-2345-6789-cfgh","description":"Command injection in an MCP tool."`
	p.write("feed.jsonl", plainFeed(1)+twin+"}\n")
	p.repo.AddIssue(githubtest.Issue{Title: "It stops on start", Body: "With no message.", Author: "reporter"})
	p.repo.AddIssue(githubtest.Issue{Title: "Tidy up", Author: "contributor", Pull: &githubtest.Pull{Head: "tidy", Base: "main", Diff: "+a\n"}})
	p.repo.AddComment(1, githubtest.Comment{Author: "reporter", Body: "Also on the second start."})
	report := p.receive("Archives escape their folder", unpackReport)
	sent := p.hub.AddRepo("acme/library").AddAdvisory(githubtest.Advisory{Author: "maintainer", Reported: true, Summary: "A header is trusted"}).ID
	p.write("disclosures/library.md", "---\nrepo: acme/library\nghsa: "+sent+"\nchannel: pvr\nstate: triage\nsubmitted_at: 2026-01-02T00:00:00Z\n---\n")
	p.release("v1.2.0", "frame.c", frameReader("frame", ""))
	p.write("frame.c", frameReader("frame", lengthCheck))
	p.git("commit", "-qam", "Fix a buffer overflow in frame (CVE-2024-1001)")
	p.run(0, "run")

	// The fix is undone, which is a lead, and two records turn out to be one flaw.
	p.release("v1.3.0", "frame.c", frameReader("frame", ""))
	p.write("feed.jsonl", twin+`,"aliases":["CVE-2099-1001"]}`+"\n")
	p.run(0, "run")
	p.run(0, "import", p.write("report.md", "# A second archive flaw\n\n"+unpackReport))

	cves := decodeLines[cases.Row](t, p.run(0, "inbox", "--json", "--kind", "cve").stdout)
	for _, command := range [][]string{
		{"decide", "CVE-2099-1001", "out", "the gateway runs no command"},
		{"justify", "CVE-2099-1001", "vulnerable_code_not_present"},
		{"decide", cves[0].Ref, "defer", "2099-01-01"},
		{"decide", report, "in"},
		{"assign", report, "me"},
		{"due", "acme/gateway#2", "2099-01-01"},
		{"note", "acme/gateway#2", "Ask about the zeppelin."},
		{"approve", "acme/gateway#1"},
	} {
		p.run(0, command...)
	}

	kinds := map[cases.Kind]bool{}
	for _, row := range p.inbox("all") {
		kinds[row.Kind] = true
	}
	if len(kinds) != len(cases.Kinds()) {
		t.Errorf("the ledger holds only %v", kinds)
	}
	if *fixture != "" {
		if err := os.WriteFile(*fixture, []byte(p.read(".docket/ledger.db")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
