package ledger_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
)

func markAsNewer(t *testing.T, l *ledger.Ledger) {
	t.Helper()
	update(t, l, func(tx *ledger.Tx) error {
		_, err := tx.SQL().ExecContext(t.Context(), `INSERT INTO docket_migrations (version_id, is_applied) VALUES (999, TRUE)`)
		return err
	})
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	check := func(t *testing.T, err error) {
		if err == nil || !strings.Contains(err.Error(), "upgrade docket") {
			t.Errorf("opened with %v", err)
		}
	}
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "ledger.db")
		markAsNewer(t, must(ledger.OpenSQLite(t.Context(), path, clock)))
		before := must(os.ReadFile(path))
		_, err := ledger.OpenSQLite(t.Context(), path, clock)
		check(t, err)
		if !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Error("the file changed")
		}
	})
	t.Run("postgres", func(t *testing.T) {
		url := ledgertest.PostgresURL(t)
		markAsNewer(t, must(ledger.OpenPostgres(t.Context(), url, clock)))
		_, err := ledger.OpenPostgres(t.Context(), url, clock)
		check(t, err)
	})
}

func TestFilesArePrivate(t *testing.T) {
	dir := t.TempDir()
	l := must(ledger.OpenSQLite(t.Context(), filepath.Join(dir, "odd ?#% name.db"), clock))
	defer l.Close()
	save(t, l, flaw("A", ""))
	for _, entry := range must(os.ReadDir(dir)) {
		if mode := must(entry.Info()).Mode(); mode != 0o600 || !strings.HasPrefix(entry.Name(), "odd ?#% name.db") {
			t.Errorf("%s has mode %v", entry.Name(), mode)
		}
	}
}

func TestAnotherKindOfFileIsLeftAlone(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "notes"), bytes.Repeat([]byte("no ledger\n"), 200)
	writeErr := os.WriteFile(path, content, 0o600)
	if _, err := ledger.OpenSQLite(t.Context(), path, clock); err == nil || !bytes.Equal(content, must(os.ReadFile(path))) {
		t.Errorf("opened or changed it: %v", errors.Join(writeErr, err))
	}
}
