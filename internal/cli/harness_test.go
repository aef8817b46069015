package cli_test

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"docket/internal/cases"
	"docket/internal/cli"
	"docket/internal/github/githubtest"
	"docket/internal/ledger/ledgertest"
	"docket/internal/testkit"
)

// TestMain puts this binary on PATH as docket, for the tests that need a process.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"docket": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs the transcripts in testdata/script. Each starts with a copy
// of the example workspace in example/.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("DOCKET_USER", "maintainer")
			env.Setenv("GITHUB_API_URL", nowhere(t))
			example := filepath.Join(env.WorkDir, "example")
			if err := os.CopyFS(example, os.DirFS(filepath.Join(testkit.ModuleRoot(), "example"))); err != nil {
				return err
			}
			return errors.Join(os.RemoveAll(filepath.Join(example, ".docket")), os.RemoveAll(filepath.Join(example, "workspace", "report")))
		},
	})
}

// nowhere returns the URL of a GitHub that has nothing on it.
func nowhere(t *testing.T) string { return githubtest.New(t).URL }

// An office is a workspace in which a test runs commands, with a clock and an
// environment of its own.
type office struct {
	t   *testing.T
	dir string
	env map[string]string
	// ahead is added to the real time.
	ahead time.Duration
	stdin string
}

// newOffice makes a workspace whose docket.yml is trusted.
func newOffice(t *testing.T, config string) *office {
	t.Helper()
	o := &office{t: t, dir: t.TempDir(), env: map[string]string{
		"HOME": t.TempDir(), "PATH": os.Getenv("PATH"), "DOCKET_USER": "maintainer", "GITHUB_API_URL": nowhere(t),
	}}
	o.env["DOCKET_CONFIG"] = o.write("docket.yml", config)
	return o
}

// onEachDatabase runs a test with an office on SQLite, and one on PostgreSQL.
func onEachDatabase(t *testing.T, config string, test func(*testing.T, *office)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, newOffice(t, config))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		o := newOffice(t, config)
		o.env["DOCKET_DATABASE_URL"] = ledgertest.PostgresURL(t)
		test(t, o)
	})
}

// write puts a file in the workspace and returns its path.
func (o *office) write(name, content string) string {
	o.t.Helper()
	path := filepath.Join(o.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		o.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		o.t.Fatal(err)
	}
	return path
}

// read returns a file of the workspace.
func (o *office) read(name string) string {
	o.t.Helper()
	content, err := os.ReadFile(filepath.Join(o.dir, filepath.FromSlash(name)))
	if err != nil {
		o.t.Fatal(err)
	}
	return string(content)
}

type output struct{ stdout, stderr string }

// run runs a command in this process, and requires an exit status of it.
func (o *office) run(status int, args ...string) output {
	o.t.Helper()
	var stdout, stderr bytes.Buffer
	got := cli.Run(o.t.Context(), append([]string{"-C", o.dir}, args...), cli.System{
		Stdin: strings.NewReader(o.stdin), Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return o.env[name] },
		Now:    func() time.Time { return time.Now().Add(o.ahead) },
	})
	if got != status {
		o.t.Fatalf("docket %s: exit status %d, want %d\n%s%s", strings.Join(args, " "), got, status, &stdout, &stderr)
	}
	return output{stdout.String(), stderr.String()}
}

// command prepares a command as a process of its own.
func (o *office) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(o.t.Context(), "docket", append([]string{"-C", o.dir}, args...)...)
	for name, value := range maps.All(o.env) {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// inbox returns the cases in a state, most urgent first.
func (o *office) inbox(state string) []cases.Row {
	o.t.Helper()
	return decodeLines[cases.Row](o.t, o.run(0, "inbox", "--json", "--limit", "0", "--state", state).stdout)
}

// wantRefs requires exactly these cases in a state, in this order.
func (o *office) wantRefs(state string, want ...string) {
	o.t.Helper()
	var got []string
	for _, row := range o.inbox(state) {
		got = append(got, row.Ref)
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		o.t.Fatalf("%s cases are %v, want %v", state, got, want)
	}
}

func decodeLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%v in the line %q", err, line)
		}
		values = append(values, value)
	}
	return values
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("unwanted %q in:\n%s", part, text)
		}
	}
}
