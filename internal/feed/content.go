package feed

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
	// headSize is how much of a file decides its format.
	headSize = 4096
)

var (
	errEmpty     = errors.New("the file is empty")
	errCutOff    = errors.New("the file is cut off: fetch it again")
	errBomb      = errors.New("the file unpacks to far more than any real feed of its size, and the rest is not read: if it is one, unpack it first")
	errInnerZip  = errors.New("a zip archive cannot be read from a stream or from inside another archive: save it as a file of its own")
	errNotAFeed  = errors.New("not a feed: expected JSON or JSON Lines (NVD 2.0, CVE 5, OSV, KEV, or id and description) or EPSS CSV")
	errNotAsText = errors.New("not a feed: expected text in UTF-8, or in UTF-16 with a byte order mark, plain or packed with gzip or zip")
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
	limit := &allowance{left: r.freeUnpacked}
	m := &meter{in: in, count: func(n int64) {
		r.out.done += n
		limit.left += n * r.maxRatio
	}}
	r.content(src, m, limit)
	return m.err
}

// content reads one file's worth of bytes, whatever their format.
func (r *reader) content(src source, in io.Reader, limit *allowance) {
	text, err := r.unpack(in, limit)
	var head []byte
	if err == nil {
		head, err = text.Peek(headSize)
	}
	columns, isEPSS := findEPSSHeader(head)
	if src.doubtful && !isEPSS && !startsAsRecords(head) && limit.left >= 0 {
		return
	}
	r.met++

	switch {
	case len(head) == 0 && !errors.Is(err, io.EOF):
	case bytes.HasPrefix(head, []byte(zipMagic)):
		err = errInnerZip
	case bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0 && !bytes.HasPrefix(head, []byte(`{"`)):
		err = errNotAsText
	case isEPSS:
		err = r.readEPSS(src.name, text, columns)
	default:
		err = r.readJSON(src.name, text)
	}
	if _, failed := errors.AsType[inputError](err); err != nil && !failed {
		r.out.problem(place{file: src.name}, "", err)
	}
}

// unpack returns the content as UTF-8 text without a byte order mark.
func (r *reader) unpack(in io.Reader, limit *allowance) (*bufio.Reader, error) {
	r.packed.Reset(&sticky{in: in})
	in = &r.packed
	if magic, _ := r.packed.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		if err := r.gzip.Reset(&r.packed); err != nil {
			return nil, describeUnpacking(err)
		}
		in = &r.gzip
	}
	r.unpacked.Reset(&sticky{in: &unpacker{in: in, limit: limit}})

	// A byte order mark starts with one of these bytes, and other text need not
	// pay for a transformer.
	if first, _ := r.unpacked.Peek(1); len(first) == 0 || first[0] < 0xef {
		return &r.unpacked, nil
	}
	r.text.Reset(transform.NewReader(&r.unpacked, unicode.BOMOverride(transform.Nop)))
	return &r.text, nil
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
	count func(n int64)
	err   error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.in.Read(p)
	m.count(int64(n))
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

// An allowance is how many more bytes a file may unpack to.
type allowance struct{ left int64 }

// An unpacker holds a decompressor to an allowance, and words its errors.
type unpacker struct {
	in    io.Reader
	limit *allowance
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.in.Read(p)
	if u.limit.left -= int64(n); u.limit.left < 0 {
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
