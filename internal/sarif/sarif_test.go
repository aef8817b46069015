package sarif_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"docket/internal/sarif"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

func TestExpectedCounts(t *testing.T) {
	dir := testkit.SharedData(t, "packet/sarif")
	table, err := os.ReadFile(filepath.Join(dir, "expected-counts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(bytes.NewReader(table))
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		t.Run(row[0], func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join(dir, row[0]))
			if err != nil {
				t.Fatal(err)
			}
			report, err := sarif.Read(bytes.NewReader(data), "")
			if err != nil {
				t.Fatal(err)
			}
			got := count(report)
			for i, column := range rows[0] {
				if n, counted := got[column]; counted && strconv.Itoa(n) != row[i] {
					t.Errorf("%s: %d, want %s", column, n, row[i])
				}
			}
			if failed := row[len(row)-2] != "0" || strings.Contains(row[len(row)-1], "results-"); failed != (got["failures"] > 0) {
				t.Errorf("%d failed scans, want any: %t", got["failures"], failed)
			}
		})
	}
}

func count(report *sarif.Report) map[string]int {
	counts := map[string]int{"runs": len(report.Scans)}
	for column := range strings.FieldsSeq("results live not_a_problem absent suppressed error warning note none CRITICAL HIGH MEDIUM LOW") {
		counts[column] = 0
	}
	for _, scan := range report.Scans {
		if scan.Failure != "" {
			counts["failures"]++
		}
		for _, r := range scan.Results {
			counts["results"]++
			counts[[]string{"live", "not_a_problem", "absent", "suppressed"}[r.Status]]++
			if r.Status == sarif.Live {
				counts[string(r.Level)]++
				counts[strings.ToUpper(r.Severity.String())]++
			}
		}
	}
	return counts
}

const scanWith = `{"version": "2.1.0", "runs": [{
	"tool": {
		"driver": {"name": "t", "globalMessageStrings": {"g": {"text": "global {0}"}}, "rules": [
			{"id": "A", "defaultConfiguration": {"level": "error"}, "properties": {"tags": ["external/cwe/cwe-079"]},
			 "messageStrings": {"m": {"text": "{{{0}}} in {1}"}}},
			{"id": "B", "defaultConfiguration": {"level": "note"}, "properties": {"security-severity": "9.1", "cwe": ["CWE-22"]}},
			{"id": "O", "defaultConfiguration": {"level": "note"}}]},
		"extensions": [{"name": "pack", "rules": [{"id": "X", "defaultConfiguration": {"level": "error"},
			"relationships": [{"target": {"id": "89", "toolComponent": {"name": "CWE"}}}]}]}]},
	"invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"id": "O"}, "configuration": {"level": "error"}}]}],
	"originalUriBaseIds": {"ROOT": {"uri": "file:///ci/repo"}, "SRC": {"uri": "src", "uriBaseId": "ROOT"},
		"P": {"uri": "p/", "uriBaseId": "Q"}, "Q": {"uriBaseId": "P"}},
	"artifacts": [{"location": {"uri": "listed.go"}}],
	"results": [%s]}]}`

func TestTraps(t *testing.T) {
	at := func(artifact string) string {
		return `"locations": [{"physicalLocation": {"artifactLocation": ` + artifact + `, "region": {"startLine": "3"}}}]`
	}
	for result, want := range map[string]string{
		`"ruleIndex": 0`:                                                  "A error high [CWE-79]",
		`"ruleId": "B", "ruleIndex": 0`:                                   "B note critical [CWE-22]",
		`"ruleId": "?", "ruleIndex": 1`:                                   "? note critical",
		`"ruleId": "X", "ruleIndex": 0`:                                   "X error high [CWE-89]",
		`"rule": {"index": 0, "toolComponent": {"index": 0}}`:             "X error",
		`"ruleId": "O"`:                                                   "O error",
		`"ruleIndex": 99`:                                                 " warning medium",
		`"ruleId": "B", "properties": {"security-severity": 4}`:           "note medium",
		`"ruleId": "A", "properties": {"security-severity": "undefined"}`: "error high",
		`"kind": "review", "level": "none"`:                               "none medium",
		`"kind": "pass"`:                                                  "status 1",
		`"baselineState": "absent"`:                                       "status 2",
		`"suppressions": [{"kind": "inSource"}]`:                          "status 3",
		`"suppressions": [{"kind": "external", "status": "underReview"}]`: "status 0",
		`"ruleId": "A", "message": {"id": "m", "arguments": ["{1}", 2]}`:  `"{{1}} in 2"`,
		`"message": {"id": "g", "arguments": ["x"]}`:                      `"global x"`,
		at(`{"uri": "a%20b.go", "uriBaseId": "SRC"}`):                     "{src/a b.go 3",
		at(`{"uri": "a.go", "uriBaseId": "%SRCROOT%"}`):                   "{a.go 3",
		at(`{"uri": "a.go", "uriBaseId": "P"}`):                           "{p/a.go 3",
		at(`{"index": 0}`):                                                "{listed.go 3",
		at(`{"uri": "file:///here/x/a.go"}`):                              "{x/a.go 3",
		`"level": 7, "ruleId": "A"`:                                       "A error",
	} {
		report, err := sarif.Read(strings.NewReader("\ufeff"+fmt.Sprintf(scanWith, "{"+result+"}")), "/here")
		if err != nil {
			t.Fatalf("%s: %v", result, err)
		}
		r := report.Scans[0].Results[0]
		if got := fmt.Sprintf("%s %s %s %v %q %v status %d", r.Rule, r.Level, r.Severity, r.CWEs, r.Message, r.Places, r.Status); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", result, got, want)
		}
	}
}

func TestOtherFormats(t *testing.T) {
	for _, content := range []string{"", "[]", `{"id": 1}`, `{"runs": [`, "{}\n{}"} {
		if _, err := sarif.Read(strings.NewReader(content), ""); !errors.Is(err, sarif.ErrNotSARIF) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestWriteReadsBack(t *testing.T) {
	const count = 25_001
	var out bytes.Buffer
	err := sarif.Write(&out, sarif.Export{Tool: "t", Count: count, Failures: []string{"cut short"}, Alert: func(i int) sarif.Alert {
		return sarif.Alert{ID: strconv.Itoa(i), Severity: vuln.Critical, Score: 8.5, Places: []sarif.Place{{Path: `C:\a b\c#.go`}}}
	}})
	if err != nil {
		t.Fatal(err)
	}
	report, err := sarif.Read(&out, "")
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Scans) != 2 || len(report.Scans[1].Results) != 1 || report.Scans[0].Category == report.Scans[1].Category {
		t.Fatalf("%d runs, want two of their own categories", len(report.Scans))
	}
	scan := report.Scans[1]
	if r := scan.Results[0]; r.Severity != vuln.Critical || r.Places[0] != (sarif.Place{Path: "a b/c#.go", Line: 1}) || scan.Failure == "" {
		t.Errorf("read back %+v", scan)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fmt.Sprintf(scanWith, `{"ruleIndex": 0, "message": {"id": "m"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "file:", "uriBaseId": "P"}}}]}`))
	f.Fuzz(func(t *testing.T, content string) {
		report, err := sarif.Read(strings.NewReader(content), "/here")
		if err != nil {
			return
		}
		for _, scan := range report.Scans {
			err := sarif.Write(io.Discard, sarif.Export{Count: len(scan.Results), Alert: func(i int) sarif.Alert {
				r := scan.Results[i]
				return sarif.Alert{ID: r.Rule, Message: r.Message, Severity: r.Severity, Places: r.Places}
			}})
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestWriteKeepsToGitHubsLimits(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		var out strings.Builder
		err := sarif.Write(&out, sarif.Export{Tool: "scan", Count: 25_001, Alert: func(i int) sarif.Alert {
			alert := sarif.Alert{ID: fmt.Sprint("F-", i), Title: "A flaw"}
			for cwe := vuln.CWE(1); i == 0 && cwe <= 20; cwe++ {
				alert.CWEs = append(alert.CWEs, cwe)
			}
			return alert
		}})
		first, _, _ := strings.Cut(out.String(), `"F-25000"`)
		if results, tags := strings.Count(first, `"ruleId"`), 1+strings.Count(first, "external/cwe/"); err != nil || results != 25_000 || tags != 20 {
			t.Errorf("the first run has %d results, and its first rule %d tags: %v", results, tags, err)
		}
	})
}
