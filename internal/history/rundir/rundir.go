// Package rundir writes the output of a run into a folder that may lie in a
// hostile checkout.
//
// It writes only where an earlier run did, or where there is nothing: never
// through a link that the checkout could have planted, into a folder that git
// tracks, or beside files that it did not write. A manifest in the folder says
// which files those are.
package rundir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/internal/gitcmd"
	"docket/internal/privatefs"
)

const (
	manifestFile = ".docket-run"
	stagingDir   = ".docket-staging"
	maxManifest  = 1 << 20
)

// A Dir is a folder that was found fit for a run's output. It need not exist yet.
type Dir struct {
	path string
	// audit is the audit_<n> folder that holds it, or "".
	audit string
}

// Open checks the folder that a user named. A relative name starts from base,
// which is absolute. Nothing is created.
func Open(ctx context.Context, base, name string) (*Dir, error) {
	d := &Dir{path: filepath.Clean(name)}
	if !filepath.IsAbs(name) {
		d.path = filepath.Join(base, name)
	}
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if part == "." || part == ".." {
			return nil, fmt.Errorf("the run directory %s is not a plain path: write it without . and .., as in %s", name, d.path)
		}
		if strings.EqualFold(part, ".git") {
			return nil, fmt.Errorf("the run directory %s lies in a git directory: choose another", name)
		}
	}
	if parent := filepath.Dir(d.path); isAuditFolder(filepath.Base(parent)) {
		d.audit = parent
	}
	_, err := d.check(ctx)
	return d, err
}

// Path returns the folder's absolute path.
func (d *Dir) Path() string { return d.path }

func isAuditFolder(name string) bool {
	number, ok := strings.CutPrefix(name, "audit_")
	return ok && number != "" && strings.Trim(number, "0123456789") == ""
}

// outermost returns the highest folder that belongs to the run.
func (d *Dir) outermost() string {
	if d.audit != "" {
		return d.audit
	}
	return d.path
}

// check returns the files of the earlier run, if the folder is fit to write to.
func (d *Dir) check(ctx context.Context) ([]string, error) {
	err := checkLinks(d.outermost())
	if err == nil {
		err = checkUntracked(ctx, d.outermost())
	}
	var earlier []string
	if err == nil {
		earlier, err = d.earlierFiles()
	}
	if err != nil {
		return nil, fmt.Errorf("the run directory %s is refused: %w; choose another with --out", d.path, err)
	}
	return earlier, nil
}

// checkLinks refuses a folder that is or holds a link, or that is reached through
// one inside a checkout. Links above any checkout are the user's own.
func checkLinks(folder string) error {
	for above := filepath.Dir(folder); above != filepath.Dir(above); above = filepath.Dir(above) {
		if info, err := os.Lstat(above); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		holder, err := filepath.EvalSymlinks(filepath.Dir(above))
		if err != nil {
			return err
		}
		if _, inCheckout := gitcmd.TopLevel(holder); inCheckout {
			return fmt.Errorf("%s is a symbolic link", above)
		}
	}
	return filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == folder && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return fmt.Errorf("it cannot be checked: %w", err)
		case entry.Type()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a symbolic link", name)
		case name == folder && !entry.IsDir():
			return fmt.Errorf("%s is not a folder", name)
		}
		return nil
	})
}

func checkUntracked(ctx context.Context, folder string) error {
	existing, rest := filepath.Dir(folder), filepath.Base(folder)
	for existing != filepath.Dir(existing) {
		if _, err := os.Stat(existing); err == nil {
			break
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	switch tracked, err := gitcmd.Tracked(ctx, existing, rest); {
	case err != nil:
		return fmt.Errorf("git cannot say whether it is tracked: %w", err)
	case tracked:
		return fmt.Errorf("git tracks %s", folder)
	}
	return nil
}

// earlierFiles lists the folder's files, all of which must be in its manifest.
func (d *Dir) earlierFiles() ([]string, error) {
	ours := strings.Split(readSmall(filepath.Join(d.path, manifestFile)), "\n")
	var found []string
	err := fs.WalkDir(os.DirFS(d.path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && (err == nil || errors.Is(err, fs.ErrNotExist)):
		case err != nil:
			return err
		case name == stagingDir && entry.IsDir():
			return fs.SkipDir
		case name == manifestFile && entry.Type().IsRegular():
		case name == privatefs.IgnoreFile && strings.TrimSpace(readSmall(filepath.Join(d.path, name))) == "*":
		case entry.IsDir() && slices.Contains(ours, name+"/"):
		case entry.Type().IsRegular() && slices.Contains(ours, name):
			found = append(found, name)
		default:
			return fmt.Errorf("it holds %s, which is not from an earlier run", path.Clean(name))
		}
		return nil
	})
	return found, err
}

// readSmall returns a small regular file, or else "".
func readSmall(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxManifest {
		return ""
	}
	content, _ := os.ReadFile(name)
	return string(content)
}
