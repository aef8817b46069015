package export_test

import (
	"encoding/csv"
	"errors"
	"iter"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"docket/internal/cases"
	"docket/internal/export"
	"docket/internal/testkit"
)

func now() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// flaw returns a case that is named for its ruling, or open without one.
func flaw(t *testing.T, ref, ruling string) *cases.Case {
	t.Helper()
	c := &cases.Case{ID: 1, Kind: cases.KindCVE, Ref: ref, State: cases.Open, Title: "private title", Body: "private body", Updated: now()}
	if ruling != "" {
		disposition, err := cases.ParseDisposition(ruling, now())
		check(t, err)
		c.Decide(disposition, "maintainer", now())
	}
	return c
}

func each(all ...*cases.Case) iter.Seq2[*cases.Case, error] {
	return func(yield func(*cases.Case, error) bool) {
		for _, c := range all {
			if !yield(c, nil) {
				return
			}
		}
	}
}

func write(t *testing.T, name string, all iter.Seq2[*cases.Case, error]) (string, export.Account, error) {
	t.Helper()
	format, err := export.ParseFormat(name)
	check(t, err)
	var out strings.Builder
	stored := func(yield func(cases.JSON, error) bool) {
		for c, failure := range all {
			doc, err := json.Marshal(c, jsontext.AllowInvalidUTF8(true))
			check(t, err)
			if !yield(doc, failure) {
				return
			}
		}
	}
	account, err := format.Write(&out, stored, export.Subject{Product: export.ProductOf("", "Tool gate@2"), Author: "Tool gate", Issued: now()})
	return out.String(), account, err
}

func everyStanding(t *testing.T) (document string, account export.Account) {
	t.Helper()
	justified := func(ref string) *cases.Case {
		c := flaw(t, ref, "out private clause")
		_, err := c.Justify(&cases.Justification{Ground: cases.Grounds()[0], Impact: "Not \"linked\".\n", By: "maintainer", At: now()}, "maintainer")
		check(t, err)
		return c
	}
	open, filtered, issue, byRule := flaw(t, "open", ""), flaw(t, "filtered", ""), flaw(t, "issue", "fixed"), flaw(t, "by a rule", "fixed")
	open.Aliases, filtered.State, issue.Kind, byRule.Decision.By = []string{"GHSA-2222-3333-4444"}, cases.Filtered, cases.KindIssue, cases.Docket
	reopened, redecided, proposed := justified("reopened"), justified("decided anew"), flaw(t, "proposed", "")
	reopened.Reopen(cases.Docket, "its record changed")
	redecided.Decide(cases.Disposition{Outcome: cases.OutOfScope, Clause: "another clause"}, "maintainer", now())
	proposed.Suggestion = &cases.Suggestion{Agent: true, Disposition: cases.Disposition{Outcome: cases.Fixed}}
	all := []*cases.Case{open, filtered, issue, byRule, reopened, redecided, proposed, justified("justified"), justified("open")}
	for _, ruling := range []string{"in", "defer 3d", "risk 3d", "info", "fixed", "out private clause", "invalid private clause", "dup D-7"} {
		all = append(all, flaw(t, strings.Fields(ruling)[0], ruling))
	}
	document, account, err := write(t, "OpenVEX", each(all...))
	check(t, err)
	return document, account
}

func TestOnlyAJustificationMeansNotAffected(t *testing.T) {
	t.Parallel()
	text, account := everyStanding(t)
	var document struct {
		Statements []struct {
			Vulnerability struct{ Name string }
			Status        string
		}
	}
	check(t, json.Unmarshal([]byte(text), &document, json.MatchCaseInsensitiveNames(true)))
	got := map[string]string{}
	for _, s := range document.Statements {
		got[s.Vulnerability.Name] += s.Status
	}
	want := map[string]string{
		"open": "under_investigation", "reopened": "under_investigation", "proposed": "under_investigation", "info": "under_investigation",
		"in": "affected", "defer": "affected", "risk": "affected", "fixed": "fixed", "justified": "not_affected",
	}
	if !maps.Equal(got, want) {
		t.Errorf("the statements are\n%v, want\n%v", got, want)
	}
	if want := (export.Account{Written: 9, Unjustified: 3, Skipped: 5}); account != want {
		t.Errorf("the account is %+v, want %+v", account, want)
	}
	if strings.Contains(text, "private") || !strings.Contains(text, `"pkg:generic/Tool%20gate%402"`) {
		t.Errorf("the document holds text of a case, or lacks its product:\n%s", text)
	}
}

func TestOpenVEXFitsItsSchema(t *testing.T) {
	t.Parallel()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(testkit.SharedData(t, "feeds/schemas/openvex.schema.json"))
	check(t, err)
	text, _ := everyStanding(t)
	instance, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	check(t, err)
	check(t, schema.Validate(instance))
}

func TestADocumentWithoutStatementsIsRefused(t *testing.T) {
	t.Parallel()
	text, _, err := write(t, "vex", each(flaw(t, "CVE-2099-1", "out route auth")))
	if _, refused := errors.AsType[*cases.RefusedError](err); !refused || text != "" {
		t.Errorf("it wrote %q and gave %v", text, err)
	}
}

func TestTextStaysInItsCellAndOnItsLine(t *testing.T) {
	t.Parallel()
	c := flaw(t, "CVE-2099-1", "")
	c.Title, c.Owner = "=cmd|\"/c\",\nnext\x1b", "@team"
	text, _, err := write(t, "csv", each(c))
	check(t, err)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	check(t, err)
	if len(rows) != 2 || rows[1][4] != "'=cmd|\"/c\",\nnext\\x1b" || rows[1][15] != "'@team" {
		t.Errorf("the rows are %q", rows)
	}
	text, _, err = write(t, "jsonl", each(c))
	check(t, err)
	var back cases.Case
	check(t, json.Unmarshal([]byte(text), &back))
	if strings.Count(text, "\n") != 1 || back.Title != strings.ToValidUTF8(c.Title, "\ufffd") {
		t.Errorf("the line is %q", text)
	}
}

func TestEachFormatStreamsAndReportsAFailure(t *testing.T) {
	t.Parallel()
	lost := errors.New("the database has gone")
	for _, format := range export.Formats() {
		text, _, err := write(t, format.Name, func(yield func(*cases.Case, error) bool) {
			for id := range cases.ID(2000) {
				yield(flaw(t, id.String(), "in"), nil)
			}
			yield(nil, lost)
		})
		if !errors.Is(err, lost) || text == "" {
			t.Errorf("%s wrote %d bytes and gave %v", format.Name, len(text), err)
		}
	}
}
