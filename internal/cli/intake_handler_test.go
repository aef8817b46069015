package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/notify"
)

func (tr triage) writeProgram(name, script string) {
	tr.t.Helper()
	if err := os.Chmod(tr.write(name, "#!/bin/sh\n"+script), 0o700); err != nil {
		tr.t.Fatal(err)
	}
}

func TestDispatcherGetsMappedFieldsAfterApproval(t *testing.T) {
	tr := newTriage(t, "")
	received := make(chan string, 2)
	tracker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get(notify.SignatureHeader) != notify.Sign("signing key", body) || r.Header.Get("Authorization") != "Bearer pass" {
			t.Errorf("the headers are %v", r.Header)
		}
		received <- string(body)
		fmt.Fprint(w, `{"id":7,"url":"https://tracker.example/7"}`)
	}))
	defer tracker.Close()
	tr.env["TRACKER_KEY"], tr.env["TRACKER_TOKEN"] = "signing key", "pass"
	tr.configure(fmt.Sprintf(`dispatchers: [{name: tracker, url: %q, secret_env: TRACKER_KEY, token_env: TRACKER_TOKEN,
  payload: {n: "{{event.number}}", text: "{{ event.repo }}: {{event.body}}"}}]`, tracker.URL), "")
	tr.model.Say(says("accept", "", "dispatch"))
	tr.file(`"}, {{event.url}}`)
	tr.run(0, "run")
	want := `{"n":1,"text":"acme/gateway: \"}, {{event.url}}"}`
	wantText(t, tr.show(), want)
	wantText(t, tr.run(0, "approve", "D-1").stdout, "https://tracker.example/7")
	if len(received) != 1 || <-received != want {
		t.Errorf("the tracker did not get %s, once", want)
	}
}

func TestHookIsRunWithoutSecrets(t *testing.T) {
	tr := newTriage(t, "hooks: [{program: ./page, on: [escalate]}]")
	tr.file("It stops.")
	tr.file("This is remote code execution.")
	wantText(t, tr.run(1, "run").stderr, "./page")
	tr.writeProgram("page", "cat >> paged; env > environment")
	tr.run(0, "run")
	if paged := tr.read("paged"); strings.Count(paged, `"event_id"`) != 1 || !strings.Contains(paged, "acme/gateway#2") {
		t.Errorf("the hook got %s", paged)
	}
	wantNoText(t, tr.read("environment"), tr.env["GITHUB_TOKEN"])
}

func TestHandlerProgramsStayInside(t *testing.T) {
	tr := newTriage(t, "")
	if err := os.Symlink("/bin/true", filepath.Join(tr.dir, "link")); err != nil {
		t.Fatal(err)
	}
	for program, refusal := range map[string]string{
		"./link": "leads out", "../outside": "leads out", "data:text/plain,x": "URL", "node:fs": "URL", "https://example.com/x": "URL",
	} {
		tr.configure(fmt.Sprintf("hooks: [{program: %q}]", program), "")
		out := tr.run(1, "doctor")
		wantText(t, strings.Join(strings.Fields(out.stdout), " "), refusal)
	}
}

func TestClaudeProgramGetsNoToolsAndNoSecrets(t *testing.T) {
	tr := newTriage(t, "")
	tr.write("docket.yml", "intake: {repos: [acme/gateway]}\nllm: {runner: claude-cli, program: ./claude}")
	tr.write("answer", fmt.Sprintf(`{"result":%q,"usage":{"input_tokens":5}}`, "```json\n"+says("accept", "Thanks.", "respond")+"\n```"))
	tr.writeProgram("claude", `d=$(dirname "$0"); { printf '[%s]' "$@"; echo "files:$(ls -A)."; env; cat; } > "$d/saw"; cat "$d/answer"`)
	tr.env["ANTHROPIC_API_KEY"] = "a model's key"
	tr.file("The body.")
	tr.run(0, "run")
	wantText(t, tr.read("saw"), "[--tools][][--strict-mcp-config]", "files:.", "The body.")
	wantNoText(t, tr.read("saw"), tr.env["GITHUB_TOKEN"], "a model's key")
	wantText(t, tr.show(), "Thanks.")
}

func TestImportPendingQueue(t *testing.T) {
	tr := newTriage(t, "auto_approve: [respond]")
	tr.file("It stops.")
	record := func(number int, status string) string {
		return fmt.Sprintf(`{"id":"r%d","queued_at":"2026-01-02T03:04:05Z","status":%q,"assessment":%s,`+
			`"event":{"type":"issue","repo":"acme/gateway","number":%[1]d,"title":"It stops on start","body":"It stops.","author":"reporter"}}`,
			number, status, says("needs_changes", "Which version?", "respond"))
	}
	tr.write("old.jsonl", "\ufeff"+strings.Join([]string{
		record(1, "superseded"), `{"id":"torn`, "", record(1, "pending"), strings.Replace(record(2, "pending"), `"repo":"acme/gateway",`, "", 1),
		record(3, "approved"), strings.Replace(record(4, "pending"), "0.9", "9", 1),
	}, "\r\n"))
	out := tr.run(1, "import", "old.jsonl")
	wantText(t, out.stdout, "2 new", "3 bad")
	wantText(t, out.stderr, "old.jsonl:2: skipped", "old.jsonl:5: skipped: event.repo", "old.jsonl:7: skipped: its confidence")
	wantText(t, tr.run(1, "import", "old.jsonl").stdout, "0 new")
	tr.wantRefs("waiting", "acme/gateway#3")
	tr.run(0, "run")
	tr.wantCalls(0)
	tr.wantWrites(0)
	tr.run(0, "approve", "acme/gateway#1")
	tr.wantComments("Which version?")
}

func TestInitConvertsATriageConfig(t *testing.T) {
	tr := newTriage(t, "")
	delete(tr.env, "DOCKET_CONFIG")
	if err := os.Remove(filepath.Join(tr.dir, "docket.yml")); err != nil {
		t.Fatal(err)
	}
	tr.write("triage.config.json", "\ufeff"+fmt.Sprintf(`{"source":{"repos":["acme/gateway"],"max_events_per_repo_per_poll":null},
		"runner":"openai-compatible","runner_url":%q,"auto_approve":["respond"],"llm_timeout_ms":90000,"stale":{"enabled":true},
		"webhooks":{"enabled":true,"port":9000,"secret":"hunter2"},"hooks":[{"module":"./hook.js"}],
		"dispatchers":[{"name":"webhook","config":{"url":%[1]q,"secret":"hunter2","payload":{"t":"{{event.title}}"}}}]}`, tr.model.URL))
	out := tr.run(0, "init")
	wantText(t, out.stderr, `"stale" has no counterpart`, "DOCKET_WEBHOOK_SECRET", "hooks[0]", " trust ")
	wantText(t, tr.read("docket.yml"), `repos: ["acme/gateway"]`, "max_events_per_repo_per_poll: 0", `timeout: "90000ms"`, `listen: "127.0.0.1:9000"`)
	wantNoText(t, tr.read("docket.yml")+out.stderr, "hunter2")
	wantText(t, tr.run(2, "inbox").stderr, "docket trust")
	wantText(t, tr.run(0, "trust").stdout, "auto_approve")
}
