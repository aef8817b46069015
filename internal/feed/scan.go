package feed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
)

const (
	jsonSpace = " \t\r\n"
	// maxDepth is how deep a record may nest: one bit of scanner.objects a level.
	maxDepth = 64
	// maxParts is how many objects, lists and nulls a record may hold. Each takes
	// far more memory when decoded than its few bytes do.
	maxParts = 200_000
)

var (
	errUnfinished   = errors.New("invalid JSON: the record is not closed")
	errOpenString   = errors.New("invalid JSON: a string is not closed on its line")
	errBrackets     = errors.New("invalid JSON: the brackets do not match")
	errTooManyParts = errors.New("the record holds more than 200,000 objects, lists and nulls")
	errTooDeep      = errors.New("the record nests deeper than 64 levels")
)

// A span is a range of bytes.
type span struct{ start, end int }

// A scanner finds the end of a JSON object from its brackets and quotes alone,
// which is several times as fast as parsing it. The decoder checks the rest.
type scanner struct {
	// textOnly has the scanner note in details the inside of each member that
	// TextOnly has no use for. Those are most of an NVD feed.
	textOnly bool
	details  []span
	// list is set to its name if the scan stopped inside a list of records.
	list []byte

	mayEnvelop   bool
	depth, parts int
	objects      uint64 // a bit for each open bracket, innermost lowest; 1 for a brace
	detailDepth  int    // the depth inside the detail being passed, or 0
}

// scan reads on in an object after data[0], which is its opening brace or ends
// one of its members. It returns the offset after the closing brace or, if the
// object may be an envelope and is one, after the bracket that opens its list
// of records. It returns errUnfinished if data ends first.
func (s *scanner) scan(data []byte, mayEnvelop bool) (int, error) {
	*s = scanner{textOnly: s.textOnly, details: s.details[:0], mayEnvelop: mayEnvelop, depth: 1, objects: 1}
	var name span // the latest string: before a bracket, the member's name
	for i := 1; i < len(data); {
		c := data[i]
		i++
		switch c {
		case '"':
			name = span{i, stringEnd(data, i)}
			if name.end < len(data) && data[name.end] == '\n' {
				return i, errOpenString
			}
			i = name.end + 1
		case '\n':
			i = indentEnd(data, i)
			if i < len(data) && data[i] == '{' && !s.expectsValue(data[:i]) {
				return i, errBrackets
			}
		case 'n':
			if s.parts++; s.parts > maxParts {
				return i, errTooManyParts
			}
		case '{', '[':
			if err := s.open(c, data[name.start:name.end], i); err != nil || s.list != nil {
				return i, err
			}
		case '}', ']':
			if err := s.close(c, i-1); err != nil || s.depth == 0 {
				return i, err
			}
		}
	}
	return len(data), errUnfinished
}

func (s *scanner) inObject() bool { return s.objects&1 == 1 }

func (s *scanner) open(bracket byte, name []byte, inside int) error {
	switch {
	case s.depth == maxDepth:
		return errTooDeep
	case s.parts == maxParts:
		return errTooManyParts
	case s.depth == 1 && s.mayEnvelop && bracket == '[' && namesRecords(name):
		s.list = name
	case s.textOnly && s.detailDepth == 0 && s.inObject() && namesDetail(name):
		s.detailDepth = s.depth + 1
		s.details = append(s.details, span{start: inside})
	}
	s.depth++
	s.parts++
	s.objects <<= 1
	if bracket == '{' {
		s.objects |= 1
	}
	return nil
}

func (s *scanner) close(bracket byte, at int) error {
	if s.inObject() != (bracket == '}') {
		return errBrackets
	}
	if s.depth == s.detailDepth {
		s.details[len(s.details)-1].end, s.detailDepth = at, 0
	}
	s.depth--
	s.objects >>= 1
	return nil
}

// expectsValue reports whether a value may follow the text. Where none may, a
// brace at the start of a line is the next record after one that broke off.
func (s *scanner) expectsValue(text []byte) bool {
	text = bytes.TrimRight(text, jsonSpace)
	if len(text) == 0 {
		return false
	}
	last := text[len(text)-1]
	if s.inObject() {
		return last == ':'
	}
	return last == ',' || last == '['
}

// namesRecords reports whether a list of that name holds a feed's records, as
// in NVD and KEV, in answers of OSV's API, and in mirrors of NVD.
func namesRecords(name []byte) bool {
	return bytes.EqualFold(name, []byte("vulnerabilities")) ||
		bytes.EqualFold(name, []byte("vulns")) ||
		bytes.EqualFold(name, []byte("cve_items"))
}

func namesDetail(name []byte) bool {
	switch string(name) {
	case "configurations", "references", "metrics", "affected", "x_legacyV4Record":
		return true
	}
	return false
}

// The next two functions look at eight bytes at a time; eachByte*b repeats the
// byte b across a word.
const eachByte = 0x0101010101010101

// stringEnd returns the offset of the first unescaped quote or line feed from
// data[i] on, or len(data).
func stringEnd(data []byte, i int) int {
	for i < len(data) {
		if i+8 <= len(data) {
			word := binary.LittleEndian.Uint64(data[i:])
			found := firstZero(word^eachByte*'"') | firstZero(word^eachByte*'\\') | firstZero(word^eachByte*'\n')
			if found == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(found) / 8
		}
		switch c := data[i]; {
		case c == '"' || c == '\n':
			return i
		case c == '\\' && i+1 < len(data) && data[i+1] != '\n':
			i++
		}
		i++
	}
	return len(data)
}

// indentEnd passes spaces from data[i] on. It may stop short near the end.
func indentEnd(data []byte, i int) int {
	for ; i+8 <= len(data); i += 8 {
		if other := binary.LittleEndian.Uint64(data[i:]) ^ eachByte*' '; other != 0 {
			return i + bits.TrailingZeros64(other)/8
		}
	}
	return i
}

// firstZero returns a word whose lowest set bit lies in the lowest zero byte of
// word, or 0 if it has none.
func firstZero(word uint64) uint64 { return (word - eachByte) &^ word & (eachByte * 0x80) }
