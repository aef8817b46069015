package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const maxRedirects = 5

// A request describes one call to the API.
type request struct {
	action string // for errors: "comment on acme/gateway#7"
	method string // GET when empty
	// repo is what the call is about. Its name is empty for a whole account.
	repo Repo
	// path is a list of unescaped segments.
	path  []string
	query url.Values
	body  any // sent as JSON
	// page replaces the URL that the fields above give.
	page *url.URL

	accept string // GitHub's JSON when empty
	etag   ETag
	// cutAt is set for an answer that is not JSON, to the most bytes to keep.
	cutAt int
	// asApp signs as the App itself instead of as one of its installations.
	asApp bool
}

// get returns a request for a path under the repository.
func (r Repo) get(action string, path ...string) request {
	return request{action: action, repo: r, path: append([]string{"repos", r.Owner, r.Name}, path...)}
}

// as turns a GET into a request of another method, with a body unless that is nil.
func (r request) as(method string, body any) request {
	r.method, r.body = method, body
	return r
}

// isWrite reports whether doing the request twice could do harm. What an App
// asks as itself cannot: at worst it gets a spare token.
func (r request) isWrite() bool { return r.method != "" && !r.asApp }

// fail returns an error of the client's own finding.
func (r request) fail(cause Cause, format string, args ...any) *Error {
	return &Error{Cause: cause, Action: r.action, Message: fmt.Sprintf(format, args...)}
}

// url returns where the request goes. No segment can change the endpoint.
func (r request) url(base *url.URL) (*url.URL, error) {
	if r.page != nil {
		return r.page, nil
	}
	u := *base
	u.RawPath, u.RawQuery = base.EscapedPath(), r.query.Encode()
	for _, segment := range r.path {
		if segment == "" || segment == "." || segment == ".." {
			return nil, r.fail(Invalid, "%q is not a name", segment)
		}
		u.Path += "/" + segment
		u.RawPath += "/" + url.PathEscape(segment)
	}
	return &u, nil
}

// call makes a request and decodes its answer.
func call[T any](ctx context.Context, c *Client, req request) (T, error) {
	fetched, err := callIfChanged[T](ctx, c, req, "")
	return fetched.Value, err
}

func callIfChanged[T any](ctx context.Context, c *Client, req request, etag ETag) (Fetched[T], error) {
	req.etag = etag
	resp, err := c.do(ctx, req)
	if err != nil {
		return Fetched[T]{}, err
	}
	return decodeResponse[T](req, resp)
}

func decodeResponse[T any](req request, resp *response) (Fetched[T], error) {
	if resp.status == http.StatusNotModified {
		return Fetched[T]{ETag: req.etag, NotModified: true}, nil
	}
	fetched := Fetched[T]{ETag: ETag(resp.header.Get("ETag"))}
	err := decode(resp.body, &fetched.Value)
	if jsontext.Value(resp.body).Kind() == 'n' {
		err = errors.New("it is null") // which would pass for an empty list
	}
	if err != nil {
		e := req.fail(Unexpected, "%v", err)
		e.MaybeApplied = req.isWrite()
		return Fetched[T]{}, e.tidy(resp.token)
	}
	return fetched, nil
}

// decode takes null for any field, and mends broken Unicode.
func decode(data []byte, into any) error {
	return json.Unmarshal(data, into, lenient())
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// do makes a request, following redirects. It returns a success, or a 304 if
// the request has an ETag.
func (c *Client) do(ctx context.Context, req request) (*response, error) {
	target, err := req.url(c.base)
	if err != nil {
		return nil, err
	}
	for hops := range maxRedirects + 1 {
		resp, err := c.persist(ctx, req, target)
		if err != nil {
			return nil, err
		}
		if !resp.redirects(req) {
			if hops > 0 {
				c.reportRename(ctx, req)
			}
			return resp, nil
		}
		if target, err = c.follow(req, resp, resp.header.Get("Location")); err != nil {
			return nil, err
		}
	}
	return nil, req.fail(Unexpected, "more than %d redirects", maxRedirects)
}

// follow resolves a URL that a response names, and refuses any other host.
func (c *Client) follow(req request, from *response, ref string) (*url.URL, error) {
	to, err := from.url.Parse(ref)
	if err != nil || ref == "" {
		return nil, req.fail(Unexpected, "the answer points to no valid URL")
	}
	if to.Scheme != c.base.Scheme || !strings.EqualFold(to.Host, c.base.Host) || to.User != nil {
		return nil, req.fail(Unexpected, "refused to follow a link to %s://%s", to.Scheme, to.Host).tidy(from.token)
	}
	return to, nil
}
