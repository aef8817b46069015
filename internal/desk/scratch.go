package desk

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/packet"
	"docket/internal/privatefs"
)

// openScratch gives the desk an empty ledger that [Desk.Close] deletes.
func (d *Desk) openScratch(ctx context.Context) (err error) {
	if d.scratch, err = os.MkdirTemp("", "docket-scratch-"); err != nil {
		return err
	}
	if d.ledger, err = ledger.OpenSQLite(ctx, filepath.Join(d.scratch, config.LedgerFile), d.now); err != nil {
		return errors.Join(err, os.RemoveAll(d.scratch))
	}
	return nil
}

// blank reports whether the workspace has no configuration, no ledger and none
// of the folders that a job reads unasked, nor a repository of its own.
func (d *Desk) blank() bool {
	w := d.workspace
	return w.File == "" && !w.HasLedger() && !d.atRepository() && !privatefs.IsDir(w.Disclosures.Folder) && !privatefs.IsDir(packet.HomeOf(w).Path())
}
