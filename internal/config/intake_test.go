package config_test

import (
	"strings"
	"testing"

	"docket/internal/config"
)

func loadNamed(t *testing.T, text string) (*config.Workspace, error) {
	t.Helper()
	s := newSandbox(t)
	s.write("docket.yml", text)
	return config.Load(t.Context(), config.Options{Dir: s.path("."), File: "docket.yml"})
}

func TestSourceKeysAreReadIntoIntake(t *testing.T) {
	w, err := loadNamed(t, "source: {org: acme, repos: [Gateway], max_events_per_author_per_poll: 0}\nllm: {router_url: 'http://127.0.0.1:9/'}")
	if err != nil {
		t.Fatal(err)
	}
	in := w.Intake
	if !in.Watches("acme/gateway") || in.Watches("acme/site") || in.MaxEventsPerAuthorPerPoll != 0 || in.MaxEventsPerRepoPerPoll != 200 || len(in.AutoApprove) > 0 {
		t.Errorf("intake is %+v", in)
	}
	if w.LLM.Runner != config.RunnerRouter || w.LLM.BaseURL != "http://127.0.0.1:9" {
		t.Errorf("llm is %+v", w.LLM)
	}
}

func TestBadIntakeSettingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"intake: {auto_approve: [approve]}":                                "allow_auto_pr_approval",
		"intake: {auto_approve: [merge]}":                                  "unknown action class",
		"allow_overprivileged_token: true":                                 `belongs under "intake"`,
		"intake: {repos: ['*']}":                                           "intake.org",
		"intake: {confidence_threshold: 70}":                               "from 0 to 1",
		"intake: {org: a}\nsource: {org: b}":                               "keep one",
		"intake: {hooks: [{url: 'http://example.com'}]}":                   "https",
		"intake: {hooks: [{name: ci, program: page}]}":                     "name",
		"intake: {dispatchers: [{name: tracker}]}":                         "either url or program",
		"llm: {model: some-model}":                                         "needs a runner",
		"llm: {runner: openai-compatible}":                                 "base_url",
		"llm: {runner: openai-compatible, base_url: 'http://example.com'}": "https",
	} {
		if _, err := loadNamed(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
