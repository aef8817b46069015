package online

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"

	"docket/internal/feed"
)

// A download is a large answer kept in a temporary file, so that it can be
// checked before any of it is used, and no connection waits on the caller.
type download struct {
	url  string
	file *os.File
}

// download fetches a URL until check accepts the content. The caller must
// remove the result.
func (c *client) download(ctx context.Context, target string, limit int64, check func(*io.SectionReader) error) (*download, error) {
	file, err := os.CreateTemp("", "docket-feed-")
	if err != nil {
		return nil, fmt.Errorf("make room for %s: %w", target, err)
	}
	d := &download{url: target, file: file}
	err = c.get(ctx, target, limit, func(resp *http.Response) error {
		if err := file.Truncate(0); err != nil {
			return finalError{err}
		}
		size, err := io.Copy(io.NewOffsetWriter(file, 0), resp.Body)
		if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
			return finalError{fmt.Errorf("%w; set TMPDIR to a folder with room", err)}
		}
		if err != nil {
			return err
		}
		return check(io.NewSectionReader(file, 0, size))
	})
	if err != nil {
		d.remove()
		return nil, err
	}
	return d, nil
}

// read emits the file's batches, with problems named by its URL.
func (d *download) read(ctx context.Context, emit emitter) error {
	for batch, err := range feed.ReadFile(ctx, d.file.Name()) {
		if err != nil {
			return err
		}
		for i, problem := range batch.Problems {
			batch.Problems[i].Where = strings.Replace(problem.Where, d.file.Name(), d.url, 1)
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// remove is best effort: what stays behind is public, and in a temporary folder.
func (d *download) remove() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}

// gunzip unpacks at most limit bytes to w. It fails unless the data is whole.
func gunzip(w io.Writer, packed io.Reader, limit int64) error {
	text, err := gzip.NewReader(packed)
	if errors.Is(err, io.EOF) {
		return errEmpty
	}
	if err != nil {
		return err
	}
	n, err := io.Copy(w, io.LimitReader(text, limit+1))
	if n > limit {
		return finalError{sizeError{limit}}
	}
	return err
}
