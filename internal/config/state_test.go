package config_test

import (
	"os"
	"testing"

	"docket/internal/config"
)

func TestStateDir(t *testing.T) {
	s := newSandbox(t)
	s.git("init", "-q")
	w := s.load()
	if w.HasLedger() {
		t.Error("a new workspace has a ledger")
	}
	if _, err := os.Stat(s.path(".docket")); err == nil {
		t.Error("looking made the state folder")
	}
	s.write(".docket/"+config.LedgerFile, "")
	dir, err := w.StateDir(t.Context())
	s.must(err)
	info, err := os.Stat(dir)
	s.must(err)
	if dir != s.path(".docket") || info.Mode().Perm() != 0o700 || !w.HasLedger() {
		t.Errorf("got %s, mode %v", dir, info.Mode())
	}
	s.git("add", "--all") // must pass it over
	_, err = w.StateDir(t.Context())
	s.must(err)
}

func TestStateDirRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(sandbox)
		want    string
	}{
		"link":         {func(s sandbox) { s.link(".docket", "../outside") }, "it is a link"},
		"holds a link": {func(s sandbox) { s.link(".docket/deep/ledger.db", "absent") }, "it is a link"},
		"file":         {func(s sandbox) { s.write(".docket", "") }, "remove it"},
		"tracked": {func(s sandbox) {
			s.write(".docket/ledger.db", "")
			s.git("init", "-q")
			s.git("add", ".docket")
			s.trust()
		}, "git tracks it"},
		"unreadable checkout": {func(s sandbox) { s.write(".git", "gitdir: absent") }, "`docket trust`"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			test.prepare(s)
			_, err := s.load().StateDir(t.Context())
			wantError(t, err, test.want)
		})
	}
}

func TestProgram(t *testing.T) {
	s := newSandbox(t)
	s.write("bin/hook", "")
	s.write("../outside/tool", "")
	s.link("bin/out", "../../outside/tool")
	s.link("inner", "bin/hook")
	t.Chdir(s.root)
	s.env["PATH"] = "bin" + string(os.PathListSeparator) + s.path("../outside")
	_, err := s.load().Program("tool")
	wantError(t, err, "not trusted")

	w := s.trust()
	for name, want := range map[string]string{"tool": "../outside/tool", "bin/hook": "bin/hook", "./inner": "bin/hook", s.path("inner"): "bin/hook"} {
		if got, err := w.Program(name); got != s.path(want) || err != nil {
			t.Errorf("%s: got %s, error %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"hook":                    "not found on PATH",
		"":                        "not found on PATH",
		"bin/absent":              "no such file",
		"bin/out":                 "leads out of",
		"../outside/tool":         "leads out of",
		s.path("../outside/tool"): "leads out of",
		"file:bin/hook":           "a URL is refused",
		"HTTPS://example.com/x":   "a URL is refused",
		"data:text/plain,x":       "a URL is refused",
	} {
		_, err := w.Program(name)
		wantError(t, err, want)
	}
}
