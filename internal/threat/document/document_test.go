package document_test

import (
	"slices"
	"strings"
	"testing"

	"docket/internal/filetree"
	"docket/internal/threat/document"
)

// written is a model as a person writes one.
const written = `# Threat Model — pool

| Field | Value |
|---|---|
| **Audit #** | 2 |
| **Commit** | ` + "`0123456789012345678901234567890123456789`" + ` |
| **Built by** | auditor |
| **Mode** | bootstrap -> interview |
| **Source** | code |

## 1. Asset Inventory (Crown Jewels)

| Asset | Class | Where it lives | Defined / held @ | Worst-case |
|---|---|---|---|---|
| Vault | Funds | PDA | src/pool.go:3 | drained |

## 2. Actor × Capability Table

| Actor | Trust level | Can do | Must NOT be able to | Trust assumption |
|:--|:--|:--|:--|:--|
| User | untrusted | pay pool.go:4 | steal | see example.com:443 |

## 3. Trust-Boundary Map

| # | Boundary crossing | Kind | @ file:line | What crosses | Validated? |
|---|---|---|---|---|---|
| TB-1 | user → pay | Input | src/pool.go:4 | amount | ✗ |

## 4. Attacker Goals to Test

| ID | Goal | Target asset | Enabled by | Maps to | Evidence |
|---|---|---|---|---|---|
| AG-2 | Drain it | Vault | TB-1 | economic | target@abcdef0, H-01 (report) |
| AG-1 | Freeze it | Vault | User | economic | — |

**Leads**
- AG-2: src/pool.go:9-10

## 5. Notes & Unknowns

- owner-stated, unverified — a multisig — affects AG-1 — verify by asking

## 6. Provenance & Inputs

| Input | Kind | Reference | Read via | Status |
|---|---|---|---|---|
| Code | code | here | eyes | read |

## Appendix

Kept as typed.
`

const pool = `package pool

func Pay(amount int) {
	vault.balance -= amount
	send(amount)
}

func Refund(amount int) {
	vault.refunded += amount
	sendBack(amount)
}
`

func tree(path, content string) *filetree.Tree {
	return filetree.FromMap(map[string][]byte{path: []byte(content)})
}

func parse(t *testing.T, text string) *document.Document {
	t.Helper()
	d, err := document.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func facts() document.Facts {
	return document.Facts{Trees: document.Trees{Current: tree("src/pool.go", pool)}, InHistory: func(sha string) bool { return sha == "abcdef0" }}
}

func TestAModelAsPeopleSaveItPasses(t *testing.T) {
	for name, text := range map[string]string{
		"as it is":       written,
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(written, "\n", "\r\n"),
		"no-break space": strings.Replace(written, "## 4. ", "##\u00a04.\u00a0", 1),
		"with empty row": strings.Replace(written, "| AG-1", "|  |  |\n\n| AG-1", 1),
	} {
		d := parse(t, text)
		if problems := document.Check(d, facts()); len(problems) > 0 {
			t.Errorf("%s: %v", name, problems)
		}
		if got := strings.ReplaceAll(string(d.Bytes()), "\u00a0", " "); got != written {
			t.Errorf("%s: written again as:\n%s", name, got)
		}
	}
}

func TestEachRuleCanFail(t *testing.T) {
	for _, tc := range []struct{ from, to, want string }{
		{"# Threat Model — pool", "# Notes", "title"},
		{"## 5. Notes", "Notes", "no section"},
		{"`0123456789012345678901234567890123456789`", "0123456", "full commit id"},
		{"bootstrap -> interview", "manual", "Mode"},
		{"| Funds |", "| Money |", "Class is not one of"},
		{"| untrusted |", "| friendly |", "Trust level"},
		{"| drained |", "| drained | twice |", "6 cells"},
		{"src/pool.go:3", "the pool", "cites no file:line"},
		{"src/pool.go:3", "src/gone.go:3", "no such file"},
		{"src/pool.go:9-10", "src/pool.go:9-99", "has 11 lines"},
		{"| ✗ |", "| yes |", "neither a citation"},
		{"| drained |", "| probably drained |", "hedges"},
		{"Drain it", "Drain it (severity: high)", "verdict or a severity"},
		{"| AG-1 |", "| AG-2 |", "used twice"},
		{"| Vault | TB-1 |", "| Vault | User |", "no goal names it"},
		{"| Vault | User |", "| Vault | TB-9 |", "no row has that id"},
		{"| — |", "| M-02 |", "rests on the code alone"},
		{"| AG-2 | Drain", "| AG-3 | Wait | Vault | User | none | |\n| AG-2 | Drain", "goes before"},
		{"target@abcdef0", "target@1234567", "not a commit"},
		{"H-01", "hearsay", "not evidence"},
		{"- AG-2: src/pool.go:9-10", "- look around", "a lead has the form"},
		{" — verify by asking", "", "verify by"},
		{"- owner-stated", "- retired seed row AG-1 — gone\n- owner-stated", "never used again"},
		{"Kept as typed.", "```diff\n-a\n```", "diff is pasted"},
	} {
		problems := document.Check(parse(t, strings.Replace(written, tc.from, tc.to, 1)), facts())
		wantProblem(t, problems, tc.want)
	}
	f := facts()
	f.Shallow, f.Forked, f.Previous = true, true, parse(t, strings.NewReplacer("AG-2", "AG-7", "AG-1 | Freeze", "AG-8 | Halt").Replace(written))
	f.Earlier, f.Current = f.Current, tree("src/pool.go", "// Package pool.\n"+pool)
	for _, want := range []string{"shallow", "has a parent", "AG-7 was renumbered", "AG-8 is gone", "is at src/pool.go:4"} {
		wantProblem(t, document.Check(parse(t, written), f), want)
	}
}

func wantProblem(t *testing.T, problems []document.Problem, want string) {
	t.Helper()
	if !slices.ContainsFunc(problems, func(p document.Problem) bool { return strings.Contains(p.Message, want) }) {
		t.Errorf("no problem says %q: %v", want, problems)
	}
}

func TestMergeFollowsAndRetiresAPersonsRows(t *testing.T) {
	earlier := tree("src/pool.go", pool)
	merged, changes := document.Merge(parse(t, written), &document.Document{}, document.Trees{Earlier: earlier, Current: tree("core/pay.go", "// Moved.\n"+pool)})
	if text := merged.Markdown(); !strings.Contains(text, "| core/pay.go:5 | amount |") || !strings.Contains(text, "core/pay.go:10-11") || len(changes.Recited) != 3 {
		t.Errorf("%+v in:\n%s", changes, text)
	}
	merged, changes = document.Merge(parse(t, written), &document.Document{}, document.Trees{Earlier: earlier, Current: tree("src/pool.go", "package pool\n")})
	text := merged.Markdown()
	if !slices.Equal(changes.Retired, []string{"Vault", "User", "TB-1"}) || !strings.Contains(text, "retired seed row TB-1 — ") ||
		!strings.Contains(text, "user → pay") || !strings.HasSuffix(text, "Kept as typed.\n") {
		t.Errorf("%+v in:\n%s", changes, text)
	}
	if id := document.NewRegister(merged).ID("TB", "new", "new"); id != "TB-2" {
		t.Errorf("the next id is %s, want one past the retired", id)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(written)
	f.Add("a.go:1")
	f.Fuzz(func(t *testing.T, text string) {
		if quoted := document.Quote(text); len(document.Citations(quoted)) > 0 || strings.ContainsAny(quoted, "|\n") {
			t.Errorf("the quotation %q is more than text", quoted)
		}
		d, err := document.Parse([]byte(text))
		if err != nil {
			return
		}
		document.Check(d, facts())
		document.NewRegister(d)
		document.Merge(d, parse(t, written), document.Trees{Earlier: facts().Current, Current: tree("a.go", pool)})
	})
}
