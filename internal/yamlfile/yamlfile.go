// Package yamlfile reads the YAML files that people write by hand, such as a
// configuration or a profile, into Go values.
//
// It is forgiving about how a file was saved (a byte order mark, UTF-16, CRLF)
// and strict about what it says: every fault is an [*Error] that names its
// line. The files may come from a hostile checkout, so their size, nesting and
// expansion through aliases are limited.
//
// Struct fields are matched by their yaml tag, which may be "-" or ",inline",
// or else by their name in lower case. Beyond that:
//
//   - A key without a value leaves its field as it was, so defaults can be set
//     before decoding. An empty list item is skipped.
//   - A single value where a list is wanted is a list of one.
//   - A string gets the text as typed: 1.10 stays "1.10".
//   - A bool may also be spelled yes, no, on or off.
//   - A type may implement [encoding.TextUnmarshaler] or
//     [yaml.InterfaceUnmarshaler]; its error is given the line.
package yamlfile

import (
	"errors"
	"fmt"
	"reflect"

	"docket/internal/textfile"
)

// The limits of a file.
const (
	MaxSize   = 1 << 20 // bytes
	MaxDepth  = 64      // lists and mappings inside one another
	MaxValues = 50_000  // with aliases expanded
	MaxKeys   = 2_000   // in one mapping
)

// An Error is a fault in a file.
type Error struct {
	Name string
	Line int // 0 when the fault is in the file as a whole
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Name, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.Name, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// errorAt returns an error that still lacks the name of its file.
func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// Lines gives the line of each key and list item that a file sets, by paths
// such as "watch.feeds" and "watch.feeds[0]".
type Lines map[string]int

// Read decodes the regular file at path, as [Decode] does.
func Read(path string, into any) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	return Decode(path, data, into)
}

// ReadFile returns the bytes of a regular file of at most [MaxSize].
func ReadFile(path string) ([]byte, error) { return textfile.Read(path, MaxSize) }

// Decode stores data in the value that into points to. A key that no field
// takes is an error. Errors call the file by name.
func Decode(name string, data []byte, into any) error {
	_, err := DecodeLines(name, data, into)
	return err
}

// DecodeLines is [Decode] for a caller that checks the values further and
// wants to say where a bad one stands.
func DecodeLines(name string, data []byte, into any) (Lines, error) {
	b := binder{lines: Lines{}}
	return b.lines, b.decode(name, data, into)
}

// DecodeLoose is [Decode] for files that other programs also write: it ignores
// keys that no field takes.
func DecodeLoose(name string, data []byte, into any) error {
	b := binder{lines: Lines{}, loose: true}
	return b.decode(name, data, into)
}

func (b *binder) decode(name string, data []byte, into any) error {
	root, err := parse(data)
	if err == nil {
		err = b.bindPointer(root, into, "")
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Name = name
	}
	return err
}

func (b *binder) bindPointer(n *node, into any, path string) error {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("decode YAML into %T: not a pointer to a value", into)
	}
	return b.bind(n, target.Elem(), path)
}
