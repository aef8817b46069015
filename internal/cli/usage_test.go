package cli_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestRefusedInputExitsWithTwo(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.jsonl]}")
	o.write("feed.jsonl", plainFeed(1))
	o.run(0, "run")
	for _, args := range [][]string{
		{"frobnicate"}, {"run", "--nope"}, {"run", "--since", "yesterday"}, {"run", "--since", "2999-01-01"},
		{"show"}, {"show", "D-9"}, {"inbox", "--state", "done"}, {"inbox", "--limit", "-1"}, {"inbox", "severity:bad"},
		{"decide", "D-1"}, {"decide", "D-1", "out"}, {"assign", "D-1", "D-2"}, {"due", "D-1", "soon"}, {"note", "D-1", " "},
		{"scope"}, {"scope", "absent.json"}, {"scope", "feed.jsonl", "--profile", "absent.yml"}, {"outbox", "send", "E-1"},
	} {
		if out := o.run(2, args...); out.stdout != "" || out.stderr == "" {
			t.Errorf("docket %v printed %q and %q, want only a message on standard error", args, out.stdout, out.stderr)
		}
	}
}

func TestMistakesSayWhatToType(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	for line, want := range map[string]string{
		"decide D-1":            "an argument is missing\nusage: docket decide ID... DISPOSITION",
		"show D-1 D-2":          `unexpected argument "D-2"`,
		"outbox sned":           "outbox has discard, resume, send",
		"list":                  "inbox",
		"help frobnicate":       `unknown command "frobnicate"`,
		"inbox --limt 3":        "inbox has --kind, --limit, --state",
		"inbox -wordpress":      "put -- before",
		"override D-1":          `"action" not set`,
		"fork --own --parent x": "own parent",
		"check - --repo=":       "--repo is empty",
		"scope --print --json":  "takes no --json",
		"show D-1":              filepath.Base(o.dir) + ": this workspace has no cases yet",
	} {
		wantText(t, o.run(2, strings.Fields(line)...).stderr, want)
	}
	for _, command := range []string{"history", "fixes", "check -"} {
		o.stdin = "A report."
		wantText(t, o.run(3, strings.Fields(command)...).stderr, "give --repo the top folder")
	}
}

func TestListingsAreEmptyWithoutALedger(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	for _, command := range []string{"inbox", "outbox", "models", "token"} {
		if out := o.run(0, command); out.stdout != "" || out.stderr == "" {
			t.Errorf("docket %s printed %q and %q, want only a remark", command, out.stdout, out.stderr)
		}
		if out := o.run(0, command, "--json"); out != (output{}) {
			t.Errorf("docket %s --json printed %q", command, out)
		}
	}
}

func TestASecondCaseIsNotPostedAsText(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.jsonl]}")
	o.write("feed.jsonl", plainFeed(2))
	o.run(0, "run")
	for _, line := range []string{"reply D-1 D-2", "reply D-1 D-2 thanks", "override D-1 D-2 D-3 --action close"} {
		wantText(t, o.run(2, strings.Fields(line)...).stderr, "takes one case")
	}
	o.env["EDITOR"] = "echo a long answer >"
	wantText(t, o.run(2, "reply", "D-1").stderr, "your text was:\na long answer")
}

func TestALinkLeadsToTheConfiguredAddress(t *testing.T) {
	t.Parallel()
	o := newOffice(t, `serve: {listen: ":9000"}`)
	wantText(t, o.run(0, "token", "link").stdout, "http://127.0.0.1:9000/")
}

func TestEveryCommandFitsTheListOfCommands(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(newOffice(t, "").run(0, "--help").stdout) {
		if len(line) > 81 {
			t.Errorf("wider than 80 columns: %q", line)
		}
	}
}
