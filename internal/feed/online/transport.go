package online

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// connectTimeout covers the name look-up, any proxy and the TLS handshake.
	connectTimeout = 6 * time.Second
	// stallTimeout is the longest silence. The NVD can take a minute over a page.
	stallTimeout = 90 * time.Second
	// requestTimeout ends an answer that trickles on for ever.
	requestTimeout = time.Hour
)

// A transport applies what holds for each single request, redirects and retries
// among them: the pace, the key and the time limits.
type transport struct {
	next http.RoundTripper
	// home is the only origin that is sent the key.
	home *url.URL
	key  string
	pace *rate.Limiter // nil for none

	// reached is set once the server has answered. Until then a failure to
	// connect is taken for a missing network, and not retried.
	reached atomic.Bool
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.pace != nil {
		if err := t.pace.Wait(req.Context()); err != nil {
			return nil, finalError{err}
		}
	}
	dog := newWatchdog(req.Context())
	req = req.Clone(dog.ctx)
	if t.key != "" && req.URL.Scheme == t.home.Scheme && req.URL.Host == t.home.Host {
		req.Header.Set("apiKey", t.key)
	}

	resp, err := t.next.RoundTrip(req)
	if err != nil {
		err = dog.explain(err)
		dog.stop()
		if dog.connecting.Load() && !t.reached.Load() {
			return nil, finalError{fmt.Errorf("cannot reach %s: %w; check the network and HTTPS_PROXY", req.URL.Host, err)}
		}
		return nil, err
	}
	t.reached.Store(true)
	resp.Body = &watchedBody{resp.Body, dog}
	return resp, nil
}

// A watchdog cancels a request that makes no progress.
type watchdog struct {
	ctx        context.Context
	cancel     context.CancelCauseFunc
	timer      *time.Timer
	deadline   time.Time
	connecting atomic.Bool
}

func newWatchdog(ctx context.Context) *watchdog {
	w := &watchdog{deadline: time.Now().Add(requestTimeout)}
	ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(stallTimeout, w.expire)
	w.ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) {
			w.connecting.Store(true)
			w.timer.Reset(connectTimeout)
		},
		GotConn: func(httptrace.GotConnInfo) { w.progress() },
	})
	return w
}

func (w *watchdog) progress() {
	w.connecting.Store(false)
	w.timer.Reset(min(stallTimeout, time.Until(w.deadline)))
}

func (w *watchdog) expire() {
	switch {
	case w.connecting.Load():
		w.cancel(fmt.Errorf("no connection within %v", connectTimeout))
	case time.Now().Before(w.deadline):
		w.cancel(fmt.Errorf("the server was silent for %v", stallTimeout))
	default:
		w.cancel(finalError{fmt.Errorf("the answer took more than %v", requestTimeout)})
	}
}

// explain returns why the request was canceled, if it was, and otherwise err.
func (w *watchdog) explain(err error) error {
	if cause := context.Cause(w.ctx); cause != nil {
		return cause
	}
	return err
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}

type watchedBody struct {
	body io.ReadCloser
	dog  *watchdog
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	switch {
	case err == nil:
		b.dog.progress()
	case !errors.Is(err, io.EOF):
		err = b.dog.explain(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.dog.stop()
	return b.body.Close()
}
