package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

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
	var old stored
	if c.ID == 0 {
		id, err := tx.nextID(ctx, "cases")
		if err != nil {
			return err
		}
		c.ID, c.Created, c.Updated = cases.ID(id), tx.now, tx.now
	} else {
		var err error
		if old, err = tx.leavePlace(ctx, c.ID); err != nil {
			return err
		}
	}
	if len(events) > 0 {
		c.Version += len(events)
		c.Updated = tx.now
	}

	tx.writing.cases[c.ID] = true
	if err := tx.putCase(ctx, c); err != nil {
		return err
	}
	if err := tx.claimNames(ctx, c, old.names); err != nil {
		return err
	}
	if err := tx.appendEvents(ctx, c, events); err != nil {
		return err
	}
	for _, event := range events {
		if event.Type == cases.EventNote {
			old.notes = append(old.notes, event.Text)
		}
	}
	tx.index[placeOf(c)] = searchWords(c, old.notes)
	tx.count(placeOf(c), +1)
	return nil
}

func (tx *Tx) putCase(ctx context.Context, c *cases.Case) error {
	doc, err := encodeDoc(c)
	if err != nil {
		return err
	}
	return tx.put(ctx, insertion{
		table: "cases", columns: "(id, kind, place, owner, wake_at, doc)", keyWidth: 1,
		onConflict: `ON CONFLICT (id) DO UPDATE
			SET place = excluded.place, owner = excluded.owner, wake_at = excluded.wake_at, doc = excluded.doc`,
	}, c.ID, c.Kind, placeOf(c), orNull(folded(c.Owner)), millisOrNull(c.NextWake()), doc)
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
	if _, err := tx.leavePlace(ctx, c.ID); err != nil {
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

// stored is what the ledger holds of a case beside its document.
type stored struct {
	place        place
	names, notes []string
}

// leavePlace takes a stored case out of the search index and the tallies.
func (tx *Tx) leavePlace(ctx context.Context, id cases.ID) (stored, error) {
	var old stored
	err := collect(ctx, tx.about(id), func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&old.place, &name)
		old.names = append(old.names, name)
		return err
	}, `SELECT place, name FROM cases JOIN names ON case_id = id WHERE id = $1 AND place IS NOT NULL`, id)
	if err == nil {
		old.notes, err = all(ctx, tx.about(id), scanValue[string],
			`SELECT text FROM events WHERE `+inLogOfCase+` AND type = $2 ORDER BY id`, id, cases.EventNote)
	}
	if err != nil {
		return stored{}, err
	}
	if old.place == 0 {
		return stored{}, fmt.Errorf("%s is merged or unknown", id)
	}
	if _, pending := tx.index[old.place]; pending {
		delete(tx.index, old.place)
	} else {
		tx.unindex = append(tx.unindex, old.place)
	}
	tx.count(old.place, -1)
	return old, nil
}

// claimNames makes the case's names lead to it, beside those that it has or once
// had. The database refuses a name that another case of its kind has.
func (tx *Tx) claimNames(ctx context.Context, c *cases.Case, has []string) error {
	for _, name := range c.Names() {
		if name = folded(name); slices.Contains(has, name) {
			continue
		}
		has, tx.writing.names[name] = append(has, name), true
		if err := tx.put(ctx, insertion{table: "names", columns: "(name, kind, case_id)"}, name, c.Kind, c.ID); err != nil {
			return err
		}
	}
	return nil
}
