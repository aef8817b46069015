package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"time"

	"docket/internal/remote"
)

// The headers of a webhook delivery.
const (
	SignatureHeader = "X-Docket-Signature-256"
	EventHeader     = "X-Docket-Event"
	DeliveryHeader  = "X-Docket-Delivery"
)

// MaxOutput bounds what is kept of a webhook's answer or a program's output.
const MaxOutput = 1 << 20

// A Webhook is an address that takes JSON by POST.
type Webhook struct {
	// URL is https, or http on loopback. Redirects are not followed.
	URL string
	// Secret, if set, signs each body; see [Sign].
	Secret string
	// Header holds further headers, such as Authorization.
	Header http.Header
	// HTTP may be nil.
	HTTP *http.Client
	// Timeout bounds one delivery. Zero means 30 seconds.
	Timeout time.Duration
}

// A Delivery is one call of a webhook.
type Delivery struct {
	// Event names the kind of body.
	Event string
	// Key stays the same when a delivery is repeated, so that the receiver can
	// drop the repeat. It travels as [DeliveryID].
	Key  string
	Body []byte
}

// Sign returns "sha256=" and the hex HMAC of a body, as GitHub signs its own.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

// DeliveryID returns the name under which a key travels. It is safe in a header
// and in a file's name, and gives nothing of the key away.
func DeliveryID(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

// Check refuses an address that [Webhook.Post] would refuse.
func (w Webhook) Check() error {
	if u, err := url.Parse(w.URL); err != nil || !remote.IsSecure(u) {
		return errors.New("the webhook's address must start with https://, or with http:// on this machine")
	}
	return nil
}

// Post makes one attempt, and returns the first [MaxOutput] bytes of a 2xx
// answer. Any error is an [*Error].
func (w Webhook) Post(ctx context.Context, d Delivery) ([]byte, error) {
	if err := w.Check(); err != nil {
		return nil, &Error{Err: err, Permanent: true}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(w.Timeout, defaultTimeout))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(d.Body))
	if err != nil {
		return nil, unanswered(err)
	}
	maps.Copy(req.Header, w.Header)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "docket")
	req.Header.Set(EventHeader, d.Event)
	req.Header.Set(DeliveryHeader, DeliveryID(d.Key))
	if w.Secret != "" {
		req.Header.Set(SignatureHeader, Sign(w.Secret, d.Body))
	}

	resp, err := remote.WithoutRedirects(w.HTTP).Do(req)
	if err != nil {
		return nil, unanswered(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return nil, refusal(resp)
	}
	answer, err := io.ReadAll(io.LimitReader(resp.Body, MaxOutput))
	if err != nil {
		return nil, unanswered(err)
	}
	return answer, nil
}

// unanswered explains a failed connection in words of our own, since those of
// package net name the address.
func unanswered(err error) *Error {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return &Error{Err: errors.New("cannot connect: check the address and the network")}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &Error{Err: errors.New("no answer in time"), MaybeDelivered: true}
	}
	return &Error{Err: errors.New("the connection failed: check the address and its certificate"), MaybeDelivered: true}
}

// refusal leaves out the answer's body, which may echo the address.
func refusal(resp *http.Response) *Error {
	status := resp.StatusCode
	wait, _ := remote.RetryAfter(resp.Header)
	return &Error{
		Err:            fmt.Errorf("answered %d %s", status, http.StatusText(status)),
		MaybeDelivered: status >= http.StatusInternalServerError,
		RetryAfter:     wait,
	}
}
