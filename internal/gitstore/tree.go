package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"
)

// A Mode is the type of an entry in a tree.
type Mode uint16

// The modes, with git's values.
const (
	ModeDir        Mode = 0o040000
	ModeFile       Mode = 0o100644
	ModeExecutable Mode = 0o100755
	ModeSymlink    Mode = 0o120000
	ModeSubmodule  Mode = 0o160000
)

// IsRegular reports whether m is that of a file, executable or not.
func (m Mode) IsRegular() bool { return m == ModeFile || m == ModeExecutable }

// An Entry is a file, link, submodule or folder in a tree.
type Entry struct {
	// Path has slashes. A hostile tree can put anything in it, ".." included:
	// never use it as a path on disk.
	Path string
	Mode Mode
	ID   ID
}

// Files returns all but the folders below a tree, in git's order. A nil filter
// takes every path.
func (r *Reader) Files(ctx context.Context, tree ID, filter Filter) ([]Entry, error) {
	changes, err := r.Diff(ctx, ID{}, tree, filter)
	files := make([]Entry, len(changes))
	for i, change := range changes {
		files[i] = change.New
	}
	return files, err
}

// Lookup returns the entry at a path below a tree, and follows no link. If there
// is none, the error wraps [fs.ErrNotExist].
func (r *Reader) Lookup(tree ID, path string) (Entry, error) {
	found := Entry{Path: path, Mode: ModeDir, ID: tree}
	for name := range strings.SplitSeq(path, "/") {
		var e rawEntry
		err := fs.ErrNotExist
		if found.Mode == ModeDir {
			e, err = r.child(found.ID, name)
		}
		if err != nil {
			return Entry{}, fmt.Errorf("look up %q: %w", path, err)
		}
		found = e.at(path)
	}
	return found, nil
}

func (r *Reader) child(tree ID, name string) (e rawEntry, err error) {
	r.cache.reclaim()
	data, err := r.borrow(tree, kindTree)
	for err == nil && len(data) > 0 {
		if e, data, err = cutEntry(data, r.repo.hashSize); string(e.name) == name {
			return e, err
		}
	}
	return e, cmp.Or(err, fs.ErrNotExist)
}

// A rawEntry points into the data of a tree. The zero value stands for no entry.
type rawEntry struct {
	mode     Mode
	name, id []byte
}

func (e rawEntry) at(path string) Entry {
	if e.mode == 0 {
		return Entry{}
	}
	return Entry{Path: path, Mode: e.mode, ID: rawID(e.id)}
}

// cutEntry cuts "<octal mode> <name>\x00<id>" from a tree.
func cutEntry(tree []byte, hashSize int) (e rawEntry, rest []byte, err error) {
	end := bytes.IndexByte(tree, 0)
	var mode uint32
	var i int
	for ; i < end && tree[i]-'0' < 8; i++ {
		mode = mode<<3 | uint32(tree[i]-'0')
	}
	if i == 0 || i+1 >= end || tree[i] != ' ' || end+hashSize >= len(tree) {
		return rawEntry{}, nil, corrupt("bad entry in tree")
	}
	id := tree[end+1:]
	return rawEntry{canonicalMode(mode), tree[i+1 : end], id[:hashSize]}, id[hashSize:], nil
}

// canonicalMode reads the odd modes of old histories as git does.
func canonicalMode(mode uint32) Mode {
	switch format := Mode(mode & 0o170000); {
	case format == ModeDir || format == ModeSymlink:
		return format
	case format != 0o100000:
		return ModeSubmodule
	case mode&0o100 != 0:
		return ModeExecutable
	}
	return ModeFile
}

// compareEntries orders as a tree does, where a folder's name ends in a slash.
// No entry sorts last.
func compareEntries(a, b rawEntry) int {
	if a.mode == 0 || b.mode == 0 {
		return cmp.Compare(b.mode, a.mode)
	}
	n := min(len(a.name), len(b.name))
	return cmp.Or(bytes.Compare(a.name[:n], b.name[:n]), cmp.Compare(a.byteAt(n), b.byteAt(n)), cmp.Compare(len(a.name), len(b.name)))
}

func (e rawEntry) byteAt(i int) byte {
	switch {
	case i < len(e.name):
		return e.name[i]
	case e.mode == ModeDir:
		return '/'
	}
	return 0
}
