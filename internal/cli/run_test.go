package cli_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/internal/feed/feedtest"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

const day = 24 * time.Hour

// plainFeed returns records CVE-2099-1001 and on, all about the gateway.
func plainFeed(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `{"id":"CVE-2099-%d","description":"Command injection in the gateway, number %d.","cwes":["CWE-78"]}`+"\n", 1001+i, i)
	}
	return b.String()
}

func TestDeferralMakesRoomAndComesBack(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, "watch: {feeds: [feed.jsonl], limit: 2}", func(_ *testing.T, o *office) {
		o.write("feed.jsonl", plainFeed(3))
		o.run(0, "run")
		o.wantRefs("held", "CVE-2099-1003")

		o.run(0, "decide", "CVE-2099-1001", "in")
		o.run(0, "run")
		o.wantRefs("held", "CVE-2099-1003")

		o.run(0, "decide", "cve-2099-1002", "defer", "30d")
		o.run(0, "run")
		o.wantRefs("open", "CVE-2099-1003")

		o.ahead = 29 * day
		o.wantRefs("deferred", "CVE-2099-1002")
		o.ahead = 30 * day
		o.wantRefs("open", "CVE-2099-1002", "CVE-2099-1003")
	})
}

func TestOverdueCasesLead(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.jsonl]}")
	o.write("feed.jsonl", plainFeed(3))
	o.run(0, "run")
	o.run(0, "decide", "D-3", "in")
	o.run(0, "due", "D-3", "4h")
	o.ahead = 5 * time.Hour
	o.wantRefs("open", "CVE-2099-1003", "CVE-2099-1001", "CVE-2099-1002")
}

func TestOnlineFeeds(t *testing.T) {
	t.Parallel()
	var o *office
	server := feedtest.Start(t, feedtest.Options{PageSize: 2, Now: func() time.Time { return time.Now().Add(o.ahead) }})
	o = newOffice(t, fmt.Sprintf(`
watch:
  profile: tool-arguments
  keywords: [mcp]
  feeds: [kev, nvd, "osv:Go", epss]
  endpoints: {nvd: %[1]q, osv: %[1]q, kev: %[1]q, epss: %[1]q}`, server.URL))
	injection := feedtest.CVE{ID: "CVE-2099-1", Description: "The run tool of an MCP server allows command injection through its name argument."}
	vague := feedtest.CVE{ID: "CVE-2099-2", Description: "A tool of an MCP server mishandles its name argument."}
	server.PutCVEs(injection, vague,
		feedtest.CVE{ID: "CVE-2099-3", Description: "A router crashes."},
		feedtest.CVE{ID: "CVE-2099-4", Description: injection.Description, Modified: time.Now().Add(-40 * day)})
	server.PutAdvisories(feedtest.Advisory{ID: "GO-2099-1", Aliases: []string{injection.ID}, Details: "A flaw in a module."})
	server.SetExploited(vuln.Exploited{ID: "CVE-2099-9"})
	server.SetForecasts(vuln.EPSS{ID: injection.ID, Probability: 0.5, Percentile: 0.9})

	o.run(0, "run")
	o.wantRefs("open", injection.ID)
	o.wantRefs("filtered", vague.ID)
	wantText(t, o.run(0, "show", "GO-2099-1").stdout, injection.ID, "50.0% in 30 days")
	o.run(0, "decide", "D-1", "out", "we do not ship it")

	// While the NVD is down, the run says so and the cursor stays.
	o.ahead = day
	vague.CWEs = []vuln.CWE{78}
	server.PutCVEs(vague)
	server.Inject("/rest/json", feedtest.Always(feedtest.Status(http.StatusServiceUnavailable, 0))...)
	o.ahead = 3 * day
	out := o.run(1, "run")
	wantText(t, out.stdout, "FAILED", "This run is incomplete")
	wantText(t, out.stderr, "nvd failed")
	wantText(t, o.run(0, "doctor").stdout, "source nvd", "503")

	server.Heal()
	server.SetExploited(vuln.Exploited{ID: injection.ID})
	o.ahead = 5 * day
	wantText(t, o.run(0, "run").stdout, "Reopened (1)")
	o.wantRefs("open", injection.ID, vague.ID)

	o.run(0, "run", "--since", time.Now().Add(-200*day).Format(time.DateOnly))
	o.wantRefs("open", injection.ID, vague.ID, "CVE-2099-4")
}

func TestRollingFileNamesItsGap(t *testing.T) {
	t.Parallel()
	server := feedtest.Start(t, feedtest.Options{})
	server.PutCVEs(feedtest.CVE{ID: "CVE-2099-1", Description: "A flaw."})
	o := newOffice(t, fmt.Sprintf(`watch: {feeds: ["nvd:modified"], endpoints: {nvd_bulk: %q}}`, server.URL))
	o.run(0, "run")
	o.ahead = 9 * day
	wantText(t, o.run(1, "run").stderr, "holds only 8 days")
}

func TestKilledRunsLoseNothing(t *testing.T) {
	t.Parallel()
	const records = 2500
	onEachDatabase(t, "watch: {feeds: [feed.jsonl], limit: 10}", func(t *testing.T, o *office) {
		o.write("feed.jsonl", plainFeed(records))
		for delay := 10 * time.Millisecond; delay < time.Second; delay *= 2 {
			cmd := o.command("run")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(delay)
			_ = cmd.Process.Kill() // it may have finished
			_ = cmd.Wait()
		}
		o.run(0, "run")
		if open, held := len(o.inbox("open")), len(o.inbox("held")); open != 10 || held != records-10 {
			t.Errorf("%d open and %d held, want 10 and %d", open, held, records-10)
		}
	})
}

func TestCommandsAtOnce(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, "watch: {feeds: [feed.jsonl], limit: 10}", func(t *testing.T, o *office) {
		o.write("feed.jsonl", plainFeed(300))
		together := func(commands ...[]string) {
			var all sync.WaitGroup
			for _, args := range commands {
				all.Go(func() {
					if out, err := o.command(args...).CombinedOutput(); err != nil {
						t.Errorf("docket %v: %v\n%s", args, err, out)
					}
				})
			}
			all.Wait()
		}
		together([]string{"run"}, []string{"run"}, []string{"run"})
		together([]string{"run"}, []string{"decide", "D-1", "in"}, []string{"note", "D-1", "first"}, []string{"note", "D-1", "second"})
		if open, all := len(o.inbox("open")), len(o.inbox("all")); open != 9 || all != 300 {
			t.Errorf("%d open of %d, want 9 of 300", open, all)
		}
		wantText(t, o.run(0, "show", "D-1").stdout, "note: first", "note: second", "in-scope-and-scheduled")
	})
}

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.jsonl]}")
	o.write("feed.jsonl", `{"id":"CVE-2099-1","description":"Injection \u001b[2J\u0000 | <img src=x> ![a](http://example.com/a) @someone\n# heading"}`)
	o.env["GITHUB_STEP_SUMMARY"] = filepath.Join(o.dir, "summary.md")
	for _, args := range [][]string{{"run"}, {"inbox"}, {"show", "D-1"}, {"scope", "feed.jsonl"}} {
		out := o.run(0, args...).stdout
		wantText(t, out, "Injection")
		wantNoText(t, out, "\x1b", "\x00", "\n# heading")
	}
	wantText(t, o.read("summary.md"), "CVE-2099-1", "1 new candidate")
	wantNoText(t, o.read("summary.md"), " <img", "![a](", "@someone", "\n# heading", "\x1b")
}

func TestSecondRunOnRealFeedsChangesNothing(t *testing.T) {
	t.Parallel()
	var feeds bytes.Buffer
	for _, name := range []string{"nvd/api-page-2025-05.json.gz", "nvd/nvdcve-2.0-2002.json.gz", "cve5", "osv", "kev"} {
		fmt.Fprintf(&feeds, "%q, ", testkit.SharedData(t, "feeds/"+name))
	}
	o := newOffice(t, "watch: {keywords: [django, sendmail, kubernetes], feeds: ["+feeds.String()+"]}")
	o.run(0, "run")
	before := o.run(0, "inbox", "--json", "--state", "all", "--limit", "0").stdout
	wantText(t, before, "PYSEC-", "GO-", "CVE-1999-")
	wantNoText(t, o.run(0, "run").stdout, "new candidate", "update", "Reopened")
	if after := o.run(0, "inbox", "--json", "--state", "all", "--limit", "0").stdout; after != before {
		t.Error("the second run changed a case")
	}
}

func TestNothingToReadLeavesNothingBehind(t *testing.T) {
	o := newOffice(t, "")
	delete(o.env, "DOCKET_CONFIG")
	o.dir = t.TempDir()
	wantText(t, o.run(0, "run").stderr, "write a docket.yml")
	o.run(0, "disclosures")
	o.run(2, "import", "missing.sarif")
	if left, err := os.ReadDir(o.dir); err != nil || len(left) > 0 {
		t.Errorf("the folder holds %v, %v", left, err)
	}
}

func TestTheKeywordLeadsWhereNoShapeMatched(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {keywords: [gateway], feeds: [feed.jsonl]}")
	o.write("feed.jsonl", `{"id":"CVE-2099-1","description":"Something is amiss in the gateway."}`)
	o.run(0, "run")
	wantText(t, o.run(0, "inbox").stdout, `mentions "gateway"`)
}
