package faulttest

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"docket/internal/cli"
	"docket/internal/ledger/ledgertest"
)

// TestMain puts this binary on PATH as docket.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"docket": func() { os.Exit(cli.Main()) }})
}

// survive runs a short drill, and requires a clean audit.
func survive(t *testing.T, servers int, postgres Database) *Drill {
	t.Helper()
	d, err := Run(t.Context(), Plan{
		Docket: "docket", Dir: t.TempDir(), Postgres: postgres, Servers: servers, Faults: 20, Seed: 1, Pace: 150 * time.Millisecond,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	report, err := d.Audit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Log(report)
	if len(report.Breaches) > 0 {
		t.Fatal(d.logTails())
	}
	return d
}

func TestThreeServersOnPostgres(t *testing.T) {
	t.Parallel()
	proxy, err := NewProxy(t.Context(), ledgertest.PostgresURL(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	survive(t, 3, proxy)
}

func TestOneServerOnSQLite(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("prlimit"); err != nil {
		t.Skip("filling the disk needs prlimit")
	}
	d := survive(t, 1, nil)

	// The audit must notice each kind of damage.
	damage(t, d)
	report, err := d.Audit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"has no case", "the decision on", "the approved comment on", "was posted 2 times",
		"does not lead to", "disagrees with its decision", "the tallies say", "a search does not find",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("the audit missed damage: no breach says %q", want)
		}
	}
}

func damage(t *testing.T, d *Drill) {
	t.Helper()
	for _, p := range d.promises.list() {
		if p.kind == approved {
			number := numberOf(p.ref)
			d.repo.AddComment(number, d.repo.Comments(number)[0])
			d.promises.made = append(d.promises.made, promise{approved, p.ref, "never posted"})
			break
		}
	}
	db, err := sql.Open("sqlite", filepath.Join(d.plan.Dir, ".docket", "ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `
		DELETE FROM names WHERE name LIKE '%#1______';
		UPDATE cases SET doc = json_set(json_remove(doc, '$.decision'), '$.state', 'open') WHERE kind = 'cve';
		INSERT INTO case_search (case_search) VALUES ('delete-all')`)
	if err != nil {
		t.Fatal(err)
	}
}
