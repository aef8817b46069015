package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"docket/internal/config"
)

func TestSensitiveSettingsNeedTrust(t *testing.T) {
	for setting, key := range map[string]string{
		"mirror: true":                       "watch.mirror",
		"mirror: false":                      "watch.mirror",
		"endpoints: {nvd: 'https://a.test'}": "watch.endpoints.nvd",
		"<<: {mirror: true}":                 "watch.mirror",
		"profile: ../outside/profile.yml":    "watch.profile",
		"profile: out/profile.yml":           "watch.profile",
		"feeds: [nvd, ../outside/a.json]":    "watch.feeds",
		"feeds: /absent":                     "watch.feeds",
		"feeds: ~/a.json":                    "watch.feeds",
		"feeds: ../project [x]2/a.json":      "watch.feeds",
		"feeds: out":                         "watch.feeds",
		"feeds: out/not/yet.json":            "watch.feeds",
		"feeds: dangling":                    "watch.feeds",
		"feeds: climbing":                    "watch.feeds",
		"feeds: ../outside/*.none":           "watch.feeds",
		"feeds: out/*.json":                  "watch.feeds",
		"feeds: o*/a.json":                   "watch.feeds",
		"feeds: feeds/*.json":                "watch.feeds",
		"feeds: feeds/*/../../../outside/*":  "watch.feeds",
	} {
		t.Run(setting, func(t *testing.T) {
			s := newSandbox(t)
			s.link("out", "../outside")
			s.link("feeds/z.json", s.path("../outside/a.json"))
			s.link("dangling", "../outside/absent.json")
			s.link("climbing", "out/../absent.json")
			s.write("docket.yml", "project: {repo: acme/gateway}\nwatch:\n  "+setting)
			err := s.loadError()
			wantError(t, err, "docket.yml:3: "+key, "`docket trust`")
			if !errors.Is(err, config.ErrUntrusted) {
				t.Errorf("%v is not ErrUntrusted", err)
			}
			s.trust()
			s.must(s.load().RequireTrust())
		})
	}
}

func TestTrustFollowsSensitiveSettings(t *testing.T) {
	s := newSandbox(t)
	const text = "project: {repo: %s}\nwatch:\n  %s\n  mirror: true\n  endpoints: {osv: 'https://%s'}\n"
	s.write("docket.yml", fmt.Sprintf(text, "acme/gateway", "feeds: ['../outside/*']", "a.test"))
	want := fmt.Sprintf(`[watch.mirror: true watch.endpoints.osv: "https://a.test" project.repo: "acme/gateway" watch.feeds: %q]`, s.path("../outside/*"))
	if got := fmt.Sprint(s.trust().Sensitive()); got != want {
		t.Errorf("trusted %s, want %s", got, want)
	}

	const harmlessEdits = "feeds: [kev, feeds, '../outside/*'] # note\n  limit: 3\n  keywords: [a]\n  profile: mine.yml"
	s.write("../outside/new.json", "{}")
	s.write("docket.yml", fmt.Sprintf(text, "acme/gateway", harmlessEdits, "a.test"))
	s.must(s.load().RequireTrust())

	s.write("docket.yml", fmt.Sprintf(text, "acme/gateway", harmlessEdits, "b.test"))
	wantError(t, s.loadError(), "docket.yml:8: watch.endpoints.osv changed since")
	s.write("docket.yml", fmt.Sprintf(text, "other/gateway", harmlessEdits, "a.test"))
	wantError(t, s.loadError(), "docket.yml:1: project.repo changed since")
	s.write("docket.yml", fmt.Sprintf(text, "acme/gateway", "", "a.test"))
	wantError(t, s.load().RequireTrust(), "was removed")
}

func TestNewLinkOutEndsTrust(t *testing.T) {
	s := newSandbox(t)
	s.write("docket.yml", "watch: {feeds: [feeds/*.json]}")
	s.trust()
	s.link("feeds/new.json", "../../outside/a.json")
	wantError(t, s.loadError(), "leads out of the workspace", "changed since")
}

func TestLinkedConfiguration(t *testing.T) {
	s := newSandbox(t)
	s.write("../outside/private.yml", "private words")
	s.link("docket.yml", "../outside/private.yml")
	wantError(t, s.loadError(), "docket.yml, which leads out of the workspace")
	s.write("../outside/private.yml", "watch: {limit: 3}")
	s.trust()
	if w := s.load(); !w.Trusted || w.Watch.Limit != 3 {
		t.Errorf("got %+v", w)
	}
}

func TestTrustWithoutConfiguration(t *testing.T) {
	s := newSandbox(t)
	wantError(t, s.load().RequireTrust(), "`docket init` or `docket trust`")
	s.trust()
	s.must(s.load().RequireTrust())
	s.write("docket.yml", "project: {repo: other/gateway}")
	wantError(t, s.load().RequireTrust(), "was found, not named")
}

func TestTrustRecord(t *testing.T) {
	s := newSandbox(t)
	s.env["XDG_CONFIG_HOME"] = s.path("settings")
	s.trust()
	records, err := filepath.Glob(filepath.Join(filepath.Dir(s.root), "*", "settings", "docket", "trust", "*"))
	if err != nil || len(records) != 1 {
		t.Fatalf("got records %v, error %v", records, err)
	}
	s.must(os.WriteFile(records[0], []byte("{"), 0o600))
	wantError(t, s.loadError(), "writes it anew")

	s.trust()
	s.git("init", "-q")
	s.must(s.load().RequireTrust())
	s.git("add", "settings")
	wantError(t, s.loadError(), "is tracked by this checkout")

	_, err = config.Trust(t.Context(), config.Options{Dir: s.root})
	wantError(t, err, "set HOME or XDG_CONFIG_HOME")
}

func TestConcurrentUse(t *testing.T) {
	s := newSandbox(t)
	s.write("docket.yml", "watch: {mirror: false}")
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			w, err := config.Trust(t.Context(), s.options())
			if err == nil {
				_, err = w.StateDir(t.Context())
			}
			if err := errors.Join(err, s.loadError()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}
