package desk

import (
	"context"
	"slices"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

// Send sends the approved effects and returns those that it tried. An untrusted
// workspace sends nothing: its effects wait in the outbox.
func (d *Desk) Send(ctx context.Context, who Person, opts outbox.Options) ([]*cases.Effect, error) {
	if !d.sends() {
		return nil, nil
	}
	tried, err := d.outbox().Flush(ctx, opts)
	return who.visible(tried), err
}

func (d *Desk) sends() bool { return d.workspace.Trusted && !d.rehearsal }

// requireSending refuses a person, a workspace or a ledger that may not send.
func (d *Desk) requireSending(ctx context.Context, who Person) error {
	if err := who.Require(cases.Triager); err != nil {
		return err
	}
	if err := d.workspace.RequireTrust(); err != nil {
		return &cases.RefusedError{Err: err}
	}
	return d.requireResumed(ctx)
}

func (d *Desk) outbox() *outbox.Outbox {
	return &outbox.Outbox{Ledger: d.ledger, Senders: d.senders(), Clearance: d.workspace.Confidential.Allow, Now: d.now}
}

// Outbox lists the effects that wait or have failed, or with all set, every one.
func (d *Desk) Outbox(ctx context.Context, who Person, all bool) ([]*cases.Effect, error) {
	list := d.ledger.Unsettled
	if all {
		list = d.ledger.AllEffects
	}
	effects, err := list(ctx)
	return who.visible(effects), err
}

// Release approves the given effects, whether proposed or given up on, and then
// sends all that are approved.
func (d *Desk) Release(ctx context.Context, who Person, ids []cases.EffectID) ([]*cases.Effect, error) {
	if err := d.requireSending(ctx, who); err != nil {
		return nil, err
	}
	if err := d.checkProposals(ctx, who, ids); err != nil {
		return nil, err
	}
	if _, err := d.review(ctx, who, ids, outbox.Approve); err != nil {
		return nil, err
	}
	return d.Send(ctx, who, outbox.Options{})
}

// Discard gives up on effects that have not been sent.
func (d *Desk) Discard(ctx context.Context, who Person, ids []cases.EffectID) ([]*cases.Effect, error) {
	return d.review(ctx, who, ids, outbox.Discard)
}

type verdict func(context.Context, *ledger.Tx, *cases.Effect, cases.Actor) error

func (d *Desk) review(ctx context.Context, who Person, ids []cases.EffectID, give verdict) ([]*cases.Effect, error) {
	if err := who.Require(cases.Triager); err != nil {
		return nil, err
	}
	var reviewed []*cases.Effect
	err := d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, id := range ids {
			e, err := tx.Effect(ctx, id, who.PublicOnly)
			if err != nil {
				return err
			}
			if err := give(ctx, tx, e, who.Name); err != nil {
				return err
			}
			reviewed = append(reviewed, e)
		}
		return nil
	})
	return reviewed, err
}

func (p Person) visible(effects []*cases.Effect) []*cases.Effect {
	return slices.DeleteFunc(effects, func(e *cases.Effect) bool { return p.PublicOnly && e.Confidential })
}

func idsOf(effects []*cases.Effect) []cases.EffectID {
	ids := make([]cases.EffectID, len(effects))
	for i, e := range effects {
		ids[i] = e.ID
	}
	return ids
}
