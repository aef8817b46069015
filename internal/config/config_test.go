package config_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"docket/internal/config"
)

// harmlessPart leaves out the sections that have tests of their own.
func harmlessPart(w *config.Workspace) config.Config {
	return config.Config{Project: w.Project, Watch: w.Watch}
}

func TestDefaults(t *testing.T) {
	s := newSandbox(t)
	want := config.Config{Watch: config.Watch{Profile: "project", Limit: 10}}
	if w := s.load(); w.File != "" || w.Found || w.Trusted || !cmp.Equal(harmlessPart(w), want) {
		t.Errorf("no file: got %+v", w)
	}
	for _, text := range []string{"", "watch:\n", "project: {}\nwatch:\n  limit:\n"} {
		s.write("docket.yml", text)
		if w := s.load(); !w.Found || w.Trusted || !cmp.Equal(harmlessPart(w), want) {
			t.Errorf("%q: got %+v", text, w)
		}
	}
}

func TestHarmlessSettings(t *testing.T) {
	s := newSandbox(t)
	s.write("feeds/b.json", "{}")
	s.write("feeds/.hidden.json", "{}")
	s.link("feeds/c.json", "b.json")
	s.write("docket.yml", `
project: {name: gateway, repo: "https://github.com/acme/gateway.git"}
watch:
  profile: profiles/../mine.yml
  keywords: " model  context "
  feeds: [NVD, nvd, "nvd:2024", "Nvd:Recent", OSV, "osv:pypi", "osv:Newer", ghsa, KEV, epss, ./kev, "f*/*.json", feeds/a.json, "none/*"]
  limit: 0
`)
	file := func(name string) config.Feed {
		return config.Feed{Name: name, Kind: config.FeedFile, Path: s.path(name)}
	}
	want := config.Config{
		Project: config.Project{Name: "gateway", Repo: "acme/gateway"},
		Watch: config.Watch{
			Profile:  s.path("mine.yml"),
			Keywords: []string{"model context"},
			Feeds: []config.Feed{
				{Name: "NVD", Kind: config.FeedNVD},
				{Name: "nvd:2024", Kind: config.FeedNVDBulk, Arg: "2024"},
				{Name: "Nvd:Recent", Kind: config.FeedNVDBulk, Arg: "recent"},
				{Name: "OSV", Kind: config.FeedOSV},
				{Name: "osv:pypi", Kind: config.FeedOSV, Arg: "PyPI"},
				{Name: "osv:Newer", Kind: config.FeedOSV, Arg: "Newer"},
				{Name: "ghsa", Kind: config.FeedGHSA},
				{Name: "KEV", Kind: config.FeedKEV},
				{Name: "epss", Kind: config.FeedEPSS},
				file("./kev"), file("feeds/a.json"), file("feeds/b.json"), file("feeds/c.json"), file("none/*"),
			},
		},
	}
	if diff := cmp.Diff(want, harmlessPart(s.load())); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestBadValues(t *testing.T) {
	s := newSandbox(t)
	s.env["DOCKET_CONFIG"] = "named.yml"
	s.link("loop", "loop")
	for text, want := range map[string]string{
		"watch: {keyword: a}":                              `unknown key "keyword": did you mean "keywords"?`,
		"project: {repo: gateway}":                         "project.repo: want owner/name",
		"project: {repo: acme/..}":                         "project.repo: want owner/name",
		"watch: {limit: -1}":                               "watch.limit: must not be negative",
		"watch: {keywords: [a, ' ']}":                      "watch.keywords[1]: a keyword is empty",
		"watch: {keywords: 'a, b'}":                        "write a list in brackets",
		"watch: {feeds: 'nvd:1999'}":                       "takes a year from 2002 on",
		"watch: {feeds: 'osv:../x'}":                       "takes an ecosystem",
		"watch: {feeds: 'https://example.com/feed.json'}":  "cannot be a URL",
		"watch: {feeds: 'feeds/**/*.json'}":                "is not a pattern",
		"watch: {feeds: loop}":                             "too many links",
		"watch: {mirror: true}":                            "watch.mirror: needs project.repo",
		"watch: {endpoints: {osv: 'http://example.com'}}":  "loopback only",
		"watch: {endpoints: {kev: 'https://u:p@a.test/'}}": "no credentials",
		"watch: {endpoints: {nvd_bulk: example.com}}":      "starts with https://",
	} {
		s.write("named.yml", "# first line\n"+text)
		wantError(t, s.loadError(), "named.yml:2: ", want)
	}
}

func TestNothingTakesAnotherDestinationsName(t *testing.T) {
	s := newSandbox(t)
	s.env["DOCKET_CONFIG"] = "named.yml"
	for _, name := range []string{"anthropic-api", "openai-compatible", "claude-cli", "clagentic-router", "github-issues", "ci", "mcp"} {
		s.write("named.yml", "notify: {channels: {"+name+": {url_env: CHAT_URL}}}")
		wantError(t, s.loadError(), "notify.channels."+name, "a name of its own")
		s.write("named.yml", "intake: {hooks: [{name: "+name+", program: cat}]}")
		wantError(t, s.loadError(), "intake.hooks[0]", "must be unique")
	}
}

func TestRoot(t *testing.T) {
	s := newSandbox(t)
	s.write("../docket.yml", "above the checkout")
	s.write("a/docket.yml", "")
	s.write("a/b/file", "")
	s.write("c/.docket/file", "")
	s.write("c/d/file", "")
	expect := func(dir, want string) {
		t.Helper()
		if root, _, err := config.Locate(config.Options{Dir: s.path(dir)}); root != s.path(want) || err != nil {
			t.Errorf("from %s: got %s, error %v, want %s", dir, root, err, want)
		}
	}
	expect("a/b", "a/b")
	s.git("init", "-q")
	expect("a/b", "a")
	expect("c/d", "c")
	expect("feeds", ".")

	_, _, err := config.Locate(config.Options{Dir: s.path("a/docket.yml")})
	wantError(t, err, "not a folder")
	s.write("docket.yaml", "")
	wantError(t, s.loadError(), "rename it to docket.yml")
}

func TestNamedFile(t *testing.T) {
	s := newSandbox(t)
	s.write("../outside/named.yml", "watch: {feeds: [a.json, ~/b.json], endpoints: {nvd: 'http://127.0.0.1:1/nvd/'}}")
	s.env["DOCKET_CONFIG"] = "absent.yml"
	wantError(t, s.loadError(), "absent.yml")

	opts := s.options()
	opts.File = "../outside/named.yml"
	w, err := config.Load(t.Context(), opts)
	s.must(err)
	if !w.Trusted || w.Found || w.Root != s.root || w.Watch.Endpoints.NVD != "http://127.0.0.1:1/nvd" ||
		w.Watch.Feeds[0].Path != s.path("../outside/a.json") || w.Watch.Feeds[1].Path != filepath.Join(s.env["HOME"], "b.json") {
		t.Errorf("got %+v", w)
	}
}

func TestEnv(t *testing.T) {
	s := newSandbox(t)
	s.env["CI"] = "false"
	if env := s.load().Env; env.CI || env.User == "" || env.GitHubAPIURL != "https://api.github.com" {
		t.Errorf("got %+v", env)
	}
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "GH_GLOBAL", "CLAGENTIC_TRIAGE_GITHUB_TOKEN", "DOCKET_GITHUB_TOKEN"} {
		s.env[name] = "of " + name + "\n"
		if env := s.load().Env; env.GitHubToken.Reveal() != "of "+name || env.GitHubTokenFrom != name {
			t.Errorf("%s: got the token of %s", name, env.GitHubTokenFrom)
		}
	}
	s.env["CI"], s.env["USER"], s.env["DOCKET_USER"] = "true", "account", "maintainer"
	if env := s.load().Env; !env.CI || env.User != "maintainer" {
		t.Errorf("got %+v", env)
	}
	s.env["GITHUB_API_URL"] = "http://127.0.0.1.example.com"
	wantError(t, s.loadError(), "GITHUB_API_URL", "loopback only")
}

func TestSecretsStayHidden(t *testing.T) {
	env := config.Env{GitHubToken: "hunter2"}
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&out, verb, env)
	}
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "env", env, "token", env.GitHubToken)
	if err := json.MarshalWrite(&out, env); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Errorf("the secret shows in %s", &out)
	}
}
