// Package privatefs writes documents that may be confidential: readable by their
// owner alone, never half written, and in folders that git leaves out.
package privatefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// IgnoreFile is the file by which a folder ignores itself in git.
const IgnoreFile = ".gitignore"

// MakeDir creates a folder for documents, with any missing parents, and has it
// ignore itself in git unless it already has rules of its own.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	ignore := filepath.Join(dir, IgnoreFile)
	if _, err := os.Lstat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return WriteFile(ignore, []byte("*\n"))
}

// WriteFile replaces a file in one step, so that a crash leaves the old content
// or the new. A link at path is replaced, not followed.
func WriteFile(path string, content []byte) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it does nothing once the file is in place
	if _, err := file.Write(content); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return file.CloseAtomicallyReplace()
}

// Create is [WriteFile] for content that is streamed. The caller defers the
// file's Cleanup, and calls CloseAtomicallyReplace when it is complete.
func Create(path string) (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(path, renameio.WithStaticPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
}

// IsDir reports whether a path leads to a folder, private or not.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
