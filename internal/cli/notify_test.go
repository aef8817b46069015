package cli_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

func TestNotifyOfOpenedAndOverdueCases(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, hookChannel+"watch: {feeds: [feed.jsonl]}\n", func(t *testing.T, o *office) {
		r := researchAt(t, o)
		r.write("feed.jsonl", `{"id":"CVE-2027-0001","description":"Command injection in the gateway lets remote attackers run code."}`+"\n")
		r.setDeaf(true)
		out := r.run(1, "run")
		wantText(t, out.stderr, "stays in the outbox", "503")
		wantNoText(t, out.stdout+out.stderr+r.run(0, "outbox", "--json").stdout, "private-path", "hook-secret")
		r.setDeaf(false)
		r.run(0, "run")
		wantText(t, r.heard(1), "1 opened, 0 overdue", "CVE-2027-0001", "Command injection")

		r.run(0, "due", "D-1", "4h")
		r.run(0, "run")
		r.heard(0)
		for _, step := range []struct{ days, messages int }{{1, 1}, {2, 0}, {7, 0}, {8, 1}} {
			r.ahead = time.Duration(step.days) * oneDay
			r.run(0, "run")
			r.heard(step.messages)
		}
	})
}

func TestNotifyKeepsAReceivedReportsDetailsIn(t *testing.T) {
	t.Parallel()
	for _, allow := range []string{"", "confidential: {allow: [team]}\n"} {
		r := newResearch(t, hookChannel+allow)
		r.run(0, "run")
		l, err := ledger.OpenSQLite(t.Context(), filepath.Join(r.dir, ".docket", "ledger.db"), time.Now)
		if err != nil {
			t.Fatal(err)
		}
		err = l.Update(t.Context(), func(tx *ledger.Tx) error {
			return tx.Save(t.Context(), &cases.Case{
				Kind: cases.KindReport, Ref: "GHSA-2345-6789-cfgh", State: cases.Waiting, Confidential: true, Title: flawDetail, Severity: vuln.High,
				URL: "https://github.com/acme/gateway/security/advisories/GHSA-2345-6789-cfgh", Due: time.Now().Add(-time.Hour),
				Report: &cases.Report{Received: time.Now().Add(-13*oneDay - time.Hour)},
			})
		})
		if closeErr := l.Close(); err != nil || closeErr != nil {
			t.Fatal(err, closeErr)
		}
		r.run(0, "run")
		message := r.heard(1)
		wantText(t, message, "0 opened, 1 overdue", "D-1 received acme/gateway GHSA-2345-6789-cfgh", "13d. high")
		if allow == "" {
			wantNoText(t, message, flawDetail)
		} else {
			wantText(t, message, flawDetail)
		}
	}
}

func TestNotifyThroughACommandInTheOperatorsVoice(t *testing.T) {
	t.Parallel()
	r := newResearch(t, hookChannel+"    local:\n      command: ./notify -f {file}\n      pass_env: [CHAT_ROOM]\n      template: voice.tmpl\n")
	r.env["CHAT_ROOM"] = "lobby"
	if err := os.Chmod(r.write("notify", "#!/bin/sh\ncat \"$2\" > said\nenv > environment\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.write("voice.tmpl", "heads up!{{range .Items}} {{.Repo}} is {{.State}}{{.Title}}{{.Patch}}.{{end}}")
	// A process of its own: a file that one goroutine writes while another forks cannot be run.
	if out, err := r.command("doctor", "--notify").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	wantText(t, r.heard(1), "test notification")
	r.sent("a.md", "triage", github.AdvisoryDraft, oneDay)
	r.run(0, "disclosures")
	if said := r.read("said"); said != "heads up! acme/gateway is draft.\n" {
		t.Errorf("the program was given %q", said)
	}
	wantText(t, r.read("environment"), "CHAT_ROOM=lobby")
	wantNoText(t, r.read("environment"), "HOOK_", "GH_GLOBAL")

	r.write("voice.tmpl", "{{.Nothing}}")
	r.sent("b.md", "triage", github.AdvisoryClosed, oneDay)
	wantText(t, r.run(1, "disclosures").stderr, "gets the plain text")
	wantText(t, r.read("said"), "triage → closed")
	delete(r.env, "HOOK_URL")
	wantText(t, r.run(1, "doctor").stdout, "HOOK_URL is not set", "voice.tmpl")
}

func TestChannelsThatAreRefused(t *testing.T) {
	t.Parallel()
	for channel, want := range map[string]string{
		"team: {url_env: 'slack://hook:private-path@webhook'}": "not its value",
		"team: {webhook_env: A}":                               "go together",
		"team:":                                                "exactly one",
		"ci: {url_env: A}":                                     "a name of its own",
		"team: {url_env: A, kinds: [bug]}":                     "unknown kind",
		"a: {url_env: A}\n    b: {command: [./notify], pass_env: [A]}": "belongs to another channel",
	} {
		stderr := newOffice(t, "notify:\n  channels:\n    "+channel+"\n").run(2, "run").stderr
		wantText(t, stderr, want, "docket.yml:")
		wantNoText(t, stderr, "private-path")
	}
}
