package ledger

import (
	"context"
	"fmt"

	"docket/internal/cases"
)

// A Topic is a family of small named facts of type T that a job keeps between
// passes. The JSON form of T is stored, so it may change only compatibly.
type Topic[T any] string

// Sources holds the standing of each source, under its name.
const Sources Topic[cases.Source] = "source"

// Get returns the fact with a name, or the zero T if there is none.
func (t Topic[T]) Get(ctx context.Context, r Reader, name string) (value T, err error) {
	stored, err := first(ctx, r.db, scanDoc[T], `SELECT doc FROM marks WHERE topic = $1 AND name = $2`, string(t), storable(name))
	if err != nil {
		return value, fmt.Errorf("ledger: read %s %s: %w", t, name, err)
	}
	if stored != nil {
		value = *stored
	}
	return value, nil
}

// All returns every fact of the topic, ordered by name.
func (t Topic[T]) All(ctx context.Context, r Reader) ([]*T, error) {
	values, err := all(ctx, r.db, scanDoc[T], `SELECT doc FROM marks WHERE topic = $1 ORDER BY name`, string(t))
	if err != nil {
		return nil, fmt.Errorf("ledger: read each %s: %w", t, err)
	}
	return values, nil
}

// Put stores a fact, in place of any with the same name.
func (t Topic[T]) Put(ctx context.Context, tx *Tx, name string, value T) error {
	doc, err := encodeDoc(value)
	if err == nil {
		err = tx.put(ctx, insertion{
			table: "marks", columns: "(topic, name, doc)", keyWidth: 2,
			onConflict: "ON CONFLICT (topic, name) DO UPDATE SET doc = excluded.doc",
		}, string(t), storable(name), doc)
	}
	if err != nil {
		return fmt.Errorf("ledger: store %s %s: %w", t, name, err)
	}
	return nil
}

// Delete forgets the fact with a name.
func (t Topic[T]) Delete(ctx context.Context, tx *Tx, name string) error {
	if err := tx.exec(ctx, `DELETE FROM marks WHERE topic = $1 AND name = $2`, string(t), storable(name)); err != nil {
		return fmt.Errorf("ledger: forget %s %s: %w", t, name, err)
	}
	return nil
}

// RecordReading notes how an attempt to read a source went, and leaves its
// cursor alone.
func (tx *Tx) RecordReading(ctx context.Context, reading cases.Reading) error {
	source, err := Sources.Get(ctx, tx.Reader, reading.Source)
	if err != nil {
		return err
	}
	source.Name, source.LastAttempt, source.LastError = reading.Source, tx.now, reading.Error
	switch {
	case !reading.Failed():
		source.LastSuccess = tx.now
	case reading.Error == "":
		source.LastError = reading.Problems[0]
	}
	return Sources.Put(ctx, tx, source.Name, source)
}
