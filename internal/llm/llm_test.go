package llm_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/config"
	"docket/internal/llm"
	"docket/internal/llm/llmtest"
	"docket/internal/testkit"
)

const key = "a-plain-key"

func client(server *llmtest.Server, runner config.Runner) *llm.Client {
	return &llm.Client{Key: key, Settings: config.LLM{Runner: runner, Model: "some-model", BaseURL: server.URL, Timeout: time.Minute}}
}

func TestEachRunnerSpeaksItsProtocol(t *testing.T) {
	for runner, want := range map[config.Runner]struct {
		path, header, credential string
		tokens                   int
	}{
		config.RunnerAnthropic: {"/v1/messages", "X-Api-Key", key, llmtest.Tokens},
		config.RunnerOpenAI:    {"/chat/completions", "Authorization", "Bearer " + key, llmtest.Tokens},
		config.RunnerRouter:    {"/v1/assess", "Authorization", "Bearer " + key, 5},
	} {
		server := llmtest.New(t)
		server.Say("yes")
		answer, err := client(server, runner).Ask(t.Context(), llm.Prompt{System: "rules", User: "an issue"})
		if err != nil || answer != (llm.Answer{Text: "yes", Model: "some-model", Tokens: want.tokens}) {
			t.Fatalf("%s answered %+v, %v", runner, answer, err)
		}
		got := server.Requests()[0]
		if got.Path != want.path || got.Header.Get(want.header) != want.credential || strings.Join(strings.Fields(got.Prompt), " ") != "rules an issue" {
			t.Errorf("%s sent %+v", runner, got)
		}
	}
}

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	for status, want := range map[int]struct {
		cause    llm.Cause
		requests int
	}{
		429: {llm.Unavailable, 3}, 529: {llm.Unavailable, 3}, 400: {llm.Refused, 1}, 401: {llm.Misconfigured, 1}, 307: {llm.Misconfigured, 1},
	} {
		server := llmtest.New(t)
		server.Fail(status, status, status)
		_, err := client(server, config.RunnerAnthropic).Ask(t.Context(), llm.Prompt{User: "an issue"})
		failure, ok := errors.AsType[*llm.Error](err)
		if !ok || failure.Cause != want.cause || len(server.Requests()) != want.requests || strings.Contains(err.Error(), key) {
			t.Errorf("%d: %v after %d requests", status, err, len(server.Requests()))
		}
	}
}

func TestWaitsForAModelAreBounded(t *testing.T) {
	for retryAfter, want := range map[string]struct {
		requests int32
		waited   time.Duration
	}{
		"":   {3, 3*time.Minute + 1500*time.Millisecond}, // no answer at all
		"30": {3, time.Minute},
		"31": {1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var requests atomic.Int32
			c := &llm.Client{Settings: config.LLM{Runner: config.RunnerOpenAI, BaseURL: "https://model.test", Timeout: time.Minute}}
			c.HTTP = testkit.ClientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				if _, _ = io.Copy(io.Discard, r.Body); retryAfter == "" {
					<-r.Context().Done()
					return
				}
				w.Header().Set("Retry-After", retryAfter)
				w.WriteHeader(http.StatusTooManyRequests)
			}))
			began := time.Now()
			_, err := c.Ask(t.Context(), llm.Prompt{User: "an issue"})
			if err == nil || requests.Load() != want.requests || time.Since(began) != want.waited {
				t.Errorf("Retry-After %q: %v after %d requests and %v", retryAfter, err, requests.Load(), time.Since(began))
			}
		})
	}
}

func TestACallIsChargedItsPromptAndTheLongestAnswer(t *testing.T) {
	if got := (llm.Prompt{User: strings.Repeat("a", 4000)}).MostTokens(); got != 1000+4096 {
		t.Errorf("4,000 bytes are charged %d tokens", got)
	}
}
