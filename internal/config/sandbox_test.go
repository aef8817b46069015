package config_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/config"
)

// A sandbox is a workspace folder, with a home and a folder "outside" beside it.
type sandbox struct {
	*testing.T
	root string
	env  map[string]string
}

func newSandbox(t *testing.T) sandbox {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := sandbox{t, filepath.Join(base, "project [x]"), map[string]string{"HOME": filepath.Join(base, "home")}}
	s.write("../outside/a.json", "{}")
	s.write("feeds/a.json", "{}")
	return s
}

func (s sandbox) path(name string) string { return filepath.Join(s.root, name) }

func (s sandbox) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) write(name, text string) {
	s.Helper()
	s.must(errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o755), os.WriteFile(s.path(name), []byte(text), 0o755)))
}

func (s sandbox) link(name, target string) {
	s.Helper()
	s.must(errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o755), os.Symlink(target, s.path(name))))
}

func (s sandbox) git(args ...string) {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "git", args...)
	cmd.Dir, cmd.Env = s.root, []string{"GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (s sandbox) options() config.Options {
	return config.Options{Dir: s.root, Getenv: func(name string) string { return s.env[name] }}
}

func (s sandbox) load() *config.Workspace {
	s.Helper()
	w, err := config.Load(s.Context(), s.options())
	s.must(err)
	return w
}

func (s sandbox) trust() *config.Workspace {
	s.Helper()
	w, err := config.Trust(s.Context(), s.options())
	s.must(err)
	return w
}

func (s sandbox) loadError() error {
	_, err := config.Load(s.Context(), s.options())
	return err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
