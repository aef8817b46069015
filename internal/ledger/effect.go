package ledger

import (
	"context"
	"fmt"

	"docket/internal/cases"
)

// Propose stores a new effect and gives it its id. It is approved if ApprovedBy
// is set, and waits for a person otherwise. An effect whose key is taken adds
// nothing, and keeps an id of zero.
func (tx *Tx) Propose(ctx context.Context, e *cases.Effect) error {
	if known, err := tx.EffectByKey(ctx, e.Key); err != nil || known != nil {
		return err
	}
	id, err := tx.nextID(ctx, "effects")
	if err != nil {
		return fmt.Errorf("ledger: propose %s: %w", e.Action, err)
	}
	e.ID, e.Created, e.State = cases.EffectID(id), tx.now, cases.EffectProposed
	if e.ApprovedBy != "" {
		e.State = cases.EffectApproved
	}
	return tx.SaveEffect(ctx, e)
}

// SaveEffect stores a change to an effect.
func (tx *Tx) SaveEffect(ctx context.Context, e *cases.Effect) error {
	e.Updated = tx.now
	doc, err := encodeDoc(e)
	if err == nil {
		err = tx.put(ctx, insertion{
			table: "effects", columns: "(id, key, case_id, state, doc)", keyWidth: 1,
			onConflict: "ON CONFLICT (id) DO UPDATE SET state = excluded.state, doc = excluded.doc",
		}, e.ID, storable(e.Key), orNull(int64(e.Case)), e.State, doc)
	}
	if err != nil {
		return fmt.Errorf("ledger: save effect %s: %w", e.ID, err)
	}
	return nil
}

// Effect returns the effect with an id. With publicOnly, a confidential one is
// refused exactly as a missing one is.
func (r Reader) Effect(ctx context.Context, id cases.EffectID, publicOnly bool) (*cases.Effect, error) {
	found, err := r.effects(ctx, `id = $1`, id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || (publicOnly && found[0].Confidential) {
		return nil, cases.Refuse("no such effect: %s; \"docket outbox\" lists those that wait", id)
	}
	return found[0], nil
}

// EffectByKey returns the effect with a key, or nil if there is none.
func (r Reader) EffectByKey(ctx context.Context, key string) (*cases.Effect, error) {
	found, err := r.effects(ctx, `key = $1`, storable(key))
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// EffectsOf returns all effects of a case, oldest first.
func (r Reader) EffectsOf(ctx context.Context, id cases.ID) ([]*cases.Effect, error) {
	return r.effects(ctx, `case_id = $1`, id)
}

// Unsettled returns the effects that wait or have failed, oldest first.
func (r Reader) Unsettled(ctx context.Context) ([]*cases.Effect, error) {
	return r.effects(ctx, `state IN ($1, $2, $3, $4, $5)`,
		cases.EffectProposed, cases.EffectApproved, cases.EffectSending, cases.EffectFailed, cases.EffectUnknown)
}

// Approved returns the unsettled effects that no longer wait for a person's
// approval, oldest first.
func (r Reader) Approved(ctx context.Context) ([]*cases.Effect, error) {
	return r.effects(ctx, `state IN ($1, $2, $3, $4)`,
		cases.EffectApproved, cases.EffectSending, cases.EffectFailed, cases.EffectUnknown)
}

// AllEffects returns every effect, oldest first.
func (r Reader) AllEffects(ctx context.Context) ([]*cases.Effect, error) {
	return r.effects(ctx, `TRUE`)
}

func (r Reader) effects(ctx context.Context, condition string, args ...any) ([]*cases.Effect, error) {
	effects, err := all(ctx, r.db, scanDoc[cases.Effect], `SELECT doc FROM effects WHERE `+condition+` ORDER BY id`, args...)
	if err != nil {
		return nil, fmt.Errorf("ledger: read effects: %w", err)
	}
	return effects, nil
}
