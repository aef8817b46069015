// Package ledgertest gives tests an empty ledger on each database.
//
// PostgreSQL takes part when DOCKET_TEST_POSTGRES holds the URL of a throwaway
// database. Each ledger gets a schema of its own there.
package ledgertest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"docket/internal/ledger"
)

// Each runs test once on SQLite and once on PostgreSQL. Every call of open
// makes a new connection to the same ledger, as another process would.
func Each(t *testing.T, now ledger.Clock, test func(t *testing.T, open func() *ledger.Ledger)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "ledger.db")
		test(t, opener(t, ledger.OpenSQLite, path, now))
	})
	t.Run("postgres", func(t *testing.T) {
		test(t, opener(t, ledger.OpenPostgres, PostgresURL(t), now))
	})
}

// SQLite returns an empty ledger that is closed with the test.
func SQLite(t testing.TB, now ledger.Clock) *ledger.Ledger {
	t.Helper()
	return opener(t, ledger.OpenSQLite, filepath.Join(t.TempDir(), "ledger.db"), now)()
}

type openFunc func(context.Context, string, ledger.Clock) (*ledger.Ledger, error)

func opener(t testing.TB, open openFunc, location string, now ledger.Clock) func() *ledger.Ledger {
	return func() *ledger.Ledger {
		t.Helper()
		l, err := open(t.Context(), location, now)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = l.Close() })
		return l
	}
}

// PostgresURL returns the URL of a new, empty schema that is dropped with the
// test. It skips the test where no database is configured.
func PostgresURL(t testing.TB) string {
	t.Helper()
	base := os.Getenv("DOCKET_TEST_POSTGRES")
	if base == "" {
		t.Skip("DOCKET_TEST_POSTGRES is not set")
	}
	location, drop, err := NewSchema(t.Context(), base)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Error(err)
		}
	})
	return location
}

// NewSchema returns the URL of a new, empty schema in a database, and what drops it.
func NewSchema(ctx context.Context, database string) (location string, drop func() error, _ error) {
	parsed, err := url.Parse(database)
	if err != nil {
		return "", nil, err
	}
	ctx, schema := context.WithoutCancel(ctx), "test_"+strings.ToLower(rand.Text())
	if err := execute(ctx, database, "CREATE SCHEMA "+schema); err != nil {
		return "", nil, err
	}
	query := parsed.Query()
	query.Set("search_path", schema)
	parsed.RawQuery = query.Encode()
	return parsed.String(), func() error { return execute(ctx, database, "DROP SCHEMA "+schema+" CASCADE") }, nil
}

func execute(ctx context.Context, database, statement string) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
