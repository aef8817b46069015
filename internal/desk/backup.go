package desk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/outbox"
	"docket/internal/privatefs"
)

// ErrPaused says why a restored ledger sends nothing.
var ErrPaused = errors.New(`this ledger is a restored backup, and sends nothing until "docket outbox resume"`)

// BackUp writes the whole ledger, confidential cases included, to a file. Other
// commands and servers carry on meanwhile.
func (d *Desk) BackUp(ctx context.Context, path string) error {
	if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		if err := privatefs.MakeDir(filepath.Dir(path)); err != nil {
			return err
		}
	}
	return d.ledger.BackUp(ctx, path)
}

// Restore copies a backup into the workspace's ledger, which must be empty or
// absent, and returns the backup's origin. A failure leaves the ledger empty.
func Restore(ctx context.Context, workspace *config.Workspace, opts Options, path string) (origin ledger.Origin, err error) {
	d, err := newDesk(workspace, opts)
	if err != nil {
		return origin, err
	}
	err = ledger.ReadBackup(ctx, path, d.now, func(backup *ledger.Ledger) error {
		if origin, err = backup.Origin(ctx); err != nil {
			return err
		}
		if d.ledger, err = openLedger(ctx, workspace, true, d.now); err != nil {
			return err
		}
		return errors.Join(backup.CopyTo(ctx, d.ledger), d.Close())
	})
	if errors.Is(err, ledger.ErrNotEmpty) {
		err = cases.Refuse("%w: move .docket away, or name an empty database in DOCKET_DATABASE_URL", ledger.ErrNotEmpty)
	}
	return origin, err
}

// Paused reports whether the ledger is a restored backup that nobody has resumed.
func (d *Desk) Paused(ctx context.Context) (bool, error) {
	origin, err := d.ledger.Origin(ctx)
	return origin.Paused(), err
}

func (d *Desk) requireResumed(ctx context.Context) error {
	if paused, err := d.Paused(ctx); err != nil || !paused {
		return err
	}
	return &cases.RefusedError{Err: ErrPaused}
}

// Resume lets a restored ledger send again, and sends what it then finds unsent.
func (d *Desk) Resume(ctx context.Context, who Person) ([]*cases.Effect, error) {
	if err := who.Require(cases.Admin); err != nil {
		return nil, err
	}
	if err := d.workspace.RequireTrust(); err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	if err := d.ledger.Update(ctx, func(tx *ledger.Tx) error { return outbox.Resume(ctx, tx, who.Name) }); err != nil {
		return nil, err
	}
	return d.Send(ctx, who, outbox.Options{})
}
