package ledger

import (
	"context"
	"fmt"

	"docket/internal/cases"
)

// Save stores a case and appends events to its log. It gives a new case its id.
// A case that exists must have been read in this transaction.
func (tx *Tx) Save(ctx context.Context, c *cases.Case, events ...cases.Event) error {
	if err := tx.save(ctx, c, events); err != nil {
		return fmt.Errorf("ledger: save %s: %w", c.Ref, err)
	}
	return nil
}

func (tx *Tx) save(ctx context.Context, c *cases.Case, events []cases.Event) error {
	if c.Ref == "" || stateIndex(c.State) < 0 || kindIndex(c.Kind) < 0 {
		return fmt.Errorf("a case needs a ref, a state and a kind, but has state %q and kind %q", c.State, c.Kind)
	}
	isNew := c.ID == 0
	if isNew {
		id, err := tx.nextID(ctx, "cases")
		if err != nil {
			return err
		}
		c.ID, c.Created = cases.ID(id), tx.now
	} else if err := tx.leavePlace(ctx, c.ID); err != nil {
		return err
	}
	if isNew || len(events) > 0 {
		c.Version += len(events)
		c.Updated = tx.now
	}

	doc, err := encodeDoc(c)
	if err != nil {
		return err
	}
	err = tx.exec(ctx, `
		INSERT INTO cases (id, kind, place, owner, wake_at, doc) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET place = $3, owner = $4, wake_at = $5, doc = $6`,
		c.ID, c.Kind, placeOf(c), orNull(folded(c.Owner)), millisOrNull(c.NextWake()), doc)
	if err != nil {
		return err
	}
	if err := tx.claimNames(ctx, c); err != nil {
		return err
	}
	if err := tx.appendEvents(ctx, c, events); err != nil {
		return err
	}
	if !isNew {
		if events, err = tx.Log(ctx, c.ID); err != nil {
			return err
		}
	}
	tx.index[placeOf(c)] = searchWords(c, events)
	tx.count(placeOf(c), +1)
	return nil
}

// Merge folds other into c, as [cases.Case.Absorb] rules, and saves c. The
// other's id, names, log, records and effects all lead to c from then on.
func (tx *Tx) Merge(ctx context.Context, c, other *cases.Case) error {
	if c.ID == other.ID || c.Kind != other.Kind {
		return fmt.Errorf("ledger: merge %s into %s: they must be two cases of one kind", other.ID, c.ID)
	}
	if err := tx.retire(ctx, other, c.ID); err != nil {
		return fmt.Errorf("ledger: merge %s into %s: %w", other.ID, c.ID, err)
	}
	c.Version += other.Version
	return tx.Save(ctx, c, c.Absorb(other)...)
}

func (tx *Tx) retire(ctx context.Context, c *cases.Case, heir cases.ID) error {
	if err := tx.leavePlace(ctx, c.ID); err != nil {
		return err
	}
	for _, query := range []string{
		`UPDATE cases SET merged_into = $1, place = NULL, owner = NULL, wake_at = NULL WHERE id = $2 OR merged_into = $2`,
		`UPDATE names SET case_id = $1 WHERE case_id = $2`,
		`UPDATE records SET case_id = $1 WHERE case_id = $2`,
		`UPDATE effects SET case_id = $1 WHERE case_id = $2`,
	} {
		if err := tx.exec(ctx, query, heir, c.ID); err != nil {
			return err
		}
	}
	return nil
}

// leavePlace takes a stored case out of the search index and the tallies.
func (tx *Tx) leavePlace(ctx context.Context, id cases.ID) error {
	old, err := first(ctx, tx.db, scanValue[place], `SELECT place FROM cases WHERE id = $1 AND place IS NOT NULL`, id)
	if err != nil {
		return err
	}
	if old == 0 {
		return fmt.Errorf("%s is merged or unknown", id)
	}
	if _, pending := tx.index[old]; pending {
		delete(tx.index, old)
	} else {
		tx.unindex = append(tx.unindex, old)
	}
	tx.count(old, -1)
	return nil
}

// claimNames makes the case's names lead to it. Names that it once had still do.
func (tx *Tx) claimNames(ctx context.Context, c *cases.Case) error {
	for _, name := range c.Names() {
		holder, err := first(ctx, tx.db, scanValue[cases.ID], `SELECT case_id FROM names WHERE name = $1 AND kind = $2`, folded(name), c.Kind)
		switch {
		case err == nil && holder == 0:
			err = tx.exec(ctx, `INSERT INTO names (name, kind, case_id) VALUES ($1, $2, $3)`, folded(name), c.Kind, c.ID)
		case err == nil && holder != c.ID:
			err = fmt.Errorf("the name %s belongs to %s", name, holder)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
