package feed

import (
	"io"
	"sync"
)

// chunksAhead is how many chunks may be unpacked before they are asked for.
const chunksAhead = 4

// A chunk is a piece of text, with what was true once it had been read.
type chunk struct {
	buf, unread []byte
	done        int64
	err         error
}

// An ahead reader unpacks its input on another goroutine, which halves the time
// that a large gzip file takes. A file that fits one chunk starts none.
type ahead struct {
	in    io.Reader
	gauge *gauge // belongs to whichever goroutine reads in
	// done is set to the progress at the chunk being read.
	done *int64

	current      chunk
	filled, free chan chunk
	stopped      chan struct{}
	filler       sync.WaitGroup
}

// readAhead reads a first chunk into buf. The caller must call stop.
func readAhead(in io.Reader, buf []byte, g *gauge, done *int64) *ahead {
	a := &ahead{in: in, gauge: g, done: done}
	a.current = a.fill(buf)
	*done = a.current.done
	if a.current.err != nil {
		return a
	}
	a.filled, a.free = make(chan chunk, chunksAhead), make(chan chunk, chunksAhead)
	a.stopped = make(chan struct{})
	for range chunksAhead - 1 {
		a.free <- chunk{buf: make([]byte, len(buf))}
	}
	a.filler.Go(a.keepFilling)
	return a
}

func (a *ahead) keepFilling() {
	for {
		select {
		case c := <-a.free:
			c = a.fill(c.buf)
			a.filled <- c
			if c.err != nil {
				return
			}
		case <-a.stopped:
			return
		}
	}
}

func (a *ahead) fill(buf []byte) chunk {
	n, err := readUpTo(a.in, buf)
	return chunk{buf: buf, unread: buf[:n], done: a.gauge.done, err: err}
}

func (a *ahead) Read(p []byte) (int, error) {
	for len(a.current.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		a.free <- a.current
		a.current = <-a.filled
		*a.done = a.current.done
	}
	n := copy(p, a.current.unread)
	a.current.unread = a.current.unread[n:]
	return n, nil
}

// stop returns once the input is no longer in use.
func (a *ahead) stop() {
	if a.stopped != nil {
		close(a.stopped)
		a.filler.Wait()
	}
}

// readUpTo is [io.ReadFull], except that it passes on in's error as it is.
func readUpTo(in io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var got int
		got, err = in.Read(buf[n:])
		n += got
	}
	return n, err
}
