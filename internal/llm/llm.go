// Package llm asks a language model one question and returns its text.
//
// A model is given no tools, and its answer is outside text that the caller must
// check. Each runner is one plain request, so no vendor's library is used.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/redact"
	"docket/internal/remote"
)

const (
	attempts        = 3
	firstBackoff    = 500 * time.Millisecond
	longestBackoff  = 30 * time.Second
	maxAnswerTokens = 4096
)

// A Client reaches the configured model. It is safe for concurrent use.
type Client struct {
	Settings config.LLM
	// Key goes to the runner's URL only.
	Key config.Secret
	// HTTP may be nil. Redirects are not followed.
	HTTP *http.Client
	// Exec runs the program of the claude-cli runner.
	Exec Exec
}

// A Prompt is one question.
type Prompt struct {
	// System holds the instructions, and User what they are applied to.
	System, User string
	// Model, if set, replaces the configured one.
	Model string
}

// Tokens estimates the size of the prompt.
func (p Prompt) Tokens() int { return estimate(p.System) + estimate(p.User) }

// MostTokens is [Prompt.Tokens] with the longest answer that is asked for.
func (p Prompt) MostTokens() int { return p.Tokens() + maxAnswerTokens }

func (p Prompt) joined() string { return p.System + "\n\n" + p.User }

func estimate(text string) int { return (len(text) + 3) / 4 }

// An Answer is what a model said.
type Answer struct {
	Text, Model string
	// Tokens counts the prompt and the answer: as the runner reports them, or
	// else by estimate.
	Tokens int
}

// A Cause is the kind of a failed call.
type Cause int

// The causes of failure.
const (
	Unavailable   Cause = iota // an outage, a timeout or a rate limit
	Misconfigured              // no prompt can succeed until a person acts
	Refused                    // this prompt is at fault
)

// An Error is a failed call. It holds no credential.
type Error struct {
	Cause   Cause
	Message string
	// wait is how long the runner asked to be left alone, if it said.
	wait *time.Duration
}

func (e *Error) Error() string { return e.Message }

// Ask puts a question, and tries again after a passing failure. Unless ctx has
// ended, an error wraps an [*Error].
func (c *Client) Ask(ctx context.Context, prompt Prompt) (Answer, error) {
	prompt.Model = cmp.Or(prompt.Model, c.Settings.Model)
	for attempt := 1; ; attempt++ {
		answer, err := c.try(ctx, prompt)
		if err == nil {
			answer.Model = cmp.Or(answer.Model, prompt.Model, string(c.Settings.Runner))
			if answer.Tokens <= 0 {
				answer.Tokens = prompt.Tokens() + estimate(answer.Text)
			}
			return answer, nil
		}
		failure := c.failure(err)
		wait := *cmp.Or(failure.wait, new(firstBackoff<<(attempt-1)))
		if ctx.Err() == nil && (failure.Cause != Unavailable || attempt == attempts || wait > longestBackoff) {
			return Answer{}, fmt.Errorf("ask %s: %w", c.Settings.Runner, failure)
		}
		if err := remote.Sleep(ctx, wait); err != nil {
			return Answer{}, err
		}
	}
}

func (c *Client) try(ctx context.Context, prompt Prompt) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Settings.Timeout)
	defer cancel()
	switch c.Settings.Runner {
	case config.RunnerAnthropic:
		return c.askAnthropic(ctx, prompt)
	case config.RunnerOpenAI:
		return c.askOpenAI(ctx, prompt)
	case config.RunnerRouter:
		return c.askRouter(ctx, prompt)
	default:
		return c.askProgram(ctx, prompt)
	}
}

// failure classifies an error and cleans its message, in which a service may
// have echoed the key.
func (c *Client) failure(err error) *Error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure = &Error{Message: err.Error()}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		failure.Message = fmt.Sprintf("no answer within %s (llm.timeout)", c.Settings.Timeout)
	}
	if c.Key != "" {
		failure.Message = strings.ReplaceAll(failure.Message, c.Key.Reveal(), c.Key.String())
	}
	failure.Message = escape.Truncate(escape.Line(redact.Secrets(failure.Message)), 400)
	return failure
}

// Address says where prompts go: a URL, or the name of a program.
func (c *Client) Address() string {
	if c.Settings.Runner == config.RunnerClaudeCLI {
		return c.Settings.Program
	}
	return c.Settings.BaseURL
}
