package ledger_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"docket/internal/cases"
	"docket/internal/ledger"
)

func TestACopyOfManyBatchesIsWholeOrNothing(t *testing.T) {
	const n = 1001
	each(t, func(t *testing.T, source *ledger.Ledger) {
		ctx, dir := t.Context(), t.TempDir()
		update(t, source, func(tx *ledger.Tx) error {
			for i := range n {
				if err := tx.Save(ctx, flaw(fmt.Sprint("CVE-2031-", i), "common")); err != nil {
					return err
				}
			}
			return nil
		})
		if err := source.BackUp(ctx, filepath.Join(dir, "backup.db")); err != nil {
			t.Fatal(err)
		}
		backup := must(ledger.OpenSQLite(ctx, filepath.Join(dir, "backup.db"), clock))
		defer backup.Close()
		if got := len(must(backup.List(ctx, cases.Query{Terms: []cases.Term{{Words: []string{"common"}}}})).Cases); got != n {
			t.Errorf("a search of the backup finds %d cases, want %d", got, n)
		}
		update(t, backup, func(tx *ledger.Tx) error {
			var mode string
			if err := tx.SQL().QueryRowContext(ctx, `PRAGMA journal_mode`).Scan(&mode); err != nil || mode != "wal" {
				t.Errorf("the backup's journal mode is %q: %v", mode, err)
			}
			return nil
		})

		update(t, source, func(tx *ledger.Tx) error {
			_, err := tx.SQL().ExecContext(ctx, `UPDATE cases SET doc = '{' WHERE id = 700`)
			return err
		})
		target := must(ledger.OpenSQLite(ctx, filepath.Join(dir, "target.db"), clock))
		defer target.Close()
		if err := source.CopyTo(ctx, target); err == nil || len(must(target.IDs(ctx, cases.Query{}))) > 0 {
			t.Errorf("the copy of a damaged ledger gave %v, and must fail and leave nothing", err)
		}
	})
}
