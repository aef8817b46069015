package web_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

const (
	// shortHostile fits the fields that have a small limit.
	shortHostile = `<img src=x onerror="owned=1">`
	hostile      = shortHostile + `" onfocus="owned=1" '></textarea></title><script>owned=1</script>{{.}}` + "\u202e\x1b[31m"
	hostileLink  = "javascript:owned=1"
)

// addHostile puts hostile text in every field that comes from outside, and
// returns the pages that show some.
func (s *site) addHostile() []string {
	ctx, now := s.t.Context(), time.Now()
	base := func(kind cases.Kind, state cases.State) *cases.Case {
		return &cases.Case{
			Kind: kind, State: state, Ref: string(state) + hostile, Aliases: []string{"alias" + string(state) + hostile}, URL: hostileLink,
			Title: hostile, Body: hostile + "\n```diff\n+" + hostile + "\n```\n[a link](" + hostileLink + ")", Owner: hostile, Due: now.Add(day),
			Reasons:    []cases.Reason{{Rule: hostile, Text: hostile, Quote: hostile, Matches: []string{"<script>", "onerror"}}},
			Suggestion: &cases.Suggestion{By: hostile, Text: hostile, Disposition: cases.Disposition{Outcome: cases.Invalid, Clause: hostile}},
		}
	}
	cve, filtered, issue := base(cases.KindCVE, cases.Open), base(cases.KindCVE, cases.Filtered), base(cases.KindIssue, cases.Open)
	cve.CVE = &cases.CVE{
		Shape: hostile, CVSS: vuln.CVSS{Version: hostile, Vector: hostile}, KEV: vuln.Exploited{ID: "listed", Action: hostile},
		Products: []string{hostile}, References: []string{hostileLink, "https://example.org/" + hostile}, Mirror: &cases.Mirror{URL: hostileLink},
	}
	issue.Issue = &cases.Issue{
		Author: hostile, Association: hostile, Labels: []string{hostile}, Head: hostile, Thread: []cases.Remark{{Author: hostile, Text: hostile}},
		Assessment: &cases.Assessment{Verdict: cases.VerdictReject, Reasoning: hostile, Cautions: []string{hostile}, Model: hostile},
	}
	finding, sent := base(cases.KindFinding, cases.Open), base(cases.KindDisclosure, cases.Open)
	finding.Finding = &cases.Finding{
		ID: hostile, File: hostile, Tool: hostile, Rule: hostile, Impact: hostile, Mitigation: hostile, Snippet: hostile, Attacker: hostile, Snapshot: hostile,
		Locations: []string{hostile}, Repro: cases.Reproduction{Status: cases.Reproduced, Command: hostile, Output: hostile},
		Patch: cases.Patch{Status: hostile, Diff: hostile}, Progression: cases.Progression{Standing: cases.StandingOpen},
	}
	sent.Disclosure = &cases.Disclosure{
		File: hostile, Repo: hostile, CVE: hostile, Contact: hostile, PatchBranch: hostile, Stage: hostile, Unseen: hostile,
		Milestones: []cases.Milestone{{At: now, Text: hostile}},
	}
	received := base(cases.KindReport, cases.Open)
	received.Report = &cases.Report{
		Reporter: hostile, First: &cases.Wording{Title: hostile, Body: hostile}, Thread: issue.Issue.Thread, CVE: hostile,
		Affected: []cases.Affected{{Package: hostile, Versions: hostile, Patched: hostile}},
	}
	all := []*cases.Case{cve, filtered, issue, finding, sent, received}
	s.add(all...)

	pages := []string{"/", "/?state=all&q=" + url.QueryEscape(hostile), "/?q=none+" + url.QueryEscape(hostile), "/filtered", "/overview", "/outbox", "/access", "/history", "/packets/html", "/cases/" + received.ID.String() + "/brief"}
	s.update(func(tx *ledger.Tx) error {
		for _, c := range all {
			pages = append(pages, "/cases/"+c.ID.String()+"?at=0&q="+url.QueryEscape(hostile))
			action := cases.Action{Type: cases.ActionComment, Target: hostile, Title: hostile, Text: hostile, Labels: []string{hostile}}
			s.check(tx.Propose(ctx, &cases.Effect{Key: c.ID.String(), Case: c.ID, Action: action, Error: hostile, Result: hostileLink}))
			s.check(tx.Save(ctx, c, cases.Event{Actor: hostile, Type: hostile, Text: hostile}))
		}
		return tx.RecordReading(ctx, cases.Reading{Source: hostile, Error: hostile})
	})
	s.grant(desk.Token, shortHostile, cases.Viewer, false)
	s.addHistory(hostile)
	s.addThreatModel(hostile)
	s.signIn(cases.Viewer, true).studied()
	return pages
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	pages, admin := s.addHostile(), s.signIn(cases.Admin, true)
	replies := []reply{
		admin.get("/cases/" + url.PathEscape(hostile)).want(http.StatusNotFound),
		admin.get("/?state=" + url.QueryEscape(hostile)).want(http.StatusBadRequest),
		admin.do("decide", s.handles("D-1"), "outcome", "defer", "defer", hostile, "back", "/cases/D-1").want(http.StatusBadRequest),
	}
	for _, page := range pages {
		replies = append(replies, admin.get(page).want(http.StatusOK))
	}
	replies = append(replies, admin.do("decide", s.handles("D-1"), "outcome", "out", "out", hostile, "back", "/cases/D-1").want(http.StatusOK))
	for _, r := range replies {
		r.want(r.status, "&lt;img src=x").lacks("<img", "<script>", `" onfocus="`, `href="javascript`, "\u202e", "\x1b")
	}
}
