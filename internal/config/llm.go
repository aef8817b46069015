package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Runner is a way to reach a model. Its name is also its destination in
// confidential.allow.
type Runner string

// The runners.
const (
	RunnerAnthropic Runner = "anthropic-api"
	RunnerOpenAI    Runner = "openai-compatible"
	RunnerClaudeCLI Runner = "claude-cli"
	RunnerRouter    Runner = "clagentic-router"
)

func isRunner(name string) bool {
	return slices.Contains([]Runner{RunnerAnthropic, RunnerOpenAI, RunnerClaudeCLI, RunnerRouter}, Runner(name))
}

// LLM configures the model. Without a runner there is none.
type LLM struct {
	Runner Runner `yaml:"runner"`
	Model  string `yaml:"model"`
	// BaseURL is where an HTTP runner is, without a final slash.
	BaseURL   string `yaml:"base_url"`
	RouterURL string `yaml:"router_url"` // read into BaseURL
	APIKeyEnv string `yaml:"api_key_env"`
	Program   string `yaml:"program"` // of claude-cli

	Timeout     time.Duration `yaml:"timeout"`
	Concurrency int           `yaml:"concurrency"`
	DailyTokens int           `yaml:"daily_tokens"` // 0 is no limit
	// SecondOpinion asks the model about the scope of each open CVE case and report.
	SecondOpinion bool `yaml:"second_opinion"`
}

func (l *LLM) complete(src *source) error {
	l.Runner = Runner(strings.ToLower(strings.TrimSpace(string(l.Runner))))
	if l.Runner == "" && l.RouterURL != "" {
		l.Runner = RunnerRouter
	}
	if l.Runner == "" {
		if *l != (LLM{}) {
			return src.fault("llm", errors.New("needs a runner: "+runnerChoices))
		}
		return nil
	}
	if err := l.completeRunner(src); err != nil {
		return err
	}
	l.Timeout, l.Concurrency = cmp.Or(l.Timeout, 2*time.Minute), cmp.Or(l.Concurrency, 4)
	if !src.sets("llm.daily_tokens") {
		l.DailyTokens = 2_000_000
	}
	if l.Timeout < 0 || l.Concurrency < 0 || l.DailyTokens < 0 {
		return src.fault("llm", errors.New("timeout, concurrency and daily_tokens must not be negative"))
	}
	return nil
}

const runnerChoices = "anthropic-api, openai-compatible, claude-cli or clagentic-router"

func (l *LLM) completeRunner(src *source) (err error) {
	key := "llm.base_url"
	switch l.Runner {
	case RunnerClaudeCLI:
		l.Program = cmp.Or(l.Program, "claude")
		return nil
	case RunnerAnthropic:
		l.Model, l.BaseURL = cmp.Or(l.Model, "claude-sonnet-4-5"), cmp.Or(l.BaseURL, "https://api.anthropic.com")
		l.APIKeyEnv = cmp.Or(l.APIKeyEnv, "ANTHROPIC_API_KEY")
	case RunnerOpenAI:
		if l.BaseURL == "" {
			return src.fault("llm.runner", errors.New("needs llm.base_url, such as http://127.0.0.1:11434/v1"))
		}
		l.Model, l.APIKeyEnv = cmp.Or(l.Model, "gpt-4o"), cmp.Or(l.APIKeyEnv, "OPENAI_API_KEY")
	case RunnerRouter:
		if l.RouterURL != "" {
			key, l.BaseURL = "llm.router_url", l.RouterURL
		}
		l.Model, l.BaseURL = cmp.Or(l.Model, "auto"), cmp.Or(l.BaseURL, "http://localhost:4200")
		l.APIKeyEnv = cmp.Or(l.APIKeyEnv, "CLAGENTIC_ROUTER_TOKEN")
	default:
		return src.fault("llm.runner", fmt.Errorf("unknown runner %q: use %s", l.Runner, runnerChoices))
	}
	if l.BaseURL, err = baseURL(l.BaseURL); err != nil {
		return src.fault(key, err)
	}
	return nil
}
