package online

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"

	"docket/internal/vuln"
)

const (
	// osvOverlap covers records that are exported some time after they change.
	osvOverlap = time.Hour
	// With more changes than these, the archive is the quicker way. That of all
	// ecosystems is far the larger.
	maxSinglesOfEcosystem = 1000
	maxSinglesOfAll       = 20_000

	osvConcurrency = 8
	osvBatchSize   = 200
	maxOSVRecord   = 16 << 20
	maxOSVArchive  = 8 << 30
)

// OSV returns the OSV database, or with an ecosystem such as "Go" or "PyPI" (in
// any letter case) that part of it. Progress is counted in changed records.
func OSV(o Options, ecosystem string) *Source {
	bucket := service{origin: "https://storage.googleapis.com", path: "/osv-vulnerabilities"}
	return &Source{name: "OSV", read: func(ctx context.Context, since time.Time, emit emitter) error {
		c, err := newClient(o, bucket)
		if err != nil {
			return err
		}
		read := osvRead{client: c, emit: emit, ecosystem: strings.TrimSpace(ecosystem)}
		return read.all(ctx, since, o.now())
	}}
}

// An osvRead is one pass over the bucket.
type osvRead struct {
	*client
	emit      emitter
	ecosystem string
	// done and total count the changes listed.
	done, total int64
}

func (r *osvRead) all(ctx context.Context, since, now time.Time) error {
	list, err := r.changeList(ctx, earlier(since, now).Add(-osvOverlap))
	if err != nil {
		return err
	}
	changes, maxSingles := list.changes, maxSinglesOfEcosystem
	r.total = int64(len(changes))
	if r.ecosystem == "" {
		maxSingles = maxSinglesOfAll
	}
	if len(changes) > maxSingles {
		if changes, err = r.archive(ctx, changes); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(changes, osvBatchSize) {
		batch, err := r.singles(ctx, some)
		if err != nil {
			return err
		}
		r.done += int64(len(some))
		if err := r.report(batch); err != nil {
			return err
		}
	}
	// The export runs behind the clock, and covers no more than it lists. A quiet
	// one must not pull the cursor back, or old records would be read as new.
	covered := list.newest
	if covered.Before(since) {
		covered = since
	}
	return r.report(vuln.Batch{Problems: list.problems, Covered: earlier(covered, now)})
}

func (r *osvRead) report(batch vuln.Batch) error {
	batch.Done, batch.Total = r.done, r.total
	return r.emit(batch)
}

// archive takes the changed records from all.zip. It returns the changes still
// to fetch: the archive is written at another time than the list, so a record
// in it may be missing or stale. A broken one is among those, and is named when
// it is fetched.
func (r *osvRead) archive(ctx context.Context, changes []change) ([]change, error) {
	file, err := r.download(ctx, r.url("all.zip"), maxOSVArchive, func(content *io.SectionReader) error {
		_, err := zip.NewReader(content, content.Size())
		return err
	})
	if err != nil {
		return nil, err
	}
	defer file.remove()

	wanted := make(map[string]time.Time, len(changes))
	for _, c := range changes {
		wanted[c.id] = c.modified.Truncate(time.Second)
	}
	err = file.read(ctx, func(batch vuln.Batch) error {
		var changed vuln.Batch
		for _, record := range batch.Records {
			if listed, ok := wanted[record.ID]; ok && !record.Modified.Before(listed) {
				delete(wanted, record.ID)
				changed.Records = append(changed.Records, record)
			}
		}
		if len(changed.Records) == 0 {
			return nil
		}
		r.done += int64(len(changed.Records))
		return r.report(changed)
	})
	return slices.DeleteFunc(changes, func(c change) bool {
		_, missing := wanted[c.id]
		return !missing
	}), err
}

// singles fetches records side by side, and returns them in the order given.
func (r *osvRead) singles(ctx context.Context, changes []change) (vuln.Batch, error) {
	results := make([]vuln.Batch, len(changes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(osvConcurrency)
	for i, c := range changes {
		group.Go(func() (err error) {
			results[i], err = r.single(ctx, r.url(c.path+".json"))
			return err
		})
	}
	var all vuln.Batch
	if err := group.Wait(); err != nil {
		return all, err
	}
	for _, result := range results {
		join(&all, result)
	}
	return all, nil
}

func (r *osvRead) single(ctx context.Context, target string) (batch vuln.Batch, err error) {
	err = r.getBytes(ctx, target, maxOSVRecord, func(body []byte) error {
		err := jsontext.NewDecoder(bytes.NewBuffer(body)).SkipValue()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errCutOff
		}
		if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
			return errors.New("the answer is an error page")
		}
		batch, err = decodeAll(ctx, target, body)
		return err
	})
	// A record that no later read could get either must not hold up the rest.
	tooLarge, isTooLarge := errors.AsType[sizeError](err)
	switch {
	case hasStatus(err, http.StatusNotFound):
		return problemBatch(target, "the record is listed as changed, but is not there"), nil
	case isTooLarge:
		return problemBatch(target, tooLarge.Error()), nil
	case err != nil:
		return batch, fmt.Errorf("fetch a changed record: %w", err)
	}
	return batch, nil
}

func problemBatch(where, cause string) vuln.Batch {
	return vuln.Batch{Problems: []vuln.Problem{{Where: where, Cause: cause}}}
}
