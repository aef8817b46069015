package gitcmd

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// plainGit runs git with no protection, as a person would.
func plainGit(t *testing.T, dir string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"}, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := plainGit(t, dir, args...)
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func newRepo(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	git(t, dir, "init", "-q")
	write(t, filepath.Join(dir, ".gitattributes"), "* diff=named\n")
	write(t, filepath.Join(dir, "sub", "State", "file"), "text\n")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-qm", "first")
	return dir
}

// tattler returns a program, and a function that reports whether it has run.
func tattler(t *testing.T, name string) (string, func() bool) {
	t.Helper()
	program := filepath.Join(t.TempDir(), name)
	write(t, program, "#!/bin/sh\n: > '"+program+".ran'\nexit 1\n")
	return program, func() bool { return os.Remove(program+".ran") == nil }
}

func TestConfiguredProgramsDoNotRun(t *testing.T) {
	missing := strings.Repeat("1", 40)
	for _, test := range []struct {
		key  string
		also []string
		args []string
	}{
		{key: "core.fsmonitor", args: []string{"ls-files"}},
		{key: "diff.named.textconv", args: []string{"log", "-p"}},
		{
			key:  "remote.origin.uploadpack",
			also: []string{"remote.origin.url=.", "remote.origin.promisor=true"},
			args: []string{"log", missing},
		},
		{key: "gpg.program", also: []string{"log.showSignature=true", "format.pretty=format:%G?"}, args: []string{"log", "signed"}},
	} {
		t.Run(test.key, func(t *testing.T) {
			t.Parallel()
			dir := newRepo(t)
			commit := strings.Replace(git(t, dir, "cat-file", "commit", "HEAD"), "\n\n",
				"\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n", 1)
			write(t, filepath.Join(dir, "commit"), commit+"\n")
			git(t, dir, "branch", "signed", git(t, dir, "hash-object", "-w", "-t", "commit", "commit"))
			program, ran := tattler(t, "program")
			for _, setting := range append(test.also, test.key+"="+program) {
				key, value, _ := strings.Cut(setting, "=")
				git(t, dir, "config", key, value)
			}
			if _, err := Run(t.Context(), dir, test.args...); ran() {
				t.Errorf("the program ran (error %v)", err)
			}
			if out, _ := plainGit(t, dir, test.args...); !ran() {
				t.Errorf("plain git does not run the program either, so this proves nothing:\n%s", out)
			}
		})
	}
}

func TestCommandsThatRunDriversAreRefused(t *testing.T) {
	for _, command := range []string{"status", "diff", "fetch", "some-alias", "-c"} {
		if _, err := Run(t.Context(), t.TempDir(), command); err == nil || !strings.Contains(err.Error(), "not known to be safe") {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

func TestReplacementsAreIgnored(t *testing.T) {
	dir := newRepo(t)
	git(t, dir, "replace", "HEAD", git(t, dir, "commit-tree", "-m", "forged", "HEAD^{tree}"))
	if out, err := Run(t.Context(), dir, "log", "--format=%s"); string(out) != "first\n" {
		t.Errorf("got %q, error %v", out, err)
	}
}

func TestEnvironmentIsScrubbed(t *testing.T) {
	bin := t.TempDir()
	write(t, filepath.Join(bin, "git"), "#!/bin/sh\nexport -p\n")
	t.Setenv("PATH", bin)
	t.Setenv("GITHUB_TOKEN", "leaked")
	t.Setenv("GIT_DIR", "leaked")
	out, err := Run(t.Context(), bin, "ls-files")
	if err != nil || strings.Contains(string(out), "leaked") || !strings.Contains(string(out), "GIT_CONFIG_NOSYSTEM") {
		t.Errorf("got %s, error %v", out, err)
	}
}

func TestGitIsNotTakenFromTheCurrentFolder(t *testing.T) {
	program, ran := tattler(t, "git")
	t.Chdir(filepath.Dir(program))
	t.Setenv("PATH", ".")
	if _, err := Run(t.Context(), ".", "ls-files"); !errors.Is(err, ErrNotInstalled) || ran() {
		t.Errorf("got %v", err)
	}
}

func TestFailures(t *testing.T) {
	dir := newRepo(t)
	if _, err := run(t.Context(), dir, 10, []string{"log"}); !errors.Is(err, ErrTooMuchOutput) {
		t.Errorf("long output: got %v", err)
	}
	_, err := Run(t.Context(), dir, "log", "absent")
	if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Status != 128 || exit.Stderr == "" {
		t.Errorf("unknown revision: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, dir, "ls-files"); !errors.Is(err, context.Canceled) {
		t.Errorf("canceled: got %v", err)
	}
}

func TestTracked(t *testing.T) {
	dir := newRepo(t)
	sub := filepath.Join(dir, "sub")
	git(t, sub, "init", "-q", "--bare") // must not answer in place of the checkout
	for path, want := range map[string]bool{"State": true, "state": true, "State/file": true, "Sta": false, "*": false} {
		if got, err := Tracked(t.Context(), sub, path); got != want || err != nil {
			t.Errorf("%s: got %v, error %v", path, got, err)
		}
	}
	if got, err := Tracked(t.Context(), t.TempDir(), "State"); got || err != nil {
		t.Errorf("outside a checkout: got %v, error %v", got, err)
	}
}

func TestRemoteURL(t *testing.T) {
	dir := newRepo(t)
	expect := func(want string) {
		t.Helper()
		if got, err := RemoteURL(t.Context(), dir); got != want || err != nil {
			t.Errorf("got %q, error %v, want %q", got, err, want)
		}
	}
	expect("")
	git(t, dir, "remote", "add", "fork", "https://example.com/a/fork")
	expect("https://example.com/a/fork")
	git(t, dir, "remote", "add", "origin", "https://example.com/a/origin")
	expect("https://example.com/a/origin")
}
