package remote_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"docket/internal/remote"
)

func TestIsSecure(t *testing.T) {
	for address, want := range map[string]bool{
		"https://example.org": true, "http://LocalHost:1": true, "http://127.0.0.2": true, "http://[::1]:1": true,
		"http://example.org": false, "http://localhost.example.org": false, "http://localhost@example.org": false,
		"ftp://localhost": false, "https:///path": false,
	} {
		if u, err := url.Parse(address); err != nil || remote.IsSecure(u) != want {
			t.Errorf("%s: want %t (%v)", address, want, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const none = -1
	for text, want := range map[string]time.Duration{
		"0": 0, "90": 90 * time.Second, "70000": 70000 * time.Second, "99999999999999999999": 24 * time.Hour,
		"Sat, 02 Jan 2027 12:05:00 GMT": 5 * time.Minute, "Sat, 02 Jan 2027 11:00:00 GMT": 0,
		"": none, "-5": none, "soon": none,
	} {
		got, named := remote.RetryAfter(http.Header{"Retry-After": {text}, "Date": {"Sat, 02 Jan 2027 12:00:00 GMT"}})
		if named != (want != none) || named && got != want {
			t.Errorf("%q gives %s, %t; want %s", text, got, named, want)
		}
	}
}
