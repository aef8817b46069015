package online

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"

	"docket/internal/escape"
	"docket/internal/remote"
)

const (
	maxAttempts  = 5
	maxRedirects = 5
	// firstBackoff doubles with each attempt.
	firstBackoff = 2 * time.Second
	// throttleBackoff outlasts the NVD's rolling window.
	throttleBackoff = 30 * time.Second
	// maxRetryAfter is the longest that a server may make a run wait.
	maxRetryAfter = 5 * time.Minute
	// loopbackSpeedup shortens every back-off for a server on this machine.
	loopbackSpeedup = 1000
)

// A service describes a public feed's server.
type service struct {
	origin, path string
	// key and pace are set for a server that limits its rate.
	key  string
	pace *rate.Limiter
}

// A client makes the requests of one read.
type client struct {
	// root is the URL of the service's path.
	root      string
	loopback  bool
	http      *http.Client
	transport *transport
}

func newClient(o Options, s service) (*client, error) {
	origin := strings.TrimSuffix(strings.TrimRight(cmp.Or(o.BaseURL, s.origin), "/"), s.path)
	root, err := url.Parse(origin + s.path)
	if err != nil || root.User != nil || root.RawQuery != "" || !remote.IsSecure(root) {
		return nil, errors.New("the base URL must be https (or http on loopback), with no password or query")
	}
	t := &transport{next: http.DefaultTransport, home: root, key: s.key}
	if o.HTTP != nil && o.HTTP.Transport != nil {
		t.next = o.HTTP.Transport
	}
	if !remote.IsLoopback(root) {
		t.pace = s.pace
	}
	return &client{
		root:      root.String(),
		loopback:  remote.IsLoopback(root),
		http:      &http.Client{Transport: t, CheckRedirect: checkRedirect},
		transport: t,
	}, nil
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return finalError{errors.New("too many redirects")}
	case !remote.IsSecure(req.URL), remote.IsLoopback(req.URL) && !remote.IsLoopback(via[0].URL):
		return finalError{fmt.Errorf("refused a redirect to %s://%s", req.URL.Scheme, req.URL.Host)}
	}
	return nil
}

// A finalError is one that another attempt would not cure.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// A sizeError is an answer past its limit, as sent or unpacked.
type sizeError struct{ limit int64 }

func (e sizeError) Error() string {
	return fmt.Sprintf("the answer is larger than the limit of %d MiB", e.limit>>20)
}

// A statusError is an answer other than 200.
type statusError struct {
	code int
	// message is the reason that the NVD gives in a header.
	message string
}

func (e statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.code, http.StatusText(e.code)))
	if e.message != "" {
		text += ": " + e.message
	}
	return text
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && status.code == code
}

// get fetches a URL and has consume read at most limit bytes of the answer. An
// error from consume means that the body was damaged, and counts as a failed
// attempt, so consume must start afresh on each call.
func (c *client) get(ctx context.Context, target string, limit int64, consume func(*http.Response) error) error {
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return fmt.Errorf("get %s: %w", target, err)
	}
	req.Header.Set("User-Agent", "docket")

	var (
		failure  error
		attempts int
		wait     time.Duration
	)
	retrier := retryablehttp.Client{
		HTTPClient: c.http,
		RetryMax:   maxAttempts - 1,
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (retry bool, _ error) {
			attempts++
			if failure = withoutURL(err); failure == nil {
				failure = c.receive(resp, limit, consume)
			}
			if failure == nil || ctx.Err() != nil {
				return false, ctx.Err()
			}
			if wait, retry = backoff(attempts, resp, failure); wait > maxRetryAfter {
				failure, retry = fmt.Errorf("%w, and asks for a pause of %v", failure, wait.Round(time.Second)), false
			}
			return retry, nil
		},
		Backoff: func(_, _ time.Duration, _ int, _ *http.Response) time.Duration {
			if c.loopback {
				return wait / loopbackSpeedup
			}
			return wait
		},
	}
	_, _ = retrier.Do(req) //nolint:bodyclose // receive closes the body, and failure is the error
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failure == nil:
		return nil
	case attempts > 1:
		return fmt.Errorf("get %s (%d attempts): %w", target, attempts, failure)
	}
	return fmt.Errorf("get %s: %w", target, failure)
}

// getBytes is get for a body that fits in memory.
func (c *client) getBytes(ctx context.Context, target string, limit int64, decode func(body []byte) error) error {
	return c.get(ctx, target, limit, func(resp *http.Response) error {
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return err
		}
		return decode(body)
	})
}

// receive turns an answer into the outcome of its attempt.
func (c *client) receive(resp *http.Response, limit int64, consume func(*http.Response) error) error {
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		const maxMessage = 200
		message := resp.Header.Get("Message")
		if key := c.transport.key; key != "" {
			message = strings.ReplaceAll(message, key, "(the key)")
		}
		return statusError{resp.StatusCode, escape.Line(escape.Truncate(message, maxMessage))}
	}
	errTooLarge := finalError{sizeError{limit}}
	if resp.ContentLength > limit {
		return errTooLarge
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, limit)
	err := consume(resp)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return err
}

var errCutOff = errors.New("the answer is cut off")

// backoff returns whether to follow a failed attempt with another, and when.
func backoff(attempts int, resp *http.Response, failure error) (wait time.Duration, retry bool) {
	wait = firstBackoff << (attempts - 1)
	status, ok := errors.AsType[statusError](failure)
	if !ok {
		_, final := errors.AsType[finalError](failure)
		return wait, !final
	}
	switch status.code {
	case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
	case http.StatusTooManyRequests:
		wait = throttleBackoff
	case http.StatusForbidden:
		// This is the NVD's rate limit, which one pause clears, or a firewall,
		// which none does.
		if wait = throttleBackoff; attempts > 1 {
			return 0, false
		}
	default:
		return 0, false
	}
	// The library heeds Retry-After on a 429, and any of these may carry one.
	throttled := &http.Response{StatusCode: http.StatusTooManyRequests, Header: resp.Header}
	return retryablehttp.DefaultBackoff(wait, wait, 0, throttled), true
}

// withoutURL drops the request from an error whose context names it already.
func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}
