package gitstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A folder is part of a git directory. No link leads out of it, and a pipe or
// device in it is refused without waiting.
type folder struct{ *os.Root }

func openFolder(path string) (folder, error) {
	// The final dot keeps the call from waiting on a pipe.
	root, err := os.OpenRoot(path + string(filepath.Separator) + ".")
	return folder{root}, err
}

func (f folder) path() string { return filepath.Clean(f.Name()) }

// open opens a regular file or a directory.
func (f folder) open(name string) (*os.File, fs.FileInfo, error) {
	file, err := f.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	switch errno, fromSystem := errors.AsType[syscall.Errno](err); {
	case errno == syscall.ENOTDIR:
		return nil, nil, fs.ErrNotExist
	case fromSystem:
		return nil, nil, err
	case err != nil: // os.Root has no exported error for a link that leads out
		return nil, nil, fmt.Errorf("%w: %w", ErrUnsafe, err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = fmt.Errorf("%w: %q is not a regular file", ErrUnsafe, name)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// text returns the contents of a file, and "" if there is no such file.
func (f folder) text(name string, limit int64) (string, error) {
	file, info, err := f.open(name)
	if err != nil {
		return "", unlessAbsent(err)
	}
	defer file.Close()
	if info.IsDir() {
		return "", nil
	}
	if info.Size() > limit {
		return "", tooMany(limit, fmt.Sprintf("bytes in %q", name))
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return string(data), err
}

// line returns a small file without its surrounding space.
func (f folder) line(name string) (string, error) {
	text, err := f.text(name, maxSmallFile)
	return strings.TrimSpace(text), err
}

// list returns a directory's entries by name, and none if it does not exist.
func (f folder) list(name string) ([]fs.DirEntry, error) {
	dir, _, err := f.open(name)
	if err != nil {
		return nil, unlessAbsent(err)
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// mapped maps a file into memory, to be given to unmap.
func (f folder) mapped(name string) ([]byte, error) {
	file, info, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() == 0 {
		return nil, corrupt("empty file")
	}
	return mapFile(file, int(info.Size()))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// resolvePath returns the real path of target, which may be relative to base.
func resolvePath(base, target string) (string, error) {
	if !filepath.IsAbs(target) {
		target = filepath.Join(base, target)
	}
	return filepath.EvalSymlinks(target)
}

// leadsTo reports whether target, seen from base, is the real path want.
func leadsTo(base, target, want string) bool {
	got, err := resolvePath(base, target)
	return target != "" && err == nil && got == want
}
