package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver

	"docket/internal/cases"
)

// OpenSQLite opens the ledger in a file, creating it if need be.
func OpenSQLite(ctx context.Context, path string, now Clock) (*Ledger, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dsn, err := privateDatabase(path)
	if err != nil {
		return nil, fmt.Errorf("ledger: %w", err)
	}
	readers, err := sql.Open("sqlite", dsn+"&_pragma=query_only(1)")
	if err != nil {
		return nil, fmt.Errorf("ledger: open %s: %w", path, err)
	}
	readers.SetMaxIdleConns(4)
	writer, err := sql.Open("sqlite", dsn+"&_txlock=immediate&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=cache_size(-16000)")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("ledger: open %s: %w", path, err), readers.Close())
	}
	writer.SetMaxOpenConns(1)
	return open(ctx, sqlite{path}, readers, writer, now)
}

// privateDatabase creates a database's file if need be, and returns its [dataSource].
func privateDatabase(path string) (dsn string, err error) {
	// SQLite would create the file readable by everyone. An existing file is
	// left unopened: closing it would drop this process's locks on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return dataSource(path), nil
}

// dataSource returns the driver's name for the database at an absolute path, to
// which more parameters may be added.
func dataSource(path string) string {
	return (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(60000)&_pragma=trusted_schema(0)"
}

type sqlite struct{ path string }

func (sqlite) name() (string, goose.Dialect) { return "sqlite", goose.DialectSQLite3 }

func (sqlite) prepare(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

// takeTurn has nothing to do: the writer's transactions begin immediate.
func (sqlite) takeTurn(context.Context, *sql.Tx) error { return nil }

func (s sqlite) lock(ctx context.Context, name string, _ func()) (func(), error) {
	lock := flock.New(s.path+"."+url.PathEscape(name)+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func (sqlite) executor(tx *sql.Tx) executor {
	return &statements{tx: tx, byQuery: map[string]*sql.Stmt{}}
}

// rowsPerStatement is one: there is no round trip to save, and a statement that
// may fail halfway makes FTS5 write a segment first.
func (sqlite) rowsPerStatement() int { return 1 }

// clone takes the search index along, which is ten times quicker than building it again.
func (s sqlite) clone(ctx context.Context, path string) error {
	if _, err := privateDatabase(path); err != nil {
		return err
	}
	// The readers may not write even to another file, and the writer must stay free.
	db, err := sql.Open("sqlite", dataSource(s.path)+"&mode=rw")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO $1`, path)
	return errors.Join(err, db.Close())
}

func (sqlite) indexing() insertion { return insertion{table: "case_search", columns: "(rowid, words)"} }

// unowned reads the index of owners once, where NOT EXISTS would read every row.
func (sqlite) unowned(column string) string {
	return column + " NOT IN (SELECT place FROM cases WHERE owner IS NOT NULL)"
}

func (sqlite) lacks(column, match string) string {
	return column + " NOT IN (SELECT rowid FROM case_search WHERE " + match + ")"
}

func (sqlite) match(terms, excluded []cases.Term, bind func(any) string) string {
	wanted := []string{"(" + strings.Join(ftsPhrases(terms), " ") + ")"}
	return "case_search MATCH " + bind(strings.Join(append(wanted, ftsPhrases(excluded)...), " NOT "))
}

func ftsPhrases(terms []cases.Term) []string {
	phrases := make([]string, len(terms))
	for i, term := range terms {
		// Words hold only letters and digits, so they need no escaping.
		phrases[i] = `"` + strings.Join(term.Words, " ") + `"`
		if term.Prefix {
			phrases[i] += "*"
		}
	}
	return phrases
}
