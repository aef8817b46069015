package online

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"docket/internal/feed"
	"docket/internal/vuln"
)

const (
	nvdWindow   = 120 * 24 * time.Hour
	nvdPageSize = 2000
	// nvdOverlap covers records that appear in the API some time after their
	// lastModified.
	nvdOverlap = 2 * time.Hour
	// The NVD allows 5 requests in any 30 seconds, or 50 with a key. The margin
	// is for requests that arrive closer together than they left.
	nvdInterval      = 6200 * time.Millisecond
	nvdIntervalKeyed = nvdInterval / 10

	maxNVDPage    = 128 << 20
	maxNVDResults = 5_000_000
	// pageOverlap is how many records each page repeats from the one before.
	pageOverlap = 20
	// maxStepsBack is how often in a row a read may lose its place.
	maxStepsBack = 10
)

// NVD returns the NVD's CVE API 2.0. It asks for every record by its time of
// last change, with no other filter, so that edits and rejections are seen.
// Progress is counted in records.
func NVD(o Options) *Source {
	api := service{
		origin: "https://services.nvd.nist.gov",
		path:   "/rest/json/cves/2.0",
		key:    strings.TrimSpace(o.APIKey),
		pace:   rate.NewLimiter(rate.Every(nvdInterval), 1),
	}
	if api.key != "" {
		api.pace = rate.NewLimiter(rate.Every(nvdIntervalKeyed), 1)
	}
	return &Source{name: "the NVD API", read: func(ctx context.Context, since time.Time, emit emitter) error {
		if strings.ContainsFunc(api.key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return errors.New("the API key has a space or another character that no key has: check NVD_API_KEY")
		}
		c, err := newClient(o, api)
		if err != nil {
			return err
		}
		read := nvdRead{client: c, emit: emit}
		return withNVDHint(read.windows(ctx, since, o.now()), api.key != "")
	}}
}

func withNVDHint(err error, keyed bool) error {
	refused := hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusTooManyRequests)
	switch {
	case keyed && hasStatus(err, http.StatusNotFound):
		return fmt.Errorf("%w; check that NVD_API_KEY is a key that was activated", err)
	case !keyed && refused:
		return fmt.Errorf("%w; set NVD_API_KEY, or use the feed nvd:modified", err)
	case refused:
		return fmt.Errorf("%w; try later, or use the feed nvd:modified", err)
	}
	return err
}

// An nvdRead is one pass over the API.
type nvdRead struct {
	*client
	emit emitter
	// done counts the results of the windows that are finished.
	done int64
}

// A window is a range of times of last change, with both ends included.
type window struct{ start, end time.Time }

func (r *nvdRead) windows(ctx context.Context, since, now time.Time) error {
	now = now.Truncate(time.Millisecond)
	start := earlier(since, now).Add(-nvdOverlap).Truncate(time.Millisecond)
	if firstCVE := time.Date(1999, time.January, 1, 0, 0, 0, 0, time.UTC); start.Before(firstCVE) {
		start = firstCVE
	}
	for start.Before(now) {
		end := earlier(start.Add(nvdWindow), now)
		if err := r.pages(ctx, window{start, end}); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// pages reads one window.
//
// A record that changes meanwhile leaves the window, for the next read to find,
// and all after it move up: plain paging would then jump over one. So each page
// starts with the end of the last, and counts only if its first record is one
// already seen. Otherwise the read steps back until it finds its place. If the
// count is still short at the end, a record entered behind the read, which then
// goes over the window a second time.
func (r *nvdRead) pages(ctx context.Context, w window) error {
	var (
		last      nvdPage
		seen      = newSightings()
		covered   = w.end
		stepsBack int
		repeated  bool
	)
	for start := 0; ; {
		page, err := r.page(ctx, w, start)
		if err != nil {
			return err
		}
		covered = page.bound(covered)
		if !page.follows(last, seen) {
			if stepsBack++; stepsBack > maxStepsBack {
				return errors.New("the results keep changing between pages: try again later")
			}
			start = max(0, min(start, page.Total)-max(last.Total-page.Total, last.Count/2, 1))
			continue
		}

		batch := seen.onlyNew(page.Batch)
		if len(batch.Records) > 0 {
			stepsBack = 0
		}
		end := page.Start + page.Count
		batch.Done, batch.Total = r.done+int64(min(end, page.Total)), r.done+int64(page.Total)
		switch {
		case end < page.Total:
			last, start = page, end-page.overlap()
		case seen.count() < page.Total && !repeated:
			repeated, start = true, 0
		default:
			r.done, batch.Covered = batch.Total, covered
			return r.emit(batch)
		}
		if err := r.emit(batch); err != nil {
			return err
		}
	}
}

// sightings remembers what the pages of a window held, since they overlap.
type sightings struct {
	records  map[string]bool
	problems map[vuln.Problem]bool
}

func newSightings() sightings { return sightings{map[string]bool{}, map[vuln.Problem]bool{}} }

func (s sightings) count() int { return len(s.records) + len(s.problems) }

// onlyNew remembers a batch, and returns what it had not seen of it.
func (s sightings) onlyNew(batch vuln.Batch) (unseen vuln.Batch) {
	for _, record := range batch.Records {
		if !s.records[record.ID] {
			s.records[record.ID], unseen.Records = true, append(unseen.Records, record)
		}
	}
	for _, problem := range batch.Problems {
		// The place on the page differs between two sightings, and the id does not.
		key := problem
		if i := strings.LastIndex(key.Where, "CVE-"); i >= 0 {
			key.Where = key.Where[i:]
		}
		if !s.problems[key] {
			s.problems[key], unseen.Problems = true, append(unseen.Problems, problem)
		}
	}
	return unseen
}

type nvdPage struct {
	feed.NVDPage
	// served is the time by the server's clock, if it said.
	served time.Time
}

func (p nvdPage) overlap() int { return min(pageOverlap, p.Count/2) }

// follows reports whether nothing can lie between p and the pages before it.
func (p nvdPage) follows(last nvdPage, seen sightings) bool {
	if p.Start == 0 || len(p.Batch.Records) > 0 && seen.records[p.Batch.Records[0].ID] {
		return true
	}
	// With no repeated record that can be read, only the count can tell.
	blind := last.overlap() == 0 || len(p.Batch.Problems) >= last.overlap()
	return blind && p.Total == last.Total
}

// bound keeps a clock that runs ahead from covering what has yet to happen.
func (p nvdPage) bound(covered time.Time) time.Time {
	if !p.served.IsZero() && covered.Sub(p.served) > time.Minute {
		return p.served
	}
	return covered
}

func (r *nvdRead) page(ctx context.Context, w window, start int) (nvdPage, error) {
	const layout = "2006-01-02T15:04:05.000-07:00"
	target := r.root + "?" + url.Values{
		"lastModStartDate": {w.start.UTC().Format(layout)},
		"lastModEndDate":   {w.end.UTC().Format(layout)},
		"resultsPerPage":   {strconv.Itoa(nvdPageSize)},
		"startIndex":       {strconv.Itoa(start)},
	}.Encode()

	var page nvdPage
	err := r.get(ctx, target, maxNVDPage, func(resp *http.Response) error {
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return err
		}
		page.served, _ = http.ParseTime(resp.Header.Get("Date"))
		page.NVDPage, err = feed.DecodeNVDPage(fmt.Sprintf("%s?startIndex=%d", r.root, start), body)
		switch {
		case err != nil:
			return err
		case page.Start != start:
			return fmt.Errorf("the page starts at result %d", page.Start)
		case page.Count == 0 && start < page.Total:
			return fmt.Errorf("the page is empty, yet there are %d results", page.Total)
		case page.Total > maxNVDResults:
			return finalError{fmt.Errorf("%d results are more than the limit of %d", page.Total, maxNVDResults)}
		}
		return nil
	})
	return page, err
}
