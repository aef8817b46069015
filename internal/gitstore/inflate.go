package gitstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
)

// An inflater reads one zlib stream after another with the same tables.
type inflater struct {
	source bytes.Reader
	stream io.ReadCloser
	probe  [1]byte
}

func (z *inflater) start(source io.Reader) error {
	if z.stream != nil {
		return badStream(z.stream.(zlib.Resetter).Reset(source, nil))
	}
	stream, err := zlib.NewReader(source)
	if err == nil {
		z.stream = stream
	}
	return badStream(err)
}

// finish fills out with the rest of the stream, and verifies the checksum.
func (z *inflater) finish(out []byte) error {
	if _, err := io.ReadFull(z.stream, out); err != nil {
		return badStream(err)
	}
	n, err := z.stream.Read(z.probe[:])
	if n > 0 || err == nil {
		return corrupt("object is longer than it declares")
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return badStream(err)
}

func (z *inflater) inflate(out, deflated []byte) error {
	z.source.Reset(deflated)
	if err := z.start(&z.source); err != nil {
		return err
	}
	return z.finish(out)
}

func badStream(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, err)
}
