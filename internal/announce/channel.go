package announce

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/notify"
	"docket/internal/outbox"
)

// channel joins a channel's settings to the credentials in the environment.
func (a *Announcer) channel(name string) (notify.Channel, error) {
	settings, env := a.Workspace.Notify.Channels[name], a.Workspace.Env
	if settings == nil {
		return nil, fmt.Errorf("notify.channels has no channel %s any more", name)
	}
	for _, variable := range []string{settings.URLEnv, settings.WebhookEnv, settings.SecretEnv} {
		if variable != "" && env.Lookup(variable) == "" {
			return nil, fmt.Errorf("%s is not set in the environment", variable)
		}
	}
	switch {
	case settings.URLEnv != "":
		return notify.ParseService(env.Lookup(settings.URLEnv).Reveal())
	case settings.WebhookEnv != "":
		hook := notify.Webhook{URL: env.Lookup(settings.WebhookEnv).Reveal(), Secret: env.Lookup(settings.SecretEnv).Reveal(), HTTP: a.HTTP}
		return hook, hook.Check()
	}
	path, err := a.Workspace.Program(settings.Command[0])
	return notify.Program{
		Path: path, Args: settings.Command[1:], Dir: a.Workspace.Root, Env: notify.Environment(env.Lookup, settings.PassEnv...),
	}, err
}

// Check says why a channel's settings or its template cannot work. It sends nothing.
func (a *Announcer) Check(name string) error {
	_, _, err := a.sample(name)
	return err
}

// Test sends a channel a sample digest. That holds nothing of any case and is never
// retried, so it bypasses the outbox and needs no ledger.
func (a *Announcer) Test(ctx context.Context, name string) error {
	channel, sample, err := a.sample(name)
	if err != nil {
		return err
	}
	return channel.Deliver(ctx, rand.Text(), sample)
}

func (a *Announcer) sample(name string) (notify.Channel, notify.Digest, error) {
	channel, err := a.channel(name)
	if err != nil {
		return nil, notify.Digest{}, err
	}
	digest, err := inVoice(a.Workspace.Notify.Channels[name], notify.Sample())
	return channel, digest, err
}

// Sender returns the sender of [cases.ActionNotify].
func (a *Announcer) Sender() outbox.Sender { return sender{a} }

type sender struct{ announcer *Announcer }

// Destination has the clearance asked again for a detailed digest, in case it was
// withdrawn while the digest waited.
func (sender) Destination(e *cases.Effect) cases.Destination {
	var n notice
	if err := json.Unmarshal(e.Action.Params, &n); err != nil || n.Detailed {
		return cases.Destination(e.Action.Target)
	}
	return cases.ToDigest
}

func (s sender) Send(ctx context.Context, e *cases.Effect) (string, error) {
	var n notice
	if err := json.Unmarshal(e.Action.Params, &n); err != nil {
		return "", &outbox.SendError{Err: err, Permanent: true}
	}
	channel, err := s.announcer.channel(e.Action.Target)
	if err != nil {
		return "", &outbox.SendError{Err: err}
	}
	n.Digest.Text = e.Action.Text
	return "", outbox.FromNotify(channel.Deliver(ctx, e.Key, n.Digest), s.announcer.Now())
}

// Find finds nothing: a message twice is better than none.
func (sender) Find(context.Context, *cases.Effect) (string, bool, error) { return "", false, nil }
