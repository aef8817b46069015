// Package ledger stores all of docket's state, in SQLite or in PostgreSQL.
//
// Read through a [Ledger], and write inside [Ledger.Update]. Writers take turns
// on both databases, so a transaction sees no change but its own. The SQL is
// written once; a [dialect] holds what differs, which is search and locking.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/pressly/goose/v3"

	"docket/internal/cases"
)

// A Clock tells the time at which a change is recorded.
type Clock func() time.Time

// A Ledger is an open database. It is safe for concurrent use, also by several
// processes.
type Ledger struct {
	Reader
	readers, writer *sql.DB
	now             Clock
}

// A dialect is what SQLite and PostgreSQL do differently.
type dialect interface {
	// name is the folder of the dialect's own migrations, and goose's name for it.
	name() (folder string, _ goose.Dialect)
	// prepare readies a new database for its first migration.
	prepare(ctx context.Context, db *sql.DB) error
	// takeTurn makes tx the only writer until it ends.
	takeTurn(ctx context.Context, tx *sql.Tx) error
	// lock waits for a named lock, which dies with its process. It calls lost
	// should the lock end before unlock is called.
	lock(ctx context.Context, name string, lost func()) (unlock func(), err error)
	// openQueue connects to where River keeps its tables.
	openQueue() (*Queue, error)

	// executor returns what runs a transaction's statements, preparing each once.
	executor(tx *sql.Tx) executor
	// rowsPerStatement is how many rows are quickest to insert together.
	rowsPerStatement() int
	// clone copies the ledger to a new SQLite file by the database's own means, or
	// fails with [errors.ErrUnsupported].
	clone(ctx context.Context, path string) error

	// indexing stores a place and its words.
	indexing() insertion
	// match returns a condition on case_search that holds where all terms occur,
	// and none of excluded.
	match(terms, excluded []cases.Term, bind func(value any) string) string
	// lacks returns a condition that holds where the place in column fails a match.
	lacks(column, match string) string
	// unowned returns a condition that holds where the place in column has no owner.
	unowned(column string) string
}

func open(ctx context.Context, d dialect, readers, writer *sql.DB, now Clock) (*Ledger, error) {
	l := &Ledger{Reader: Reader{db: readers, dialect: d}, readers: readers, writer: writer, now: now}
	if err := l.migrate(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close releases the ledger's connections.
func (l *Ledger) Close() error {
	return errors.Join(l.readers.Close(), l.writer.Close())
}

// Lock waits until no other holder, in any process, has the named lock. A
// holder that dies releases it, so whatever the next one finds half done is
// known to be abandoned.
func (l *Ledger) Lock(ctx context.Context, name string) (unlock func(), err error) {
	_, unlock, err = l.Hold(ctx, name)
	return unlock, err
}

// Hold is [Ledger.Lock] for work that must stop without its lock. The context
// that it returns ends if the lock is lost, as when PostgreSQL restarts.
func (l *Ledger) Hold(ctx context.Context, name string) (held context.Context, unlock func(), err error) {
	held, cancel := context.WithCancel(ctx)
	release, err := l.dialect.lock(ctx, name, cancel)
	if err != nil {
		cancel()
		return nil, nil, fmt.Errorf("ledger: take the %s lock: %w", name, err)
	}
	return held, func() { cancel(); release() }, nil
}

// Update runs change in one transaction, which is on disk when Update returns
// nil and is undone otherwise. Other writers wait meanwhile, so change must not
// wait on the network, and must not call Update.
func (l *Ledger) Update(ctx context.Context, change func(*Tx) error) error {
	err := l.update(ctx, change)
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // the statement that failed knows only that its transaction ended
	}
	return err
}

func (l *Ledger) update(ctx context.Context, change func(*Tx) error) error {
	sqlTx, err := l.writer.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("ledger: begin a change: %w", err)
	}
	defer sqlTx.Rollback() //nolint:errcheck // it only fails once the transaction has ended
	if err := l.dialect.takeTurn(ctx, sqlTx); err != nil {
		return fmt.Errorf("ledger: wait for other writers: %w", err)
	}

	tx := newTx(sqlTx, l.dialect, l.now())
	if err := change(tx); err != nil {
		return err
	}
	if err := tx.commit(ctx); err != nil {
		return fmt.Errorf("ledger: commit a change: %w", err)
	}
	return nil
}
