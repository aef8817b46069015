package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"docket/internal/cases"
)

// An Origin says that a ledger began as a backup. The original may have sent
// effects since, of which the backup knows nothing.
type Origin struct {
	BackedUp time.Time `json:"backed_up,omitzero"`
	// Resumed is when a person let the ledger send again.
	Resumed time.Time `json:"resumed,omitzero"`
}

// Restored reports whether the ledger began as a backup.
func (o Origin) Restored() bool { return !o.BackedUp.IsZero() }

// Paused reports whether the ledger must send nothing.
func (o Origin) Paused() bool { return o.Restored() && o.Resumed.IsZero() }

const origins Topic[Origin] = "origin"

// Origin returns the ledger's origin, which is zero unless it began as a backup.
func (r Reader) Origin(ctx context.Context) (Origin, error) { return origins.Get(ctx, r, "") }

// SetOrigin stores the ledger's origin.
func (tx *Tx) SetOrigin(ctx context.Context, o Origin) error { return origins.Put(ctx, tx, "", o) }

// BackUp writes the ledger, as it is at one moment, to a private SQLite file in
// which sending is paused. The file appears whole or not at all.
func (l *Ledger) BackUp(ctx context.Context, path string) error {
	path, err := filepath.Abs(path) // SQLite would take a name that starts with "file:" for a URL
	if err != nil {
		return err
	}
	if err := mayReplace(ctx, path); err != nil {
		return err
	}
	// SQLite keeps other files beside a database, so it gets a folder.
	dir, err := os.MkdirTemp(filepath.Dir(path), ".docket-backup-")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, "draft")
	if err := l.writeBackup(ctx, draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

func (l *Ledger) writeBackup(ctx context.Context, path string) (err error) {
	origin := Origin{BackedUp: l.now().UTC()}
	err = l.dialect.clone(ctx, path)
	byRows := errors.Is(err, errors.ErrUnsupported)
	if err != nil && !byRows {
		return fmt.Errorf("ledger: copy to the backup: %w", err)
	}
	backup, err := OpenSQLite(ctx, path, l.now)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backup.Close()) }()
	if byRows {
		if err := l.fill(ctx, backup); err != nil {
			return err
		}
	}
	if err := backup.dialect.prepare(ctx, backup.writer); err != nil {
		return err
	}
	if err := backup.Update(ctx, func(tx *Tx) error { return tx.SetOrigin(ctx, origin) }); err != nil {
		return err
	}
	// Closing would do this too, but would not say if the disk were full.
	if _, err := backup.writer.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`); err != nil {
		return fmt.Errorf("ledger: finish the backup: %w", err)
	}
	return nil
}

// fill copies the ledger into a draft that nobody else has open. That needs no
// write-ahead log, through which each page would be written twice.
func (l *Ledger) fill(ctx context.Context, draft *Ledger) error {
	draft.readers.SetMaxIdleConns(0) // only the sole connection may change the mode
	if _, err := draft.writer.ExecContext(ctx, `PRAGMA journal_mode = DELETE`); err != nil {
		return fmt.Errorf("ledger: begin the backup: %w", err)
	}
	return l.CopyTo(ctx, draft)
}

// mayReplace refuses a path that holds anything but an earlier backup.
func mayReplace(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := requireBackup(ctx, path); err != nil {
		return cases.Refuse("%w, so it is not replaced: name another file", err)
	}
	return nil
}

// requireBackup tells a backup from a ledger at rest, and from the database of
// another program, without writing to the file or beside it.
func requireBackup(ctx context.Context, path string) error {
	file, err := openBackupFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	db, err := sql.Open("sqlite", dataSource(path)+"&mode=ro&immutable=1")
	if err != nil {
		return err
	}
	defer db.Close()
	if origin, err := (Reader{db: db}).Origin(ctx); err != nil || !origin.Paused() {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s is not a backup", path))
	}
	return nil
}

// openBackupFile opens a SQLite file that nobody is using.
func openBackupFile(path string) (*os.File, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(resolved + "-wal"); err == nil {
		return nil, fmt.Errorf("%s is a database in use", path)
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a backup", path)
	}
	file, err := os.Open(resolved)
	if err != nil {
		return nil, err
	}
	const magic = "SQLite format 3\x00"
	header := make([]byte, len(magic))
	if _, err := file.ReadAt(header, 0); err != nil || string(header) != magic {
		return nil, errors.Join(fmt.Errorf("%s is not a backup", path), file.Close())
	}
	return file, nil
}

// ReadBackup calls use with a scratch copy of a backup, so that bringing an old
// one up to this format leaves the file as it is.
func ReadBackup(ctx context.Context, path string, now Clock, use func(*Ledger) error) (err error) {
	dir, err := os.MkdirTemp("", "docket-restore-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "scratch")
	if err := copyBackupFile(path, scratch); err != nil {
		return err
	}
	backup, err := OpenSQLite(ctx, scratch, now)
	if err != nil {
		return cases.Refuse("cannot read %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, backup.Close()) }()
	if verdict, err := first(ctx, backup.readers, scanValue[string], `PRAGMA quick_check(1)`); err != nil || verdict != "ok" {
		return cases.Refuse("%s is damaged: use another backup", path)
	}
	origin, err := backup.Origin(ctx)
	if err != nil {
		return err
	}
	if !origin.Paused() {
		return cases.Refuse("%s is not a backup: \"docket backup\" writes one", path)
	}
	return use(backup)
}

func copyBackupFile(from, to string) error {
	source, err := openBackupFile(from)
	if err != nil {
		return cases.Refuse("%w: name a file that \"docket backup\" wrote", err)
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
