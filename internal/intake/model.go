package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/llm"
	"docket/internal/notify"
)

// ErrBudget reports that today's tokens are used up.
var ErrBudget = errors.New("today's llm.daily_tokens are spent")

// A Model is the only way to the configured runner. It keeps confidential text
// in, keeps to the daily budget, and records what was sent where.
type Model struct {
	Client    *llm.Client
	Ledger    *ledger.Ledger
	Clearance cases.Clearance
}

// NewModel returns the model of a workspace that configures one.
func NewModel(w *config.Workspace, l *ledger.Ledger, httpClient *http.Client) *Model {
	// The program gets no credential: it signs in by its own files.
	run := func(ctx context.Context, dir string, args []string, input []byte) ([]byte, error) {
		path, err := w.Program(w.LLM.Program)
		if err != nil {
			return nil, &llm.Error{Cause: llm.Misconfigured, Message: err.Error()}
		}
		env := notify.Environment(w.Env.Lookup, "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME")
		return notify.Program{Path: path, Args: args, Dir: dir, Env: env, Timeout: w.LLM.Timeout}.Run(ctx, input)
	}
	client := &llm.Client{Settings: w.LLM, HTTP: httpClient, Exec: run}
	if w.LLM.APIKeyEnv != "" {
		client.Key = w.Env.Lookup(w.LLM.APIKeyEnv)
	}
	return &Model{Client: client, Ledger: l, Clearance: w.Confidential.Allow}
}

// A Purpose says why a model was asked.
type Purpose string

// The purposes of a call.
const (
	ForAssessment Purpose = "assessment"
	ForPreFilter  Purpose = "pre-filter"
	ForOpinion    Purpose = "second-opinion"
)

// A Day sums up the use of models on one day, in UTC.
type Day struct {
	Date   string `json:"date"`
	Calls  int    `json:"calls"`
	Failed int    `json:"failed"`
	Tokens int    `json:"tokens"`
}

// A Call records one question: whose text went where. The text itself is not kept.
type Call struct {
	At           time.Time     `json:"at"`
	Case         cases.ID      `json:"case"`
	Ref          string        `json:"ref"`
	Confidential bool          `json:"confidential,omitzero"`
	Purpose      Purpose       `json:"purpose"`
	Runner       config.Runner `json:"runner"`
	Address      string        `json:"address"`
	Model        string        `json:"model"`
	Bytes        int           `json:"bytes"`
	Tokens       int           `json:"tokens"`
	Error        string        `json:"error,omitempty"`
}

// Days holds each [Day] under its date.
const Days ledger.Topic[Day] = "model-day"

// CallsOn returns the topic that holds the calls of a date, in order.
func CallsOn(date string) ledger.Topic[Call] { return ledger.Topic[Call]("model-call " + date) }

// Permits reports whether a case's text may reach the runner.
func (m *Model) Permits(c *cases.Case) bool {
	return m.Clearance.Permits(c.Confidential, cases.Destination(m.Client.Settings.Runner))
}

// Ask puts a question about a case. The call is recorded, and the most that it
// should cost is charged, before anything is sent. So neither is lost in a crash,
// and calls under way count against the budget.
func (m *Model) Ask(ctx context.Context, c *cases.Case, purpose Purpose, prompt llm.Prompt) (llm.Answer, error) {
	settings := m.Client.Settings
	if !m.Permits(c) {
		return llm.Answer{}, &llm.Error{Cause: llm.Refused, Message: "it is confidential, and confidential.allow does not list " + string(settings.Runner)}
	}
	call := Call{
		Case: c.ID, Ref: c.Ref, Confidential: c.Confidential, Purpose: purpose,
		Runner: settings.Runner, Address: m.Client.Address(), Model: cmp.Or(prompt.Model, settings.Model),
		Bytes: len(prompt.System) + len(prompt.User), Tokens: prompt.MostTokens(),
	}
	name, err := m.reserve(ctx, &call)
	if err != nil {
		return llm.Answer{}, err
	}
	answer, askErr := m.Client.Ask(ctx, prompt)
	if err := m.settle(context.WithoutCancel(ctx), name, call, answer.Tokens, askErr); err != nil {
		return llm.Answer{}, err
	}
	if failure, ok := errors.AsType[*llm.Error](askErr); ok && c.Confidential {
		// A runner's message may quote the prompt, and errors reach logs.
		askErr = &llm.Error{Cause: failure.Cause, Message: `the call about ` + c.ID.String() + ` failed: "docket models today" says why`}
	}
	answer.Model = clean(answer.Model, 100)
	return answer, askErr
}

func (m *Model) reserve(ctx context.Context, call *Call) (name string, err error) {
	err = m.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		call.At = tx.Now()
		date := call.At.Format(time.DateOnly)
		day, err := Days.Get(ctx, tx.Reader, date)
		if err != nil {
			return err
		}
		// The day's first call goes in any case, or one long prompt could stop all others for good.
		if budget := m.Client.Settings.DailyTokens; budget > 0 && day.Tokens > 0 && day.Tokens+call.Tokens > budget {
			return ErrBudget
		}
		day.Date, day.Calls, day.Tokens = date, day.Calls+1, day.Tokens+call.Tokens
		name = fmt.Sprintf("%08d", day.Calls)
		return errors.Join(Days.Put(ctx, tx, date, day), CallsOn(date).Put(ctx, tx, name, *call))
	})
	return name, err
}

// settle replaces the estimate by what the call cost.
func (m *Model) settle(ctx context.Context, name string, call Call, tokens int, failure error) error {
	date := call.At.Format(time.DateOnly)
	return m.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		day, err := Days.Get(ctx, tx.Reader, date)
		if err != nil {
			return err
		}
		day.Tokens, call.Tokens = day.Tokens+tokens-call.Tokens, tokens
		if failure != nil {
			day.Failed, call.Error = day.Failed+1, failure.Error()
		}
		return errors.Join(Days.Put(ctx, tx, date, day), CallsOn(date).Put(ctx, tx, name, call))
	})
}
