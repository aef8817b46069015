package rundir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"docket/internal/privatefs"
)

const lockRetry = 20 * time.Millisecond

// A File is part of a run's output.
type File struct {
	Name    string // "name" or "folder/name"
	Content []byte
}

// Replace checks the folder again, and makes the files and the named folders its
// whole content. Each file appears in one step, and none before all are written.
func (d *Dir) Replace(ctx context.Context, folders []string, files []File) error {
	if err := checkLinks(d.outermost()); err != nil {
		return fmt.Errorf("the run directory %s is refused: %w", d.path, err)
	}
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return fmt.Errorf("make the run directory: %w", err)
	}
	lock := flock.New(d.path, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("lock the run directory: %w", err)
	}
	defer lock.Close()
	earlier, err := d.check(ctx)
	if err != nil {
		return err
	}
	if err := d.write(earlier, folders, files); err != nil {
		return fmt.Errorf("write to %s: %w", d.path, err)
	}
	return nil
}

func (d *Dir) write(earlier, folders []string, files []File) error {
	if err := errors.Join(privatefs.MakeDir(d.outermost()), privatefs.MakeDir(d.path)); err != nil {
		return err
	}
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return err
	}
	defer root.Close()
	defer root.RemoveAll(stagingDir) //nolint:errcheck // the next run removes what is left

	var names []string
	for _, folder := range folders {
		names = append(names, folder+"/")
	}
	for _, file := range files {
		names = append(names, file.Name)
	}
	// Until the earlier files are gone the manifest names them too, so that a
	// run that is killed leaves a folder that the next one accepts.
	steps := slices.Concat([]File{manifest(slices.Concat(names, earlier))}, files)
	if err := stage(root, append(steps, manifest(names))); err != nil {
		return err
	}
	if err := root.Rename(staged(0), manifestFile); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := root.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	for _, name := range earlier {
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	for i, file := range files {
		if err := root.Rename(staged(i+1), file.Name); err != nil {
			return err
		}
	}
	return root.Rename(staged(len(steps)), manifestFile)
}

func manifest(names []string) File {
	return File{manifestFile, []byte(strings.Join(names, "\n") + "\n")}
}

func staged(i int) string { return path.Join(stagingDir, strconv.Itoa(i)) }

func stage(root *os.Root, files []File) error {
	if err := errors.Join(root.RemoveAll(stagingDir), root.Mkdir(stagingDir, 0o700)); err != nil {
		return err
	}
	for i, file := range files {
		if err := root.WriteFile(staged(i), file.Content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
