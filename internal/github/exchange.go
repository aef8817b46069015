package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	apiVersion = "2022-11-28"
	// maxResponse is twice a page of 100 issues at their longest.
	maxResponse = 64 << 20
)

// A response is a whole answer.
type response struct {
	url    *url.URL
	token  string // what the request carried, to be kept out of errors
	status int
	header http.Header
	body   []byte
	cut    bool // the body was longer than the request's cutAt
}

// redirects reports whether the request is to be sent again elsewhere. A 302
// does not say that of a write: servers also give it after they have acted.
func (r *response) redirects(req request) bool {
	switch r.status {
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	case http.StatusFound:
		return !req.isWrite()
	}
	return false
}

// answers reports whether the response is anything but a failure.
func (r *response) answers(req request) bool {
	return r.status/100 == 2 || r.redirects(req) || r.status == http.StatusNotModified && req.etag != ""
}

// date returns the time on the server's clock, or else the fallback.
func (r *response) date(fallback time.Time) time.Time {
	if date, err := http.ParseTime(r.header.Get("Date")); err == nil {
		return date
	}
	return fallback
}

// exchange sends one HTTP request and reads the answer, whatever its status.
func (c *Client) exchange(ctx context.Context, req request, target *url.URL, token string) (*response, *Error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	// A write is known to be unsent only if the transport said that it looked
	// for a connection, and never that it found one.
	var sought, found atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { found.Store(true) },
	})
	httpReq, err := req.build(ctx, target, token)
	if err != nil {
		return nil, req.fail(Invalid, "%v", err)
	}
	httpResp, err := c.http.Do(httpReq)
	if err != nil {
		failure := interrupted(err)
		failure.MaybeApplied = req.isWrite() && (found.Load() || !sought.Load())
		return nil, failure
	}
	defer httpResp.Body.Close()

	resp := &response{url: target, token: token, status: httpResp.StatusCode, header: httpResp.Header}
	if failure := resp.read(httpResp.Body, req.cutAt); failure != nil {
		failure.MaybeApplied = req.isWrite()
		return nil, failure
	}
	return resp, nil
}

func (r request) build(ctx context.Context, target *url.URL, token string) (*http.Request, error) {
	var body []byte
	if r.body != nil {
		var err error
		if body, err = json.Marshal(r.body, jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", cmp.Or(r.accept, "application/vnd.github+json"))
	req.Header.Set("User-Agent", "docket")
	req.Header.Set("X-GitHub-Api-Version", apiVersion)
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if r.etag != "" {
		req.Header.Set("If-None-Match", string(r.etag))
	}
	return req, nil
}

// read takes in the body. A success is cut at cutAt bytes if that is set.
func (r *response) read(body io.Reader, cutAt int) *Error {
	limit, mayCut := maxResponse, cutAt > 0 && r.status == http.StatusOK
	if mayCut {
		limit = min(cutAt, maxResponse)
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	switch {
	case err != nil:
		return interrupted(err)
	case len(data) > limit && !mayCut:
		return &Error{Cause: TooLarge, Message: fmt.Sprintf("the answer is longer than %d MiB", maxResponse>>20)}
	case r.status == http.StatusOK && !mayCut && endsEarly(data):
		return interrupted(io.ErrUnexpectedEOF)
	}
	r.body, r.cut = data[:min(len(data), limit)], len(data) > limit
	return nil
}

// endsEarly reports whether JSON breaks off. HTTP does not notice that when a
// proxy has framed what it got as a whole body.
func endsEarly(data []byte) bool {
	err := jsontext.NewDecoder(bytes.NewBuffer(data), lenient()).SkipValue()
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
