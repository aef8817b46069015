package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"path"
	"slices"

	"docket/internal/textfile"
)

// Scores and bounds are those of git's defaults.
const (
	fullScore      = 60_000
	renameScore    = fullScore / 2
	sameNameScore  = fullScore * 3 / 4
	maxRenamePairs = 1000 * 1000
	candidatesKept = 4 // for each added file
	maxChunk       = 64

	maxRenameFile  = 8 << 20
	maxRenameBytes = 256 << 20 // read for one commit
	maxRenameWork  = 1 << 30   // chunks compared for one commit
)

// FindRenames joins each added file with the deleted one that it came from, as
// git does by default: equal files first, then files of one name that are 75%
// alike, then any that are 50% alike. It does not look for likeness in a
// file above 8 MiB, past a million pairs, or past 256 MiB in all. It overwrites
// changes and keeps the order of new paths.
func (r *Reader) FindRenames(ctx context.Context, changes []Change) ([]Change, error) {
	if !slices.ContainsFunc(changes, Change.Added) || !slices.ContainsFunc(changes, Change.Deleted) {
		return changes, nil
	}
	m := matcher{ctx: ctx, reader: r, prints: map[ID]fingerprint{}}
	for i := range changes {
		switch c := &changes[i]; {
		case c.Added():
			m.added = append(m.added, c)
		case c.Deleted():
			m.deleted = append(m.deleted, c)
		}
	}
	for _, pass := range []func(){m.matchEqual, m.matchNames, m.matchSimilar} {
		if pass(); m.err != nil {
			return nil, m.err
		}
		m.added = slices.DeleteFunc(m.added, (*Change).Renamed)
		m.deleted = slices.DeleteFunc(m.deleted, taken)
	}
	r.work += int64(chunkWork*m.work + inflateWork*m.bytes)
	return slices.DeleteFunc(changes, func(c Change) bool { return taken(&c) }), nil
}

type matcher struct {
	ctx            context.Context
	reader         *Reader
	added, deleted []*Change
	prints         map[ID]fingerprint
	bytes, work    int
	err            error
}

func join(deleted, added *Change) { added.Old, *deleted = deleted.Old, Change{} }

func taken(deleted *Change) bool { return deleted.Old.Mode == 0 && deleted.New.Mode == 0 }

func sameName(deleted, added *Change) bool {
	return path.Base(deleted.Old.Path) == path.Base(added.New.Path)
}

func (m *matcher) matchEqual() {
	type contents struct {
		id   ID
		mode Mode
	}
	of := func(e Entry) contents {
		if e.Mode.IsRegular() {
			e.Mode = ModeFile
		}
		return contents{e.ID, e.Mode}
	}
	sources := map[contents][]*Change{}
	for _, c := range m.deleted {
		sources[of(c.Old)] = append(sources[of(c.Old)], c)
	}
	for _, added := range m.added {
		equal := sources[of(added.New)]
		if len(equal) == 0 {
			continue
		}
		const considered = 100
		i := max(0, slices.IndexFunc(equal[:min(len(equal), considered)], func(c *Change) bool { return sameName(c, added) }))
		join(equal[i], added)
		copy(equal[1:], equal[:i])
		sources[of(added.New)] = equal[1:]
	}
}

// matchNames tries the files whose name occurs once on each side.
func (m *matcher) matchNames() {
	sources, targets := uniqueNames(m.deleted), uniqueNames(m.added)
	for _, deleted := range m.deleted {
		name := path.Base(deleted.Path())
		if added := targets[name]; added != nil && sources[name] != nil &&
			m.score(m.print(deleted.Old), m.print(added.New)) >= sameNameScore {
			join(deleted, added)
		}
	}
}

func uniqueNames(changes []*Change) map[string]*Change {
	byName := make(map[string]*Change, len(changes))
	for _, c := range changes {
		name := path.Base(c.Path())
		if _, repeated := byName[name]; repeated {
			c = nil
		}
		byName[name] = c
	}
	return byName
}

type candidate struct {
	deleted, added *Change
	rank           int // twice the score, and one more for the same name
}

func (m *matcher) matchSimilar() {
	if pairs := int64(len(m.added)) * int64(len(m.deleted)); pairs == 0 || pairs > maxRenamePairs {
		return
	}
	sources := make([]fingerprint, len(m.deleted))
	for i, deleted := range m.deleted {
		sources[i] = m.print(deleted.Old)
	}
	bestFirst := func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) }
	var all []candidate
	for _, added := range m.added {
		var found []candidate
		target := m.print(added.New)
		for i, deleted := range m.deleted {
			if score := m.score(sources[i], target); score >= renameScore {
				c := candidate{deleted, added, 2 * score}
				if sameName(deleted, added) {
					c.rank++
				}
				found = append(found, c)
			}
		}
		slices.SortStableFunc(found, bestFirst)
		all = append(all, found[:min(len(found), candidatesKept)]...)
	}
	slices.SortStableFunc(all, bestFirst)
	for _, c := range all {
		if !taken(c.deleted) && c.added.Added() {
			join(c.deleted, c.added)
		}
	}
}

// A fingerprint is a file as a bag of chunks, which are lines cut to 64 bytes.
// The zero value resembles nothing.
type fingerprint struct {
	size   int
	chunks []uint64 // sorted; each is a hash above a length of 8 bits
}

func (m *matcher) print(e Entry) fingerprint {
	if m.err = cmp.Or(m.err, m.ctx.Err()); m.err != nil || !e.Mode.IsRegular() {
		return fingerprint{}
	}
	f, ok := m.prints[e.ID]
	if ok || m.bytes > maxRenameBytes {
		return f
	}
	m.reader.cache.reclaim()
	data, err := m.reader.borrow(e.ID, kindBlob)
	if err != nil && !Skippable(err) {
		m.err = err
	}
	if len(data) <= maxRenameFile {
		f = newFingerprint(data)
	}
	m.bytes += max(len(data), 8*len(f.chunks))
	m.prints[e.ID] = f
	return f
}

func newFingerprint(data []byte) fingerprint {
	f := fingerprint{size: len(data), chunks: make([]uint64, 0, len(data)/32)}
	if !textfile.IsBinary(data) && bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	table := crc32.MakeTable(crc32.Castagnoli)
	for len(data) > 0 {
		n := min(len(data), maxChunk)
		if end := bytes.IndexByte(data[:n], '\n'); end >= 0 {
			n = end + 1
		}
		f.chunks = append(f.chunks, uint64(crc32.Checksum(data[:n], table))<<8|uint64(n))
		data = data[n:]
	}
	slices.Sort(f.chunks)
	return f
}

// score is the share of the larger file that both have, or zero if it is clear
// that they are not half alike.
func (m *matcher) score(a, b fingerprint) int {
	larger := max(a.size, b.size)
	if larger == 0 || 2*min(a.size, b.size) < larger || m.work > maxRenameWork {
		return 0
	}
	m.work += len(a.chunks) + len(b.chunks)
	var shared int64
	for x, y := a.chunks, b.chunks; len(x) > 0 && len(y) > 0; {
		switch {
		case x[0] < y[0]:
			x = x[1:]
		case x[0] > y[0]:
			y = y[1:]
		default:
			shared += int64(x[0] & 0xff)
			x, y = x[1:], y[1:]
		}
	}
	return int(shared * fullScore / int64(larger))
}
