// Package filetree reads a tree of files that may be hostile, either from a git
// commit or from a plain folder such as an unpacked archive.
//
// Both kinds hold regular files only. No link is followed, and nothing is
// written.
package filetree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"docket/internal/gitstore"
	"docket/internal/textfile"
)

// A Tree is a fixed list of files. It is safe for concurrent use.
type Tree struct {
	// Dir is where the tree was opened: absolute, with links resolved. It is
	// empty for a tree from [At].
	Dir string
	// Repo and Commit are nil for a plain folder.
	Repo   *gitstore.Repo
	Commit *gitstore.Commit

	files []gitstore.Entry // by path
	read  func(gitstore.Entry) ([]byte, error)
	size  func(gitstore.Entry) int64
	close func() error
}

// Open opens dir at a pin, which defaults to HEAD, if it is the top of a work
// tree or a git directory. Any other folder is read as it lies on disk, and
// takes no pin.
func Open(ctx context.Context, dir, pin string) (*Tree, error) {
	dir, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	repo, err := gitstore.Open(ctx, dir)
	switch {
	case errors.Is(err, gitstore.ErrNotRepository) && pin == "":
		return openFolder(ctx, dir)
	case err != nil:
		return nil, err
	}
	tree, err := atRevision(ctx, repo, pin)
	if err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	tree.Dir, tree.close = dir, repo.Close
	return tree, nil
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func atRevision(ctx context.Context, repo *gitstore.Repo, pin string) (*Tree, error) {
	if pin == "" {
		pin = "HEAD"
	}
	id, err := repo.Resolve(ctx, pin)
	if err != nil {
		return nil, err
	}
	return At(ctx, repo, id)
}

// At returns the tree of a commit. Closing it leaves repo open.
func At(ctx context.Context, repo *gitstore.Repo, id gitstore.ID) (*Tree, error) {
	reader := repo.NewReader()
	commit, err := reader.Commit(id)
	if err != nil {
		return nil, err
	}
	files, err := reader.Files(ctx, commit.Tree, nil)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex // a reader serves one goroutine at a time
	tree := newTree(files, func(file gitstore.Entry) ([]byte, error) {
		mu.Lock()
		defer mu.Unlock()
		return reader.Blob(file.ID)
	})
	tree.size = func(file gitstore.Entry) int64 {
		mu.Lock()
		defer mu.Unlock()
		return reader.Size(file.ID)
	}
	tree.Repo, tree.Commit = repo, commit
	return tree, nil
}

// FromMap returns a tree of the given paths and contents.
func FromMap(contents map[string][]byte) *Tree {
	files := make([]gitstore.Entry, 0, len(contents))
	for path := range contents {
		files = append(files, gitstore.Entry{Path: path, Mode: gitstore.ModeFile})
	}
	tree := newTree(files, func(file gitstore.Entry) ([]byte, error) { return contents[file.Path], nil })
	tree.size = func(file gitstore.Entry) int64 { return int64(len(contents[file.Path])) }
	return tree
}

func openFolder(ctx context.Context, dir string) (*Tree, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	files, err := listFolder(ctx, root)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("list %s: %w", dir, err), root.Close())
	}
	tree := newTree(files, func(file gitstore.Entry) ([]byte, error) { return readFile(root, file.Path) })
	tree.size = func(file gitstore.Entry) int64 {
		if info, err := root.Lstat(file.Path); err == nil {
			return info.Size()
		}
		return 0
	}
	tree.Dir, tree.close = dir, root.Close
	return tree, nil
}

func listFolder(ctx context.Context, root *os.Root) (files []gitstore.Entry, err error) {
	visited := 0
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		visited++
		switch {
		case err != nil:
			return err
		case visited > gitstore.MaxTreeEntries:
			return fmt.Errorf("more than %d files: %w", gitstore.MaxTreeEntries, gitstore.ErrLimit)
		case entry.IsDir() && strings.EqualFold(entry.Name(), ".git"):
			return fs.SkipDir
		case entry.Type().IsRegular():
			files = append(files, gitstore.Entry{Path: path, Mode: gitstore.ModeFile})
		}
		return ctx.Err()
	})
	return files, err
}

func readFile(root *os.Root, path string) ([]byte, error) {
	info, err := root.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fs.ErrNotExist
	case info.Size() > gitstore.MaxObjectSize:
		return nil, &gitstore.TooLargeError{Size: uint64(info.Size())} //nolint:gosec // the size was just seen to be positive
	}
	return root.ReadFile(path)
}

func newTree(files []gitstore.Entry, read func(gitstore.Entry) ([]byte, error)) *Tree {
	files = slices.DeleteFunc(files, func(file gitstore.Entry) bool { return !file.Mode.IsRegular() })
	slices.SortFunc(files, func(a, b gitstore.Entry) int { return strings.Compare(a.Path, b.Path) })
	return &Tree{files: files, read: read, close: func() error { return nil }}
}

// Files lists the regular files by path. Those of a plain folder have no ID. The
// caller must not change the list.
func (t *Tree) Files() []gitstore.Entry { return t.files }

// Lookup returns the file at a slash-separated path, and whether there is one.
func (t *Tree) Lookup(path string) (gitstore.Entry, bool) {
	i, ok := slices.BinarySearchFunc(t.files, path, func(file gitstore.Entry, path string) int {
		return strings.Compare(file.Path, path)
	})
	if !ok {
		return gitstore.Entry{}, false
	}
	return t.files[i], true
}

// ReadFile returns the contents of a listed file. For any other path the error
// wraps [fs.ErrNotExist]; see also [gitstore.Skippable].
func (t *Tree) ReadFile(path string) ([]byte, error) {
	file, ok := t.Lookup(path)
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return t.read(file)
}

// ReadText is [Tree.ReadFile] for a file that is read as lines: see [textfile.Source].
func (t *Tree) ReadText(path string) ([]byte, error) {
	data, err := t.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return textfile.Source(data)
}

// Size returns the size of a listed file without reading it, or 0 if it cannot be read.
func (t *Tree) Size(file gitstore.Entry) int64 { return t.size(file) }

// Close releases what [Open] opened.
func (t *Tree) Close() error { return t.close() }
