package gitcmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// TopLevel returns the nearest folder at or above the absolute path dir that
// holds a .git, and whether there is one. It does not ask git, whose answer the
// repository's configuration could point anywhere.
func TopLevel(dir string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Tracked reports whether git tracks path, which is relative to dir, or anything
// below it. Letter case is ignored, as some file systems ignore it. Outside a
// checkout nothing is tracked, and git is not started.
func Tracked(ctx context.Context, dir, path string) (bool, error) {
	dir, err := realPath(dir)
	if err != nil {
		return false, err
	}
	// Asking from the top keeps a committed folder that is laid out as a bare
	// repository from answering for itself.
	top, ok := TopLevel(dir)
	if !ok {
		return false, nil
	}
	relative, err := filepath.Rel(top, filepath.Join(dir, path))
	if err != nil {
		return false, err
	}
	files, err := Run(ctx, top, "ls-files", "-z", "--", ":(top,literal,icase)"+filepath.ToSlash(relative))
	return len(files) > 0, err
}

// RemoteURL returns the URL of the remote "origin", or else of the first remote,
// of the checkout that holds dir. It is "" when there is no remote or checkout.
// The URL is as configured and may hold credentials: do not show or store it.
func RemoteURL(ctx context.Context, dir string) (string, error) {
	dir, err := realPath(dir)
	if err != nil {
		return "", err
	}
	top, ok := TopLevel(dir)
	if !ok {
		return "", nil
	}
	out, err := Run(ctx, top, "config", "--null", "--no-includes", "--get-regexp", `^remote\..*\.url$`)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Status == 1 {
		return "", nil
	}
	var first string
	for setting := range strings.SplitSeq(string(out), "\x00") {
		key, url, _ := strings.Cut(setting, "\n")
		if key == "remote.origin.url" {
			return url, nil
		}
		if first == "" {
			first = url
		}
	}
	return first, err
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
