package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/notify"
)

const (
	pendingFolder = "memory/pending-disclosures/"
	flawDetail    = "traversal-in-upload"
	hookChannel   = "notify:\n  channels:\n    team: {webhook_env: HOOK_URL, secret_env: HOOK_SECRET}\n"
	oneDay        = 24 * time.Hour
)

// A research is a researcher's office, with a GitHub and a channel that listens.
type research struct {
	*office
	hub  *githubtest.Server
	repo *githubtest.Repo

	mu       sync.Mutex
	messages []string
	deaf     bool
}

func newResearch(t *testing.T, config string) *research {
	t.Helper()
	return researchAt(t, newOffice(t, config))
}

func researchAt(t *testing.T, o *office) *research {
	t.Helper()
	r := &research{office: o, hub: githubtest.New(t)}
	r.repo = r.hub.AddRepo("acme/gateway")
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.deaf || req.Header.Get(notify.SignatureHeader) != notify.Sign("hook-secret", body) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.messages = append(r.messages, string(body))
	}))
	t.Cleanup(hook.Close)
	o.env["GITHUB_API_URL"], o.env["GH_GLOBAL"] = r.hub.URL, r.hub.AddUser("reporter")
	o.env["HOOK_URL"], o.env["HOOK_SECRET"] = hook.URL+"/private-path", "hook-secret"
	return r
}

func (r *research) setDeaf(deaf bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deaf = deaf
}

// heard requires so many messages since it was last called, and returns them.
func (r *research) heard(want int) string {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	got := r.messages
	if r.messages = nil; len(got) != want {
		r.t.Fatalf("the channel got %d messages, want %d: %q", len(got), want, got)
	}
	return strings.Join(got, "\n")
}

// sent adds a report of some age to GitHub, and its file to the folder.
func (r *research) sent(file, inFile string, onGitHub github.AdvisoryState, age time.Duration) string {
	created := time.Now().Add(-age).UTC()
	id := r.repo.AddAdvisory(githubtest.Advisory{Author: "reporter", Reported: true, State: onGitHub, Summary: flawDetail, Created: created}).ID
	r.write(pendingFolder+file, fmt.Sprintf("---\nrepo: acme/gateway\nghsa: %s\nchannel: pvr\nstate: %s   # kept\nsubmitted_at: %s\nseverity: high\n"+
		"patch_branch: https://example.org/tree/%s\n---\nstate: triage\n%[4]s\n", id, inFile, created.Format(time.RFC3339), flawDetail))
	return id
}

func (r *research) move(id string, state github.AdvisoryState, cve string) {
	r.repo.EditAdvisory(id, func(a *githubtest.Advisory) { a.State, a.CVE = state, cve })
}

func (r *research) forgetLedger() {
	if err := os.RemoveAll(filepath.Join(r.dir, ".docket")); err != nil {
		r.t.Fatal(err)
	}
}

func (r *research) dailyLog() string {
	return r.read("memory/logs/" + time.Now().Add(r.ahead).UTC().Format(time.DateOnly) + ".md")
}

// wantQuietDay requires a run to tell nobody, and to make so many requests, all answered 304.
func (r *research) wantQuietDay(want int) {
	r.t.Helper()
	r.hub.ClearRequests()
	r.run(0, "run")
	r.heard(0)
	requests := r.hub.Requests()
	if len(requests) != want || slices.ContainsFunc(requests, func(q githubtest.Request) bool { return q.Status != http.StatusNotModified }) {
		r.t.Errorf("a quiet day made these requests: %v", requests)
	}
}

func TestDisclosuresCoverEveryPairOfStates(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, hookChannel, func(t *testing.T, o *office) {
		r := researchAt(t, o)
		states := []string{"triage", "draft", "published", "closed", "withdrawn"}
		for _, from := range states {
			for _, to := range states {
				r.sent(from+"-"+to+".md", from, github.AdvisoryState(to), oneDay)
			}
		}
		type line struct {
			File   string `json:"file"`
			State  string `json:"state"`
			Action string `json:"action"`
		}
		lines := decodeLines[line](t, r.run(0, "disclosures", "--json").stdout)
		if len(lines) != 26 {
			t.Fatalf("got %d lines, want 25 and a summary", len(lines))
		}
		for _, l := range lines[:25] {
			from, to, _ := strings.Cut(strings.TrimSuffix(l.File, ".md"), "-")
			if l.State != to || (l.Action == "") != (from == to) {
				t.Errorf("%s: state %q, action %q", l.File, l.State, l.Action)
			}
			folder := pendingFolder
			if slices.Index(states, to) > 1 {
				folder += "resolved/"
			}
			text := r.read(folder + l.File)
			wantText(t, text, "state: "+to+"   # kept\n", "---\nstate: triage\n")
			if strings.Contains(text, "resolved_at") != (folder != pendingFolder) || strings.Contains(text, "last_checked") != (from != to) {
				t.Errorf("%s has the wrong fields:\n%s", l.File, text)
			}
		}
		message := r.heard(1)
		wantText(t, message, "25 advisories in flight. 20 changed.", "triage → closed", "maintainer accepted")
		wantNoText(t, message, flawDetail)
		wantText(t, r.dailyLog(), "## PVR Triage Monitor", "**Checked:** 25 advisories", "**Notification:** sent", "- PVRT_OK")
		if open, waiting, closed := len(r.inbox("open")), len(r.inbox("waiting")), len(r.inbox("closed")); open != 4 || waiting != 11 || closed != 10 {
			t.Errorf("%d open, %d waiting, %d closed; want 4, 11 and 10", open, waiting, closed)
		}

		r.wantQuietDay(2*10 + 5)
	})
}

func TestDisclosuresKeepTheirStateThroughFailures(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		effect githubtest.Effect
		cause  string
		halts  bool
	}{
		"401":             {githubtest.Status(401), "unauthorized", true},
		"403":             {githubtest.Status(403), "forbidden", false},
		"single sign-on":  {githubtest.Respond(403, http.Header{"X-Github-Sso": {"required"}}, "{}"), "single sign-on", false},
		"404":             {githubtest.Status(404), "not found", false},
		"410":             {githubtest.Status(410), "gone", false},
		"primary limit":   {githubtest.PrimaryLimit(time.Hour), "rate limited", true},
		"secondary limit": {githubtest.SecondaryLimit(time.Hour), "rate limited", true},
		"429":             {githubtest.Respond(429, http.Header{"Retry-After": {"3000"}}, ""), "rate limited", true},
		"a login page":    {githubtest.Respond(200, nil, "<html>"), "unexpected answer", false},
		"a sixth state":   {githubtest.Respond(200, nil, `{"state":"parked"}`), "unknown state", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newResearch(t, hookChannel)
			r.sent("a.md", "draft", github.AdvisoryClosed, oneDay)
			r.sent("b.md", "triage", github.AdvisoryPublished, oneDay)
			before := r.read(pendingFolder+"a.md") + r.read(pendingFolder+"b.md")
			r.hub.Inject(githubtest.Fault{Effect: test.effect})
			wantText(t, r.run(1, "disclosures").stderr, test.cause)
			if after := r.read(pendingFolder+"a.md") + r.read(pendingFolder+"b.md"); after != before {
				t.Errorf("the files changed:\n%s", after)
			}
			if asked := len(r.hub.Requests()); (asked == 1) != test.halts {
				t.Errorf("made %d requests", asked)
			}
			r.wantRefs("closed")
			r.hub.ClearFaults()
			wantText(t, r.run(0, "disclosures").stdout, "draft → closed", "triage → published")
			r.wantRefs("open")
		})
	}
}

func TestDisclosureFromReportToCVE(t *testing.T) {
	t.Parallel()
	r := newResearch(t, hookChannel+"disclosures: {timezone: Asia/Tokyo}\n")
	r.write("aeon.yml", "skills: {other: {enabled: true}}\npvr_triage: { tracking_issue: \"reporter/notes#12\" }\n")
	r.env["AEON_PVR_TRACKING_ISSUE"] = "reporter/ignored#1"
	id := r.sent("a.md", "triage", github.AdvisoryTriage, 40*oneDay)
	r.write(pendingFolder+"resolved/a.md", "an older report")
	r.write(pendingFolder+"broken.md", "---\nrepo: [\n---\n")

	out := r.run(1, "disclosures")
	wantText(t, out.stdout, "AGED (>30d", "40d in triage. high.", "JST (UTC+09:00)", "patch: ")
	wantText(t, out.stderr, "broken.md:2")
	wantText(t, r.heard(1), id, "https://github.com/reporter/notes/issues/12")
	r.wantRefs("open", id)
	r.write(pendingFolder+"broken.md", "only notes")

	r.ahead = 6 * oneDay
	r.run(0, "run")
	r.heard(0)
	r.ahead = 7 * oneDay
	r.run(0, "run")
	r.heard(1)
	if writes := r.hub.Writes(); len(writes) > 0 {
		t.Fatalf("wrote without approval: %v", writes)
	}

	r.hub.Advance(r.ahead)
	wantText(t, r.run(0, "disclosures", "remind", id).stdout, "following up", "JST")
	r.hub.Inject(githubtest.Fault{Method: "POST", Times: 1, Effect: githubtest.DropReply()})
	r.run(0, "approve", id)
	r.run(0, "run")
	if comments := r.repo.AdvisoryComments(id); len(comments) != 1 || !strings.Contains(comments[0].Body, "following up") {
		t.Fatalf("the comments are %v", comments)
	}
	r.wantRefs("waiting", id)

	r.hub.Advance(time.Hour)
	r.repo.AddAdvisoryComment(id, githubtest.Comment{Author: "acme", Body: "confirmed: " + flawDetail})
	r.repo.Rename("acme/portal")
	r.run(0, "disclosures", strings.ToUpper(id))
	message := r.heard(1)
	wantText(t, message, "a maintainer replied", "renamed from acme/gateway")
	wantNoText(t, message, flawDetail)
	wantText(t, r.read(pendingFolder+"a.md"), "repo: acme/portal\n", "last_reply: ")
	wantText(t, r.run(0, "show", id).stdout, "acme spoke last")

	r.run(0, "decide", id, "defer", "20d")
	r.run(0, "run")
	r.wantRefs("deferred", id)

	r.move(id, github.AdvisoryPublished, "")
	wantText(t, r.run(0, "run").stdout, "triage → published")
	wantText(t, r.heard(1), "no CVE id yet")
	r.wantRefs("waiting", id)
	r.move(id, github.AdvisoryPublished, "CVE-2027-1001")
	r.run(0, "run")
	wantText(t, r.heard(1), "assigned CVE-2027-1001")
	r.wantRefs("closed", id)
	wantText(t, r.read(pendingFolder+"resolved/a.md"), "an older report")
	wantText(t, r.read(pendingFolder+"resolved/a-2.md"), "cve: CVE-2027-1001\n", "resolved_at: ")

	timeline := r.run(0, "disclosures", "timeline", id).stdout
	wantText(t, timeline, "| 0 | Reported privately", "| 47 | The reporter commented", "A maintainer commented", "was published", "CVE-2027-1001 was assigned", "notes/issues/12")
	wantNoText(t, timeline, flawDetail)
	wantText(t, r.run(0, "disclosures").stdout, "PVRT_SKIP")
	wantText(t, r.dailyLog(), "- PVRT_SKIP: no submitted PVRs on disk")
}

func TestDisclosuresOnARunnerWithoutALedger(t *testing.T) {
	t.Parallel()
	r := newResearch(t, hookChannel)
	r.env["CI"], r.env["GITHUB_STEP_SUMMARY"] = "true", filepath.Join(r.dir, "summary.md")
	ids := []string{r.sent("a.md", "triage", github.AdvisoryDraft, oneDay), r.sent("b.md", "triage", github.AdvisoryTriage, 85*oneDay)}
	r.repo.AddAdvisoryComment(ids[0], githubtest.Comment{Author: "acme", Body: "thanks"})
	job := func(status, messages int, args ...string) {
		t.Helper()
		r.forgetLedger()
		out := r.run(status, args...)
		wantNoText(t, out.stdout+out.stderr, append(ids, "acme", flawDetail, "private-path")...)
		r.heard(messages)
	}
	r.setDeaf(true)
	job(1, 0, "run")
	r.setDeaf(false)
	job(0, 1, "run", "--json")
	job(0, 0, "disclosures")
	r.ahead = 4 * oneDay
	job(0, 0, "disclosures", "--json")
	r.ahead = 6 * oneDay // the deadline has passed
	job(0, 1, "run")
	r.ahead = 12 * oneDay
	job(0, 0, "run")
	r.ahead = 13 * oneDay
	job(0, 1, "run")
	r.hub.Inject(githubtest.Fault{Effect: githubtest.Status(404)})
	job(1, 0, "run")
	r.hub.Revoke("reporter")
	r.hub.ClearFaults()
	job(1, 0, "disclosures")
	wantNoText(t, r.read("summary.md"), append(ids, "acme")...)
}

func TestDisclosuresInAnUntrustedWorkspace(t *testing.T) {
	t.Parallel()
	r := newResearch(t, "")
	delete(r.env, "DOCKET_CONFIG")
	r.sent("a.md", "triage", github.AdvisoryClosed, oneDay)
	outside := t.TempDir()
	for _, link := range []string{pendingFolder + "resolved", pendingFolder + "link.md", "memory/logs"} {
		if err := os.Symlink(outside, filepath.Join(r.dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	out := r.run(1, "disclosures")
	wantText(t, out.stdout+out.stderr, "triage → closed", "link.md: not a regular file", "move memory/pending-disclosures/a.md", "daily log")
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("wrote outside the workspace: %v", left)
	}
}

func TestDisclosuresInADryRunAndWithoutAFile(t *testing.T) {
	t.Parallel()
	r := newResearch(t, hookChannel)
	wantNoText(t, r.run(0, "run").stdout, "disclosures")
	id := r.sent("a.md", "triage", github.AdvisoryDraft, oneDay)
	wantText(t, r.run(0, "run", "--dry-run").stdout, "1 changed", "notify team")
	wantNoText(t, r.read(pendingFolder+"a.md"), "state: draft")
	r.heard(0)

	r.hub.Inject(githubtest.Fault{Path: "/repos/*/*/security-advisories/*/comments", Effect: githubtest.Status(404)})
	r.run(0, "run")
	r.hub.ClearRequests()
	r.run(0, "decide", id, "in")
	r.run(0, "run")
	if requests := r.hub.Requests(); len(requests) != 1 {
		t.Errorf("without a comments API, asked %v", requests)
	}
	r.wantRefs("waiting", id)
	if err := os.RemoveAll(filepath.Join(r.dir, "memory")); err != nil {
		t.Fatal(err)
	}
	wantText(t, r.run(0, "run").stdout, id)
	wantText(t, r.run(0, "show", id).stdout, "a.md is gone")
}

func TestAddDisclosures(t *testing.T) {
	t.Parallel()
	r := newResearch(t, "")
	created := time.Now().Add(-50 * oneDay).UTC()
	first := r.repo.AddAdvisory(githubtest.Advisory{Author: "reporter", Created: created, Summary: "first", Description: "---\ntext"}).ID
	second := r.repo.AddAdvisory(githubtest.Advisory{Author: "reporter", Summary: "second"}).ID
	r.repo.AddAdvisory(githubtest.Advisory{Author: "stranger", State: github.AdvisoryPublished})
	const page = "https://github.com/acme/gateway/security/advisories/"

	r.stdin = "\ufeff# my reports\r\n- " + page + first + "#advisory-comment-1\r\n\r\n" + page + "GHSA-2222-2222-xxxx\r\n"
	wantText(t, r.run(1, "disclosures", "add").stderr, "not found")
	wantText(t, r.read("disclosures/acme-gateway-"+first+".md"), "submitted_at: "+created.Format(time.RFC3339), "# first")
	wantText(t, r.read("disclosures/.gitignore"), "*")
	wantText(t, r.run(0, "disclosures", "add", "acme/gateway").stdout, "known  acme/gateway "+first, "added  acme/gateway "+second)
	r.run(2, "disclosures", "add", "nonsense")
	r.wantRefs("open", first)
	r.wantRefs("waiting", second)

	r.run(0, "disclosures", "add", "lib widget", "--contact", "security@example.org", "--sent", created.Format("2 Jan 2006"))
	wantText(t, r.run(0, "disclosures").stdout, "lib widget D-3 — 50d in triage")
	wantText(t, r.run(0, "disclosures", "remind", "D-3").stderr, "security@example.org")
	wantText(t, r.run(0, "disclosures", "update", "D-3", "--replied", "yesterday", "--deadline", "2099-06-01T12:00+02:00").stdout, "2099-06-01 10:00 UTC")
	r.wantRefs("open", first)
	r.run(2, "disclosures", "update", first, "--state", "closed")
	r.run(0, "disclosures", "update", "D-3", "--state", "published")
	wantText(t, r.run(0, "disclosures", "timeline", "D-3").stdout, "The maintainers replied", "was published")
	if _, err := os.Stat(filepath.Join(r.dir, "memory")); err == nil {
		t.Error("a plain workspace got a memory folder")
	}
}

func TestSubmitDraft(t *testing.T) {
	t.Parallel()
	r := newResearch(t, hookChannel)
	const draft = "---\nrepo: acme/gateway\nseverity: High\ncwe: CWE-22\n---\n# Path traversal\n\n## Impact\nAny file is read.\n"
	r.write("notes/draft.md", draft)
	submit := func(status int, answer string) output {
		t.Helper()
		r.stdin = answer
		return r.run(status, "disclosures", "submit", "notes/draft.md")
	}
	wantText(t, submit(1, "y\n").stderr, "private reporting off", "watched as D-1")
	r.run(0, "run")
	r.heard(0)
	r.repo.SetPrivateReporting(true).SetReportTemplate("Impact", "Steps")
	r.run(0, "run")
	wantText(t, r.heard(1), "private reporting is on")

	wantText(t, submit(2, "").stderr, "Any file is read.", "[y/N]", "nothing was sent")
	if len(r.hub.Writes()) > 0 {
		t.Fatal("sent without a yes")
	}
	wantText(t, submit(1, "y\n").stderr, `needs a section "Steps"`)
	r.write("notes/draft.md", draft+"## Steps\nAsk for ../secret.\n")
	r.hub.Inject(githubtest.Fault{Method: "POST", Times: 1, Effect: githubtest.DropReply()})
	wantText(t, submit(0, "y\n").stdout, "sent as GHSA-", "D-1")
	wantText(t, submit(2, "y\n").stderr, "already submitted")
	r.run(0, "run")
	r.heard(0)

	elsewhere := newResearch(t, "")
	elsewhere.env = r.env
	elsewhere.write("draft.md", draft)
	elsewhere.run(0, "disclosures", "submit", "draft.md", "--yes")

	sent := r.repo.Advisories()
	if len(sent) != 1 || sent[0].Summary != "Path traversal" || sent[0].Severity != "high" || !slices.Equal(sent[0].CWEs, []string{"CWE-22"}) {
		t.Fatalf("GitHub has %+v", sent)
	}
	r.wantRefs("waiting", sent[0].ID)
	wantText(t, r.read("disclosures/acme-gateway-"+time.Now().UTC().Format(time.DateOnly)+".md"), "ghsa: "+sent[0].ID, "state: triage", "submitted_at: ")
}

func TestDoctorAndInitTryTheToken(t *testing.T) {
	t.Parallel()
	r := newResearch(t, "")
	r.sent("a.md", "triage", github.AdvisoryTriage, oneDay)
	wantText(t, r.run(0, "doctor").stdout, "can read the private reports that reporter has sent")
	for token, want := range map[string]string{
		"": "none is set", r.repo.AddActionsToken(): "a workflow's",
		r.hub.AddToken(githubtest.Token{Login: "reporter"}):                                  "fine-grained",
		r.hub.AddToken(githubtest.Token{Login: "reporter", Scopes: []string{"public_repo"}}): "lacks the repo scope",
	} {
		r.env["GH_GLOBAL"] = token
		wantText(t, r.run(0, "doctor").stdout, want, "settings/tokens/new")
		fresh := &office{t: t, dir: t.TempDir(), env: map[string]string{"HOME": t.TempDir(), "GITHUB_API_URL": r.hub.URL, "GH_TOKEN": token}}
		advice := "settings/tokens/new"
		if token == "" {
			advice = "docket doctor" // most first runs need no token
		}
		wantText(t, fresh.run(0, "init").stdout, want, advice)
	}
}

func TestClosingADisclosureWithdrawsItsReminder(t *testing.T) {
	r := newResearch(t, "")
	id := r.sent("silent.md", "triage", "triage", 40*day)
	r.run(0, "disclosures")
	wantText(t, r.run(0, "outbox").stdout, "following up")
	r.run(0, "decide", id, "invalid", "our mistake")
	r.run(0, "disclosures")
	wantNoText(t, r.run(0, "outbox").stdout, "following up")
}

func TestDisclosureDatesStayOnTheirDayInEveryZone(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"America/Los_Angeles", "Pacific/Auckland"} {
		o := newOffice(t, "disclosures: {timezone: "+zone+"}")
		o.run(0, "disclosures", "add", "libwidget", "--contact", "security@example.org", "--sent", "2026-02-01")
		o.write("disclosures/typed.md", "---\nrepo: libgadget\nchannel: email\nstate: triage\nsubmitted_at: 2026-02-01\n---\n")
		o.run(0, "disclosures")
		for _, id := range []string{"D-1", "D-2"} {
			o.run(0, "disclosures", "update", id, "--replied", "2026-02-10")
			wantText(t, o.run(0, "disclosures", "remind", id).stdout, "sent on 1 February 2026", "was on 10 February 2026")
			wantText(t, o.run(0, "show", id).stdout, "2026-02-01 00:00", "2026-02-10 00:00", "2026-05-02 00:00")
			wantNoText(t, o.run(0, "show", id).stdout+o.run(0, "inbox").stdout, " UTC")
			// The clocks change before the deadline.
			wantText(t, o.run(0, "disclosures", "timeline", id).stdout,
				"| 2026-02-01 00:00", "| 2026-02-10 00:00", "| 9 | The maintainers replied", "| 2026-05-02 00:00", "| 90 | Disclosure deadline")
		}
	}
}
