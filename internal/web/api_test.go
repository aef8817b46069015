package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/web/auth"
)

func TestTheContractListsExactlyTheRoutes(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	var routes []string
	for _, route := range s.server.Routes() {
		if strings.Contains(route.Pattern, " /api/") || strings.HasSuffix(route.Pattern, " /metrics") {
			routes = append(routes, route.Pattern)
		}
	}
	slices.Sort(routes)
	c := s.contract()
	if documented := c.operations(); !slices.Equal(routes, documented) {
		t.Fatalf("the routes are\n%q, and the document has\n%q", routes, documented)
	}
	for _, pattern := range routes {
		method, path := instance(auth.Route{Pattern: pattern})
		path = strings.TrimPrefix(path, "/api/v1")
		(&program{c, "guessed"}).call(method, path, "").want(http.StatusUnauthorized)
		if method == http.MethodPost {
			c.program(cases.Viewer, true).post(path, "{}").want(http.StatusForbidden)
		}
	}
}

func TestEveryOperationKeepsToTheContract(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, s *site) {
		s.furnish()
		c := s.contract()
		p := c.program(cases.Triager, true)
		readEverything(t, p)
		workOnAFlaw(p)
		workOnIssues(p)
		for _, operation := range c.operations() {
			if !c.met[operation] {
				t.Errorf("%s never succeeded", operation)
			}
		}
	})
}

func readEverything(t *testing.T, p *program) {
	t.Helper()
	const ok = http.StatusOK
	seen := map[cases.ID]bool{}
	for offset, more := 0, true; more; more = offset > 0 {
		page := decoded[cases.Listing](t, p.get(fmt.Sprintf("/cases?state=all&limit=30&offset=%d", offset)))
		for _, row := range page.Cases {
			if seen[row.ID] = true; row.ID > 65 {
				p.get("/cases/"+url.PathEscape(row.Ref)).want(ok, `"id":"`+row.ID.String())
			}
		}
		offset = page.NextOffset
	}
	p.get("/counts").want(ok, fmt.Sprintf(`"total":%d,`, len(seen)), `"issue":{"open":1}`)
	p.get("/cases?q=traversal+severity:high&kind=cve").want(ok, "CVE-2099-1002", `"total":1}`)
	p.get("/cases?q=nothing+like+this").want(ok, `{"cases":[],"total":0}`)
	p.get("/outbox?limit=1&offset=1").want(ok, "may not write", `"total":2`).lacks("Which version")
	p.get("/outbox?offset=9").want(ok, `"effects":[]`)
	p.get("/sources").want(ok, `"name":"nvd"`)
	p.get("/scope?cwe=CWE-78&cwe=20&description=The+tool+passes+its+argument+to+a+shell,+which+allows+command+injection.").want(ok, `"candidate":true`)
	for _, format := range []string{"markdown", "html", "sarif", "csv", "json"} {
		p.get("/packets/"+format).want(ok, "loader trusts")
	}
	p.get("/packets/patch").want(ok, "root.Create")
	p.get("/export").want(ok, "Quarry").lacks("loader trusts")
	p.get("/export?q=nothing+like+this").want(ok)
	p.get("/export?format=csv&confidential=true").want(ok, "id,kind,", "loader trusts")
	p.get("/openapi.json").want(ok)
	p.get("/metrics").want(ok, "\ndocket_cases{kind=\"finding\",state=\"open\"} 1\n", "\ndocket_cases_overdue 1\n",
		"\ndocket_effects{state=\"failed\"} 1\n", "\ndocket_source_failing{source=\"nvd\"} 0\n").lacks("Quarry")
}

func workOnAFlaw(p *program) {
	const ok, flaw = http.StatusOK, "/cases/CVE-2099-1003"
	p.post(flaw+"/note", `{"text": "Only on Windows.", "version": 1}`).want(ok, `"version":2`)
	p.post(flaw+"/assign", `{"owner": "me"}`).want(ok, `"owner":"script"`)
	p.post(flaw+"/due", `{"due": "2999-01-01T09:00:00Z"}`).want(ok, `"due":"2999-01-01T09:00:00Z"`)
	p.post(flaw+"/justify", `{"ground": "component_not_present"}`).want(http.StatusBadRequest, "decide that first")
	p.post(flaw+"/decide", `{"disposition": "out not shipped"}`).want(ok, "out-of-scope-because-not shipped")
	p.get("/export?format=openvex&q=Harbor").want(http.StatusBadRequest, "without a justification: 1")
	p.post(flaw+"/justify", `{"ground": "component_not_present", "impact": "It is not linked."}`).want(ok)
	p.get("/export?format=openvex&q=Harbor").want(ok, `"not_affected"`, "It is not linked.", "pkg:github/acme/gateway")
	p.get(flaw).want(ok, `"actor":"script","type":"decided"`, "Only on Windows.", `"ground":"component_not_present"`)
	p.post(flaw+"/reopen", "").want(ok, `"state":"open"`)
	p.post("/decisions", `{"disposition": "fixed", "cases": [{"id": "CVE-2099-1003"}, {"id": "CVE-2099-1005", "version": 1}]}`).want(ok)
	p.site.wantState(cases.Closed, "CVE-2099-1003", "CVE-2099-1005")
}

func workOnIssues(p *program) {
	const ok, issue = http.StatusOK, "/cases/acme%2Fgateway%231"
	s := p.site
	draft := func(key string) string {
		e := &cases.Effect{Key: key, Case: s.file("acme/gateway#1").ID, Action: cases.Action{Type: cases.ActionComment, Target: "acme/gateway#1", Text: key}}
		s.update(func(tx *ledger.Tx) error { return tx.Propose(s.t.Context(), e) })
		return e.ID.String()
	}
	p.post(issue+"/approve", `{"text": "Which release?"}`).want(ok, `"state":"sent"`, "Which release?")
	p.post(issue+"/reply", `{"text": "And which route?"}`).want(ok, `"state":"sent"`)
	p.post("/outbox/"+draft("second")+"/discard", "").want(ok, `"state":"discarded"`)
	p.post("/outbox/"+draft("third")+"/send", "").want(ok, `"state":"sent"`)
	draft("fourth")
	p.post(issue+"/reject", "").want(ok)
	p.get("/outbox").want(ok).lacks("fourth")
	p.post(issue+"/override", `{"action": "close", "text": "It is on purpose."}`).want(ok, `"state":"closed"`)
}

func TestAStaleVersionChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	_, issue := s.addIssue("It crashes", "On start.", "Which version?")
	flaw, p, before := s.addFlaws(1)[0], s.contract().program(cases.Triager, false), s.file(issue)
	for action, fields := range map[string]string{
		"decide": `,"disposition":"fixed"`, "reopen": "", "justify": `,"ground":"none"`, "note": `,"text":"a"`, "assign": `,"owner":"me"`,
		"due": `,"due":"3d"`, "approve": "", "override": `,"action":"close"`, "reject": "", "reply": `,"text":"a"`,
	} {
		for _, version := range []int{0, before.Version - 1, before.Version + 1} {
			p.post("/cases/"+url.PathEscape(issue)+"/"+action, fmt.Sprintf(`{"version":%d%s}`, version, fields)).want(http.StatusConflict, "has changed")
		}
	}
	p.post("/decisions", `{"disposition":"fixed","cases":[{"id":"`+flaw+`","version":1},{"id":"D-1","version":1}]}`).want(http.StatusConflict)
	s.wantState(cases.Open, flaw, issue)
	if after := s.file(issue); after.Version != before.Version || after.Draft() == nil {
		t.Errorf("the case moved on: %+v", after.Log)
	}
}

func TestTheAPIRefusesBadInput(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	s.addFlaws(1)
	s.add(sampleFinding())
	p := s.contract().program(cases.Admin, false)
	for path, want := range map[string]string{
		"/cases?stat=closed": "no parameter here", "/cases?state=shut": "shut", "/cases?limit=501": "from 1 to 500", "/cases?limit=0": "from 1 to 500",
		"/cases?offset=-1": "offset", "/cases?q=%zz": "cannot be read", "/scope": "is empty", "/scope?description=a&cwe=b": "CWE-78",
		"/export?format=xml": "not a format", "/export?confidential=maybe": "true or false", "/export?format=openvex&product=a+b": "package URL",
	} {
		if got := p.get(path).want(http.StatusBadRequest, want); got.header.Get("Content-Disposition") != "" {
			t.Errorf("%s offers its error as a file", path)
		}
	}
	for body, want := range map[string]string{
		"": "not a disposition", "{": "not JSON", "[]": "wrong type", `{"extra": 1}`: "unknown field", `{"version": "1"}`: "/version",
		`{"disposition": "fixed", "disposition": "in"}`: "duplicate", `{"disposition": "defer 2001-01-01"}`: "not in the future",
	} {
		p.post("/cases/D-1/decide", body).want(http.StatusBadRequest, want)
	}
	p.post("/cases/D-1/assign", "{}").want(http.StatusBadRequest, "none")
	p.post("/decisions", `{"disposition": "fixed"}`).want(http.StatusBadRequest, "from 1 to 500")
	p.post("/cases/D-1/note", `{"text": "`+strings.Repeat("x", auth.MaxBody)+`"}`).want(http.StatusRequestEntityTooLarge)
	s.wantState(cases.Open, "D-1")

	p.get("/cases/D-2").want(http.StatusNotFound)
	p.post("/cases/D-2/note", `{"text": "a", "version": 7}`).want(http.StatusNotFound)
	p.get("/export?confidential=true").want(http.StatusForbidden)
	p.get("/packets/json").want(http.StatusForbidden)
	p.get("/metrics").want(http.StatusOK, `docket_cases{kind="finding",state="open"} 0`)
}

func TestASourcesNameStaysALabel(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	s.update(func(tx *ledger.Tx) error {
		return tx.RecordReading(t.Context(), cases.Reading{Source: "a\\\"} 1\nforged 2", Error: "it is gone"})
	})
	s.contract().program(cases.Viewer, true).get("/metrics").
		want(http.StatusOK, `docket_source_failing{source="a\\\"} 1\nforged 2"} 1`, `forged 2"} 0`).lacks("\nforged", "it is gone")
}
