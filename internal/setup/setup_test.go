package setup

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"docket/internal/config"
	"docket/internal/yamlfile"
)

func project(t *testing.T, folder, remoteURL string, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), folder)
	err := os.Mkdir(dir, 0o700)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if remoteURL != "" {
		for _, args := range [][]string{{"init", "-q"}, {"remote", "add", "origin", remoteURL}} {
			cmd := exec.CommandContext(t.Context(), "git", args...)
			cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
			err = errors.Join(err, cmd.Run())
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func propose(t *testing.T, dir string) Proposal {
	t.Helper()
	p, err := Propose(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestManifests(t *testing.T) {
	for _, test := range []struct{ file, text, feed, keywords string }{
		{"go.mod", `module example.com/acme/lantern/v2
require (
	example.com/colors v1.0.0
	example.com/go-saml v1.0.0
	example.com/httpmock v1.0.0
	github.com/golang-jwt/jwt/v5 v5.0.0
	golang.org/x/net v0.1.0 // indirect
)`, "osv:Go", "lantern, github.com/golang-jwt/jwt, example.com/go-saml"},
		{"package.json", `{"name": "@acme/core", "devDependencies": {"lodash": "1"},
			"dependencies": {"axios": "1", "express": "4", "http-proxy": "1", "@types/xml2js": "1", "acme-auth": "workspace:*"}}`,
			"osv:npm", "@acme/core, express.js, axios"},
		{"pyproject.toml", "[project]\nname = 'lantern'\ndependencies = ['requests>=2', 'Django[argon2]']\n[dependency-groups]\ndev = ['httpx']",
			"osv:PyPI", "lantern, django, psf/requests"},
		{"pyproject.toml", "[tool.poetry]\nname = 'lantern'\n[tool.poetry.dependencies]\npython = '3'\nflask = {version = '3'}",
			"osv:PyPI", "lantern, flask"},
		{"requirements.txt", "-r base.txt\nflask==3\n    # via\n    #   -r in.txt\nwerkzeug==3\n    # via flask\nlxml ; os_name=='nt'\ngit+https://token@example.com/xml",
			"osv:PyPI", "flask, lxml"},
		{"Cargo.toml", "[package]\nname = 'lantern'\n[dependencies]\nweb = {package = 'axum'}\nlantern2-tls = {path = 'tls'}\n[dev-dependencies]\nreqwest = '1'",
			"osv:crates.io", "lantern, axum"},
		{"pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project><parent><artifactId>other</artifactId></parent>
			<artifactId>lantern-parent</artifactId><dependencies>
			<dependency><artifactId>log4j-core</artifactId></dependency><dependency><artifactId>log4j-api</artifactId></dependency>
			<dependency><artifactId>jsoup</artifactId><scope>test</scope></dependency></dependencies></project>`,
			"osv:Maven", "lantern, log4j"},
		{"Gemfile", "gem 'puma' # test\ngroup :development, :test do\n  if true\n  end\n  gem 'faraday'\nend\ngem \"rails\"\ngem 'rexml', group: :test\n# gem 'devise'\n",
			"osv:RubyGems", "rails, puma"},
		{"composer.json", `{"name": "acme/lantern", "require": {"ext-openssl": "*", "twig/twig": "3"}, "require-dev": {"slim/slim": "4"}}`,
			"osv:Packagist", "acme/lantern, twig/twig"},
	} {
		t.Run(test.file, func(t *testing.T) {
			for _, text := range []string{test.text, "\ufeff" + strings.ReplaceAll(test.text, "\n", "\r\n")} {
				p := propose(t, project(t, "app", "", map[string]string{test.file: text}))
				if got := strings.Join(p.Keywords, ", "); got != test.keywords || p.Skipped != nil {
					t.Errorf("got keywords %q, want %q; skipped %v", got, test.keywords, p.Skipped)
				}
				if want := []string{"nvd", test.feed, "kev", "epss"}; !slices.Equal(p.Feeds, want) {
					t.Errorf("got feeds %v, want %v", p.Feeds, want)
				}
			}
		})
	}
}

func TestRemotes(t *testing.T) {
	for _, test := range []struct{ url, repo, keywords string }{
		{"https://user:hunter2@github.com/acme/lantern.git", "acme/lantern", "lantern"},
		{"https://github.com/acme/lantern?token=hunter2", "acme/lantern", "lantern"},
		{"git@github.com:acme/server.git", "acme/server", "acme/server, acme server"},
		{"ssh://git@github.com:22/open-desktop/open-desktop/", "open-desktop/open-desktop", "open-desktop"},
		{"https://gitlab.com/acme/lantern", "", "lantern"},
		{"/srv/repo", "", "folder-of-lantern"},
	} {
		p := propose(t, project(t, "folder-of-lantern", test.url, nil))
		if p.Repo != test.repo || strings.Join(p.Keywords, ", ") != test.keywords || strings.Contains(fmt.Sprint(p), "hunter2") {
			t.Errorf("%s: got %+v", test.url, p)
		}
	}
}

func TestNothingFloods(t *testing.T) {
	for _, folder := range []string{"core", "API", "utils", "test", "web-app", "mcp_server", "v2", "x"} {
		if p := propose(t, project(t, folder, "", nil)); p.Name != folder || p.Keywords != nil || p.Feeds != nil {
			t.Errorf("%s: got %+v", folder, p)
		}
	}
	many := "lxml\npillow\njinja2\nhttpx\nurllib3\npyjwt\ndjango\nidna\n"
	p := propose(t, project(t, "app", "", map[string]string{"requirements.txt": many}))
	if len(p.Keywords) != 6 || p.Keywords[0] != "django" {
		t.Errorf("got %v", p.Keywords)
	}
	words := loadVocabulary()
	for _, table := range words.exposed {
		for _, p := range table {
			if words.common[p.keyword] || p.keyword == "" && words.common[p.name] {
				t.Errorf("%s is a common word and needs another keyword", p.name)
			}
		}
	}
}

func TestBadManifestsAreNamed(t *testing.T) {
	dir := project(t, "lantern", "", map[string]string{"package.json": "{", "../private": "gem 'rails'"})
	if err := os.Symlink("../private", filepath.Join(dir, "Gemfile")); err != nil {
		t.Fatal(err)
	}
	p := propose(t, dir)
	skipped := fmt.Sprint(p.Skipped)
	if !slices.Equal(p.Keywords, []string{"lantern"}) || !strings.Contains(skipped, "Gemfile") || !strings.Contains(skipped, "package.json") {
		t.Errorf("got %+v", p)
	}
}

func TestWrite(t *testing.T) {
	home := t.TempDir()
	options := func(dir string) config.Options {
		return config.Options{Dir: dir, Getenv: func(name string) string { return map[string]string{"HOME": home}[name] }}
	}
	dir := project(t, "app", "git@github.com:acme/lantern", nil)
	p := propose(t, dir)
	if _, err := Write(t.Context(), options(dir), p); err != nil {
		t.Fatal(err)
	}
	w, err := config.Load(t.Context(), options(dir))
	if err != nil || !w.Trusted || w.Project.Repo != "acme/lantern" || !slices.Equal(w.Watch.Keywords, p.Keywords) || len(w.Watch.Feeds) != 3 {
		t.Errorf("got %+v, error %v", w, err)
	}

	dir = project(t, "app", "", map[string]string{"docket.yml": "watch: {limit: 1}"})
	if _, err := Write(t.Context(), options(dir), p); !errors.Is(err, ErrExists) {
		t.Errorf("got %v, want ErrExists", err)
	}
	if w, err := config.Load(t.Context(), options(dir)); err != nil || w.Trusted || w.Watch.Limit != 1 {
		t.Errorf("the file that was there: got %+v, error %v", w, err)
	}
}

func TestRenderedTextStaysText(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("\"\\\n\r\t #:-*&![]{},'ax"))))
	rapid.Check(t, func(t *rapid.T) {
		p := Proposal{Name: text.Draw(t, "name"), Keywords: rapid.SliceOf(text).Draw(t, "keywords")}
		var got config.Config
		if err := yamlfile.Decode("docket.yml", []byte(p.render()), &got); err != nil {
			t.Fatal(err)
		}
		want := config.Config{
			Project: config.Project{Name: p.Name},
			Watch:   config.Watch{Profile: "project", Limit: 10, Keywords: p.Keywords, Feeds: []config.Feed{}},
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
	})
}

func FuzzLineFormats(f *testing.F) {
	f.Add("group :test do\n  gem 'a'\nend\ngem 'b', group: :test\n")
	f.Add("a[b]==1\n  # via -r c\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func([]byte) (manifest, error){parseGemfile, parseRequirements} {
			m, err := parse([]byte(text))
			if err != nil || len(m.dependencies) > strings.Count(text, "\n")+1 || slices.Contains(m.dependencies, "") {
				t.Errorf("got %q, error %v", m.dependencies, err)
			}
		}
	})
}
