package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"docket/internal/cases"
	"docket/internal/vuln"
)

func openWith(t *testing.T, files map[string]string) (*Workspace, string) {
	t.Helper()
	tree, dir := fstest.MapFS{}, t.TempDir()
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	w, err := Open(dir, ".")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w, dir
}

func readActive(t *testing.T, w *Workspace) Batch {
	t.Helper()
	batch, err := w.Read(t.Context(), ActiveFolder)
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

func TestFoldersAndPass(t *testing.T) {
	w, _ := openWith(t, map[string]string{
		"archive/findings_pass_2/a.json": "{}", "archive/findings_pass_10/a.json": "{}", "archive/loop3_findings/a.json": "{}",
		".mantis_state.json": `{"pass_number": "soon", "active_snapshot": {"snapshot_id": "live-tree"}, "vcs_info": {"vcs_type": "git", "dirty": "true"}}`,
	})
	want := "[{findings 11} {archive/findings_pass_10 10} {archive/loop3_findings 3} {archive/findings_pass_2 2}]"
	if got := fmt.Sprint(w.Folders); got != want {
		t.Errorf("got %s", got)
	}
	if s := w.State; !s.Halted || s.Target != "Git branch (not recorded) at commit (not recorded) (dirty)" {
		t.Errorf("state %+v", s)
	}
}

func TestRecordThatBreaksTheSchema(t *testing.T) {
	w, _ := openWith(t, map[string]string{
		"archive/.repro_attempts.json": `{"apath@a.c": {"count": 3}}`,
		"findings/stem.json": "\ufeff" + `{"title": "A path!", "severity": "medium", "score": "65", "cwe": "CWE-22: Path Traversal",
			"filepath": "a.c", "line_numbers": [67], "repro_hints": {"a": 1}, "repro_run_command": ["make", "./poc"], "impact": null,
			"repro_status": "Statically Confirmed", "patch_status": "PATCHED", "patch_diff": " \n", "constituent_findings": [],
			"history": ["an Exploit Chain may follow", {"pass": 2, "note": "ERROR: AddressSanitizer: heap-use-after-free"}]}`,
	})
	batch := readActive(t, w)
	f := batch.Findings[0]
	got := fmt.Sprintln(f.ID, f.Severity, f.Score, f.CWEs, f.Locations, f.Chain, f.Repro.Trace, f.Repro.Command, f.Patch, f.FirstPass, f.Attempts)
	if want := "stem medium 6.5 [CWE-22] [a.c:67] false AddressSanitizer report make\n./poc {PATCHED   } 2 3\n"; got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if remarks := fmt.Sprint(batch.Remarks); !strings.Contains(remarks, `unknown patch_status "PATCHED"`) || !strings.Contains(remarks, "no id") {
		t.Errorf("remarks %s", remarks)
	}
}

func TestEveryFileIsAccountedFor(t *testing.T) {
	w, dir := openWith(t, map[string]string{
		"findings/cut.json": `{"id": "a`, "findings/list.json": "[]", "findings/empty.json": "", "findings/open.md": "---\ntitle: x\n",
		"findings/README.md": "# Notes", "findings/notes.txt": "", "findings/good.JSON": "{}",
		"findings/.mantis_state.json": "{}", "findings/.trash/a.json": "{}", "findings/kb/a.json": "{}",
	})
	if err := syscall.Mkfifo(filepath.Join(dir, "findings", "pipe.json"), 0o600); err != nil {
		t.Fatal(err)
	}
	batch := readActive(t, w)
	unreadable := 0
	for _, remark := range batch.Remarks {
		if remark.Unreadable {
			unreadable++
		}
	}
	if batch.Files != 8 || batch.Others != 2 || len(batch.Findings) != 1 || unreadable != 5 {
		t.Errorf("got %+v", batch)
	}
}

const written = "---\npriority: High\ncwe: 79\ncode_paths: a.go:3\nrepro_status: reproduced\n---\n# Stored script\n\nIt runs.\n\n## Other\nMore.\n" +
	"## Evidence\n```\n# Impact\n```\n## Recommendation:\nEscape it.\n"

func TestMarkdown(t *testing.T) {
	w, _ := openWith(t, map[string]string{"findings/xss.md": "\ufeff" + strings.ReplaceAll(written, "\n", "\r\n")})
	batch := readActive(t, w)
	f := batch.Findings[0]
	if f.ID != "xss" || f.Title != "Stored script" || f.Priority != vuln.High || f.Repro.Status != cases.Reproduced || f.Locations[0] != "a.go:3" ||
		f.Description != "It runs.\n\n## Other\nMore." || f.Repro.Output != "# Impact" || f.Mitigation != "Escape it." || len(batch.Remarks) > 0 {
		t.Errorf("got %+v, %v", f, batch.Remarks)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(written)
	f.Add(`{"id": [1, [2]], "history": {"stage": 1}, "code_paths": "/r/a:1", "patch_diff": "~~~\nx\n~~~"}`)
	f.Fuzz(func(t *testing.T, content string) {
		for _, decode := range []func([]byte, *record) error{decodeJSON, decodeMarkdown} {
			var raw record
			if decode([]byte(content), &raw) != nil {
				continue
			}
			if found, _ := raw.finding("findings/a.json", "/r"); found.ID == "" || found.Title == "" || !(found.Score >= 0 && found.Score <= 10) {
				t.Errorf("got %+v", found)
			}
		}
	})
}
