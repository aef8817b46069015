package feed

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"docket/internal/textfile"
)

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
	// headSize is how much of a file decides its format.
	headSize = 4096
)

var (
	errPassedOver = errors.New("the file is no feed and does not claim to be")
	errNoRecords  = errors.New("the file holds no records")
	errEmpty      = errors.New("the file is empty")
	errCutOff     = errors.New("the file is cut off: fetch it again")
	errBomb       = errors.New("the file unpacks to far more than any real feed of its size, and the rest is not read: if it is one, unpack it first")
	errInnerZip   = errors.New("a zip archive cannot be read from a stream or from inside another archive: save it as a file of its own")
	errNotAFeed   = errors.New("not a feed: expected JSON or JSON Lines (NVD 2.0, CVE 5, OSV, KEV, or id and description) or EPSS CSV")
	errNotAsText  = errors.New("not a feed: expected text in UTF-8, or in UTF-16 with a byte order mark, plain or packed with gzip or zip")
)

// A source names some content.
type source struct {
	name string
	// doubtful marks a file that merely lies in a folder or archive, under a
	// name that promises no feed. It is passed over unless it starts like one.
	doubtful bool
}

func (r *reader) stream(name string, in io.Reader) error {
	return r.metered(source{name: name}, in)
}

// metered reads content whose bytes count as progress. It returns the error of
// in itself, whereas a fault in what in delivers is a problem.
func (r *reader) metered(src source, in io.Reader) error {
	m := &meter{in: in, ratio: r.maxRatio, gauge: gauge{done: r.out.done, left: r.freeUnpacked}}
	r.content(src, m, &m.gauge)
	return m.err
}

// content reads one file's worth of bytes, whatever their format.
func (r *reader) content(src source, in io.Reader, g *gauge) {
	text, err := r.unpack(in, g)
	if err == nil {
		err = r.readText(src, text, g)
	}
	if errors.Is(err, errPassedOver) {
		return
	}
	r.met++
	if _, failed := errors.AsType[inputError](err); err != nil && !failed {
		r.out.problem(place{file: src.name}, "", err)
	}
}

// readText tells the format and reads it. It returns a fault of the whole file.
func (r *reader) readText(src source, text *bufio.Reader, g *gauge) error {
	head, err := text.Peek(headSize)
	isJSON := startsAsRecords(head)
	var columns *epssColumns
	if !isJSON {
		columns = findEPSSHeader(head)
	}
	switch {
	case isJSON || columns != nil:
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case src.doubtful:
		return errPassedOver
	case bytes.HasPrefix(head, []byte(zipMagic)):
		return errInnerZip
	case bytes.IndexByte(head, 0) >= 0:
		return errNotAsText
	}

	if r.chunk == nil {
		r.chunk = make([]byte, windowSize)
	}
	rest := readAhead(text, r.chunk, g, &r.out.done)
	defer rest.stop()
	if columns != nil {
		return r.readEPSS(src.name, rest, columns)
	}
	// This may yet be JSON Lines whose first line is broken.
	return r.readJSON(src.name, rest)
}

// unpack returns the content as UTF-8 text without a byte order mark.
func (r *reader) unpack(in io.Reader, g *gauge) (*bufio.Reader, error) {
	r.packed.Reset(&sticky{in: in})
	in = r.packed
	if magic, _ := r.packed.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		if err := r.gzip.Reset(r.packed); err != nil {
			return nil, describeUnpacking(err)
		}
		in = &r.gzip
	}
	r.text.Reset(textfile.NewReader(&unpacker{in: in, gauge: g}))
	return r.text, nil
}

// startsAsRecords reports whether head opens an object or a list of objects.
func startsAsRecords(head []byte) bool {
	rest, found := bytes.CutPrefix(bytes.TrimLeft(head, "["+jsonSpace), []byte("{"))
	return found && bytes.HasPrefix(bytes.TrimLeft(rest, jsonSpace), []byte(`"`))
}

// An inputError is a failure to get bytes at all, from a disk or a connection.
type inputError struct{ error }

// A meter counts the bytes that pass, and keeps the error that ended them.
type meter struct {
	in    io.Reader
	ratio int64 // how many unpacked bytes each byte allows
	gauge gauge
	err   error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.in.Read(p)
	m.gauge.done += int64(n)
	m.gauge.left += int64(n) * m.ratio
	if err != nil && !errors.Is(err, io.EOF) {
		m.err = withoutPath(err)
		return n, inputError{err}
	}
	return n, err
}

// A sticky reader repeats its first error, which [bufio.Reader.Peek] would
// otherwise use up.
type sticky struct {
	in  io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.in.Read(p)
	}
	return n, s.err
}

// A gauge measures the reading of one file on disk.
type gauge struct {
	done int64 // the progress of the whole read
	left int64 // how many more bytes the file may unpack to
}

// An unpacker holds a decompressor to what its gauge allows, and words its errors.
type unpacker struct {
	in    io.Reader
	gauge *gauge
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	if u.gauge.left -= int64(n); u.gauge.left < 0 {
		return n, errBomb
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, describeUnpacking(err)
}

func describeUnpacking(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return fmt.Errorf("the packed data is damaged, so fetch the file again: %w", err)
}
