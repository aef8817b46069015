package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Tx is a transaction in progress. It is not safe for concurrent use.
type Tx struct {
	Reader
	statements *statements
	now        time.Time

	// lastIDs caches the greatest id of each table that has been added to.
	lastIDs map[string]int64
	// index holds the search words to store, by place, until the commit: FTS5
	// writes a segment whenever a rowid is not greater than the one before.
	index   map[place]string
	unindex []place
}

func newTx(sqlTx *sql.Tx, d dialect, now time.Time) *Tx {
	prepared := &statements{tx: sqlTx, byQuery: map[string]*sql.Stmt{}}
	return &Tx{
		Reader:     Reader{db: prepared, dialect: d, uncounted: map[tallyKey]int{}},
		statements: prepared,
		now:        now.UTC().Truncate(time.Millisecond),
		lastIDs:    map[string]int64{},
		index:      map[place]string{},
	}
}

// Now returns the time at which the transaction's changes are recorded.
func (tx *Tx) Now() time.Time { return tx.now }

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	stmt, err := tx.statements.prepare(ctx, query)
	if err != nil {
		return err
	}
	_, err = stmt.ExecContext(withoutWatcher(ctx), args...)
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

// flush writes the search index.
func (tx *Tx) flush(ctx context.Context) error {
	slices.Sort(tx.unindex)
	for _, p := range tx.unindex {
		if err := tx.exec(ctx, `DELETE FROM case_search WHERE rowid = $1`, p); err != nil {
			return fmt.Errorf("ledger: update the search index: %w", err)
		}
	}
	for _, p := range slices.Sorted(maps.Keys(tx.index)) {
		if err := tx.exec(ctx, tx.dialect.indexSQL(), p, tx.index[p]); err != nil {
			return fmt.Errorf("ledger: update the search index: %w", err)
		}
	}
	tx.unindex = nil
	clear(tx.index)
	return nil
}

// statements prepares each query of a transaction once. They are closed with it.
type statements struct {
	tx      *sql.Tx
	byQuery map[string]*sql.Stmt
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := s.byQuery[query]; ok {
		return stmt, nil
	}
	stmt, err := s.tx.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	s.byQuery[query] = stmt
	return stmt, nil
}

func (s *statements) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(withoutWatcher(ctx), args...)
}

// withoutWatcher spares the driver a goroutine per statement. Cancelling still
// ends the transaction, through the context that began it.
func withoutWatcher(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }
