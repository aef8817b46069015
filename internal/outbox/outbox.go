// Package outbox is docket's one way out: it sends the effects that the ledger
// holds, each once.
//
// An effect is marked as sending before it is sent. If the answer is lost, or
// the process dies, it is not sent again until its [Sender] has looked for it
// at the destination and not found it.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/redact"
	"docket/internal/remote"
)

// landing is how long a request can still take effect after its sender has died.
// GitHub ends a request after 10 seconds.
const landing = 10 * time.Second

// A Sender performs one family of actions.
type Sender interface {
	// Destination names where the effect's text goes.
	Destination(e *cases.Effect) cases.Destination
	// Send performs the action and returns where its result is. An error that
	// is not a [*SendError] is taken to mean that it may have happened.
	Send(ctx context.Context, e *cases.Effect) (result string, err error)
	// Find looks for an earlier attempt whose outcome is unknown. A sender that
	// can safely repeat itself reports that it found none; one that can neither
	// look nor repeat returns [ErrUnverifiable].
	Find(ctx context.Context, e *cases.Effect) (result string, found bool, err error)
}

// ErrUnverifiable leaves an effect whose outcome is unknown to a person.
var ErrUnverifiable = errors.New("docket cannot tell whether this was sent")

// A SendError is a failed send whose consequences are known.
type SendError struct {
	Err error
	// MaybeApplied is set if the action may have happened all the same.
	MaybeApplied bool
	// Permanent is set if trying again cannot help until a person acts.
	Permanent bool
	// NotBefore is when the destination asked to be tried again.
	NotBefore time.Time
}

func (e *SendError) Error() string { return e.Err.Error() }
func (e *SendError) Unwrap() error { return e.Err }

// An Outbox sends effects.
type Outbox struct {
	Ledger    *ledger.Ledger
	Senders   map[cases.ActionType]Sender
	Clearance cases.Clearance
	Now       ledger.Clock
}

// Options choose what one [Outbox.Flush] sends.
type Options struct {
	// Cases, if not empty, limits it to the effects of these cases.
	Cases []cases.ID
	// Chosen, if set, limits it to the effects for which it returns true.
	Chosen func(*cases.Effect) bool
	// Patient leaves a failed effect alone until its RetryAt. A command that a
	// person typed tries again at once.
	Patient bool
}

// A lane is a sequence of effects that must arrive in order.
type lane struct {
	of cases.ID
	to cases.Destination
}

// Flush sends the approved effects, oldest first, and returns those that it
// tried, as they ended. Once an effect fails, the later ones of its case wait
// behind it. A restored ledger sends nothing until [Resume]. An error means that
// the ledger failed or that ctx ended.
func (o *Outbox) Flush(ctx context.Context, opts Options) ([]*cases.Effect, error) {
	if due, err := o.Due(ctx, opts); err != nil || !due {
		return nil, err
	}
	ctx, unlock, err := o.Ledger.Hold(ctx, "send")
	if err != nil {
		return nil, err
	}
	defer unlock()
	waiting, err := o.Ledger.Approved(ctx)
	if err != nil {
		return nil, err
	}

	var tried []*cases.Effect
	err = o.eachReady(waiting, opts, func(sender Sender, e *cases.Effect) (*cases.Effect, error) {
		e, err := o.attempt(ctx, sender, e.ID)
		if err == nil {
			tried = append(tried, e)
		}
		return e, err
	})
	return tried, err
}

// Due reports whether a flush would try anything.
func (o *Outbox) Due(ctx context.Context, opts Options) (bool, error) {
	if origin, err := o.Ledger.Origin(ctx); err != nil || origin.Paused() {
		return false, err
	}
	waiting, err := o.Ledger.Approved(ctx)
	if err != nil {
		return false, err
	}
	due := false
	err = o.eachReady(waiting, opts, func(_ Sender, e *cases.Effect) (*cases.Effect, error) {
		due = true
		return e, nil
	})
	return due, err
}

// eachReady calls try for each effect whose turn it is. Try returns the effect
// as it then stands, which decides whether the next of its lane may follow.
func (o *Outbox) eachReady(waiting []*cases.Effect, opts Options, try func(Sender, *cases.Effect) (*cases.Effect, error)) (err error) {
	blocked := map[lane]bool{}
	for _, e := range waiting {
		sender, known := o.Senders[e.Action.Type]
		if !known || !opts.selects(e) {
			continue
		}
		l := lane{e.Case, sender.Destination(e)}
		if !blocked[l] && o.ready(e, opts) {
			if e, err = try(sender, e); err != nil {
				return err
			}
		}
		blocked[l] = blocked[l] || (e.Case != 0 && !e.State.Settled())
	}
	return nil
}

func (opts Options) selects(e *cases.Effect) bool {
	return (len(opts.Cases) == 0 || slices.Contains(opts.Cases, e.Case)) && (opts.Chosen == nil || opts.Chosen(e))
}

func (o *Outbox) ready(e *cases.Effect, opts Options) bool {
	if e.State == cases.EffectApproved || e.State == cases.EffectSending {
		return true
	}
	return !e.RetryAt.IsZero() && (!opts.Patient || !e.RetryAt.After(o.Now()))
}

// attempt claims an effect, delivers it and records how that went.
func (o *Outbox) attempt(ctx context.Context, sender Sender, id cases.EffectID) (e *cases.Effect, err error) {
	var before cases.Effect
	var origin ledger.Origin
	err = o.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		// It may have been discarded since it was listed, and even proposed anew.
		if e, err = tx.Effect(ctx, id, false); err != nil || e.State.Settled() || e.State == cases.EffectProposed {
			return err
		}
		if origin, err = tx.Origin(ctx); err != nil {
			return err
		}
		before = *e
		e.State = cases.EffectSending
		e.Attempts++
		return tx.SaveEffect(ctx, e)
	})
	if err != nil || e.State != cases.EffectSending {
		return e, err
	}

	// This process holds the send lock, so one that left it sending has died.
	abandoned := before.State == cases.EffectSending
	if abandoned {
		if err := o.letLand(ctx, sender, &before); err != nil {
			return e, err
		}
	}
	inDoubt := abandoned || before.State == cases.EffectUnknown
	result, sendErr := o.deliver(ctx, sender, e, inDoubt, origin.Restored() || before.Attempts > 0)
	if sendErr != nil && ctx.Err() != nil && asSendError(sendErr).MaybeApplied {
		// Its request may still be on its way, so it is left as a kill would leave it.
		return e, ctx.Err()
	}
	o.conclude(e, result, sendErr)
	// What happened outside is recorded even if the caller has given up.
	ctx = context.WithoutCancel(ctx)
	return e, o.Ledger.Update(ctx, func(tx *ledger.Tx) error { return record(ctx, tx, e) })
}

// letLand waits while the request of an abandoned effect may be on its way, since
// not finding it proves nothing until then.
func (o *Outbox) letLand(ctx context.Context, sender Sender, e *cases.Effect) error {
	left := min(e.Updated.Add(landing).Sub(o.Now()), landing)
	if left <= 0 || !o.Clearance.Permits(e.Confidential, sender.Destination(e)) {
		return nil
	}
	if _, found, err := sender.Find(ctx, e); found || errors.Is(err, ErrUnverifiable) {
		return nil
	}
	return remote.Sleep(ctx, left)
}

// deliver looks before it sends if the last attempt is in doubt. If it is wary, it
// looks wherever it can: an earlier attempt may have landed late, and a restored
// ledger may come to propose anew what the original sent after the backup.
func (o *Outbox) deliver(ctx context.Context, sender Sender, e *cases.Effect, inDoubt, wary bool) (string, error) {
	if to := sender.Destination(e); !o.Clearance.Permits(e.Confidential, to) {
		err := fmt.Errorf("its text is confidential, and confidential.allow does not list %s", to)
		return "", &SendError{Err: err, Permanent: true, MaybeApplied: inDoubt}
	}
	if inDoubt || wary {
		result, found, err := sender.Find(ctx, e)
		if unverifiable := errors.Is(err, ErrUnverifiable); err != nil && (inDoubt || !unverifiable) {
			return "", &SendError{Err: err, MaybeApplied: inDoubt, Permanent: unverifiable}
		}
		if found {
			return result, nil
		}
	}

	outgoing := *e
	outgoing.Action.Title, outgoing.Action.Text = redact.Secrets(e.Action.Title), redact.Secrets(e.Action.Text)
	result, err := sender.Send(ctx, &outgoing)
	if err != nil && asSendError(err).MaybeApplied {
		if result, found, findErr := sender.Find(ctx, e); found && findErr == nil {
			return result, nil
		}
	}
	return result, err
}

func asSendError(err error) *SendError {
	if known, ok := errors.AsType[*SendError](err); ok {
		return known
	}
	return &SendError{Err: err, MaybeApplied: true}
}

func (o *Outbox) conclude(e *cases.Effect, result string, err error) {
	e.State, e.Result, e.Error, e.RetryAt = cases.EffectSent, result, "", time.Time{}
	if err == nil {
		return
	}
	failure := asSendError(err)
	e.State, e.Error = cases.EffectFailed, redact.Secrets(err.Error())
	if failure.MaybeApplied {
		e.State = cases.EffectUnknown
	}
	if failure.Permanent {
		return
	}
	e.RetryAt = o.Now().Add(backoff(e.Attempts)).UTC()
	if failure.NotBefore.After(e.RetryAt) {
		e.RetryAt = failure.NotBefore.UTC()
	}
}

// backoff doubles from 15 seconds to about an hour.
func backoff(attempts int) time.Duration { return 15 * time.Second << min(attempts-1, 8) }

// record saves an effect, and notes in its case's log when it has been sent.
func record(ctx context.Context, tx *ledger.Tx, e *cases.Effect) error {
	// A process that lost the send lock may be overtaken by a later attempt. Its
	// failure must not then reopen the effect, which would be sent twice.
	stored, err := tx.Effect(ctx, e.ID, false)
	if err != nil {
		return err
	}
	if stored.State == cases.EffectSent || (stored.Attempts != e.Attempts && e.State != cases.EffectSent) {
		*e = *stored
		return nil
	}
	if err := tx.SaveEffect(ctx, e); err != nil || e.State != cases.EffectSent {
		return err
	}
	return note(ctx, tx, e, cases.Docket, "sent")
}

func note(ctx context.Context, tx *ledger.Tx, e *cases.Effect, by cases.Actor, what string) error {
	if e.Case == 0 {
		return nil
	}
	c, err := tx.Case(ctx, e.Case)
	if err != nil {
		return err
	}
	return tx.Save(ctx, c, cases.Event{Actor: by, Type: cases.EventEffect, Text: fmt.Sprintf("%s %s: %s", e.ID, what, e.Action)})
}
