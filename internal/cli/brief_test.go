package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/github/githubtest"
)

// A shownBrief is the brief in the JSON of "show".
type shownBrief struct {
	cases.Brief
	Precedents []cases.Precedent `json:"precedents"`
}

func (p project) brief(name string) *shownBrief {
	p.t.Helper()
	type shown struct {
		Brief *shownBrief `json:"brief"`
	}
	return decodeLines[shown](p.t, p.run(0, "show", name, "--json").stdout)[0].Brief
}

func (b *shownBrief) wantClaim(t *testing.T, text string, want cases.ClaimStatus) {
	t.Helper()
	if !slices.ContainsFunc(b.Claims, func(c cases.Claim) bool { return strings.Contains(c.Text, text) && c.Status == want }) {
		t.Errorf("no claim about %s is %s: %+v", text, want, b.Claims)
	}
}

func TestBriefOnAFindingIsAtItsOwnCommit(t *testing.T) {
	p := newProject(t)
	p.git("rm", "-q", "archive/unpack.go")
	p.release("v2.0.0", "main.go", "package main\n")
	p.write("workspace/findings/zip.json", `{"id": "zip-slip", "title": "Zip entries escape", "severity": "HIGH", "discovery_commit": "v1.0.0",
		"code_paths": ["archive/unpack.go:6", "archive/unpack.go:600"], "description": "The function unpackEntry() joins a name unchecked."}`)
	p.run(0, "run")

	b := p.brief("zip-slip")
	b.wantClaim(t, "archive/unpack.go:6", cases.ClaimConfirmed)
	b.wantClaim(t, "unpackEntry", cases.ClaimConfirmed)
	b.wantClaim(t, "archive/unpack.go:600", cases.ClaimContradicted)
	if b.Revision.Name != "v1.0.0" || len(b.Missing) > 0 || b.Reply != "" {
		t.Errorf("the brief is at %s, and asks a scanner for %v: %q", b.Revision.Name, b.Missing, b.Reply)
	}
}

func TestBriefOnAnIssueChecksItsAuthorAndKeepsReportsIn(t *testing.T) {
	p := newProject(t)
	p.write("docket.yml", reportsConfig+"intake: {repos: [acme/gateway]}\n")
	report := p.receive("Zip entries escape", unpackReport)
	p.repo.AddIssue(githubtest.Issue{Title: "Path traversal with zip entries", Body: "A zip entry can escape in gateway 1.1.0.", Author: "user"})
	p.repo.AddIssue(githubtest.Issue{Title: "Typo", Body: "See `unpackEntry()`.", Author: "user"})
	p.repo.AddComment(1, githubtest.Comment{Author: "user", Body: "It is `unpackEntry()` in archive/unpack.go:6."})
	p.repo.AddComment(1, githubtest.Comment{Author: "bystander", Body: "Or `guessedName()`."})
	p.write("audit_1/threat-model.md", "# Threat model\n\n## 4. Attacker goals\n\n| ID | Goal | Actor |\n|---|---|---|\n"+
		"| AG-1 | Overwrite a file through `unpackEntry` in `archive/unpack.go:6` | A1 |\n")
	p.run(0, "run")

	b := p.brief("acme/gateway#1")
	b.wantClaim(t, "unpackEntry", cases.ClaimConfirmed)
	wantNoText(t, fmt.Sprint(b.Claims), "guessedName")
	if b.Revision.Name != "v1.1.0" || !slices.Contains(b.Missing, cases.NoReproducer) {
		t.Errorf("the brief is at %s, and lacks %v", b.Revision.Name, b.Missing)
	}
	if len(b.Precedents) == 0 || b.Precedents[0].Ref != report || len(b.Scope.Goals) != 1 {
		t.Errorf("the precedents are %+v, and the goals %+v", b.Precedents, b.Scope.Goals)
	}
	if b := p.brief("acme/gateway#2"); b != nil {
		t.Errorf("an ordinary issue has the brief %+v", b)
	}

	p.env["CI"] = "true"
	wantNoText(t, p.run(0, "show", "acme/gateway#1", "--json").stdout, report, "Overwrite a file")
}

func TestDoctorNamesNoFindingInCI(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("workspace/findings/"+privateMarker+".json", "{")
	o.run(1, "run")
	wantText(t, o.run(0, "doctor").stdout, privateMarker)
	o.env["CI"] = "true"
	out := o.run(0, "doctor").stdout
	wantText(t, out, "source workspace")
	wantNoText(t, out, privateMarker)
}
