package scope

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/internal/cases"
	"docket/internal/vuln"
)

const simpleProfile = `
in:
  - name: spawn
    description: reaches a process
    words: [stdio, command injection]
    cwes: [78]
out:
  - name: authz
    words: [missing authorization]
    cwes: [CWE-862]
`

func mustParse(t testing.TB, source string) *Profile {
	t.Helper()
	p, err := parse("test.yml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustLoad(t testing.TB, name string) *Profile {
	t.Helper()
	p, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func record(description string, cwes ...vuln.CWE) *vuln.Record {
	return &vuln.Record{Description: description, CWEs: cwes}
}

func TestWhatDecides(t *testing.T) {
	p := mustParse(t, simpleProfile)
	for _, tt := range []struct {
		name      string
		record    *vuln.Record
		shape     string
		candidate bool
		advice    bool
	}{
		{"words", record("A command injection."), "spawn", true, false},
		{"CWE", record("A flaw.", 78), "spawn", true, false},
		{"summary", &vuln.Record{Summary: "Command injection in the parser"}, "spawn", true, false},
		{"nothing", record("A flaw.", 20), "other", false, false},
		{"no text", record(""), "other", false, false},
		{"the primitive decides", record("Missing authorization allows command injection.", 862), "spawn", true, true},
		{"text overrules an in-scope CWE", record("Missing authorization.", 78), "authz", false, true},
		{"text overrules an out-of-scope CWE", record("Command injection.", 862), "spawn", true, true},
		{"rejected", &vuln.Record{Description: "Command injection.", Rejected: true}, Rejected, false, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			v := p.Judge(tt.record)
			if v.Shape != tt.shape || v.Candidate != tt.candidate || strings.Contains(v.Advice, "regression test") != tt.advice {
				t.Errorf("got %+v, want shape %s, candidate %t, advice %t", v, tt.shape, tt.candidate, tt.advice)
			}
			checkVerdict(t, tt.record, v)
		})
	}
}

func TestNotAffected(t *testing.T) {
	p := mustParse(t, simpleProfile)
	for text, counts := range map[string]bool{
		"A flaw. The stdio transport is not affected.":                 false,
		"Users of stdio AREN’T impacted.":                              false,
		"Deployments on stdio, e.g. desktops, remain unaffected.":      false,
		"Neither stdio nor pipes are vulnerable.":                      false,
		"The flaw does not affect the stdio\ntransport.":               false,
		"A flaw in HTTP mode (stdio is not affected).":                 false,
		"HTTP is affected; stdio is not affected.":                     false,
		"Using stdio reduces the exposure.":                            true,
		"HTTP is not affected. The stdio transport is.":                true,
		"HTTP is not affected.The stdio transport is.":                 true,
		"HTTP is not affected, but stdio is.":                          true,
		"A flaw in stdio (version 1 is not affected) runs code.":       true,
		"- HTTP is not affected\n- stdio runs code":                    true,
		"The affected and unaffected releases of stdio are not known.": true,
	} {
		if got := p.Judge(record(text)).Candidate; got != counts {
			t.Errorf("%q: candidate = %t, want %t", text, got, counts)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, tt := range []struct{ pattern, text, match string }{
		{"spawn", "It Spawned a shell", "Spawned"},
		{"spawn", "a respawn", ""},
		{"escape", "by escaping it", "escaping"},
		{"query", "two queries", "queries"},
		{"not", "a note", ""},
		{"child_process.exec", "calls child-process exec", "child-process exec"},
		{"stdio", "in StdioMCPClient", "Stdio"},
		{"mcp client", "in StdioMCPClient", "MCPClient"},
		{"javascript", "in JavaScript", "JavaScript"},
		{"über", "ÜBER alles", "ÜBER"},
		{"mcp", "在MCP中", "MCP"},
		{"path|file-name traversal", "a file name traversal", "file name traversal"},
		{"$lacks|zero auth", "the absence of auth", "absence of auth"},
		{"no ... check", "no one two three four five six check", "no one two three four five six check"},
		{"no ... check", "no one two three four five six seven check", ""},
		{"no ... check", "There is no way. A check exists.", ""},
		{"shell", "runs with shell=False", ""},
	} {
		p := mustParse(t, "lists: {lacks: [absence of]}\nignore: [shell false]\nin:\n- name: s\n  words:\n  - "+tt.pattern)
		if got := strings.Join(p.Judge(record(tt.text)).Reasons[0].Matches, ","); got != tt.match {
			t.Errorf("%q in %q matched %q, want %q", tt.pattern, tt.text, got, tt.match)
		}
	}
}

func TestRoles(t *testing.T) {
	p := mustParse(t, `
in:
  - {name: traversal, words: [traversal], hints: [file], needs: [tool, server]}
roles:
  in:
    - {name: tool, words: [tool], weight: 3}
    - {name: server, words: [server], weight: 1}
  out:
    - {name: route, words: [route], weight: 6, unless: [tool]}
`)
	for text, want := range map[string]string{
		"traversal":                   "other",
		"traversal in a server":       "traversal",
		"a file in a server":          "traversal",
		"traversal in a server route": "route",
		"traversal in a tool route":   "traversal",
		"a route":                     "other",
	} {
		if v := p.Judge(record(text)); v.Shape != want || v.Candidate != (want == "traversal") {
			t.Errorf("%q: got %+v, want %s", text, v, want)
		}
	}
}

func TestReasons(t *testing.T) {
	r := record("A hub. Missing authorization lets users in. Its stdio mode has a Command Injection. Upgrade.", 78)
	want := []cases.Reason{
		{
			Rule: "spawn", Text: "reaches a process (CWE-78)",
			Quote: "Its stdio mode has a Command Injection.", Matches: []string{"stdio", "Command Injection"},
		},
		{
			Rule: "authz", Text: "outweighed: authz",
			Quote: "Missing authorization lets users in.", Matches: []string{"Missing authorization"},
		},
	}
	if diff := cmp.Diff(want, mustParse(t, simpleProfile).Judge(r).Reasons); diff != "" {
		t.Error(diff)
	}
}

// checkVerdict holds a verdict to what is promised of every one.
func checkVerdict(t interface{ Errorf(string, ...any) }, r *vuln.Record, v Verdict) {
	if v.Shape == "" || len(v.Reasons) == 0 || v.Reasons[0].Rule != v.Shape {
		t.Errorf("the verdict does not lead with its shape: %+v", v)
	}
	for _, reason := range v.Reasons {
		if !strings.Contains(r.Summary, reason.Quote) && !strings.Contains(r.Description, reason.Quote) {
			t.Errorf("quote %q is not in the record", reason.Quote)
		}
		for _, match := range reason.Matches {
			cwe, _ := vuln.ParseCWE(match)
			if !strings.Contains(reason.Quote, match) && !slices.Contains(r.CWEs, cwe) {
				t.Errorf("match %q is not in quote %q", match, reason.Quote)
			}
		}
	}
}

func TestVerdictsAreVerbatimAndRepeatable(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"command", "injection", "MCP", "tool", "argument", "not affected", "but", "missing", "authorization",
		"path traversal", "execSync", "XSS", "İ", "é", "\xff", ". ", ".", "; ", "(", ")", "\n", "\n\n", "", "e.g.",
	})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 60), func(words []string) string { return strings.Join(words, " ") })
	for _, name := range Builtins() {
		p := mustLoad(t, name)
		rapid.Check(t, func(t *rapid.T) {
			r := &vuln.Record{
				Summary:     text.Draw(t, "summary"),
				Description: text.Draw(t, "description"),
				CWEs:        rapid.SliceOfN(rapid.SampledFrom([]vuln.CWE{22, 78, 79, 862}), 0, 2).Draw(t, "cwes"),
			}
			first := p.Judge(r)
			checkVerdict(t, r, first)
			p.Judge(record(text.Draw(t, "another record")))
			if diff := cmp.Diff(first, p.Judge(r)); diff != "" {
				t.Errorf("the second verdict differs: %s", diff)
			}
		})
	}
}

func TestConcurrentUse(t *testing.T) {
	p := mustParse(t, simpleProfile)
	var wg sync.WaitGroup
	for text, want := range map[string]string{"stdio": "spawn", "missing authorization": "authz", "no": "other"} {
		wg.Go(func() {
			for range 2000 {
				if got := p.Judge(record(text)).Shape; got != want {
					t.Errorf("%q: shape %s, want %s", text, got, want)
					return
				}
			}
		})
	}
	wg.Wait()
}

func FuzzJudge(f *testing.F) {
	f.Add("Command injection", "The MCP tool (stdio is not affected) calls execSync.Then ..\n- x", "mcp tool")
	f.Add("", "İ\xff.A b", "c++")
	p := mustLoad(f, "tool-arguments")
	f.Fuzz(func(t *testing.T, summary, description, keyword string) {
		r := &vuln.Record{Summary: summary, Description: description}
		checkVerdict(t, r, p.Judge(r))
		if reason, _ := NewKeywords([]string{keyword}).Match(r); reason.Rule != "" {
			checkVerdict(t, r, Verdict{Shape: reason.Rule, Reasons: []cases.Reason{reason}})
		}
	})
}

// BenchmarkRepetitiveText shows that the rate holds on text built to be slow.
func BenchmarkRepetitiveText(b *testing.B) {
	p, keywords := mustLoad(b, "tool-arguments"), NewKeywords([]string{"a b"})
	for name, unit := range map[string]string{
		"gaps": "bypass shell ", "humps": "aB", "cleared": "(not affected) ", "breaks": "\n ", "stops": ".)", "mentions": "a b ",
	} {
		r := record(strings.Repeat(unit, 1<<20/len(unit)) + " end")
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(r.Description)))
			for b.Loop() {
				p.Judge(r)
				keywords.Match(r)
			}
		})
	}
}
