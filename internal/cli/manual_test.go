package cli_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cli"
	"docket/internal/feed/feedtest"
	"docket/internal/gitstore/gittest"
	"docket/internal/testkit"
)

// parse checks a command line against the command tree, and runs nothing.
func parse(args []string) (*cobra.Command, error) {
	cmd, rest, err := cli.Tree().Find(args)
	if err != nil {
		return nil, err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return nil, err
	}
	operands := cmd.Flags().Args()
	switch {
	case cmd.Flags().Changed("help"):
		return cmd, nil
	case !cmd.Runnable() && len(operands) > 0:
		return nil, fmt.Errorf("unknown command %q", operands[0])
	}
	return cmd, errors.Join(cmd.ValidateArgs(operands), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestManualCheckSeesMistakes(t *testing.T) {
	t.Parallel()
	page := "```sh\ndocket frobnicate\nX=1 docket run --nope\ngit log | docket show > out\ndocket token mint\n```\n" +
		"```console\n$ docket threat-model --check --questions\ndocket is quiet\n```\n"
	mistakes := 0
	for _, l := range pageListings("page", []byte(page)) {
		for _, in := range l.invocations(t) {
			if _, err := parse(in.args); err == nil {
				t.Errorf("%s was accepted", in)
			}
			mistakes++
		}
	}
	if mistakes != 5 {
		t.Errorf("found %d commands, want 5", mistakes)
	}
}

// TestManual parses every command that the manual and the help show. It then
// follows each listing in a project of its own, where all that can work offline must.
func TestManual(t *testing.T) {
	t.Parallel()
	world := newManualWorld(t)
	var shown, ran atomic.Int32
	t.Cleanup(func() {
		t.Logf("ran %d of %d commands", ran.Load(), shown.Load())
		const many = 50 // fewer means that -run chose some
		if shown.Load() > many && ran.Load() < shown.Load()/2 {
			t.Error("most commands were not run: give the project what they need")
		}
	})
	listings := manual(t)
	for _, place := range []string{"README.md", "deployment.md", "docket run --help"} {
		if !slices.ContainsFunc(listings, func(l listing) bool { return l.place == place && len(l.invocations(t)) > 0 }) {
			t.Errorf("found no command in %s", place)
		}
	}
	for _, l := range listings {
		t.Run(l.place, func(t *testing.T) {
			t.Parallel()
			reader := world.newReader(t)
			for _, in := range l.invocations(t) {
				shown.Add(1)
				if cmd, err := parse(in.args); err != nil {
					t.Errorf("%s: %v", in, err)
				} else if lacking := reader.lacks(cmd, in); lacking != "" {
					t.Logf("%s: not run, for lack of %s", in, lacking)
				} else {
					reader.prepare(cmd)
					reader.follow(in)
					ran.Add(1)
				}
			}
		})
	}
}

// beyondTheProject says what a command line that starts so needs, and the
// manual's project does not have. Each has tests of its own.
func beyondTheProject() map[string]string {
	const suggestion, report, disclosure = "a suggested action", "a received report", "a sent report"
	return map[string]string{
		"serve": "someone to stop it", "mcp": "a client",
		"approve": suggestion, "override": suggestion, "reject": suggestion, "reply": "an issue",
		"outbox discard": "an effect", "report": report, "restore": "an empty workspace",
		"disclosures add": "reports on GitHub", "disclosures GHSA": disclosure, "disclosures update": disclosure,
		"disclosures remind": disclosure, "disclosures timeline": disclosure,
		"packet --finding": "that finding", "doctor --notify": "a channel",
	}
}

// A manualWorld has what the manual's examples name.
type manualWorld struct {
	// project is a repository with a workspace that has had one run.
	project string
	// neighbour is a repository that no command changes.
	neighbour string
	client    *http.Client
	github    string
}

func newManualWorld(t *testing.T) *manualWorld {
	t.Helper()
	feeds := httptest.NewServer(feedtest.New(feedtest.Options{}))
	t.Cleanup(feeds.Close)
	w := &manualWorld{project: smallRepository(t), neighbour: smallRepository(t), client: &http.Client{Transport: loopbackOnly{feeds}}, github: nowhere(t)}
	example := filepath.Join(testkit.ModuleRoot(), "example")
	if err := errors.Join(
		os.CopyFS(filepath.Join(w.project, "example", "feeds"), os.DirFS(filepath.Join(example, "feeds"))),
		os.CopyFS(filepath.Join(w.project, "example", "workspace", "findings"), os.DirFS(filepath.Join(example, "workspace", "findings"))),
	); err != nil {
		t.Fatal(err)
	}

	r := w.readerIn(t, w.project)
	r.write("example/docket.yml", (&office{t: t, dir: example}).read("docket.yml"))
	var feed strings.Builder
	for n := 1200; n < 1250; n++ { // enough for D-42, and for CVE-2026-1234
		fmt.Fprintf(&feed, `{"id": "CVE-2026-%d", "description": "Path traversal in gateway, number %[1]d."}`+"\n", n)
	}
	r.write("feed.jsonl", feed.String())
	r.write("docket.yml", "project: {name: gateway}\nwatch: {keywords: [gateway], feeds: [feed.jsonl]}\n")
	const claim = "The function `parse` in `src/parse.c` copies without a bound.\n"
	r.write("report.md", claim)
	r.write("report.eml", "From: reporter@example.org\nSubject: An overflow\nDate: Mon, 2 Mar 2026 09:00:00 +0000\n\n"+claim)
	for _, name := range []string{"scan.sarif", "a.sarif", "b.sarif"} {
		r.write(name, `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scanner"}},
			"results": [{"ruleId": "unbounded-copy", "level": "error", "message": {"text": "An unbounded copy, by `+name+`."}}]}]}`)
	}
	r.do("run")
	r.do("import", "a.sarif")
	r.follow(invocation{args: []string{"scope", "--print"}, stdout: "profile.yml"})
	return w
}

func smallRepository(t *testing.T) string {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("Add the parser", gittest.Files{"src/parse.c": "void parse(char *in, int n) {\n\tmemcpy(buf, in, n);\n}\n"})
	fix := repo.Commit("Fix an overflow", gittest.Files{"src/parse.c": "void parse(char *in, int n) {\n\tif (n > 64) return;\n\tmemcpy(buf, in, n);\n}\n"})
	repo.Tag("v2.1", fix)
	repo.Tag("v2.1.0", fix)
	repo.Checkout()
	return repo.Dir
}

// loopbackOnly sends what is meant for another machine to a fake instead.
type loopbackOnly struct{ fake *httptest.Server }

func (l loopbackOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Hostname() != "127.0.0.1" {
		request = request.Clone(request.Context())
		request.URL.Scheme, request.URL.Host = "http", l.fake.Listener.Addr().String()
	}
	return l.fake.Client().Transport.RoundTrip(request)
}

// A manualReader types the manual's commands.
type manualReader struct {
	*office
	client *http.Client
}

// newReader starts in a copy of the project, with neighbours beside it.
func (w *manualWorld) newReader(t *testing.T) manualReader {
	t.Helper()
	street := t.TempDir()
	err := os.CopyFS(filepath.Join(street, "gateway"), os.DirFS(w.project))
	for _, name := range []string{"client", "project", "amm"} {
		err = errors.Join(err, os.Symlink(w.neighbour, filepath.Join(street, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
	r := w.readerIn(t, filepath.Join(street, "gateway"))
	r.do("trust")
	return r
}

func (w *manualWorld) readerIn(t *testing.T, dir string) manualReader {
	t.Helper()
	return manualReader{client: w.client, office: &office{t: t, dir: dir, stdin: "Some text.\n", env: map[string]string{
		"HOME": t.TempDir(), "PATH": os.Getenv("PATH"), "DOCKET_USER": "maintainer", "GITHUB_API_URL": w.github,
	}}}
}

// lacks returns what keeps a command from being run here, if anything does.
func (r manualReader) lacks(cmd *cobra.Command, in invocation) string {
	if in.dressed {
		return "its environment"
	}
	line := strings.TrimPrefix(cmd.CommandPath(), "docket ") + " " + strings.Join(cmd.Flags().Args(), " ")
	for start, need := range beyondTheProject() {
		if strings.HasPrefix(line, start) || strings.HasPrefix(in.String(), "docket "+start) {
			return need
		}
	}
	for i, arg := range in.args {
		// Git would clone a URL without going through the client.
		if strings.Contains(arg, "://") {
			return "a network"
		}
		if !looksLikePath(arg) || namesOutput(in.args, i) {
			continue
		}
		if _, err := os.Stat(filepath.Join(r.dir, arg)); err != nil {
			return arg
		}
	}
	return ""
}

func looksLikePath(arg string) bool {
	extension := strings.TrimPrefix(filepath.Ext(arg), ".")
	named := strings.Contains(arg, "/") || strings.Trim(extension, "0123456789") != ""
	return named && !strings.ContainsAny(arg, " *:")
}

func namesOutput(args []string, i int) bool {
	return i > 0 && slices.Contains([]string{"--out", "--output", "backup"}, args[i-1])
}

// prepare does what a command's example takes for granted.
func (r manualReader) prepare(cmd *cobra.Command) {
	r.t.Helper()
	switch cmd.CommandPath() {
	case "docket init":
		if err := os.Remove(filepath.Join(r.dir, "docket.yml")); err != nil {
			r.t.Fatal(err)
		}
	case "docket justify":
		r.do("decide", cmd.Flags().Arg(0), "out", "not used")
	}
}

func (r manualReader) do(args ...string) {
	r.t.Helper()
	r.follow(invocation{args: args})
}

// follow runs a command, which must succeed. No path leads out of the test's folders.
func (r manualReader) follow(in invocation) {
	r.t.Helper()
	args := append([]string{"-C", r.dir}, in.args...)
	for i := 2; i < len(args); i++ {
		switch {
		case args[i-1] == "-C" || args[i-1] == "--directory":
			args[i] = filepath.Join(r.dir, args[i])
		case filepath.IsAbs(args[i]):
			args[i] = filepath.Join(r.t.TempDir(), filepath.Base(args[i]))
		}
	}
	var stdout, stderr bytes.Buffer
	status := cli.Run(r.t.Context(), args, cli.System{
		Stdin: strings.NewReader(r.stdin), Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return r.env[name] }, Now: time.Now, HTTP: r.client,
	})
	if status != 0 {
		r.t.Errorf("%s: exit status %d; if it cannot work offline, say why in beyondTheProject\n%s%s", in, status, &stdout, &stderr)
	}
	if in.stdout != "" {
		r.write(in.stdout, stdout.String())
	}
}
