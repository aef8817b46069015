package intake

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/notify"
	"docket/internal/outbox"
	"docket/internal/redact"
)

// Handlers reaches the dispatchers and the hooks of a workspace.
type Handlers struct {
	Workspace *config.Workspace
	HTTP      *http.Client
	Now       ledger.Clock
}

// Senders returns the senders of the actions that triage adds to those on issues.
func Senders(client *github.Client, hs Handlers) map[cases.ActionType]outbox.Sender {
	return map[cases.ActionType]outbox.Sender{
		cases.ActionApprovePull:    reviewSender{client},
		cases.ActionRequestChanges: reviewSender{client},
		cases.ActionDispatch:       handlerSender{hs, hs.Workspace.Intake.Dispatchers},
		cases.ActionIntakeHook:     handlerSender{hs, hs.Workspace.Intake.Hooks},
	}
}

// Check says why a handler cannot be called, without calling it.
func (hs Handlers) Check(h config.Handler) error {
	_, err := hs.open(h)
	return err
}

// A handlerSender delivers to the dispatchers, or to the hooks, of the intake.
type handlerSender struct {
	Handlers
	listed []config.Handler
}

func (handlerSender) Destination(e *cases.Effect) cases.Destination {
	return cases.Destination(e.Action.Target)
}

// Find lets a hook be called again under its key. A dispatcher may have made a
// task, so it waits for a person.
func (handlerSender) Find(_ context.Context, e *cases.Effect) (string, bool, error) {
	if e.Action.Type == cases.ActionDispatch {
		return "", false, outbox.ErrUnverifiable
	}
	return "", false, nil
}

func (s handlerSender) Send(ctx context.Context, e *cases.Effect) (string, error) {
	i := slices.IndexFunc(s.listed, func(h config.Handler) bool { return h.Name == e.Action.Target })
	if i < 0 {
		return "", &outbox.SendError{Err: fmt.Errorf("%s is no longer configured", e.Action.Target), Permanent: true}
	}
	deliver, err := s.open(s.listed[i])
	if err != nil {
		return "", &outbox.SendError{Err: err}
	}
	answer, err := deliver(ctx, notify.Delivery{Event: string(e.Action.Type), Key: e.Key, Body: e.Action.Params})
	if err != nil {
		return "", outbox.FromNotify(err, s.Now())
	}
	var task struct {
		URL string `json:"url"`
	}
	_ = json.Unmarshal(answer, &task) // a handler need not answer
	return escape.Truncate(redact.Secrets(task.URL), 500), nil
}

// open finds the program or the credentials of a handler, and returns the
// function that delivers to it.
func (hs Handlers) open(h config.Handler) (func(context.Context, notify.Delivery) ([]byte, error), error) {
	env := hs.Workspace.Env
	if h.Program != "" {
		path, err := hs.Workspace.Program(h.Program)
		return func(ctx context.Context, delivery notify.Delivery) ([]byte, error) {
			return notify.Program{
				Path: path, Args: h.Args, Dir: filepath.Dir(hs.Workspace.File), Timeout: h.Timeout,
				Env: append(notify.Environment(env.Lookup), "DOCKET_DELIVERY="+notify.DeliveryID(delivery.Key)),
			}.Run(ctx, delivery.Body)
		}, err
	}
	for _, name := range []string{h.SecretEnv, h.TokenEnv} {
		if name != "" && env.Lookup(name) == "" {
			return nil, fmt.Errorf("%s is not set", name)
		}
	}
	return func(ctx context.Context, delivery notify.Delivery) ([]byte, error) {
		hook := notify.Webhook{URL: h.URL, Header: http.Header{}, HTTP: hs.HTTP, Timeout: h.Timeout}
		if h.TokenEnv != "" {
			hook.Header.Set("Authorization", "Bearer "+env.Lookup(h.TokenEnv).Reveal())
		}
		if h.SecretEnv != "" {
			hook.Secret = env.Lookup(h.SecretEnv).Reveal()
		}
		if hook.Secret != "" && h.SignatureHeader != "" {
			hook.Header.Set(h.SignatureHeader, notify.Sign(hook.Secret, delivery.Body))
		}
		return hook.Post(ctx, delivery)
	}, nil
}
