package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/llm/llmtest"
)

func TestAReportGetsAnOpinionOnlyFromAnAllowedRunner(t *testing.T) {
	p, model := newProject(t), llmtest.New(t)
	configure := func(allow string) {
		p.write("docket.yml", reportsConfig+fmt.Sprintf(
			"llm: {runner: openai-compatible, base_url: %q, second_opinion: true}\nconfidential: {allow: [%s]}", model.URL, allow))
	}
	model.Say(says("reject", "", "close"))
	id := p.receive("Zip entries escape", unpackReport)

	configure("anthropic-api")
	p.run(0, "run")
	if asked := model.Requests(); len(asked) > 0 {
		t.Fatalf("a runner that is not allowed was asked %v", asked)
	}

	configure("openai-compatible")
	model.Fail(http.StatusBadRequest)
	wantText(t, p.run(1, "run").stderr, "the call about D-1 failed")
	p.run(0, "run")
	p.run(0, "run")
	if asked := model.Requests(); len(asked) != 2 || !strings.Contains(asked[1].Prompt, "unpackEntry") {
		t.Fatalf("the allowed runner was asked %v", asked)
	}
	wantText(t, p.show(id), "Second opinion: out of scope")
	wantText(t, p.run(0, "models", "today").stdout, id)
	if writes := p.hub.Writes(); len(writes) > 0 {
		t.Errorf("an opinion led to the writes %v", writes)
	}
}

func TestAnOpinionOutlivesAnUpdateAndReachesNoMirroredIssue(t *testing.T) {
	m, model := newMirrored(t), llmtest.New(t)
	configure := func(mirror bool) {
		m.write("docket.yml", fmt.Sprintf("project: {repo: acme/gateway}\nwatch: {feeds: [feed.jsonl], mirror: %t}\n"+
			"llm: {runner: openai-compatible, base_url: %q, second_opinion: true}", mirror, model.URL))
	}
	const record = `{"id":"CVE-2099-1","description":"Command injection in the gateway lets remote attackers run code.","cwes":[%s]}`
	configure(false)
	model.Say(says("reject", "", "close"))
	m.write("feed.jsonl", fmt.Sprintf(record, ""))
	m.run(0, "run")

	configure(true)
	m.write("feed.jsonl", fmt.Sprintf(record, `"CWE-78"`))
	m.run(0, "run")
	c := decodeLines[cases.Case](t, m.run(0, "show", "D-1", "--json").stdout)[0]
	if asked := len(model.Requests()); asked != 1 || c.Suggestion == nil || c.Suggestion.Disposition.Outcome != cases.OutOfScope {
		t.Errorf("after an update and %d calls, the suggestion is %+v", asked, c.Suggestion)
	}
	m.wantIssues(1)
	wantText(t, m.repo.Issue(1).Body, "CWE-78")
	wantNoText(t, m.repo.Issue(1).Body, "Second opinion", "The version is missing")
}

func TestARefusedOpinionHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t)
	o := newOffice(t, fmt.Sprintf("watch: {feeds: [feed.jsonl]}\nllm: {runner: openai-compatible, base_url: %q, second_opinion: true}", model.URL))
	o.write("feed.jsonl", plainFeed(2))
	model.Say(says("accept", ""))
	for range 3 {
		model.Fail(http.StatusBadRequest)
		o.run(1, "run")
	}
	o.run(0, "run")
	wantText(t, o.run(0, "show", "D-1").stdout+o.run(0, "show", "D-2").stdout, "Second opinion: in scope", "no usable answer")
	if asked := len(model.Requests()); asked != 4 {
		t.Errorf("the model was asked %d times, want 3 refusals and an opinion", asked)
	}
}

func TestAWorkspaceWhoseTrustHasLapsedAsksNoModel(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t)
	config := fmt.Sprintf("watch: {feeds: [feed.jsonl]}\nllm:\n  runner: openai-compatible\n  base_url: %s\n  second_opinion: true\n", model.URL)
	o := newOffice(t, config+"  daily_tokens: 10\n")
	delete(o.env, "DOCKET_CONFIG")
	o.write("feed.jsonl", plainFeed(1))
	o.run(0, "trust")
	o.write("docket.yml", config)
	o.run(0, "run")
	if asked := model.Requests(); len(asked) > 0 {
		t.Errorf("the model was asked %v", asked)
	}
}
