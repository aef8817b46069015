package gitstore

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"docket/internal/textfile"
)

// A Reader reads objects for one goroutine. It caches what it has read, so keep
// one for as long as the work lasts. What it returns is the caller's to keep.
type Reader struct {
	repo     *Repo
	cache    *cache
	inflater inflater
	file     bufio.Reader
	chain    []packed
	delta    []byte
	work     int64 // not yet charged to a budget
}

// NewReader returns a reader, which needs no closing.
func (r *Repo) NewReader() *Reader { return &Reader{repo: r, cache: newCache()} }

// Blob returns the contents of a file as they are stored. See [Skippable] for its errors.
func (r *Reader) Blob(id ID) ([]byte, error) {
	r.cache.reclaim()
	data, err := r.borrow(id, kindBlob)
	return bytes.Clone(data), err
}

// Text is [Reader.Blob] for a file that is read as lines: see [textfile.Source].
func (r *Reader) Text(id ID) ([]byte, error) {
	r.cache.reclaim()
	text, err := r.borrowText(id)
	return bytes.Clone(text), err
}

func (r *Reader) borrowText(id ID) ([]byte, error) {
	data, err := r.borrow(id, kindBlob)
	if err != nil {
		return nil, err
	}
	return textfile.Source(data)
}

// borrow returns an object's data, which is valid until the cache reclaims it.
func (r *Reader) borrow(id ID, want kind) ([]byte, error) {
	o, err := r.object(id)
	if err == nil && o.kind != want {
		err = corrupt("it is a " + o.kind.String())
	}
	if err != nil {
		return nil, fmt.Errorf("read %s %s: %w", want, id.Short(), err)
	}
	r.work += int64(len(o.data))
	return r.cache.lend(o), nil
}

func (r *Reader) object(id ID) (o *object, err error) {
	defer catchFault(debug.SetPanicOnFault(true), &err)
	if at, ok := r.repo.placeOf(id); ok {
		return r.unpack(at)
	}
	file, err := r.repo.openLoose(id)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.parseLoose(file)
}

// placeOf looks for an object in the packs.
func (r *Repo) placeOf(id ID) (place, bool) {
	if int(id.size) != r.hashSize {
		return place{}, false
	}
	for _, p := range r.packs {
		if offset, ok := p.find(id.raw()); ok {
			return place{p, offset}, true
		}
	}
	return place{}, false
}

// unpack builds a packed object, and caches each step on the way.
func (r *Reader) unpack(at place) (*object, error) {
	o, err := r.findBase(at)
	if err != nil {
		return nil, err
	}
	start := r.work
	for _, link := range slices.Backward(r.chain) {
		r.delta = slices.Grow(r.delta[:0], int(link.size))[:link.size]
		if err := r.inflater.inflate(r.delta, link.deflated); err != nil {
			return nil, err
		}
		data, err := applyDelta(o.data, r.delta, r.cache.alloc)
		if err != nil {
			return nil, err
		}
		if r.work += int64(len(data) + inflateWork*len(r.delta)); r.work-start > maxChainBytes {
			return nil, tooMany(maxChainBytes, "bytes in a chain of deltas")
		}
		o = r.cache.put(link.place, o.kind, data)
	}
	return o, nil
}

// findBase follows deltas to a whole or cached object, and notes them in r.chain.
func (r *Reader) findBase(at place) (*object, error) {
	for r.chain = r.chain[:0]; len(r.chain) <= maxDeltaDepth; {
		if o := r.cache.get(at); o != nil {
			return o, nil
		}
		link, err := at.header()
		if err != nil {
			return nil, err
		}
		if link.size > MaxObjectSize {
			return nil, &TooLargeError{link.size}
		}
		switch link.kind {
		case kindOffsetDelta:
			at.offset = link.baseOffset
		case kindIDDelta:
			// A stored pack holds the bases of all its deltas. If this one
			// does not, the offset is zero, which header refuses.
			at.offset, _ = at.pack.find(link.baseID)
		default:
			data := r.cache.alloc(int(link.size))
			r.work += int64(len(data))
			if err := r.inflater.inflate(data, link.deflated); err != nil {
				return nil, err
			}
			return r.cache.put(at, link.kind, data), nil
		}
		r.chain = append(r.chain, link)
		r.work += entryWork
	}
	return nil, corrupt(fmt.Sprintf("deltas form a loop, or a chain of more than %d", maxDeltaDepth))
}

func (r *Repo) openLoose(id ID) (io.ReadCloser, error) {
	if int(id.size) != r.hashSize {
		return nil, &MissingError{id}
	}
	digits := id.String()
	for _, store := range r.stores {
		file, _, err := store.open(digits[:2] + "/" + digits[2:])
		if err == nil {
			return file, nil
		}
		if unlessAbsent(err) != nil {
			return nil, err
		}
	}
	return nil, &MissingError{id}
}

func (r *Reader) parseLoose(file io.Reader) (*object, error) {
	k, size, err := r.looseHeader(file)
	if err != nil {
		return nil, err
	}
	if size > MaxObjectSize {
		return nil, &TooLargeError{size}
	}
	r.work += int64(size)
	o := &object{kind: k, data: make([]byte, size)}
	return o, r.inflater.finish(o.data)
}

// looseHeader leaves the inflater at the object's data.
func (r *Reader) looseHeader(file io.Reader) (k kind, size uint64, err error) {
	r.file.Reset(file)
	if err := r.inflater.start(&r.file); err != nil {
		return 0, 0, err
	}
	header := make([]byte, 0, 32)
	for !bytes.HasSuffix(header, []byte{0}) && len(header) < cap(header) {
		header = header[:len(header)+1]
		if _, err := io.ReadFull(r.inflater.stream, header[len(header)-1:]); err != nil {
			return 0, 0, badStream(err)
		}
	}
	name, digits, _ := strings.Cut(string(header[:len(header)-1]), " ")
	size, err = strconv.ParseUint(digits, 10, 64)
	k = kindCommit
	for k <= kindTag && k.String() != name {
		k++
	}
	if err != nil || k > kindTag {
		return 0, 0, corrupt("bad header of loose object")
	}
	return k, size, nil
}
