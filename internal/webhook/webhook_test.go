package webhook_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/webhook"
)

// The secret of GitHub's published test vector.
const secret = "It's a Secret to Everybody"

func signed(body string) *http.Request {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	r := httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/webhook", strings.NewReader(body))
	r.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	r.Header.Set("X-GitHub-Event", "issues")
	return r
}

func with(r *http.Request, header, value string) *http.Request {
	r.Header.Set(header, value)
	return r
}

func asForm(body string) *http.Request {
	return with(signed(body), "Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
}

func ofUnknownLength(r *http.Request) *http.Request {
	r.ContentLength = -1
	return r
}

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestOnlySignedPayloadsReachTheDesk(t *testing.T) {
	const signature = "X-Hub-Signature-256"
	largest := strings.Repeat("x", webhook.MaxBody)
	for _, test := range []struct {
		name    string
		request *http.Request
		code    int
		payload string
	}{
		{"test vector", with(signed("Hello, World!"), signature, "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"), 202, "Hello, World!"},
		{"form", asForm("payload=" + url.QueryEscape(`{"a":"b & é+"}`)), 202, `{"a":"b & é+"}`},
		{"largest", signed(largest), 202, largest},
		{"chunked", ofUnknownLength(signed(largest[:1<<17])), 202, largest[:1<<17]},
		{"too large", signed(largest + "x"), 413, ""},
		{"too large, chunked", ofUnknownLength(signed(largest + "x")), 413, ""},
		{"unsigned", with(signed("{}"), signature, ""), 401, ""},
		{"signature of another body", with(signed("{}"), signature, signed("[]").Header.Get(signature)), 401, ""},
		{"short signature", with(signed("{}"), signature, signed("{}").Header.Get(signature)[:39]), 401, ""},
		{"unsigned bad form", with(asForm("%"), signature, signed("").Header.Get(signature)), 401, ""},
		{"form without payload", asForm("{}"), 400, ""},
		{"no event", with(signed("{}"), "X-GitHub-Event", ""), 400, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got string
			h := webhook.New(secret, func(_ context.Context, d desk.Delivery) (desk.Answer, error) {
				got = string(d.Payload)
				return desk.Answer{Status: desk.Accepted}, nil
			}, slog.New(slog.DiscardHandler))
			if w := serve(h, test.request); w.Code != test.code || got != test.payload {
				t.Errorf("answered %d %s and passed on %.40q, want %d and %.40q", w.Code, w.Body, got, test.code, test.payload)
			}
		})
	}
}

func TestAnswers(t *testing.T) {
	for _, test := range []struct {
		answer     desk.Answer
		err        error
		code       int
		retryAfter string
	}{
		{answer: desk.Answer{Status: desk.Duplicate}, code: 200},
		{answer: desk.Answer{Status: desk.Ignored}, code: 200},
		{answer: desk.Answer{Status: desk.Capped, RetryAfter: 1200 * time.Millisecond}, code: 429, retryAfter: "2"},
		{err: cases.Refuse("cannot read the private words"), code: 400},
		{err: errors.New("the disk is full"), code: 503},
	} {
		var log bytes.Buffer
		h := webhook.New(secret, func(context.Context, desk.Delivery) (desk.Answer, error) { return test.answer, test.err },
			slog.New(slog.NewTextHandler(&log, nil)))
		w := serve(h, signed("private words"))
		if w.Code != test.code || w.Header().Get("Retry-After") != test.retryAfter {
			t.Errorf("%v, %v: answered %d %v, want %d", test.answer, test.err, w.Code, w.Header(), test.code)
		}
		if shown := log.String() + w.Body.String(); strings.Contains(shown, "private") || strings.Contains(shown, secret) {
			t.Errorf("the payload or the secret shows in %s", shown)
		}
	}
}

// A stalledConn is the connection of a sender who has stopped in mid-body.
type stalledConn struct {
	*httptest.ResponseRecorder
	rest *io.PipeWriter
}

func (c stalledConn) SetReadDeadline(time.Time) error {
	return c.rest.CloseWithError(os.ErrDeadlineExceeded)
}

func TestStalledSendersKeepNobodyOut(t *testing.T) {
	for _, test := range []struct {
		name                    string
		senders, declared, sent int
		turnedOut               bool
		// A large delivery waits from shortest to longest. A small one never waits.
		shortest, longest time.Duration
	}{
		{name: "silent", senders: 1000, declared: webhook.MaxBody},
		{name: "leaving a little of the small's room", senders: 63, declared: 1<<20 - 1, sent: 1 << 19},
		{name: "just filling the room of the small", senders: 64, declared: 1<<20 - 1, sent: 1 << 19, turnedOut: true},
		{name: "overfilling the room of the small", senders: 100, declared: 1<<20 - 1, sent: 1 << 19, turnedOut: true},
		{
			// Each has room for 9 MiB more, and so 9/8 of a second, and half a second to spare.
			name: "filling the room of the large", senders: 2, declared: webhook.MaxBody, sent: 17 << 20, turnedOut: true,
			shortest: 1625 * time.Millisecond, longest: 1700 * time.Millisecond,
		},
		{name: "queueing for the room of the large", senders: 100, declared: webhook.MaxBody, sent: 1<<20 + 1, turnedOut: true, longest: 5 * time.Second},
		{name: "stalling further in", senders: 40, declared: webhook.MaxBody, sent: 2<<20 + 1, turnedOut: true, longest: 7 * time.Second},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := webhook.New(secret, func(context.Context, desk.Delivery) (desk.Answer, error) {
					return desk.Answer{Status: desk.Accepted}, nil
				}, slog.New(slog.DiscardHandler))
				sent := strings.Repeat("x", test.sent)
				var oldest *httptest.ResponseRecorder
				for range test.senders {
					stalled, rest := io.Pipe()
					defer rest.Close()
					r, conn := signed(""), stalledConn{httptest.NewRecorder(), rest}
					r.ContentLength, r.Body = int64(test.declared), io.NopCloser(io.MultiReader(strings.NewReader(sent), stalled))
					oldest = cmp.Or(oldest, conn.ResponseRecorder)
					go h.ServeHTTP(conn, r)
					synctest.Wait()
				}
				start := time.Now()
				if code := serve(h, signed(strings.Repeat("x", 300<<10))).Code; code != 202 || time.Since(start) > 0 {
					t.Errorf("a small delivery got %d after %v", code, time.Since(start))
				}
				if code := serve(h, signed(strings.Repeat("x", 2<<20))).Code; code != 202 || time.Since(start) < test.shortest || time.Since(start) > test.longest {
					t.Errorf("a large delivery got %d after %v", code, time.Since(start))
				}
				synctest.Wait()
				if turnedOut := oldest.Code == http.StatusRequestTimeout; turnedOut != test.turnedOut {
					t.Errorf("the oldest sender was turned out: %t", turnedOut)
				}
			})
		})
	}
}

func TestLargeBodiesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inHand atomic.Int32
		h := webhook.New(secret, func(context.Context, desk.Delivery) (desk.Answer, error) {
			defer inHand.Add(-1)
			if n := inHand.Add(1); n > 2 {
				t.Errorf("%d of the largest bodies are in hand", n)
			}
			time.Sleep(2 * time.Second) // past the patience, which binds only those still arriving
			return desk.Answer{Status: desk.Accepted}, nil
		}, slog.New(slog.DiscardHandler))
		var senders sync.WaitGroup
		body := strings.Repeat("x", 25<<20)
		for range 5 {
			senders.Go(func() {
				if code := serve(h, ofUnknownLength(signed(body))).Code; code != 202 {
					t.Errorf("a large delivery got %d", code)
				}
			})
		}
		senders.Wait()
	})
}

func TestABodyWaitsEightSecondsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stored := make(chan struct{})
		defer close(stored)
		h := webhook.New(secret, func(context.Context, desk.Delivery) (desk.Answer, error) {
			<-stored
			return desk.Answer{Status: desk.Accepted}, nil
		}, slog.New(slog.DiscardHandler))
		body := strings.Repeat("x", 20<<20)
		for range 2 {
			go serve(h, signed(body))
			synctest.Wait()
		}
		start := time.Now()
		if code := serve(h, signed(body)).Code; code != 503 || time.Since(start) != 8*time.Second {
			t.Errorf("got %d after %v", code, time.Since(start))
		}
	})
}
