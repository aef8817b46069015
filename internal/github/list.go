package github

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	pageSize = 100
	maxPages = 10_000
)

// An ETag names one version of an answer to one query. The empty ETag matches
// nothing.
type ETag string

// Fetched is the result of a conditional read.
type Fetched[T any] struct {
	// Value is zero when NotModified is set.
	Value T
	// ETag is for the next read. Keep it only once Value has been stored.
	ETag        ETag
	NotModified bool
}

// Collect reads a list to its end. It returns no items with an error, so that
// a part is never taken for the whole.
func Collect[T any](list iter.Seq2[T, error]) ([]T, error) {
	var items []T
	for item, err := range list {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// A page is one answer of a list.
type page[T any] struct {
	Fetched[[]T]
	date time.Time // on the server's clock
	last bool
}

// pages follows a list's Link headers. The request's ETag applies to the first
// page, and the list ends there if that is not modified.
func pages[T any](ctx context.Context, c *Client, first request) iter.Seq2[page[T], error] {
	return func(yield func(page[T], error) bool) {
		req := first
		req.query = url.Values{"per_page": {strconv.Itoa(pageSize)}}
		maps.Copy(req.query, first.query)
		seen := make(map[string]bool)
		for {
			p, next, err := readPage[T](ctx, c, req)
			if !yield(p, err) || err != nil || p.last {
				return
			}
			if seen[next.String()] || len(seen) == maxPages {
				yield(page[T]{}, req.fail(Unexpected, "the list's pages do not end"))
				return
			}
			seen[next.String()] = true
			req.page, req.etag = next, ""
		}
	}
}

func readPage[T any](ctx context.Context, c *Client, req request) (p page[T], next *url.URL, err error) {
	resp, err := c.do(ctx, req)
	if err != nil {
		return p, nil, err
	}
	if p.Fetched, err = decodeResponse[[]T](req, resp); err != nil {
		return p, nil, err
	}
	link := nextLink(strings.Join(resp.header.Values("Link"), ","))
	p.date, p.last = resp.date(c.now()), link == "" || p.NotModified
	if !p.last {
		next, err = c.follow(req, resp, link)
	}
	return p, next, err
}

// list yields the items of every page.
func list[T any](ctx context.Context, c *Client, req request) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for p, err := range pages[T](ctx, c, req) {
			if err != nil {
				var zero T
				yield(zero, err)
				return
			}
			for _, item := range p.Value {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// listIfChanged reads a whole list, unless it is as it was.
//
// An ETag covers one page. The first page's stands for the list only if any
// change would show there: when the page has room to spare, or the latest
// change comes first. For other lists no ETag is returned.
func listIfChanged[T any](ctx context.Context, c *Client, req request, etag ETag) (Fetched[[]T], error) {
	req.etag = etag
	latestFirst := req.query.Get("sort") == "updated" && req.query.Get("direction") == "desc"
	var all Fetched[[]T]
	first := true
	for p, err := range pages[T](ctx, c, req) {
		if err != nil {
			return Fetched[[]T]{}, err
		}
		if p.NotModified {
			return p.Fetched, nil
		}
		if first && (latestFirst || p.last && len(p.Value) < pageSize) {
			all.ETag = p.ETag
		}
		all.Value, first = append(all.Value, p.Value...), false
	}
	return all, nil
}

// nextLink returns the target of rel="next" in a Link header, or "".
func nextLink(header string) string {
	_, links, _ := strings.Cut(header, "<")
	for link := range strings.SplitSeq(links, "<") {
		target, params, _ := strings.Cut(link, ">")
		for param := range strings.SplitSeq(params, ";") {
			name, value, _ := strings.Cut(param, "=")
			relations := strings.Fields(strings.Trim(value, `", `))
			if strings.TrimSpace(name) == "rel" && slices.Contains(relations, "next") {
				return target
			}
		}
	}
	return ""
}

// filters builds a query from the parameters that have a value.
func filters(params map[string]string) url.Values {
	query := make(url.Values)
	for name, value := range params {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

// timestamp spells a time for a query, and the zero time as "".
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
