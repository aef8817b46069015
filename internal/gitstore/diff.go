package gitstore

import (
	"bytes"
	"cmp"
	"context"
)

// A Filter chooses paths. Its answers must depend on the path alone, since they
// are remembered, and it must be safe for concurrent use.
type Filter interface {
	// Match reports whether a file is wanted.
	Match(path string) bool
	// Descend reports whether a wanted file can lie below a folder.
	Descend(dir string) bool
}

// A Change is a file, link or submodule that differs between two trees.
// Old is zero if it was added, and New if it was deleted.
type Change struct{ Old, New Entry }

// Path returns the new path, or the old one of a deleted file.
func (c Change) Path() string { return cmp.Or(c.New.Path, c.Old.Path) }

// Added reports whether the file is new.
func (c Change) Added() bool { return c.Old.Mode == 0 }

// Deleted reports whether the file is gone.
func (c Change) Deleted() bool { return c.New.Mode == 0 }

// Renamed reports whether the file moved, perhaps with edits.
func (c Change) Renamed() bool { return !c.Added() && !c.Deleted() && c.Old.Path != c.New.Path }

// Diff compares two trees and returns the changes in git's order, without
// looking for renames. The zero ID is the empty tree, and a nil filter takes
// every path.
func (r *Reader) Diff(ctx context.Context, oldTree, newTree ID, filter Filter) ([]Change, error) {
	return r.newDiffer(ctx, filter).diff(oldTree, newTree)
}

// A differ compares one pair of trees after another under one filter.
type differ struct {
	ctx    context.Context
	reader *Reader
	filter Filter
	// known holds the paths met so far, those of folders with a final slash: as
	// a string for all changes to share, or as "" if the filter refuses it.
	known      map[string]string
	knownBytes int

	path      []byte
	changes   []Change
	entries   int
	treeBytes int
}

func (r *Reader) newDiffer(ctx context.Context, filter Filter) *differ {
	return &differ{ctx: ctx, reader: r, filter: filter, known: map[string]string{}}
}

func (d *differ) diff(oldTree, newTree ID) ([]Change, error) {
	d.reader.cache.reclaim()
	d.path, d.changes, d.entries, d.treeBytes = d.path[:0], nil, 0, 0
	if err := d.trees(oldTree, newTree, 0); err != nil {
		return nil, err
	}
	return d.changes, nil
}

func (d *differ) trees(oldTree, newTree ID, depth int) error {
	if depth > MaxTreeDepth {
		return tooMany(MaxTreeDepth, "nested folders")
	}
	if oldTree == newTree {
		return nil
	}
	before, err := d.load(oldTree)
	if err != nil {
		return err
	}
	after, err := d.load(newTree)
	hashSize := d.reader.repo.hashSize
	for err == nil && !bytes.Equal(before, after) {
		same := equalEntries(before, after, hashSize)
		var a, b rawEntry
		if a, b, before, after, err = cutFirst(before[same:], after[same:], hashSize); err == nil {
			err = d.entry(a, b, depth)
		}
	}
	return err
}

func (d *differ) load(tree ID) ([]byte, error) {
	if tree.IsZero() || isEmptyTree(tree) {
		return nil, nil
	}
	data, err := d.reader.borrow(tree, kindTree)
	if d.treeBytes += len(data); d.treeBytes > maxTreeBytes {
		return nil, tooMany(maxTreeBytes, "bytes of trees in one commit")
	}
	return data, cmp.Or(err, d.ctx.Err())
}

// isEmptyTree recognizes the tree that git knows without storing it.
func isEmptyTree(id ID) bool {
	switch string(id.raw()) {
	case "\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04",
		"\x6e\xf1\x9b\x41\x22\x5c\x53\x69\xf1\xc1\x04\xd4\x5d\x8d\x85\xef\xa9\xb0\x57\xb5\x3b\x14\xb4\xb9\xb9\x39\xdd\x74\xde\xcc\x53\x21":
		return true
	}
	return false
}

// equalEntries returns the length of the whole entries that two trees start with.
func equalEntries(a, b []byte, hashSize int) int {
	common := a[:commonPrefix(a, b)]
	for length := 0; ; {
		end := bytes.IndexByte(common[length:], 0)
		if end < 0 || length+end+hashSize >= len(common) {
			return length
		}
		length += end + 1 + hashSize
	}
}

func commonPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for _, step := range [...]int{512, 32, 1} {
		for n+step <= limit && bytes.Equal(a[n:n+step], b[n:n+step]) {
			n += step
		}
	}
	return n
}

// cutFirst cuts the name that sorts first from whichever of two trees has it.
func cutFirst(treeA, treeB []byte, hashSize int) (a, b rawEntry, restA, restB []byte, err error) {
	if len(treeA) > 0 {
		a, restA, err = cutEntry(treeA, hashSize)
	}
	if len(treeB) > 0 && err == nil {
		b, restB, err = cutEntry(treeB, hashSize)
	}
	switch order := compareEntries(a, b); {
	case order < 0:
		return a, rawEntry{}, restA, treeB, err
	case order > 0:
		return rawEntry{}, b, treeA, restB, err
	}
	return a, b, restA, restB, err
}

// entry compares two entries of one name, of which one may be absent.
func (d *differ) entry(a, b rawEntry, depth int) error {
	d.reader.work += entryWork
	if d.entries++; d.entries > MaxTreeEntries {
		return tooMany(MaxTreeEntries, "files and folders in one commit")
	}
	if a.mode == b.mode && bytes.Equal(a.id, b.id) {
		return nil
	}
	present := a
	if a.mode == 0 {
		present = b
	}
	parent := len(d.path)
	if d.path = append(d.path, present.name...); present.mode == ModeDir {
		d.path = append(d.path, '/')
	}
	path, err := d.admit()
	switch {
	case path == "":
	case present.mode == ModeDir:
		err = d.trees(rawID(a.id), rawID(b.id), depth+1)
	default:
		d.changes = append(d.changes, Change{a.at(path), b.at(path)})
	}
	d.path = d.path[:parent]
	return err
}

// admit returns the current path, or "" if the filter refuses it.
func (d *differ) admit() (string, error) {
	if len(d.path) > MaxPathLength {
		return "", tooMany(MaxPathLength, "bytes in a path")
	}
	if path, ok := d.known[string(d.path)]; ok {
		return path, nil
	}
	if d.knownBytes += len(d.path) + 64; d.knownBytes > maxPathBytes {
		return "", tooMany(maxPathBytes, "bytes of distinct paths")
	}
	path := string(d.path)
	wanted := true
	switch last := len(path) - 1; {
	case d.filter == nil:
	case path[last] == '/':
		wanted = d.filter.Descend(path[:last])
	default:
		wanted = d.filter.Match(path)
	}
	if !wanted {
		d.known[path] = ""
		return "", nil
	}
	d.known[path] = path
	return path, nil
}
