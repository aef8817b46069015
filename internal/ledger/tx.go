package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"docket/internal/cases"
)

// A Tx is a transaction in progress. It is not safe for concurrent use. Its
// writes are batched, so the fault of one may fail a later call or the commit.
type Tx struct {
	Reader
	backlog
	sqlTx *sql.Tx
	now   time.Time

	// lastIDs caches the greatest id of each table that has been added to.
	lastIDs map[string]int64
	// index holds the search words to store, by place, until the commit: FTS5
	// writes a segment whenever a rowid is not greater than the one before.
	index   map[place]string
	unindex []place
}

func newTx(sqlTx *sql.Tx, d dialect, now time.Time) *Tx {
	tx := &Tx{
		backlog: backlog{direct: d.executor(sqlTx), perStatement: d.rowsPerStatement(), rows: map[insertion]*heldRows{}},
		sqlTx:   sqlTx,
		now:     now.UTC().Truncate(time.Millisecond),
		lastIDs: map[string]int64{},
		index:   map[place]string{},
	}
	tx.Reader = Reader{db: ownWrites{&tx.backlog}, dialect: d, writing: &writing{
		behind: tx.direct, cases: map[cases.ID]bool{}, names: map[string]bool{}, uncounted: map[tallyKey]int{},
	}}
	return tx
}

// Now returns the time at which the transaction's changes are recorded.
func (tx *Tx) Now() time.Time { return tx.now }

// exec runs a statement at once, after every row that was put before it.
func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	if err := tx.flush(ctx); err != nil {
		return err
	}
	_, err := tx.direct.ExecContext(ctx, query, args...)
	return err
}

func (tx *Tx) nextID(ctx context.Context, table string) (int64, error) {
	last, known := tx.lastIDs[table]
	if !known {
		var err error
		if last, err = first(ctx, tx.db, scanValue[int64], `SELECT COALESCE(MAX(id), 0) FROM `+table); err != nil {
			return 0, err
		}
	}
	tx.lastIDs[table] = last + 1
	return last + 1, nil
}

// storeIndex brings the search index up to date.
func (tx *Tx) storeIndex(ctx context.Context) error {
	slices.Sort(tx.unindex)
	for list, places := range lists(tx.unindex) {
		if err := tx.exec(ctx, `DELETE FROM case_search WHERE rowid IN `+list, places...); err != nil {
			return fmt.Errorf("update the search index: %w", err)
		}
	}
	for _, p := range slices.Sorted(maps.Keys(tx.index)) {
		if err := tx.put(ctx, tx.dialect.indexing(), p, tx.index[p]); err != nil {
			return fmt.Errorf("update the search index: %w", err)
		}
	}
	tx.unindex = nil
	clear(tx.index)
	return nil
}

// commit writes all that the transaction still holds, and ends it.
func (tx *Tx) commit(ctx context.Context) error {
	for _, step := range []func(context.Context) error{tx.storeIndex, tx.storeTallies, tx.flush} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return tx.sqlTx.Commit()
}

// ownWrites lets a transaction's queries see its backlog.
type ownWrites struct{ *backlog }

func (w ownWrites) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := w.flushFor(ctx, query); err != nil {
		return nil, err
	}
	return w.direct.QueryContext(ctx, query, args...)
}
