package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
)

// ErrNotEmpty is wrapped by the failure to copy into a ledger that holds anything.
var ErrNotEmpty = errors.New("the target ledger is not empty")

// copyBatch is how many rows a copy hands from its reader to its writer at once.
const copyBatch = 500

// tables lists what a copy takes, with each table after those that it refers
// to. The search index is rebuilt instead, as it differs between databases.
func tables() []string {
	return []string{"cases", "names", "tallies", "events", "records", "effects", "marks", "receipts", "arrivals", "windows"}
}

// CopyTo copies the ledger, as it is at one moment, into an empty one on either
// database. Writers carry on meanwhile.
func (l *Ledger) CopyTo(ctx context.Context, target *Ledger) error {
	snapshot, err := l.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return fmt.Errorf("ledger: begin a copy: %w", err)
	}
	defer snapshot.Rollback() //nolint:errcheck // it changed nothing

	return target.Update(ctx, func(tx *Tx) error {
		for _, table := range tables() {
			if err := copyTable(ctx, snapshot, tx, table); err != nil {
				return fmt.Errorf("ledger: copy %s: %w", table, err)
			}
		}
		if err := tx.reindex(ctx, Reader{db: snapshot, dialect: l.dialect}); err != nil {
			return fmt.Errorf("ledger: rebuild the search index: %w", err)
		}
		return nil
	})
}

func copyTable(ctx context.Context, from querier, to *Tx, table string) error {
	n, err := first(ctx, to.db, scanValue[int], `SELECT COUNT(*) FROM `+table)
	if err != nil {
		return err
	}
	if n > 0 {
		return ErrNotEmpty
	}
	query := `SELECT * FROM ` + table
	if table == "cases" {
		// A merged case refers to its heir, which is never merged itself.
		query += ` ORDER BY merged_into IS NOT NULL, id`
	}
	return to.putAll(ctx, insertion{table: table}, stream(ctx, from, scanRow, query))
}

// putAll writes each batch of rows while the next is being read.
func (tx *Tx) putAll(ctx context.Context, in insertion, rows iter.Seq2[[]any, error]) error {
	var writing errgroup.Group
	var batch [][]any
	for row, err := range rows {
		if err != nil {
			return errors.Join(err, writing.Wait())
		}
		if batch = append(batch, row); len(batch) < copyBatch {
			continue
		}
		if err := writing.Wait(); err != nil {
			return err
		}
		full := batch
		writing.Go(func() error { return tx.write(ctx, in, full) })
		batch = nil
	}
	if err := writing.Wait(); err != nil {
		return err
	}
	return tx.write(ctx, in, batch)
}

func scanRow(rows *sql.Rows) ([]any, error) {
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, pointers := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		pointers[i] = &values[i]
	}
	return values, rows.Scan(pointers...)
}

// reindex fills the search index for the cases of source, which tx has copied.
func (tx *Tx) reindex(ctx context.Context, source Reader) error {
	notes, err := source.notes(ctx)
	if err != nil {
		return err
	}
	// They come in the order of their places, which is what FTS5 writes fastest.
	return tx.putAll(ctx, tx.dialect.indexing(), matches(ctx, source, cases.Query{}, func(rows *sql.Rows) ([]any, error) {
		c, err := scanDoc[cases.Case](rows)
		if err != nil {
			return nil, err
		}
		return []any{placeOf(c), searchWords(c, notes[c.ID])}, nil
	}))
}

// notes returns the notes in the log of each case, oldest first.
func (r Reader) notes(ctx context.Context) (map[cases.ID][]string, error) {
	notes := map[cases.ID][]string{}
	return notes, collect(ctx, r.db, func(rows *sql.Rows) error {
		var id cases.ID
		var text string
		err := rows.Scan(&id, &text)
		notes[id] = append(notes[id], text)
		return err
	}, `SELECT COALESCE(merged_into, case_id), text FROM events JOIN cases ON cases.id = case_id WHERE type = $1 ORDER BY events.id`, cases.EventNote)
}
