// Package online keeps up with the public vulnerability feeds over HTTP: the
// NVD's API and bulk files, OSV, CISA's KEV catalog and EPSS.
//
// A source keeps no cursor. The caller stores each [vuln.Batch] and, with it,
// its Covered time, and passes the last one stored to the next read. A record
// may be delivered again, but none is left out.
package online

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"docket/internal/vuln"
)

// Options configure a source. The zero value reads the public feed.
type Options struct {
	// BaseURL stands in for the public feed's scheme and host, and the feed's
	// own path is added to it. Plain http is accepted for loopback only, where
	// requests are not paced and retries follow quickly.
	BaseURL string
	// APIKey raises the NVD API's rate limit. No other source sends it.
	APIKey string
	// HTTP supplies the transport. The source sets its own time limits and
	// redirect policy.
	HTTP *http.Client
	// Now defaults to [time.Now].
	Now func() time.Time
}

func (o Options) now() time.Time {
	if o.Now == nil {
		return time.Now().UTC()
	}
	return o.Now().UTC()
}

// A Source is one online feed. It is safe for concurrent use.
type Source struct {
	name string
	read func(ctx context.Context, since time.Time, emit emitter) error
}

// An emitter hands a batch to the caller. Its error ends the read.
type emitter func(vuln.Batch) error

var errStopped = errors.New("the caller stopped reading")

// Read yields what changed since a time, which is the last Covered that the
// caller stored or the start of its look-back. The source adds its own overlap.
// An error ends the sequence, and leaves the batches before it valid.
func (s *Source) Read(ctx context.Context, since time.Time) iter.Seq2[vuln.Batch, error] {
	return func(yield func(vuln.Batch, error) bool) {
		err := s.read(ctx, since, func(batch vuln.Batch) error {
			if !yield(batch, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(vuln.Batch{}, fmt.Errorf("read %s: %w", s.name, err))
		}
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
