package web_test

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/disclosure"
	"docket/internal/github/githubtest"
	"docket/internal/ledger"
)

func TestAStaleFormChangesNothing(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		refs, triager := s.addFlaws(3), s.signIn(cases.Triager, false)
		shown := s.handles(refs...)
		s.must(s.desk.Decide(t.Context(), operator, refs[1:2], "in"))
		triager.do("decide", shown, "outcome", "out", "out", "not ours", "back", "/").want(http.StatusConflict, "D-2 has changed", "\nnot ours</textarea>")
		triager.do("note", shown[1:2], "text", "a long thought", "back", "/cases/D-2").want(http.StatusConflict, "a long thought")
		triager.do("decide", []string{"D-1"}, "outcome", "fixed").want(http.StatusBadRequest, "version")
		triager.do("decide", nil, "outcome", "fixed").want(http.StatusBadRequest, "No case is selected")

		s.update(func(tx *ledger.Tx) error { return tx.Merge(t.Context(), s.fileIn(tx, refs[0]), s.fileIn(tx, refs[2])) })
		triager.do("decide", shown[2:], "outcome", "fixed").want(http.StatusConflict)
		s.wantState(cases.Open, refs[0])
		s.wantState(cases.Waiting, refs[1])
	})
}

func (s *site) fileIn(tx *ledger.Tx, name string) *cases.Case {
	c, err := tx.Find(s.t.Context(), name, false)
	s.check(err)
	return c
}

func TestUndoRestoresWhatWasThere(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		suggested := flaw(1, 5, 78, "Suggested", "Text.")
		suggested.Suggestion = &cases.Suggestion{By: cases.Docket, Text: "the record was rejected"}
		s.add(suggested, flaw(2, 5, 78, "Deferred", "Text."), turnedAway(flaw(3, 5, 79, "Filtered", "Text."), "a page"))
		s.must(s.desk.Decide(t.Context(), operator, []string{"D-2"}, "defer 2w"))
		all, triager := []string{"D-1", "D-2", "D-3"}, s.signIn(cases.Triager, false)

		triager.do("decide", s.handles(all...), "outcome", "fixed").want(http.StatusOK, "3 cases · fixed", "Undo")
		triager.do("undo", s.handles(all...)).want(http.StatusOK, "3 cases · undone")
		if c := s.file("D-1").Case; c.State != cases.Open || c.Suggestion == nil {
			t.Errorf("D-1 is %s, with the suggestion %v", c.State, c.Suggestion)
		}
		if d := s.file("D-2").Decision; d == nil || d.By != operator.Name || d.Disposition.Outcome != cases.DeferredUntil {
			t.Errorf("D-2 has the decision %+v", d)
		}
		s.wantState(cases.Filtered, "D-3")

		triager.do("decide", s.handles("D-1"), "outcome", "fixed").want(http.StatusOK)
		triager.do("undo", s.handles("D-2")).want(http.StatusConflict)
		s.must(s.desk.Decide(t.Context(), operator, all[:1], "in"))
		triager.do("undo", s.handles("D-1")).want(http.StatusConflict, "has changed since you decided it")
		s.wantState(cases.Waiting, "D-1")
	})
}

func TestUndoBringsADraftBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	_, ref := s.addIssue("It crashes", "On start.", "Which version?")
	triager := s.signIn(cases.Triager, true)
	wantProposed := func(want cases.ActionType) {
		t.Helper()
		if got := s.file(ref).Proposed(); len(got) != 1 || got[0].Action.Type != want {
			t.Fatalf("%v is proposed, want only %s", got, want)
		}
	}
	for range 2 {
		triager.do("decide", s.handles(ref), "outcome", "invalid", "invalid", "a slip").want(http.StatusOK)
		wantProposed(cases.ActionNotPlanned)
		triager.do("undo", s.handles(ref)).want(http.StatusOK)
		wantProposed(cases.ActionComment)
	}
	triager.do("approve", s.handles(ref), "text", "Which version?").want(http.StatusOK, "1 sent")
}

func TestOurOwnSecretsAreNotStoredInNotes(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	refs, token := s.addFlaws(1), s.grant(desk.Token, "program", cases.Triager, false)
	s.bearer(token).do("note", s.handles(refs...), "text", "I used "+token.Reveal(), "back", "/cases/D-1").want(http.StatusOK, "I used").lacks(token.Reveal())
}

func TestReviewOfFilteredCases(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		for i := range 6 {
			s.add(turnedAway(flaw(i, 5, 79, "Tidepool", "Text."), "the flaw is in a web page"))
		}
		triager := s.signIn(cases.Triager, false)
		triager.get("/filtered").want(http.StatusOK, "the flaw is in a web page", "Overturn rate</small><b>–")
		triager.do("uphold", s.handles("D-1", "D-2", "D-3")).want(http.StatusOK)
		triager.do("reopen", s.handles("D-4"), "back", "/filtered").want(http.StatusOK, "Overturn rate</small><b>25%")
		triager.do("uphold", s.handles("D-4")).want(http.StatusBadRequest)

		drawn := map[string]bool{}
		for range 40 {
			audit, err := s.desk.Audit(t.Context(), operator, 1)
			s.check(err)
			drawn[audit.Sample[0].ID.String()] = true
		}
		if len(drawn) != 2 || !drawn["D-5"] || !drawn["D-6"] {
			t.Errorf("the samples had %v, want both unreviewed cases and no other", drawn)
		}
		triager.do("undo", s.handles("D-4"), "back", "/filtered").want(http.StatusOK, "Overturn rate</small><b>0%")
	})
}

func TestOverviewFollowsTheLog(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		overview := func() *desk.Overview {
			o, err := s.desk.Overview(t.Context(), operator)
			s.check(err)
			return o
		}
		s.at(-10 * day)
		refs := s.addFlaws(6)
		overview()
		for i, ago := range []time.Duration{9 * day, 8 * day, 3 * day} {
			s.at(-ago)
			s.must(s.desk.Decide(t.Context(), operator, refs[i:i+1], "in"))
		}
		s.must(s.desk.Note(t.Context(), operator, refs[3], "a note is no response"))
		s.at(0)
		overview()
		s.update(func(tx *ledger.Tx) error { return tx.Merge(t.Context(), s.fileIn(tx, refs[4]), s.fileIn(tx, refs[5])) })

		o := overview()
		for ago, want := range map[int]int{11: 0, 10: 5, 9: 4, 4: 3, 0: o.Tally.Count("", cases.Open)} {
			if got := o.Backlog[len(o.Backlog)-1-ago].Count; got != want {
				t.Errorf("%d days ago the backlog was %d, want %d", ago, got, want)
			}
		}
		if o.Response.Count != 3 || o.Response.Median.Round(time.Hour) != 2*day {
			t.Errorf("the responses are %+v, want 3 with a median of two days", o.Response)
		}
	})
}

func TestThePublicOverviewCountsWhatIsPublicNow(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.at(-2 * day)
		refs := s.addFlaws(3)
		s.at(0)
		s.check(errorOf(s.desk.Overview(t.Context(), operator))) // which reads the log while all are public
		for _, step := range []struct {
			confidential bool
			want         int
		}{{true, 2}, {false, 3}} {
			s.update(func(tx *ledger.Tx) error {
				c := s.fileIn(tx, refs[0])
				c.Confidential = step.confidential
				return tx.Save(t.Context(), c, cases.Logged(cases.EventChanged, "its stage"))
			})
			o, err := s.desk.Overview(t.Context(), desk.Person{PublicOnly: true})
			s.check(err)
			if got := o.Backlog[len(o.Backlog)-2].Count; got != step.want {
				t.Errorf("with confidential %t, yesterday's backlog is %d, want %d", step.confidential, got, step.want)
			}
		}
	})
}

func TestRelatedCases(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	s.add(
		flaw(1, 5, 78, "Quarry first", "The fix for CVE-2099-2 and CVE-2099-77 fell short."),
		flaw(2, 5, 20, "Named", "Text."), flaw(3, 5, 20, "Naming", "See CVE-2099-1."),
		flaw(4, 5, 20, "Quarry second", "Text."), flaw(5, 5, 78, "Weak", "Text."), flaw(6, 5, 20, "Unrelated", "Text."),
	)
	related, err := s.desk.Related(t.Context(), operator, s.file("D-1").Case)
	s.check(err)
	var got []string
	for _, r := range related {
		got = append(got, r.Case.ID.String()+" "+r.Why)
	}
	if want := "D-2 named here, D-3 names this case, D-4 same product, D-5 same weakness"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestInboxReadsItsAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	s.addFlaws(51)
	s.add(turnedAway(flaw(99, 5, 79, "Tidepool", "Text."), "a page"))
	viewer := s.signIn(cases.Viewer, false)
	viewer.get("/?page=2").want(http.StatusOK, "51–51 of 51", `rel="prev"`).lacks(`rel="next"`)
	viewer.get("/?page=9").want(http.StatusOK, "ends before this page", `href="/?page=2"`)
	viewer.get("/?page=99999999999999999999").want(http.StatusOK)
	viewer.get("/?q=state:filtered").want(http.StatusOK, "Tidepool", `href="/?state=open"`)
	viewer.get("/?state=ALL&kind=CVE").want(http.StatusOK, "1–50 of 52")
	viewer.get("/?q=tidepool").want(http.StatusOK, "No open case matches", "Search every state")
	viewer.get("/?q=severity:grave").want(http.StatusBadRequest, "cannot be read", `value="severity:grave"`)
	viewer.get("/cases/D-51?at=3").want(http.StatusOK, `href="/cases/D-50?at=49" rel="prev"`).lacks(`rel="next"`)
	viewer.get("/cases/D-1?at=-5&state=nonsense").want(http.StatusOK)
}

func TestOtherAnswersToAnIssue(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	repo, ref := s.addIssue("It crashes", "On start.", "Which version?")
	triager, shown := s.signIn(cases.Triager, true), s.handles(ref)

	triager.do("approve", shown, "text", " ").want(http.StatusBadRequest, "empty")
	repo.AddComment(1, githubtest.Comment{Author: "reporter", Body: "It is version 2."})
	triager.do("approve", shown, "text", "My edit", "back", "/cases/D-1").want(http.StatusBadRequest, "new comment", "My edit", "It is version 2.")
	triager.do("reply", shown, "text", "Thanks.").want(http.StatusConflict)
	if n := len(repo.Comments(1)); n != 1 {
		t.Fatalf("GitHub has %d comments, want only the reporter's", n)
	}
	triager.do("reply", s.handles(ref), "text", "Thanks.").want(http.StatusOK, "1 sent")
	triager.do("override", s.handles(ref), "class", "close").want(http.StatusOK, "sent")
	s.wantState(cases.Closed, ref)
}

func TestPacketsAreViewedAndDownloaded(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	granted := s.signIn(cases.Viewer, true)
	granted.get("/packets").want(http.StatusOK, "no findings")
	s.add(sampleFinding())

	links := regexp.MustCompile(`href="(/packets/[^"]+)"`).FindAllStringSubmatch(granted.get("/packets").body+granted.get("/cases/D-1").body, -1)
	if len(links) < 6 {
		t.Fatalf("the pages have %d links to packets", len(links))
	}
	for _, link := range links {
		path := html.UnescapeString(link[1])
		got := granted.get(path).want(http.StatusOK)
		if strings.Contains(got.body, "plugin/load.go") == strings.Contains(path, "executive") {
			t.Errorf("%s is the wrong cut", path)
		}
		if saved := strings.HasPrefix(got.header.Get("Content-Disposition"), "attachment"); saved != strings.Contains(path, "download") {
			t.Errorf("%s is saved: %t", path, saved)
		}
		s.signIn(cases.Admin, false).get(path).want(http.StatusForbidden)
	}
	granted.get("/packets/docx").want(http.StatusBadRequest)
	granted.get("/packets/html?cut=exec").want(http.StatusBadRequest)
}

func TestAReminderIsDraftedForApproval(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	byHand := sampleDisclosure("by-mail", "orchard", "Sent by mail", 40, cases.NeedNudge)
	byHand.Disclosure.ByHand, byHand.Disclosure.GHSA, byHand.Disclosure.Contact = true, "", "security@example.org"
	s.add(sampleDisclosure("GHSA-2222-3333-4444", "orchard/parser", "Sent through GitHub", 40, cases.NeedNudge), byHand)
	triager := s.signIn(cases.Triager, true)
	triager.get("/overview").want(http.StatusOK, "orchard/parser", "deadline in 50 days")
	triager.get("/cases/D-1").want(http.StatusOK, "Draft a reminder", "accepted the report")
	triager.do("remind", s.handles("D-1"), "back", "/cases/D-1").want(http.StatusOK, "Drafted reply", "Approve and send")
	triager.get("/cases/D-2").want(http.StatusOK, "send it to security@example.org yourself", "I am following up").lacks("/do/remind")
	triager.do("remind", s.handles("D-2"), "back", "/cases/D-2").want(http.StatusBadRequest, "cannot post there")
	if writes := s.hub.Writes(); len(writes) > 0 {
		t.Errorf("sent without approval: %v", writes)
	}
}

func TestWhatHappenedToADisclosureIsRecordedInItsFile(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	added, err := s.desk.AddDisclosureByHand(t.Context(), operator, disclosure.HandReport{Project: "orchard", Contact: "security@example.org", Sent: s.now().Add(-60 * day)})
	s.check(err)
	s.wantState(cases.Open, "D-1")
	triager, stale := s.signIn(cases.Triager, true), s.handles("D-1")
	triager.do("record", s.handles("D-1"), "replied", "soon").want(http.StatusBadRequest, "as a date")
	triager.do("record", s.handles("D-1"), "replied", "yesterday", "deadline", "2099-01-31", "stage", "draft", "back", "/cases/D-1").
		want(http.StatusOK, "The maintainers replied", "2099-01-31 23:59 UTC", "Accepted")
	triager.do("record", stale, "stage", "closed").want(http.StatusConflict)
	content, err := os.ReadFile(filepath.Join(s.desk.Workspace().Disclosures.Folder, added.File))
	if err != nil || !strings.Contains(string(content), "state: draft") {
		t.Errorf("the file has %q: %v", content, err)
	}
	triager.get("/cases/D-1/timeline.md").want(http.StatusOK, "## Timeline: orchard", "| The maintainers replied |")
	s.signIn(cases.Admin, false).get("/cases/D-1/timeline.md").want(http.StatusNotFound)
}

func TestADisclosureIsShownInItsZone(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings+"disclosures: {timezone: Asia/Tokyo}\n", nil)
	_, err := s.desk.AddDisclosureByHand(t.Context(), operator, disclosure.HandReport{Project: "orchard", Contact: "security@example.org", Sent: s.now().Add(-60 * day)})
	s.check(err)
	triager := s.signIn(cases.Triager, true)
	triager.do("record", s.handles("D-1"), "deadline", "2099-01-31", "back", "/cases/D-1").want(http.StatusOK, "2099-01-31 23:59 JST").lacks(" UTC")
	triager.get("/overview").want(http.StatusOK, "2099-01-31 23:59 JST").lacks("14:59 UTC")
}

func TestAJustificationReachesTheExport(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	refs, triager := s.addFlaws(1), s.signIn(cases.Triager, false)
	const vex = "/export?q=&state=all&kind=&format=openvex"
	triager.get("/cases/D-1").want(http.StatusOK).lacks("/do/justify")
	triager.do("decide", s.handles(refs...), "outcome", "out", "out", "not shipped", "back", "/cases/D-1").want(http.StatusOK, "/do/justify")
	triager.get(vex).want(http.StatusBadRequest, "<h1>", "without a justification: 1")
	triager.do("justify", s.handles(refs...), "ground", "component_not_present", "text", "We ship <no> tools.", "back", "/cases/D-1").
		want(http.StatusOK, "Not affected: component not present", "We ship &lt;no&gt; tools.")
	triager.get(vex).want(http.StatusOK, `"status": "not_affected"`, `"impact_statement": "We ship <no> tools."`)
	triager.get(vex + "&confidential=true").want(http.StatusForbidden)
	triager.do("justify", s.handles(refs...), "ground", "none", "back", "/cases/D-1").want(http.StatusOK, "justification withdrawn").lacks("Not affected:")
}

func TestAReportHasItsBriefAndItsActions(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	s.addHistory("Fix a buffer overflow")
	s.add(sampleReport(), flaw(1, 5, 78, "No report", "Text."))
	triager := s.signIn(cases.Triager, true)
	triager.get("/cases/D-1").want(http.StatusOK, `href="/cases/D-1/brief"`, "Accept the report")
	triager.get("/cases/D-1/brief").want(http.StatusOK, "claim confirmed", "memcpy(out, in, len)", "Before publication")
	triager.get("/cases/D-2/brief").want(http.StatusNotFound)
	s.signIn(cases.Admin, false).get("/cases/D-1/brief").want(http.StatusNotFound)

	triager.do("embargo", s.handles("D-1"), "embargo", "2099-01-01", "back", "/cases/D-1").want(http.StatusOK, "2099-01-01 23:59 UTC")
	triager.do("responded", s.handles("D-1"), "back", "/cases/D-1").want(http.StatusOK, "<dt>Answered")
	triager.do("propose", s.handles("D-1"), "proposal", "comment").want(http.StatusBadRequest)
	triager.do("propose", s.handles("D-1"), "proposal", "update-advisory", "cwes", "traversal").want(http.StatusBadRequest, "not a weakness")
	triager.do("propose", s.handles("D-1"), "proposal", "update-advisory", "patched", " 1.4.1", "severity", "low", "cwes", "22, CWE-78", "back", "/cases/D-1").
		want(http.StatusOK, "patched 1.4.1, severity low, weakness CWE-22, CWE-78, credit reporter")
	triager.do("propose", s.handles("D-1"), "proposal", "accept-report", "back", "/cases/D-1").want(http.StatusOK, "Will send: accept-report")
	if writes := s.hub.Writes(); len(writes) > 0 {
		t.Errorf("sent without approval: %v", writes)
	}
}

func TestLeadsAndFindingsSayWhereToLook(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	scanned := sampleFinding()
	scanned.Finding.Tool, scanned.Finding.Constituents = "scanner", []string{"part/1"}
	scanned.Reasons[0].Text = "reported by scanner, at plugin/load.go:88"
	s.add(scanned, &cases.Case{
		Kind: cases.KindLead, Ref: "guard-1", State: cases.Open, Confidential: true, Title: "A guard was removed",
		Lead: &cases.Lead{Type: cases.GuardRemoved, Fix: "0123456789abcdef", Path: "header.c", Line: 5, Function: "read_header"},
	})
	viewer := s.signIn(cases.Viewer, true)
	viewer.get("/").want(http.StatusOK, ">plugin/load.go:88 · reported by scanner<")
	viewer.get("/cases/D-1").want(http.StatusOK, `href="/cases/part%2F1"`)
	viewer.get("/cases/D-2").want(http.StatusOK, "header.c:5", "in read_header", ">0123456789<")
}
