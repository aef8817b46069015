package desk

import (
	"context"
	"crypto/rand"
	"fmt"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/notify"
)

// channel joins a channel's settings to the credentials in the environment.
func (d *Desk) channel(name string) (notify.Channel, error) {
	settings, env := d.workspace.Notify.Channels[name], d.workspace.Env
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
		hook := notify.Webhook{URL: env.Lookup(settings.WebhookEnv).Reveal(), Secret: env.Lookup(settings.SecretEnv).Reveal(), HTTP: d.http}
		return hook, hook.Check()
	}
	path, err := d.workspace.Program(settings.Command[0])
	return notify.Program{
		Path: path, Args: settings.Command[1:], Dir: d.workspace.Root, Env: notify.Environment(env.Lookup, settings.PassEnv...),
	}, err
}

func (d *Desk) examineNotify(context.Context) []Check {
	return d.tryChannels(Check{Text: "set up", Fix: `"docket doctor --notify" sends a test`}, func(notify.Channel, notify.Digest) error { return nil })
}

// TestChannels sends a test message to every channel. It holds nothing of any case
// and is never retried, so it bypasses the outbox and needs no ledger.
func TestChannels(ctx context.Context, workspace *config.Workspace, opts Options) ([]Check, error) {
	if len(workspace.Notify.Channels) == 0 {
		return nil, cases.Refuse("there is no channel to test: add one under notify.channels in %s", config.FileName)
	}
	if err := workspace.RequireTrust(); err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	d, err := newDesk(workspace, opts)
	if err != nil {
		return nil, err
	}
	return d.tryChannels(Check{Text: "took a test message"}, func(channel notify.Channel, sample notify.Digest) error {
		return channel.Deliver(ctx, rand.Text(), sample)
	}), nil
}

// tryChannels gives a check for each channel, which is like passed if its settings
// are whole, its template works and try succeeds.
func (d *Desk) tryChannels(passed Check, try func(notify.Channel, notify.Digest) error) []Check {
	attempt := func(name string) error {
		channel, err := d.channel(name)
		if err != nil {
			return err
		}
		sample, err := inVoice(d.workspace.Notify.Channels[name], notify.Sample())
		if err != nil {
			return err
		}
		return try(channel, sample)
	}
	var checks []Check
	for _, name := range d.workspace.Notify.Names() {
		check := Check{"channel " + name, Fine, passed.Text, passed.Fix}
		if err := attempt(name); err != nil {
			check.Health, check.Text, check.Fix = Fault, err.Error(), ""
		}
		checks = append(checks, check)
	}
	return checks
}
