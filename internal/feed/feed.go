// Package feed reads vulnerability feeds from files, folders and streams.
//
// The format is told by content: NVD 2.0, CVE 5, OSV and plain records, CISA's
// KEV catalog and EPSS scores. JSON may be one object, an array or JSON Lines,
// and any of it may be packed with gzip or zip.
//
// A read is a pipeline. One goroutine unpacks the input and cuts it into
// records by their brackets alone, several decode those, and the caller gets
// the results in the order of the input. What cannot be read becomes a
// [vuln.Problem], and the read goes on.
package feed

import (
	"context"
	"io"
	"iter"

	"docket/internal/vuln"
)

// ReadFile streams the feed in a file, or in all files below a folder, in
// batches of about 1,000 entries whose progress is counted in bytes on disk.
//
// An error ends the sequence: the path cannot be read, or ctx is done. A broken
// record, or a broken file in a folder or zip, is a problem in its batch.
func ReadFile(ctx context.Context, path string, opts ...Option) iter.Seq2[vuln.Batch, error] {
	return run(ctx, path, newConfig(opts), func(r *reader) error { return r.path(path) })
}

// Read is [ReadFile] for a plain or gzip stream, which name stands for in
// problems. An error from src ends the sequence, after the records before it.
//
// Once the loop over the sequence has ended, src is no longer in use: ending it
// early waits for a call of src.Read that is under way.
func Read(ctx context.Context, name string, src io.Reader, opts ...Option) iter.Seq2[vuln.Batch, error] {
	return run(ctx, name, newConfig(opts), func(r *reader) error { return r.stream(name, src) })
}

// An Option changes how a feed is read.
type Option func(*config)

// TextOnly reads only the ID, Format, Summary, Description, CWEs and Rejected
// of each record. It is faster, and overlooks most faults in the other fields.
func TextOnly() Option {
	return func(c *config) { c.textOnly = true }
}

// maxRecordSize is the most bytes that one record may take. NVD's largest take a
// few megabytes.
const maxRecordSize = 16 << 20

type config struct {
	textOnly  bool
	maxRecord int
	// A file may unpack to freeUnpacked bytes plus maxRatio times its own size.
	// Real feeds shrink to about a thirteenth.
	freeUnpacked, maxRatio int64
	// maxProblems is how many problems a read names before it only counts them.
	maxProblems int
}

// MaxUnpacked returns how many bytes a packed file of a size may unpack to.
func MaxUnpacked(size int64) int64 { return newConfig(nil).maxUnpacked(size) }

func (c config) maxUnpacked(size int64) int64 { return c.freeUnpacked + c.maxRatio*size }

func newConfig(opts []Option) config {
	c := config{maxRecord: maxRecordSize, freeUnpacked: 256 << 20, maxRatio: 200, maxProblems: 1000}
	for _, opt := range opts {
		opt(&c)
	}
	return c
}
