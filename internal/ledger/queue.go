package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
)

// A Queue is River's storage, shared by all who share the ledger. It is no part
// of the ledger: it holds nothing that cannot be worked out again, no copy takes
// it, and only a server opens it.
type Queue struct {
	Driver riverdriver.Driver[*sql.Tx]
	db     *sql.DB
}

// OpenQueue opens the ledger's queue, creating it if need be.
func (l *Ledger) OpenQueue(ctx context.Context) (*Queue, error) {
	unlock, err := l.Lock(ctx, "migrate")
	if err != nil {
		return nil, err
	}
	defer unlock()
	q, err := l.dialect.openQueue()
	if err != nil {
		return nil, fmt.Errorf("ledger: open the job queue: %w", err)
	}
	migrator, err := rivermigrate.New(q.Driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("ledger: prepare the job queue: %w", err), q.Close())
	}
	return q, nil
}

// Close releases the queue's connections.
func (q *Queue) Close() error { return q.db.Close() }

// openQueue gives River a file of its own, so that its bookkeeping waits for no
// writer of the ledger and need not be synced.
func (s sqlite) openQueue() (*Queue, error) {
	dsn, err := privateDatabase(s.path + ".queue")
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", dsn+"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &Queue{Driver: riversqlite.New(db), db: db}, nil
}

func (p postgres) openQueue() (*Queue, error) {
	db := stdlib.OpenDB(*p.config)
	db.SetMaxOpenConns(2)
	return &Queue{Driver: riverdatabasesql.New(db), db: db}, nil
}
