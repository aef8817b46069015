package rundir_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/history/rundir"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func write(t *testing.T, base, name string, files ...string) error {
	t.Helper()
	dir, err := rundir.Open(t.Context(), base, name)
	if err != nil {
		return err
	}
	var content []rundir.File
	for _, file := range files {
		content = append(content, rundir.File{Name: file, Content: []byte(file)})
	}
	return dir.Replace(t.Context(), []string{"diffs"}, content)
}

func TestRerunReplacesAndStaysOutOfGit(t *testing.T) {
	base := t.TempDir()
	shell(t, base, "git init -q; mkdir audit_1; touch audit_1/intake.md")
	for _, diff := range []string{"diffs/old", "diffs/new"} {
		if err := write(t, base, "audit_1/bootstrap/", "history.md", diff); err != nil {
			t.Fatal(err)
		}
	}
	got := shell(t, base, "git status --porcelain; cd audit_1/bootstrap; find . -type f -perm 600 | sort; ls diffs")
	if want := "./.docket-run\n./.gitignore\n./diffs/new\n./history.md\nnew\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	shell(t, base, "touch audit_1/bootstrap/diffs/notes")
	if err := write(t, base, "audit_1/bootstrap"); err == nil || !strings.Contains(err.Error(), "holds diffs/notes") {
		t.Errorf("a person's file was not noticed: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ setup, out, want string }{
		{"true", "a/../b", "not a plain path"},
		{"true", ".git/hooks", "git directory"},
		{"touch out", "out", "not a folder"},
		{"mkdir out; touch out/history.md", "out", "not from an earlier run"},
		{"mkdir out; echo '!*' > out/.gitignore", "out", "not from an earlier run"},
		{"ln -s elsewhere out", "out", "symbolic link"},
		{"ln -s elsewhere a", "a/b/c", "symbolic link"},
		{"mkdir audit_1; ln -s ../elsewhere/x audit_1/.gitignore", "audit_1/bootstrap", "symbolic link"},
		{"mkdir AUDIT_1; touch AUDIT_1/x; git add AUDIT_1", "audit_1/bootstrap", "git tracks"},
		{"mkdir -p a/b; touch a/b/x; git add a; rm -r a", "a/b", "git tracks"},
		{"echo broken > .git/index", "out", "git cannot say"},
	} {
		base := t.TempDir()
		shell(t, base, "git init -q; mkdir elsewhere; "+test.setup)
		if err := write(t, base, test.out, "history.md"); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.setup, err, test.want)
		}
		if files, _ := os.ReadDir(filepath.Join(base, "elsewhere")); len(files) > 0 {
			t.Errorf("%s: wrote through a link", test.setup)
		}
	}
}
