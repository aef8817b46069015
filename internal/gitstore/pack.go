package gitstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime/debug"
	"sort"
)

// A kind is an object's type, numbered as in a pack.
type kind uint8

const (
	kindCommit      kind = 1
	kindTree        kind = 2
	kindBlob        kind = 3
	kindTag         kind = 4
	kindOffsetDelta kind = 6
	kindIDDelta     kind = 7
)

func (k kind) String() string {
	return [...]string{kindCommit: "commit", kindTree: "tree", kindBlob: "blob", kindTag: "tag", kindIDDelta: ""}[k]
}

const (
	indexMagic     = "\xfftOc\x00\x00\x00\x02"
	fanoutSize     = 256 * 4
	packHeaderSize = 12
)

// A pack is a pack file and its index of version 2, both mapped into memory.
type pack struct {
	data, index []byte
	hashSize    int
	start       uint64 // the length of the repository's packs before it
	// fanout[b] counts the ids whose first byte is less than b.
	fanout              [257]int
	ids, offsets, large []byte // tables of the index
}

func openPack(store folder, name string, hashSize int) (*pack, error) {
	index, err := store.mapped(name + ".idx")
	if err != nil {
		return nil, err
	}
	data, err := store.mapped(name + ".pack")
	if err != nil {
		return nil, errors.Join(err, unmap(index))
	}
	p := &pack{data: data, index: index, hashSize: hashSize}
	if err := p.parse(); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *pack) close() error { return errors.Join(unmap(p.data), unmap(p.index)) }

// parse finds the tables of the index, and checks that it is this pack's.
func (p *pack) parse() (err error) {
	defer catchFault(debug.SetPanicOnFault(true), &err)
	tables, ok := bytes.CutPrefix(p.index, []byte(indexMagic))
	if !ok || len(tables) < fanoutSize+2*p.hashSize {
		return corrupt("not a pack index of version 2")
	}
	for b := range 256 {
		if p.fanout[b+1] = int(binary.BigEndian.Uint32(tables[4*b:])); p.fanout[b+1] < p.fanout[b] {
			return corrupt("pack index is out of order")
		}
	}
	count, end := p.fanout[256], len(tables)-2*p.hashSize
	tables, checksum := tables[fanoutSize:end], tables[end:][:p.hashSize]
	if count > len(tables)/(p.hashSize+8) {
		return corrupt("pack index is cut short")
	}
	if len(p.data) < packHeaderSize+p.hashSize || !bytes.HasPrefix(p.data, []byte("PACK")) || !bytes.HasSuffix(p.data, checksum) {
		return corrupt("pack is cut short or does not match its index")
	}
	p.ids, tables = tables[:count*p.hashSize], tables[count*(p.hashSize+4):]
	p.offsets, p.large = tables[:count*4], tables[count*4:]
	return nil
}

// catchFault, when deferred, turns the fault of reading a mapped file that has
// since shrunk into an error, and restores the goroutine's earlier setting.
func catchFault(earlier bool, err *error) {
	debug.SetPanicOnFault(earlier)
	switch cause := recover().(type) {
	case nil:
	case interface{ Addr() uintptr }:
		*err = corrupt("a pack shrank while it was read")
	default:
		panic(cause)
	}
}

func (p *pack) id(i int) []byte { return p.ids[i*p.hashSize:][:p.hashSize] }

// search returns the position of the first id that is not less than id.
func (p *pack) search(id []byte) int {
	low, high := p.fanout[id[0]], p.fanout[int(id[0])+1]
	// Hashes are spread evenly, so a probe also says how far away the id lies. A
	// few such probes save most of the cache misses of a binary search.
	const probes = 6
	perBucket, wanted := int64(high-low), int64(binary.BigEndian.Uint32(id[1:]))
	guess := low + int(perBucket*wanted>>32)
	for i := 0; i < probes && low < high; i++ {
		guess = min(max(guess, low), high-1)
		switch bytes.Compare(p.id(guess), id) {
		case -1:
			low = guess + 1
		case 1:
			high = guess
		default:
			return guess
		}
		guess += int(perBucket * (wanted - int64(binary.BigEndian.Uint32(p.id(guess)[1:]))) >> 32)
	}
	return low + sort.Search(high-low, func(i int) bool { return bytes.Compare(p.id(low+i), id) >= 0 })
}

// find returns the offset of an object. That of a corrupt index may be any number.
func (p *pack) find(id []byte) (offset uint64, ok bool) {
	i := p.search(id)
	if i == p.fanout[256] || !bytes.Equal(p.id(i), id) {
		return 0, false
	}
	const isLarge = 1 << 31
	offset = uint64(binary.BigEndian.Uint32(p.offsets[4*i:]))
	if offset < isLarge {
		return offset, true
	}
	if at := 8 * (offset - isLarge); at+8 <= uint64(len(p.large)) {
		return binary.BigEndian.Uint64(p.large[at:]), true
	}
	return 0, true
}

// A place is where an object starts in a pack.
type place struct {
	pack   *pack
	offset uint64
}

// key differs for any two places within their packs. A map is much faster by
// number than by struct.
func (at place) key() uint64 { return at.pack.start + at.offset }

// A packed is an object as a pack stores it.
type packed struct {
	place
	kind       kind
	size       uint64 // when inflated
	baseOffset uint64 // of a kindOffsetDelta
	baseID     []byte // of a kindIDDelta
	deflated   []byte // runs to the end of the pack
}

func (at place) header() (packed, error) {
	if at.offset < packHeaderSize || at.offset >= uint64(len(at.pack.data)) {
		return packed{}, corrupt("object lies outside its pack")
	}
	first, rest := at.pack.data[at.offset], at.pack.data[at.offset+1:]
	object := packed{place: at, kind: kind(first >> 4 & 7), size: uint64(first & 15)}
	if first&0x80 != 0 {
		high, n := binary.Uvarint(rest)
		if n <= 0 || high>>60 != 0 {
			return packed{}, corrupt("bad object size in pack")
		}
		object.size, rest = object.size|high<<4, rest[n:]
	}
	switch object.kind {
	case kindCommit, kindTree, kindBlob, kindTag:
	case kindOffsetDelta:
		distance, n := baseDistance(rest)
		if distance == 0 || distance > at.offset {
			return packed{}, corrupt("delta has no base in its pack")
		}
		object.baseOffset, rest = at.offset-distance, rest[n:]
	case kindIDDelta:
		if len(rest) < at.pack.hashSize {
			return packed{}, corrupt("delta is cut short")
		}
		object.baseID, rest = rest[:at.pack.hashSize], rest[at.pack.hashSize:]
	default:
		return packed{}, corrupt("unknown object type in pack")
	}
	object.deflated = rest
	return object, nil
}

// baseDistance decodes how far back a delta's base lies, or returns zero.
func baseDistance(data []byte) (distance uint64, n int) {
	for i, b := range data[:min(len(data), 8)] {
		if distance |= uint64(b & 0x7f); b&0x80 == 0 {
			return distance, i + 1
		}
		distance = (distance + 1) << 7
	}
	return 0, 0
}
