package gitstore

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"runtime/debug"
)

// Size returns the size that an object declares, without unpacking it. It is 0
// for an object that is missing or damaged, which reading it will report.
func (r *Reader) Size(id ID) int64 {
	size, err := r.declaredSize(id)
	if err != nil {
		return 0
	}
	return int64(min(size, 1<<62)) //nolint:gosec // it was just made to fit
}

func (r *Reader) declaredSize(id ID) (size uint64, err error) {
	defer catchFault(debug.SetPanicOnFault(true), &err)
	if at, ok := r.repo.placeOf(id); ok {
		return r.packedSize(at)
	}
	file, err := r.repo.openLoose(id)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	_, size, err = r.looseHeader(file)
	return size, err
}

func (r *Reader) packedSize(at place) (uint64, error) {
	link, err := at.header()
	if err != nil || link.kind != kindOffsetDelta && link.kind != kindIDDelta {
		return link.size, err
	}
	if err := r.inflater.start(bytes.NewReader(link.deflated)); err != nil {
		return 0, err
	}
	// A delta starts with the size of its base, and then that of its result.
	const room = 2 * binary.MaxVarintLen64
	sizes := bufio.NewReaderSize(io.LimitReader(r.inflater.stream, room), room)
	if _, err := binary.ReadUvarint(sizes); err != nil {
		return 0, err
	}
	return binary.ReadUvarint(sizes)
}
