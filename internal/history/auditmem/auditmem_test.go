package auditmem_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/history/auditmem"
)

const tables = `PRAGMA journal_mode = WAL;
CREATE TABLE protocol_profile (program_id, protocol_class, trust_assumptions_json, oracle_set, admin_set, notes);
CREATE TABLE invariants (inv_id INTEGER PRIMARY KEY, program_id, protocol_class, statement, source_fn, cited_line, status);`

func store(t *testing.T, statements string) string {
	t.Helper()
	plain, odd := filepath.Join(t.TempDir(), "audit.db"), filepath.Join(t.TempDir(), "a?#%.db")
	db, err := sql.Open("sqlite", plain)
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.ExecContext(t.Context(), tables+statements)
	if err := errors.Join(err, db.Close(), os.Rename(plain, odd)); err != nil {
		t.Fatal(err)
	}
	return odd
}

func TestRead(t *testing.T) {
	path := store(t, `
		CREATE TABLE fp_rulings (ruling_id INTEGER PRIMARY KEY, program_id, code_signature, ruling, rationale, ruled_by, ruled_at, scope);
		INSERT INTO protocol_profile (program_id, protocol_class) VALUES ('P', 'amm'), ('Q', 'bridge');
		INSERT INTO invariants (program_id, statement) VALUES ('P', 'first'), ('Q', 'other'), ('P', 'second');
		INSERT INTO fp_rulings (program_id, ruling) VALUES ('P', 'FALSE_POSITIVE'), ('P', 'ACCEPTED_RISK'), ('Q', 'ACCEPTED_RISK');`)
	warm, err := auditmem.Read(t.Context(), path, "P")
	if err != nil {
		t.Fatal(err)
	}
	if warm.Profile.ProtocolClass != "amm" || len(warm.Invariants) != 2 || warm.Invariants[0].Statement != "first" ||
		len(warm.Rulings) != 2 || warm.Rulings[0].Ruling != "ACCEPTED_RISK" || warm.Rulings[0].Scope != "program" {
		t.Errorf("got %+v", warm)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("reading left %v", files)
	}
}

func TestRefusesWhatIsNoStore(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent.db")
	view := store(t, `CREATE VIEW fp_rulings AS SELECT 1 ruling_id, 1 program_id, 1 code_signature, 1 ruling, 1 rationale, 1 ruled_by, 1 ruled_at, 1 scope`)
	for _, path := range []string{absent, view} {
		if _, err := auditmem.Read(t.Context(), path, "P"); err == nil {
			t.Errorf("%s was read", path)
		}
	}
	if _, err := os.Stat(absent); err == nil {
		t.Error("a store was created")
	}
}
