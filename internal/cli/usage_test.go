package cli_test

import "testing"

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
