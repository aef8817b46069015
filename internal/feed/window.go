package feed

import (
	"bytes"
	"context"
	"io"
)

// windowSize is the least that a window asks of its reader: small enough that
// the text is still in the processor's cache when it is scanned.
const windowSize = 256 << 10

// A window is a view of a stream that slides forward and keeps count of lines.
type window struct {
	ctx context.Context
	in  io.Reader
	buf []byte
	// data is the part of buf that has been read and not yet passed.
	data []byte
	// err is why nothing follows data; io.EOF at the proper end.
	err error

	// line is where data starts, from 1, and indent is that line's indentation.
	line, indent int
	pastIndent   bool
}

// extend lengthens data and reports whether it could. Data at least doubles,
// so that scanning it anew after each call takes linear time in all.
func (w *window) extend() bool {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err != nil {
		return false
	}
	had := len(w.data)
	size := had + max(had, windowSize)
	if size > len(w.buf) {
		w.buf = make([]byte, size+windowSize)
	}
	copy(w.buf, w.data)
	n, err := readUpTo(w.in, w.buf[had:size])
	w.data, w.err = w.buf[:had+n], err
	return n > 0
}

// advance passes the next n bytes.
func (w *window) advance(n int) {
	passed := w.data[:n]
	w.data = w.data[n:]
	if lines := bytes.Count(passed, []byte("\n")); lines > 0 {
		w.line, w.indent, w.pastIndent = w.line+lines, 0, false
		passed = passed[bytes.LastIndexByte(passed, '\n')+1:]
	}
	if !w.pastIndent {
		rest := bytes.TrimLeft(passed, " \t")
		w.indent += len(passed) - len(rest)
		w.pastIndent = len(rest) > 0
	}
}

// skip passes the characters of cutset, and reports whether anything follows.
func (w *window) skip(cutset string) bool {
	for {
		w.advance(len(w.data) - len(bytes.TrimLeft(w.data, cutset)))
		if len(w.data) > 0 {
			return true
		}
		if !w.extend() {
			return false
		}
	}
}

// skipLine passes the rest of the line, and reports whether it had an end.
func (w *window) skipLine() bool {
	for {
		if i := bytes.IndexByte(w.data, '\n'); i >= 0 {
			w.advance(i + 1)
			return true
		}
		w.advance(len(w.data))
		if !w.extend() {
			return false
		}
	}
}

// peek returns the next n bytes, or fewer at the end of the stream.
func (w *window) peek(n int) []byte {
	if len(w.data) < n {
		w.extend()
	}
	return w.data[:min(n, len(w.data))]
}
