package cli_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
)

func TestACredentialInACommitSubjectIsNeverRepeated(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("aB3", 12)
	o, repo := auditOffice(t, gittest.Files{})
	repo.Commit("Fix an overflow vulnerability, CVE-2020-1234, tested with "+token,
		gittest.Files{"programs/lib.rs": "fn pay() {\n    require!(amount <= limit);\n    send_funds();\n}\n"})
	repo.Checkout()
	o.write("report.md", "`send_funds()` in programs/lib.rs:3 overflows since commit "+repo.Git("rev-parse", "HEAD")+".")

	for _, line := range []string{"history", "fixes --repo .", "fixes --repo . --json", "check report.md --repo .", "check report.md --repo . --json"} {
		out := o.run(0, strings.Fields(line)...)
		wantNoText(t, out.stdout+out.stderr, token)
		if line != "history" {
			wantText(t, out.stdout, "CVE-2020-1234, tested")
		}
	}
	wantText(t, o.read("audit_1/bootstrap/history.md"), "tested with")
	err := filepath.WalkDir(filepath.Join(o.dir, "audit_1"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			wantNoText(t, o.read(strings.TrimPrefix(path, o.dir)), token)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
