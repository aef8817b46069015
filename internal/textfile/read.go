// Package textfile reads the files that people hand to docket: their bytes,
// within a limit, and then their text. No other package decodes a file.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/dustin/go-humanize"
)

var errIrregular = errors.New("not a regular file")

// A TooLargeError reports input past its limit.
type TooLargeError struct {
	Limit int // bytes
}

func (e *TooLargeError) Error() string {
	return "larger than the limit of " + humanize.IBytesN(uint64(max(e.Limit, 0)), 1)
}

// Read returns the bytes of a regular file of at most limit bytes. Every error
// is an [*fs.PathError].
func Read(name string, limit int) ([]byte, error) {
	return read(os.OpenFile, name, limit)
}

// ReadIn is [Read] for a file that must lie inside root.
func ReadIn(root *os.Root, name string, limit int) ([]byte, error) {
	return read(root.OpenFile, name, limit)
}

func read(open func(string, int, fs.FileMode) (*os.File, error), name string, limit int) ([]byte, error) {
	// A plain open would wait for ever on a pipe.
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errIrregular}
	}
	data, err := readSized(file, info.Size(), limit)
	if tooLarge, ok := errors.AsType[*TooLargeError](err); ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: tooLarge}
	}
	return data, err
}

// ReadAll returns the bytes of a stream, or a [*TooLargeError] once they pass limit.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, &TooLargeError{limit}
	}
	return data, err
}

// readSized is [ReadAll] in one allocation, unless the file grows meanwhile.
func readSized(r io.Reader, size int64, limit int) ([]byte, error) {
	if size > int64(limit) {
		return nil, &TooLargeError{limit}
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(r, int64(limit)+1))
	if data.Len() > limit {
		return nil, &TooLargeError{limit}
	}
	return data.Bytes(), err
}
