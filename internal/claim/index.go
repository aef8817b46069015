package claim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sort"

	"docket/internal/claim/ident"
	"docket/internal/gitstore"
	"docket/internal/patch"
	"docket/internal/symbols"
)

// An Index knows every path that a repository ever had, and every compound name
// and option that each one ever held. The zero value is empty. It can always be made again,
// so a stored one that does not load is simply dropped.
type Index struct{ data indexData }

type indexData struct {
	// Tips are the commits whose ancestry has been read, sorted.
	Tips    []string
	Commits []string
	Paths   []indexedPath
	// Sightings holds the records of [sighting], sorted by key and then path.
	Sightings []byte
	// Unread counts the commits and the files of shipped code that could not be read.
	Unread int
}

type indexedPath struct {
	Name string
	// Commit is the newest that changed it.
	Commit uint32
}

// A sighting is the newest commit that added or removed a name in a file.
type sighting struct {
	name         ident.Key
	path, commit uint32
}

const (
	indexFormat  = "docket names 2\n"
	sightingSize = 12
)

// Update reads the commits of HEAD, the branches and the tags that the index has
// not seen, and reports whether it changed.
func (x *Index) Update(ctx context.Context, repo *gitstore.Repo) (changed bool, err error) {
	tips, err := tipsOf(ctx, repo)
	if err != nil || slices.Equal(tips, x.data.Tips) {
		return false, err
	}
	// A tip that is gone, as after a forced push, excludes nothing.
	commits, err := repo.Log(ctx, readable(repo, tips), readable(repo, x.data.Tips))
	if err != nil {
		return false, err
	}
	sets, err := repo.Changes(ctx, commits, gitstore.ChangeOptions{})
	if err != nil {
		return false, err
	}
	names, err := gitstore.MapEdits(ctx, repo, sets, 0, newNameScanner)
	if err != nil {
		return false, err
	}
	// Without tips all was read again, and would else be held twice.
	if len(x.data.Tips) == 0 {
		x.data = indexData{}
	}
	x.add(sets, names)
	// A shallow clone may be deepened below the same tips.
	if !repo.Shallow() {
		x.data.Tips = tips
	}
	return true, nil
}

func tipsOf(ctx context.Context, repo *gitstore.Repo) ([]string, error) {
	refs, err := repo.Refs(ctx)
	if err != nil {
		return nil, err
	}
	var tips []string
	for _, ref := range refs {
		tips = append(tips, ref.Commit.String())
	}
	if head, err := repo.Resolve(ctx, "HEAD"); err == nil {
		tips = append(tips, head.String())
	}
	slices.Sort(tips)
	return slices.Compact(tips), nil
}

func readable(repo *gitstore.Repo, commits []string) []gitstore.ID {
	reader := repo.NewReader()
	var ids []gitstore.ID
	for _, text := range commits {
		if id, err := gitstore.ParseID(text); err == nil {
			if _, err := reader.Commit(id); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// editNames are the names in the changed lines of an edit, but for those in a
// newer edit of the same file.
type editNames struct {
	keys   []ident.Key
	unread bool
}

func newNameScanner() func(gitstore.Edit) editNames {
	var (
		differ patch.Differ
		path   string
		seen   map[ident.Key]bool
	)
	return func(edit gitstore.Edit) editNames {
		if seen == nil || edit.Change.Path() != path {
			path, seen = edit.Change.Path(), map[ident.Key]bool{}
		}
		found := editNames{unread: edit.Err != nil && isShippedCode(path)}
		if !symbols.IsText(path, edit.Old) || !symbols.IsText(path, edit.New) {
			return found
		}
		scan := func(text []byte) {
			for at, word := range ident.All(text) {
				if !ident.Traceable(text, at, word) {
					continue
				}
				if k := ident.KeyOf(word); !seen[k] {
					seen[k] = true
					found.keys = append(found.keys, k)
				}
			}
		}
		for _, lines := range differ.Diff(edit.Old, edit.New) {
			scan(edit.Old[lines.Old.Start:lines.Old.End])
			scan(edit.New[lines.New.Start:lines.New.End])
		}
		return found
	}
}

// add takes in changesets, newest first, and the names in them.
func (x *Index) add(sets []gitstore.Changeset, names [][]editNames) {
	d := &x.data
	paths := make(map[string]uint32, len(d.Paths))
	for i, path := range d.Paths {
		paths[path.Name] = uint32(i)
	}
	all := make([]sighting, x.size())
	for i := range all {
		all[i] = x.at(i)
	}
	for i, set := range slices.Backward(sets) {
		commit := uint32(len(d.Commits))
		d.Commits = append(d.Commits, set.Commit.ID.String())
		if set.Err != nil {
			d.Unread++
		}
		for j, change := range set.Changes {
			path, ok := paths[change.Path()]
			if !ok {
				path = uint32(len(d.Paths))
				paths[change.Path()] = path
				d.Paths = append(d.Paths, indexedPath{Name: change.Path()})
			}
			d.Paths[path].Commit = commit
			if names[i][j].unread {
				d.Unread++
			}
			for _, name := range names[i][j].keys {
				all = append(all, sighting{name, path, commit})
			}
		}
	}
	slices.SortFunc(all, func(a, b sighting) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.path, b.path), cmp.Compare(b.commit, a.commit))
	})
	all = slices.CompactFunc(all, func(a, b sighting) bool { return a.name == b.name && a.path == b.path })
	d.Sightings = make([]byte, 0, len(all)*sightingSize)
	for _, s := range all {
		for _, field := range [...]uint32{uint32(s.name), s.path, s.commit} {
			d.Sightings = binary.LittleEndian.AppendUint32(d.Sightings, field)
		}
	}
}

func (x *Index) size() int { return len(x.data.Sightings) / sightingSize }

func (x *Index) at(i int) sighting {
	record, order := x.data.Sightings[i*sightingSize:], binary.LittleEndian
	return sighting{ident.Key(order.Uint32(record)), order.Uint32(record[4:]), order.Uint32(record[8:])}
}

// A trace is a file, and the newest commit that changed what was asked about.
type trace struct{ path, commit string }

// traces returns the files that ever held a compound name, newest first.
func (x *Index) traces(name string) []trace {
	want := ident.KeyOf(name)
	var found []sighting
	for i := sort.Search(x.size(), func(i int) bool { return x.at(i).name >= want }); i < x.size() && x.at(i).name == want; i++ {
		found = append(found, x.at(i))
	}
	slices.SortStableFunc(found, func(a, b sighting) int { return cmp.Compare(b.commit, a.commit) })
	traces := make([]trace, len(found))
	for i, s := range found {
		traces[i] = trace{x.data.Paths[s.path].Name, x.data.Commits[s.commit]}
	}
	return traces
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (x *Index) MarshalBinary() ([]byte, error) {
	out := bytes.NewBufferString(indexFormat)
	if err := gob.NewEncoder(out).Encode(x.data); err != nil {
		return nil, fmt.Errorf("encode the index of names: %w", err)
	}
	return binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(out.Bytes())), nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. After an error the
// index is as it was.
func (x *Index) UnmarshalBinary(stored []byte) error {
	end := len(stored) - crc32.Size
	if end < len(indexFormat) || !bytes.HasPrefix(stored, []byte(indexFormat)) ||
		crc32.ChecksumIEEE(stored[:end]) != binary.LittleEndian.Uint32(stored[end:]) {
		return errors.New("the index of names is damaged or of another version")
	}
	var loaded Index
	if err := gob.NewDecoder(bytes.NewReader(stored[len(indexFormat):end])).Decode(&loaded.data); err != nil {
		return fmt.Errorf("decode the index of names: %w", err)
	}
	if !loaded.consistent() {
		return errors.New("the index of names refers to what it does not hold")
	}
	*x = loaded
	return nil
}

func (x *Index) consistent() bool {
	commits, paths := uint32(len(x.data.Commits)), uint32(len(x.data.Paths))
	for i := range x.size() {
		if s := x.at(i); s.commit >= commits || s.path >= paths {
			return false
		}
	}
	return !slices.ContainsFunc(x.data.Paths, func(p indexedPath) bool { return p.Commit >= commits })
}
