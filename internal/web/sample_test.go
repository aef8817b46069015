package web_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/github/githubtest"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

const (
	sampleSettings = "project: {name: gateway, repo: acme/gateway}\nintake: {repos: [acme/gateway]}\n"
	day            = 24 * time.Hour
)

// flaw returns an open CVE case whose evidence rests on some words of its text.
func flaw(number int, score float64, cwe vuln.CWE, title, body string, matches ...string) *cases.Case {
	cvss := vuln.CVSS{Version: "3.1", Score: score, Vector: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}
	ref := fmt.Sprintf("CVE-2099-%d", number)
	quote, _, _ := strings.Cut(body, ". ")
	sink := cmp.Or(map[vuln.CWE]string{22: "a file's path", 78: "a shell", 88: "a program's options", 89: "a query", 918: "a URL that is fetched"}[cwe], "a reply")
	return &cases.Case{
		Kind: cases.KindCVE, Ref: ref, State: cases.Open, Title: title, Body: body, Score: score, Severity: cvss.Severity(),
		Reasons: []cases.Reason{{Rule: "shape", Text: "a tool's argument reaches " + sink, Quote: quote, Matches: matches}},
		CVE: &cases.CVE{
			Candidate: true, Shape: "tool-argument", CWEs: []vuln.CWE{cwe}, CVSS: cvss, Products: strings.Fields(title)[:1],
			References: []string{"https://advisories.example.org/" + ref},
		},
	}
}

func turnedAway(c *cases.Case, why string) *cases.Case {
	c.State, c.Reasons[0].Text = cases.Filtered, why
	return c
}

// addFlaws adds open cases in the order of the inbox, and returns their refs.
func (s *site) addFlaws(n int) (refs []string) {
	var all []*cases.Case
	for i := range n {
		c := flaw(i+1, 7.5, 78, fmt.Sprintf("Flaw number%d", i+1), "A tool passes its argument to a shell.", "shell")
		all, refs = append(all, c), append(refs, c.Ref)
	}
	s.add(all...)
	return refs
}

// addIssue files an issue on the fake GitHub, reads it, and drafts a reply to it.
func (s *site) addIssue(title, body, draft string) (*githubtest.Repo, string) {
	s.t.Helper()
	repo := s.hub.AddRepo("acme/gateway").Grant("triage-bot", githubtest.Write)
	ref := fmt.Sprintf("acme/gateway#%d", repo.AddIssue(githubtest.Issue{Author: "reporter", Title: title, Body: body}).Number)
	_, err := s.desk.Run(s.t.Context(), operator, desk.RunOptions{})
	s.check(err)
	s.update(func(tx *ledger.Tx) error {
		c, err := tx.Find(s.t.Context(), ref, false)
		s.check(err)
		c.Issue.Assessment = &cases.Assessment{
			Verdict: cases.VerdictNeedsChanges, Confidence: 0.86, Classes: []cases.Class{cases.ClassRespond}, Reply: draft, Model: "local-model",
			Reasoning: "The trace points at the retry path, but the report names neither a version nor a configuration.", Basis: c.Basis(),
		}
		c.Suggestion = &cases.Suggestion{By: "local-model", Text: "Ask for the version and the route's settings."}
		s.check(tx.Propose(s.t.Context(), &cases.Effect{Key: "draft " + ref, Case: c.ID, Action: cases.Action{Type: cases.ActionComment, Target: ref, Text: draft}}))
		return tx.Save(s.t.Context(), c, cases.Logged(cases.EventAssessed, c.Issue.Assessment.Summary()))
	})
	return repo, ref
}

// furnish gives the site twelve weeks of a small team's work.
func (s *site) furnish() {
	ctx, random := s.t.Context(), rand.New(rand.NewPCG(1, 2))
	maintainer := desk.Person{Name: "maintainer"}
	for i := range 70 {
		arrived := time.Duration(i)*28*time.Hour - 84*day
		s.at(arrived)
		c := flaw(100+i, 4+float64(random.IntN(50))/10, 20, fmt.Sprintf("Toolkit%d mishandles an argument", i), "An argument is not checked.")
		s.add(c)
		s.at(min(arrived+time.Duration(20+random.IntN(40+6*(70-i)))*time.Hour, -time.Hour))
		_, err := s.desk.Decide(ctx, maintainer, []string{c.Ref}, []string{"in", "out we do not ship it", "fixed", "out route auth"}[i%4])
		s.check(err)
	}

	kev := flaw(1001, 9.8, 78, "Quarry MCP server passes a branch name to a shell",
		"The clone_repo tool of the Quarry MCP server before 1.4.2 passes its branch argument to child_process.exec without escaping. "+
			"Anyone who can influence a tool call can run commands as the server. The fix for CVE-2099-100 did not cover this path.",
		"clone_repo tool", "branch argument", "child_process.exec")
	kev.Exploited, kev.CVE.KEV = true, vuln.Exploited{ID: kev.Ref, Added: time.Now().Add(-2 * day)}
	kev.CVE.EPSS = vuln.EPSS{ID: kev.Ref, Probability: 0.42, Percentile: 0.97}
	for i, c := range []*cases.Case{
		flaw(1002, 8.8, 22, "Lantern file tools follow ../ out of the allowed folder", "The read_file tool joins its path argument to the root. Path traversal follows.", "path argument"),
		flaw(1003, 8.1, 918, "Harbor fetch tool reaches internal addresses", "The fetch tool requests any url argument. It follows redirects too.", "url argument"),
		flaw(1004, 7.5, 89, "Ledgerline query tool builds SQL from a table name", "The query tool formats its table argument into SQL.", "table argument"),
		flaw(1005, 6.5, 88, "Gantry git tool accepts options in place of a revision", "The log tool hands its revision argument to git.", "revision argument"),
		flaw(1006, 5.3, 22, "Parcelwork unpack tool writes through symbolic links", "The unpack tool trusts its archive argument.", "archive argument"),
		flaw(1007, 3.7, 200, "Beacon error replies show the server's paths", "The stat tool echoes its path argument.", "path argument"),
		kev,
		turnedAway(flaw(1008, 6.1, 79, "Tidepool dashboard has stored cross-site scripting", "The Tidepool dashboard for MCP servers shows a display name without escaping, which allows cross-site scripting.", "dashboard", "cross-site scripting"), "the flaw is in a web page, not in a tool"),
		turnedAway(flaw(1009, 7.5, 306, "Relay proxy has no authentication by default", "The Relay MCP proxy listens on every interface and has no authentication by default.", "no authentication"), "it is about authentication on the transport"),
		turnedAway(flaw(1010, 5.5, 400, "Spool client runs out of memory on a long reply", "The Spool MCP client buffers a whole reply, so a server can cause a denial of service.", "denial of service"), "resource use is out of scope"),
		turnedAway(flaw(1011, 4.3, 352, "Wicket settings page lacks a CSRF token", "The settings page of Wicket accepts cross-site requests.", "cross-site"), "the flaw is in a web page, not in a tool"),
	} {
		s.at(time.Duration(i-11) * 14 * time.Hour)
		s.add(c)
	}

	s.at(-3 * day)
	s.must(s.desk.Assign(ctx, maintainer, []string{"CVE-2099-1002", "CVE-2099-1004"}, "me"))
	s.must(s.desk.SetDue(ctx, maintainer, []string{"CVE-2099-1002"}, "30h"))
	s.must(s.desk.SetDue(ctx, maintainer, []string{"CVE-2099-1004"}, "6d"))
	s.must(s.desk.Decide(ctx, maintainer, []string{"CVE-2099-104"}, "defer 3w"))
	s.at(-2 * time.Hour)
	s.must(s.desk.Note(ctx, maintainer, kev.Ref, "Our bundled git tool uses execFile, but the plug-in loader still vendors this server."))
	s.at(0)
	s.must(s.desk.Uphold(ctx, maintainer, []string{"CVE-2099-1011"}))
	s.addIssue("Gateway drops the Authorization header on a retry",
		"After a 503 the second attempt goes out without the header, so the backend answers 401. This change makes it go away for me:\n\n"+
			"```diff\n@@ -41,5 +41,5 @@ func (p *Proxy) retry(r *http.Request) {\n \tctx := r.Context()\n-\tnext, _ := http.NewRequestWithContext(ctx, r.Method, target, body)\n+\tnext := r.Clone(ctx)\n \treturn p.transport.RoundTrip(next)\n```\n\nIs the header dropped on purpose?",
		"Thanks for the report and the patch.\n\nWhich version are you running, and does the retry go to the same host? The header is dropped on purpose when the host changes.")
	s.at(-day)
	s.add(sampleReport(), sampleFinding(), sampleDisclosure("GHSA-2222-3333-4444", "orchard/parser", "Entity expansion in the schema loader", 64, cases.NeedNudge),
		sampleDisclosure("GHSA-5555-6666-7777", "meadow/queue", "A job's name escapes the spool folder", 21))
	s.at(0)
	s.addHistory("Reject a header that is longer than its buffer")
	s.addThreatModel("Write past the end of the header buffer")
	s.signIn(cases.Viewer, true).studied()
	s.update(func(tx *ledger.Tx) error {
		s.check(tx.RecordReading(ctx, cases.Reading{Source: "nvd"}))
		s.check(tx.RecordReading(ctx, cases.Reading{Source: "kev"}))
		failed := &cases.Effect{Key: "label", Case: kev.ID, ApprovedBy: "maintainer", Action: cases.Action{Type: cases.ActionLabel, Target: "acme/tracker#12", Labels: []string{"exploited"}}}
		s.check(tx.Propose(ctx, failed))
		failed.State, failed.Attempts, failed.Error = cases.EffectFailed, 1, "the token may not write to acme/tracker"
		return tx.SaveEffect(ctx, failed)
	})
}

func sampleReport() *cases.Case {
	return &cases.Case{
		Kind: cases.KindReport, Ref: "GHSA-8888-9999-cccc", State: cases.Open, Confidential: true, Severity: vuln.High,
		Title: "Heap overflow in read_header", Body: "`read_header()` in header.c:5 copies the input without a check of its length, so an attacker can corrupt memory. See also header.c:900.",
		Reasons: []cases.Reason{{Rule: "report", Text: "reported privately by reporter"}},
		Report:  &cases.Report{Repo: "acme/gateway", Reporter: "reporter", Stage: cases.StageTriage, Received: time.Now(), RespondBy: time.Now().Add(2 * day)},
	}
}

func sampleFinding() *cases.Case {
	return &cases.Case{
		Kind: cases.KindFinding, Ref: "F-7K2M9QXA", State: cases.Open, Confidential: true, Severity: vuln.High,
		Title: "The plug-in loader trusts the names in an archive", Body: "An entry's name is joined to the plug-in folder unchecked, so an archive can replace any file of the service.",
		Reasons: []cases.Reason{{Rule: "verification", Text: "reproduced, at plugin/load.go:88"}},
		Finding: &cases.Finding{
			ID: "loader-1", File: "findings/loader-1.json", Locations: []string{"plugin/load.go:88"}, CWEs: []vuln.CWE{22}, Severity: vuln.High, Score: 7.8,
			Snippet: "for _, entry := range archive.File {\n\tout, err := os.Create(filepath.Join(dir, entry.Name))", Mitigation: "Create the files through an os.Root.",
			Repro:       cases.Reproduction{Status: cases.Reproduced, Command: "gateway plugin add escape.zip", Output: "wrote ../gateway.yml"},
			Patch:       cases.Patch{Status: cases.PatchVerified, Diff: "--- a/plugin/load.go\n+++ b/plugin/load.go\n@@ -88 +88 @@\n-\tout, err := os.Create(filepath.Join(dir, entry.Name))\n+\tout, err := root.Create(entry.Name)\n"},
			Progression: cases.Progression{Standing: cases.StandingOpen},
		},
	}
}

func sampleDisclosure(ref, repo, title string, age time.Duration, needs ...cases.Need) *cases.Case {
	sent := time.Now().Add(-age * day)
	c := &cases.Case{
		Kind: cases.KindDisclosure, Ref: ref, State: cases.Waiting, Confidential: true, Severity: vuln.Medium, Title: title, Due: sent.Add(90 * day),
		Disclosure: &cases.Disclosure{
			File: ref + ".md", Repo: repo, GHSA: ref, Stage: cases.StageDraft, Needs: needs, Submitted: sent, Deadline: sent.Add(90 * day), SilentSince: sent.Add(9 * day),
			Milestones: []cases.Milestone{{At: sent.Add(9 * day), Text: "The maintainers accepted the report"}},
		},
	}
	if len(needs) > 0 {
		c.State, c.Reasons = cases.Open, []cases.Reason{{Rule: "nudge", Text: "silent for too long"}}
	}
	return c
}

func (s *site) must(_ desk.Outcome, err error) {
	s.t.Helper()
	s.check(err)
}

// samplePages names the pages of a furnished site.
func samplePages() [][2]string {
	return [][2]string{
		{"inbox", "/"},
		{"inbox-search", "/?q=tool+argument&state=all"},
		{"inbox-empty", "/?q=nothing+like+this"},
		{"case-cve", "/cases/CVE-2099-1001?at=1"},
		{"case-issue", "/cases/acme%2Fgateway%231?at=6"},
		{"case-report", "/cases/GHSA-8888-9999-cccc?at=4"},
		{"brief", "/cases/GHSA-8888-9999-cccc/brief"},
		{"case-finding", "/cases/F-7K2M9QXA?at=4"},
		{"case-disclosure", "/cases/GHSA-2222-3333-4444?at=7"},
		{"history", "/history"},
		{"packets", "/packets"},
		{"filtered", "/filtered"},
		{"overview", "/overview"},
		{"outbox", "/outbox"},
		{"access", "/access"},
	}
}
