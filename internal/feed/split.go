package feed

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// between is what may stand between records. Commas are not checked, as a
	// missing or spare one leaves no doubt.
	between = jsonSpace + ","
	// joint is the byte order mark that is left between two files that were joined.
	joint = "\ufeff"
	// maxLists is how deep lists of records may nest, as in a list of API pages.
	maxLists = 4
)

var (
	errNotObject = errors.New("not a record: expected a JSON object")
	errNVD11     = errors.New("this is the retired NVD 1.1 format: fetch the 2.0 feed, nvdcve-2.0-*.json.gz")
)

// A splitter cuts JSON text into records. It needs no guess at the layout:
// objects follow one another, on one line each or on many, at the top or in
// lists, and a list is bare or sits in an envelope such as an NVD page.
type splitter struct {
	window
	scanner   scanner
	out       *queue
	file      string
	maxRecord int
	lists     []list // those that are open, innermost last
	found     bool   // whether there has been anything but bare lists
}

type list struct {
	enveloped bool
	seen      int
}

// readJSON queues the records of a file, and returns a fault of the whole file.
func (r *reader) readJSON(file string, text io.Reader) error {
	s := splitter{
		window:    window{ctx: r.out.ctx, in: text, buf: r.window, line: 1},
		scanner:   scanner{textOnly: r.textOnly},
		out:       r.out,
		file:      file,
		maxRecord: r.maxRecord,
	}
	err := s.split()
	r.window = s.buf
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return s.err
	}
	return err
}

func (s *splitter) split() error {
	if !s.skip(between) {
		return errEmpty
	}
	for s.skip(between) {
		var err error
		switch c := s.data[0]; {
		case c == '{':
			err = s.object()
			s.found = true
		case c == '[' && len(s.lists) < maxLists:
			s.lists = append(s.lists, list{})
			s.advance(1)
		case c == ']' && len(s.lists) > 0:
			err = s.closeList()
		case string(s.peek(len(joint))) == joint:
			s.advance(len(joint))
		default:
			err = s.stray()
			s.found = true
		}
		if err != nil {
			return err
		}
	}
	switch {
	case len(s.lists) > 0:
		return errCutOff
	case !s.found:
		return errNoRecords
	}
	return nil
}

// object queues the record that comes next or, if that is an envelope, enters
// its list.
func (s *splitter) object() error {
	n, err := s.scanObject(true)
	if err == nil && s.scanner.list != nil && guessID(s.data[:n]) != "" {
		n, err = s.scanObject(false) // an envelope has no id
	}
	switch {
	case err != nil:
		s.skipBroken(s.nextPlace(), guessID(s.data[:n]), err)
	case s.scanner.list != nil:
		return s.enterEnvelope(n)
	case len(s.lists) == 0 && continuesObject(s.data[n:]):
		s.skipBroken(s.nextPlace(), guessID(s.data[:n]), errBrackets)
	default:
		s.out.record(s.nextPlace(), s.data[:n], s.scanner.details)
		s.advance(n)
	}
	return nil
}

// scanObject runs the scanner on the window, reading as much as it takes.
func (s *splitter) scanObject(mayEnvelop bool) (int, error) {
	for {
		n, err := s.scanner.scan(s.data, mayEnvelop)
		if n > s.maxRecord {
			return n, recordTooLarge(s.maxRecord)
		}
		if n < len(s.data) || !s.extend() {
			return n, err
		}
	}
}

func recordTooLarge(limit int) error {
	return fmt.Errorf("the record is larger than %d MiB", limit>>20)
}

// continuesObject reports whether the rest of a line shows that the object
// before it was closed too early.
func continuesObject(rest []byte) bool {
	rest = bytes.TrimLeft(rest, " \t,")
	return len(rest) > 0 && (rest[0] == '"' || rest[0] == '}' || rest[0] == ']')
}

func (s *splitter) enterEnvelope(n int) error {
	switch {
	case string(s.scanner.list) == "CVE_Items":
		return errNVD11
	case len(s.lists) == maxLists:
		return errNotAFeed
	}
	s.lists = append(s.lists, list{enveloped: true})
	s.advance(n)
	return nil
}

// closeList passes the bracket that ends a list, and the rest of its envelope.
func (s *splitter) closeList() error {
	closed := s.lists[len(s.lists)-1]
	s.lists = s.lists[:len(s.lists)-1]
	if !closed.enveloped {
		s.advance(1)
		return nil
	}
	n, err := s.scanObject(true)
	switch {
	case err != nil:
		s.skipBroken(place{file: s.file, line: s.line}, "", err)
	case s.scanner.list != nil:
		return s.enterEnvelope(n)
	default:
		s.advance(n)
	}
	return nil
}

// stray passes text that is no object.
func (s *splitter) stray() error {
	at := s.nextPlace()
	if len(s.lists) > 0 {
		if value, err := jsontext.NewDecoder(bytes.NewBuffer(s.peek(headSize))).ReadValue(); err == nil {
			s.out.problem(at, "", errNotObject)
			s.advance(len(value))
			return nil
		}
	}
	if !s.found {
		if !s.resume() {
			return errNotAFeed
		}
		s.out.problem(at, "", s.withLoss(at, errNotObject))
		return nil
	}
	s.skipBroken(at, "", errNotObject)
	return nil
}

// nextPlace counts a record that starts here, and returns its place.
func (s *splitter) nextPlace() place {
	at := place{file: s.file, line: s.line}
	if len(s.lists) > 0 {
		innermost := &s.lists[len(s.lists)-1]
		innermost.seen++
		at.nth = innermost.seen
	}
	return at
}

// skipBroken reports a record whose end cannot be told, and moves on to the next.
func (s *splitter) skipBroken(at place, id string, cause error) {
	inList := len(s.lists) > 0
	if s.resume() {
		s.out.problem(at, id, s.withLoss(at, cause))
		return
	}
	s.lists = nil
	switch {
	case !errors.Is(cause, errUnfinished):
		if inList || s.line > at.line+1 {
			cause = fmt.Errorf("%w; nothing after it could be read", cause)
		}
		s.out.problem(at, id, cause)
	case errors.Is(s.err, io.EOF): // any other end is reported for the whole file
		s.out.problem(at, id, errCutOff)
	}
}

// withLoss adds to cause how far resume went, if it left out whole lines.
func (s *splitter) withLoss(at place, cause error) error {
	if s.line > at.line+1 {
		return fmt.Errorf("%w; reading goes on at line %d", cause, s.line)
	}
	return cause
}

// resume moves to the next line that starts a record, and reports whether there
// is one. A line indented deeper than this one belongs to the broken record.
func (s *splitter) resume() bool {
	indent := s.indent
	for s.skipLine() && s.skip(jsonSpace) {
		if s.indent > indent {
			continue
		}
		const nvdJoint = "}, {" // how NVD's files go from one record to the next
		switch head := s.peek(len(nvdJoint)); {
		case string(head) == nvdJoint:
			s.advance(1)
			return true
		case head[0] == '{', head[0] == '[' && len(s.lists) == 0 && startsAsRecords(s.peek(headSize)):
			return true
		}
	}
	return false
}
