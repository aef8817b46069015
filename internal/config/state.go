package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"docket/internal/gitcmd"
	"docket/internal/textfile"
)

const stateFolder = ".docket"

// LedgerFile is the name of the SQLite ledger in [Workspace.StateDir].
const LedgerFile = "ledger.db"

// HasLedger reports whether there is a ledger to open: a database that the
// environment names, or a file in the state folder. It creates nothing.
func (w *Workspace) HasLedger() bool {
	return w.Env.DatabaseURL != "" || exists(filepath.Join(w.Root, stateFolder, LedgerFile))
}

// StatePath returns where the workspace's .docket folder is, or would be.
func (w *Workspace) StatePath() string { return filepath.Join(w.Root, stateFolder) }

// StateDir returns the workspace's .docket folder, which it creates if need be,
// private to the user and ignoring itself in git.
//
// It refuses a folder that git tracks, since its ledger would be a stranger's,
// and one that is or holds a link, through which docket would write elsewhere.
func (w *Workspace) StateDir(ctx context.Context) (string, error) {
	dir := w.StatePath()
	if err := refuseLinks(dir); err != nil {
		return "", err
	}
	tracked, err := gitcmd.Tracked(ctx, w.Root, stateFolder)
	if tracked {
		return "", fmt.Errorf("%s is refused because git tracks it: delete it, or if it is your own, run `git rm -r --cached %s`", dir, stateFolder)
	}
	// A trusted workspace stays usable where git is missing or cannot read the checkout.
	if err != nil && !w.Trusted {
		return "", fmt.Errorf("check that git does not track %s: %w: if the checkout is your own, run `docket trust`", dir, err)
	}
	if err := makePrivate(dir); err != nil {
		return "", fmt.Errorf("prepare the state folder: %w", err)
	}
	return dir, nil
}

func refuseLinks(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // not made yet, or just removed by another command
			return nil
		case err != nil:
			return fmt.Errorf("check the state folder: %w", err)
		case entry.Type()&fs.ModeSymlink != 0:
			return fmt.Errorf("%q is refused because it is a link: remove it", name)
		case !entry.IsDir() && (name == dir || !entry.Type().IsRegular()):
			return fmt.Errorf("%q is not a file or folder that docket made: remove it", name)
		}
		return nil
	})
}

func makePrivate(dir string) error {
	const mode, ignoreAll = 0o700, "*\n"
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err == nil && info.Mode().Perm() != mode {
		err = os.Chmod(dir, mode)
	}
	if err != nil {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if current, err := textfile.Read(ignore, len(ignoreAll)); err == nil && string(current) == ignoreAll {
		return nil
	}
	return writeAtomically(ignore, []byte(ignoreAll))
}
