package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// scanOf makes a scan from results written as "message line snippet".
func scanOf(at int, succeeded bool, results ...string) string {
	for i, result := range results {
		words := append(strings.Fields(result), "")
		extra := ""
		if words[0] == "hushed" {
			extra = `"suppressions": [{"kind": "inSource", "justification": "test data"}],`
		}
		results[i] = fmt.Sprintf(`{"ruleId": "R", %s "message": {"text": %q}, "partialFingerprints": {"f": "same"}, "locations": [{"physicalLocation":
			{"artifactLocation": {"uri": "a.go"}, "region": {"startLine": %s, "snippet": {"text": %q}}}}]}`, extra, words[0], words[1], words[2])
	}
	return fmt.Sprintf(`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}},
		"invocations": [{"executionSuccessful": %t, "processId": %d}], "results": [%s]}]}`, succeeded, at, strings.Join(results, ","))
}

func TestImportScans(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, "", func(t *testing.T, o *office) {
		scan := func(status int, content, want string) {
			t.Helper()
			wantText(t, o.run(status, "import", o.write("scan.sarif", content)).stdout, want)
		}
		first := scanOf(1, true, "alpha 1 a()", "twin 2", "twin 3", "hushed 4")
		scan(0, first, "4 findings: 3 new, 1 filtered")
		wantText(t, o.run(0, "inbox", "--state", "filtered", "--json").stdout, "suppressed in the scan", "test data")
		alpha := decodeLines[struct {
			ID string `json:"id"`
		}](t, o.run(0, "inbox", "alpha", "--json").stdout)[0].ID
		scan(0, first, "4 findings: 4 unchanged")

		// A result that moved is the same case. One that is absent stays open.
		scan(0, scanOf(2, true, "alpha 9 a()"), "1 finding: 1 changed; 2 from before not seen")
		scan(1, scanOf(3, false), "0 findings")
		wantText(t, o.run(1, "packet", "--output", "-").stdout, "INCOMPLETE INPUT", "not seen in 1 scan", "a.go:9")
		scan(0, scanOf(4, true), "3 from before not seen")
		wantText(t, o.run(0, "packet", "--output", "-").stdout, "3 findings: 3 unconfirmed", "not seen in 2 scans")

		// An old scan undoes no decision, but a new one that has the result back does.
		o.run(0, "decide", alpha, "fixed")
		scan(0, first, "4 unchanged")
		wantText(t, o.run(0, "packet", "--output", "-").stdout, "Decision: fixed, by maintainer")
		wantNoText(t, o.run(0, "packet", "scan.sarif", "--output", "-").stdout, "Decision: fixed")
		scan(0, scanOf(5, true, "alpha 9 a()"), "1 reopened")
	})
}

func TestWorkspaceCasesFollowTheReview(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	pass := func(fields, want string) {
		t.Helper()
		o.write("workspace/findings/a.json", `{"id": "finding-1", "title": "Overflow", "severity": "HIGH", `+fields+`}`)
		wantText(t, o.run(0, "run").stdout, want)
	}
	pass(`"status": "FALSE_POSITIVE"`, "1 finding: 1 filtered")
	pass(`"status": "VALID"`, "1 finding: 1 reopened")
	o.run(0, "decide", "finding-1", "invalid", "unreachable")
	pass(`"impact": "worse"`, "1 finding: 1 changed")
	pass(`"repro_status": "reproduced"`, "1 finding: 1 reopened")

	o.run(0, "decide", "finding-1", "risk", "30d")
	pass(`"repro_status": "reproduced", "priority": "MEDIUM"`, "1 finding: 1 changed")
	pass(`"repro_status": "reproduced", "priority": "CRITICAL"`, "1 finding: 1 reopened")

	// Another workspace may use so short an id for another bug.
	o.write("other/findings/a.json", `{"id": "finding-1", "title": "Injection"}`)
	wantText(t, o.run(0, "import", "other/findings").stdout, "1 finding: 1 new")
	if open := o.inbox("open"); len(open) != 2 || !open[0].Confidential {
		t.Errorf("open cases: %v", open)
	}
}

func TestFixedFindingReopensWhenALaterPassReproducesIt(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	pass := func(n int, status, snapshot, want string) {
		t.Helper()
		finding := fmt.Sprintf(`{"id": "finding-1", "title": "Overflow", "repro_status": %q, "repro_snapshot_id": %q}`, status, snapshot)
		o.write("workspace/findings/a.json", finding)
		o.write("workspace/.mantis_state.json", fmt.Sprintf(`{"pass_number": %d}`, n))
		wantText(t, o.run(0, "run").stdout, want)
		o.write(fmt.Sprintf("workspace/archive/findings_pass_%d/a.json", n), finding)
	}
	pass(1, "reproduced", "before", "1 new")
	o.run(0, "decide", "finding-1", "fixed")
	pass(2, "reproduced", "before", "1 changed")
	pass(3, "failed_to_reproduce", "after", "1 changed")
	pass(4, "reproduced", "after", "1 reopened")
	wantText(t, o.run(0, "show", "finding-1").stdout, "confirmed again in pass 4")
	o.run(0, "decide", "finding-1", "fixed")
	pass(5, "reproduced", "", "1 reopened")
}

func TestFindingsKeepTheirCasesUnderNamesInLatin1(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	for _, name := range []string{"caf\xe9", "caf\xe8"} {
		o.write("r\xe9vue/findings/"+name+".json", `{"title": "Overflow"}`)
	}
	wantText(t, o.run(0, "import", "r\xe9vue").stdout, "2 findings: 2 new")
	wantText(t, o.run(0, "import", "r\xe9vue").stdout, "2 findings: 2 unchanged")
}

func TestPacketTakesItsFormatFromTheOutputsName(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("scan.sarif", scanOf(1, true, "alpha 1"))
	const page, markdown = "<html", "# Security Review Packet"
	for name, want := range map[string]string{"a.html": page, "b.HTM": page, "c.sarif": `"runs"`, "d.txt": markdown, "e": markdown} {
		o.run(0, "packet", "scan.sarif", "--output", name)
		wantText(t, o.read(name), want)
	}
	o.run(0, "packet", "scan.sarif", "--output", "f.json", "--format", "sarif")
	wantText(t, o.read("f.json"), `"runs"`)
}

func TestFailedScanIsNeverClean(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	for _, content := range []string{scanOf(1, false), `{"version": "2.1.0", "runs": []}`, `{"runs": [{}]}`, `{"runs": [`} {
		o.run(1, "packet", o.write("scan.sarif", content))
		wantText(t, o.read("workspace/report/review_packet-latest.md"), "not a clean result", "**Failed:** scan.sarif")
	}
	o.run(0, "packet", o.write("scan.sarif", scanOf(1, true)))
}

func TestSecretThatAScannerQuotesIsNotKept(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("scan.sarif", strings.Replace(scanOf(1, true, "found:plainword 1 plainword"), "lint", "secret-finder", 1))
	o.run(0, "import", "scan.sarif")
	wantNoText(t, o.run(0, "show", "D-1", "--json").stdout+o.run(0, "packet", "scan.sarif", "--output", "-").stdout, "plainword")
}

func TestScanOfOnePartSaysNothingOfAnother(t *testing.T) {
	o := newOffice(t, "")
	scans := 0
	scan := func(name, folder string, results ...string) string {
		scans++
		return o.write(name, strings.ReplaceAll(scanOf(scans, true, results...), "a.go", folder+"/a.go"))
	}
	wantNoText(t, o.run(0, "import", scan("api.sarif", "api", "alpha 1 a()", "beta 2 b()"), scan("docs.sarif", "docs")).stdout, "not seen")
	wantNoText(t, o.run(0, "import", scan("web.sarif", "web", "gamma 1 c()")).stdout, "not seen")
	wantText(t, o.run(0, "import", scan("web.sarif", "web")).stdout, "; 1 from before not seen")
	wantText(t, o.run(0, "import", scan("api-later.sarif", "api", "alpha 1 a()")).stdout, "; 1 from before not seen")
	wantText(t, o.run(0, "import", scan("api-last.sarif", "api", "delta 1 d()")).stdout, "; 2 from before not seen")
}

func TestOnlyAnIDOf32CharactersHoldsAcrossWorkspaces(t *testing.T) {
	t.Parallel()
	for length, want := range map[int]int{31: 2, 32: 1} {
		o := newOffice(t, "")
		for _, folder := range []string{"here", "there"} {
			o.write(folder+"/findings/a.json", `{"id": "`+strings.Repeat("a", length)+`", "title": "Overflow"}`)
			o.run(0, "import", folder)
		}
		if got := len(o.inbox("all")); got != want {
			t.Errorf("an id of %d characters makes %d cases, want %d", length, got, want)
		}
	}
}
