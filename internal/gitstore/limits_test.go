package gitstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"math"
	"slices"
	"strings"
	"testing"
)

// forgedID is the id under which forge stores its nth object.
func forgedID(n int) ID {
	return rawID(binary.BigEndian.AppendUint32(make([]byte, sha1Size-4), uint32(n+1)))
}

// stored returns an object as a pack stores it, whatever size it claims. It frames the
// data as zlib by hand, since a compressor takes a megabyte for each of 10,000 objects.
func stored(k kind, size uint64, base []byte, data string) []byte {
	const zlibHeader, lastBlock = "\x78\x01", "\x01\x00\x00\xff\xff"
	out := slices.Concat(binary.AppendUvarint([]byte{0x80 | byte(k)<<4 | byte(size&15)}, size>>4), base, []byte(zlibHeader))
	for block := range slices.Chunk([]byte(data), math.MaxUint16) {
		out = binary.LittleEndian.AppendUint16(append(out, 0), uint16(len(block)))
		out = append(binary.LittleEndian.AppendUint16(out, ^uint16(len(block))), block...)
	}
	return binary.BigEndian.AppendUint32(append(out, lastBlock...), adler32.Checksum([]byte(data)))
}

func whole(k kind, data string) []byte { return stored(k, uint64(len(data)), nil, data) }

func deltaOn(base int, data string) []byte {
	id := forgedID(base)
	return stored(kindIDDelta, uint64(len(data)), id.raw(), data)
}

func treeEntry(mode Mode, name string, object int) string {
	id := forgedID(object)
	return fmt.Sprintf("%o %s\x00%s", mode, name, id.raw())
}

// forge returns a pack and its index. Their ids are not hashes, so objects can
// refer to each other in ways that git would never write.
func forge(objects ...[]byte) (data, index []byte) {
	data = []byte("PACK\x00\x00\x00\x02\x00\x00\x00\x00")
	index = append([]byte(indexMagic), bytes.Repeat(binary.BigEndian.AppendUint32(nil, uint32(len(objects))), 256)...)
	var offsets []byte
	for i, object := range objects {
		id := forgedID(i)
		index = append(index, id.raw()...)
		offsets = binary.BigEndian.AppendUint32(offsets, uint32(len(data)))
		data = append(data, object...)
	}
	return append(data, make([]byte, sha1Size)...), slices.Concat(index, make([]byte, 4*len(objects)), offsets, make([]byte, 2*sha1Size))
}

func repoOf(data, index []byte) (*Repo, error) {
	p := &pack{data: data, index: index, hashSize: sha1Size}
	return &Repo{settings: settings{hashSize: sha1Size}, packs: []*pack{p}}, p.parse()
}

func TestHostileBlobs(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		objects [][]byte
		want    error
	}{
		"delta on itself":    {[][]byte{deltaOn(0, "\x01\x01\x01x")}, ErrCorrupt},
		"delta loop":         {[][]byte{deltaOn(1, "\x01\x01\x01x"), deltaOn(0, "\x01\x01\x01x")}, ErrCorrupt},
		"delta without base": {[][]byte{deltaOn(7, "\x01\x01\x01x")}, ErrCorrupt},
		"copy past the base": {[][]byte{deltaOn(1, "\x01\x02\x90\x02"), whole(kindBlob, "x")}, ErrCorrupt},
		"huge result":        {[][]byte{deltaOn(1, "\x01\xff\xff\xff\xff\x7f"), whole(kindBlob, "x")}, ErrLimit},
		"huge blob":          {[][]byte{stored(kindBlob, 1<<50, nil, "x")}, ErrLimit},
		"longer than said":   {[][]byte{stored(kindBlob, 1, nil, "xy")}, ErrCorrupt},
		"shorter than said":  {[][]byte{stored(kindBlob, 3, nil, "xy")}, ErrCorrupt},
		"not a blob":         {[][]byte{whole(kindTree, "")}, ErrCorrupt},
	} {
		_, err := must(repoOf(forge(test.objects...))).NewReader().Blob(forgedID(0))
		if !errors.Is(err, test.want) || Skippable(err) != errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHostileTrees(t *testing.T) {
	t.Parallel()
	var bomb [][]byte
	for level := range 40 {
		bomb = append(bomb, whole(kindTree, treeEntry(ModeDir, "a", level+1)+treeEntry(ModeDir, "b", level+1)))
	}
	for want, objects := range map[string][][]byte{
		"nested folders":    {whole(kindTree, treeEntry(ModeDir, "a", 0))},
		"bytes in a path":   {whole(kindTree, treeEntry(ModeFile, strings.Repeat("a", 5000), 0))},
		"files and folders": append(bomb, whole(kindTree, "")),
	} {
		_, err := must(repoOf(forge(objects...))).NewReader().Files(t.Context(), forgedID(0), nil)
		if !errors.Is(err, ErrLimit) || !strings.Contains(err.Error(), want) {
			t.Errorf("too many %s: got %v", want, err)
		}
	}
}

func TestCommitLoop(t *testing.T) {
	t.Parallel()
	commit := func(parent int) []byte {
		return whole(kindCommit, fmt.Sprintf("tree %s\nparent %s\n\n", forgedID(9), forgedID(parent)))
	}
	repo := must(repoOf(forge(commit(1), commit(0))))
	same(t, "commits", len(must(repo.Log(t.Context(), []ID{forgedID(0)}, nil))), 2)
	if _, err := repo.IsAncestor(t.Context(), forgedID(1), forgedID(0)); err != nil {
		t.Errorf("the walk did not end by itself: %v", err)
	}
}
