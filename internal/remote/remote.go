// Package remote holds the rules that all of docket's HTTP clients keep: where a
// secret may travel, and how long to leave a busy service alone.
//
// Whether to try again is left to each client, since only it knows whether a
// request may already have taken effect.
package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// IsLoopback reports whether an address is on this machine.
func IsLoopback(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && addr.IsLoopback()
}

// IsSecure reports whether a secret may be sent to an address: by https, or by
// http on this machine.
func IsSecure(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http" && IsLoopback(u))
}

// WithoutRedirects returns a copy of a client, or for nil of the default one, that
// hands back a redirect as its answer. The standard policy sends a body and most
// headers on to any host, and turns a write into a GET.
func WithoutRedirects(client *http.Client) *http.Client {
	confined := *cmp.Or(client, http.DefaultClient)
	confined.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &confined
}

// longestWait bounds what a header can make a client believe.
const longestWait = 24 * time.Hour

// RetryAfter returns the wait that an answer asks for, if it names one. A date is
// measured on the server's clock, since ours may be off.
func RetryAfter(header http.Header) (time.Duration, bool) {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, longestWait), true
	}
	until, err := http.ParseTime(text)
	now, nowErr := http.ParseTime(header.Get("Date"))
	if err != nil || nowErr != nil {
		return 0, false
	}
	return min(max(until.Sub(now), 0), longestWait), true
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
