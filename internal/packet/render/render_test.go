package render_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"docket/internal/config"
	"docket/internal/packet"
	"docket/internal/packet/render"
	"docket/internal/sarif"
	"docket/internal/testkit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func review(t *testing.T, files map[string]string) packet.Place {
	t.Helper()
	tree, dir := fstest.MapFS{}, t.TempDir()
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	check(t, os.CopyFS(dir, tree))
	return packet.Place{Base: dir, Name: "."}
}

func example() packet.Place {
	return packet.Place{Base: filepath.Join(testkit.ModuleRoot(), "example"), Name: "workspace"}
}

func compile(t *testing.T, place packet.Place, scans ...string) *packet.Packet {
	t.Helper()
	var c packet.Collection
	_, err := c.AddWorkspace(t.Context(), place, place.Base)
	check(t, err)
	for _, scan := range scans {
		check(t, c.AddSARIF(scan, place.Base))
	}
	p, err := packet.Compile(&c, packet.Options{Project: config.Project{Repo: "acme/gateway"}})
	check(t, err)
	return p
}

func write(t *testing.T, p *packet.Packet, name string) string {
	t.Helper()
	format, err := render.ParseFormat(name)
	check(t, err)
	var out strings.Builder
	check(t, format.Write(&out, p))
	return out.String()
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, ok := strings.Cut(text, part)
		if !ok {
			t.Fatalf("missing %q in:\n%s", part, text)
		}
		text = rest
	}
}

func TestLayout(t *testing.T) {
	finding := func(id, fields string) string {
		return `{"id": "` + id + `", "title": "T-` + id + `", "priority": "HIGH", "repro_status": "reproduced", ` + fields + `}`
	}
	markdown := write(t, compile(t, review(t, map[string]string{
		".mantis_state.json": `{"pass_number": 7, "vcs_info": {"vcs_type": "hg", "branch": "b", "commit_hash": "h", "dirty": true},
			"active_snapshot": {"snapshot_id": "live:1", "pass": 6}}`,
		"findings/1.json":                finding("verified", `"patch_status": "VERIFIED_SECURE", "patch_base_snapshot": "s", "possible_duplicate_of": "u"`),
		"findings/2.json":                finding("diff", `"patch_status": "PATCHED", "patch_diff": "advice"`),
		"findings/3.json":                finding("bypassed", `"patch_status": "VERIFIED_SECURE", "reattack_status": "bypassed_patch"`),
		"findings/4.json":                finding("chain", `"priority": "LOW", "constituent_findings": ["merged", "gone"]`),
		"findings/5.json":                finding("static", `"repro_status": "statically_confirmed"`),
		"findings/6.json":                finding("low", `"priority": "LOW"`),
		"findings/7.json":                finding("false", `"status": "FALSE_POSITIVE"`),
		"findings/.trash/8.json":         finding("merged", `"status": "DUPLICATE", "duplicate_of": "diff"`),
		"archive/loop2_findings/9.json":  finding("old", `"signature": "s"`),
		"archive/.repro_attempts.json":   `{"s": 2}`,
		"archive/findings_pass_3/x.json": finding("mended", `"patch_status": "MITIGATION_PROPOSED"`),
	})), "markdown")
	if !strings.HasPrefix(markdown, "> **WARNING — NON-AUTHORITATIVE RESULTS:**") || strings.Contains(markdown, "T-false") {
		t.Error("the first line is not the banner, or a false positive is listed")
	}
	wantInOrder(t, markdown,
		"\n\n> **WARNING — DIRTY WORKING TREE:**", "\n\n> **WARNING — MIXED SNAPSHOTS:**",
		"Target Version: Mercurial branch b at revision h (dirty)", "Snapshot ID: live:1  (pinned: false)", "taken in pass 6",
		"Disclaimer", "## Executive Summary",
		"## Category 1: Patch Independently Verified", "T-verified", "Discovery Snapshot: (legacy — not recorded)",
		"Possibly related to finding u (cross-pass candidate; snapshots differ — not confirmed duplicate).",
		"Evidence base: (not recorded)", "Apply against: s", "no failed re-attack", "not frozen", "different snapshot",
		"## Category 2: Patch Proposed / Mitigation Identified", "T-diff", "Patch status: PATCHED", "Apply against: (not recorded)",
		"## Category 3: Unpatched / Verification Failed", "T-bypassed", "T-old", "discovered pass 2 · still open as of pass 7",
		"## Exploit Chains (Not End-to-End Reproduced)", "T-chain", "`merged`", "reproduced, patch proposed", "`gone`", "not found",
		"## Unconfirmed Findings", "T-static",
		"## Resolved this campaign", "verified patch", "T-verified", "proposed mitigation", "T-mended",
		"## Unresolved — retry cap reached", "T-old",
		"| Excluded: false positive | 1 |", "| **Total read** | 9 |",
		"## Appendix: Low Priority Findings", "T-low")
}

func TestFormatsAgree(t *testing.T) {
	p := compile(t, example())
	rows, err := csv.NewReader(strings.NewReader(write(t, p, "csv"))).ReadAll()
	check(t, err)
	report, err := sarif.Read(strings.NewReader(write(t, p, "sarif")), "")
	check(t, err)
	var decoded packet.Packet
	check(t, json.Unmarshal([]byte(write(t, p, "json")), &decoded))
	for format, listed := range map[string]int{
		"markdown": strings.Count(write(t, p, "markdown"), "\n### F-"), "html": strings.Count(write(t, p, "html"), "<article"),
		"csv": len(rows) - 1, "sarif": len(report.Scans[0].Results), "json": len(decoded.Entries), "totals": decoded.Totals.Listed,
	} {
		if listed != 9 {
			t.Errorf("%s lists %d findings, want 9", format, listed)
		}
	}
	for i, r := range report.Scans[0].Results {
		if want := p.Entries[i].Rating(); r.Severity != want {
			t.Errorf("SARIF rates %s %s, want %s", r.Rule, r.Severity, want)
		}
	}
	wantInOrder(t, write(t, p, "markdown"), "[`tools/git.go:88`](https://github.com/acme/gateway/blob/c27d90f4", "/tools/git.go#L88)")
	for _, format := range render.Formats() {
		if write(t, p, format.Name) != write(t, compile(t, example()), format.Name) {
			t.Errorf("a rerun changes the %s", format.Name)
		}
	}
}

// everywhere makes a review in which every field of free text holds the same.
func everywhere(t *testing.T, text string) *packet.Packet {
	t.Helper()
	quoted, err := json.Marshal(text)
	check(t, err)
	var fields []string
	for name := range strings.FieldsSeq(`id lineage_id signature code_paths cwe possible_duplicate_of title executive_summary description
		impact mitigation reasoning critic_reasoning outrage_commentary inferred_exposure attacker_position repro_file_path run_command
		repro_output patch_status patch_diff reattack_status discovery_commit repro_snapshot_id patch_base_snapshot`) {
		fields = append(fields, fmt.Sprintf("%q: %s", name, quoted))
	}
	all := strings.Join(fields, ",")
	return compile(t, review(t, map[string]string{
		".mantis_state.json": fmt.Sprintf(`{"vcs_info": {"vcs_type": "git", "branch": %s}, "active_snapshot": {"snapshot_id": %[1]s}}`, quoted),
		"findings/a.json":    `{"repro_status": "reproduced", ` + all + `}`,
		"findings/b.json":    fmt.Sprintf(`{"repro_status": %s, %s}`, quoted, all),
		"findings/c.json":    fmt.Sprintf(`{"constituent_findings": %s, %s}`, quoted, all),
	}))
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "=CMD() | `x` <script>alert(1)</script><img src=x> \x1b[2J ![i](https://example.com/i.png)\n```\n# H\n\"><i>"
	p, tame := everywhere(t, hostile), everywhere(t, "a\nb\nc\nd")
	for _, format := range render.Formats() {
		if strings.Contains(write(t, p, format.Name), "\x1b") {
			t.Errorf("%s holds a terminal escape", format.Name)
		}
	}

	// Whatever the text, the elements are the same. A code span is split at a "|".
	tags := regexp.MustCompile(`<(?:[abd-z]\w*)`)
	toHTML := func(markdown string) string {
		var out bytes.Buffer
		check(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &out))
		return out.String()
	}
	for name, convert := range map[string]func(string) string{"markdown": toHTML, "html": func(s string) string { return s }} {
		got, want := convert(write(t, p, name)), convert(write(t, tame, name))
		if diff := cmp.Diff(tags.FindAllString(want, -1), tags.FindAllString(got, -1)); diff != "" {
			t.Errorf("the text changed the elements of the %s:\n%s", name, diff)
		}
		wantInOrder(t, got, "&lt;script&gt;alert(1)")
	}

	rows, err := csv.NewReader(strings.NewReader(write(t, p, "csv"))).ReadAll()
	check(t, err)
	for _, row := range rows {
		for _, cell := range row {
			if strings.HasPrefix(cell, "=") {
				t.Errorf("the cell %q is a formula", cell)
			}
		}
	}
	if strings.Contains(write(t, p, "sarif"), "[i](") {
		t.Error("SARIF holds a link")
	}
}

func TestOnlySoundDiffsBecomePatches(t *testing.T) {
	const head = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n"
	for diff, want := range map[string]string{
		"```diff\n" + head + "+b\n```": "\n\n" + head + "+b\n",
		head + "+b":                    "\n\n" + head + "+b\n",
		head:                           "malformed",
		head + "+\x1b[2J\n":            "control characters",
		head + "+reporter@example.com": "redaction altered",
		"Check the length.":            "advice",
	} {
		wantInOrder(t, write(t, everywhere(t, diff), "patch"), want)
	}
}

func TestEveryFormatIsRedacted(t *testing.T) {
	for _, secret := range []string{"AKIA" + "QX7ZK2M4RT5WB3NP", "reporter@example.com", "vault.corp.internal"} {
		p := everywhere(t, "see "+secret)
		for _, format := range render.Formats() {
			if out := write(t, p, format.Name); strings.Contains(strings.ToLower(out), strings.ToLower(secret)) {
				t.Errorf("%s holds %s:\n%s", format.Name, secret, out)
			}
		}
	}
}

func TestSARIFPassesTheSchema(t *testing.T) {
	dir := testkit.SharedData(t, "packet/sarif")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(dir, "sarif-schema-2.1.0.json"))
	check(t, err)
	scans, err := filepath.Glob(filepath.Join(dir, "edge", "*.sarif"))
	check(t, err)
	for _, p := range []*packet.Packet{compile(t, example(), scans...), everywhere(t, `C:\a b\%[x]:3`), compile(t, review(t, nil))} {
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(write(t, p, "sarif")))
		check(t, err)
		check(t, schema.Validate(instance))
	}
}

func TestNames(t *testing.T) {
	place := review(t, nil)
	for _, test := range []struct{ snapshot, want string }{
		{"", `^review_packet_pass_4\.md$`},
		{"live:2026-08-03T17:07:52Z", `^review_packet_pass_4_live_2026-08-03T17_07_52Z\.md$`},
		{"a:é", `^review_packet_pass_4_a__\.md$`},
		{"a/b", `^review_packet_pass_4_a_b\.md$`},
		{"a_b", `^review_packet_pass_4_a_b_\w{8}\.md$`},
		{"a/b", `^review_packet_pass_4_a_b\.md$`},
		{strings.Repeat("x", 200-len("review_packet_pass_4_")), `xxxxxxxxx\.md$`},
		{strings.Repeat("x", 201-len("review_packet_pass_4_")), `x_\w{8}\.md$`},
	} {
		saved, err := render.Save(place, &packet.Packet{Pass: 4, Snapshot: test.snapshot}, render.Formats()[:1])
		check(t, err)
		info, err := os.Lstat(saved.Files[1])
		check(t, err)
		if name := filepath.Base(saved.Files[0]); !regexp.MustCompile(test.want).MatchString(name) || info.Mode() != 0o600 || info.Name() != "review_packet-latest.md" {
			t.Errorf("%q: saved %v with mode %v", test.snapshot, saved.Files, info.Mode())
		}
	}
}

func TestAChainThatIsNotListedLeavesThePacketWhole(t *testing.T) {
	p := compile(t, review(t, map[string]string{
		"findings/1.json": `{"id": "part", "title": "A part", "priority": "HIGH", "repro_status": "reproduced"}`,
		"findings/2.json": `{"id": "chain", "title": "A chain", "status": "FALSE_POSITIVE", "constituent_findings": ["part"]}`,
	}))
	if p.Totals.Listed != 1 || p.Totals.Excluded != 1 {
		t.Errorf("the totals are %+v", p.Totals)
	}
}
