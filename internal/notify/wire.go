package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// A wire carries the requests of one delivery to a chat service. It ends with the
// delivery, and makes an [*Error] of every answer but a success. So no client above it
// follows a redirect, or tries again behind the outbox's back.
type wire struct {
	ctx  context.Context //nolint:containedctx // the library's requests have none of their own
	next http.RoundTripper
}

// RoundTrip makes one attempt.
func (w wire) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := cmp.Or(w.next, http.DefaultTransport).RoundTrip(req.WithContext(w.ctx))
	if err != nil {
		return nil, unanswered(err)
	}
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		return nil, refusal(resp)
	}
	return resp, nil
}

// Do is [wire.RoundTrip], under the name that the library asks for.
func (w wire) Do(req *http.Request) (*http.Response, error) { return w.RoundTrip(req) }

// An exchange is one request with a JSON body.
type exchange struct {
	method, url string
	// authorization is the header's value, or "" for none.
	authorization string
}

// send sends a body, if there is one, and decodes the answer, if one is wanted.
func (w wire) send(e exchange, body, answer any) error {
	var encoded []byte
	if body != nil {
		var err error
		// The library's payloads are tagged for the older rules.
		if encoded, err = json.Marshal(body, jsonv1.DefaultOptionsV1()); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(w.ctx, e.method, e.url, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.authorization != "" {
		req.Header.Set("Authorization", e.authorization)
	}
	resp, err := w.RoundTrip(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if answer == nil {
		return nil
	}
	return json.UnmarshalRead(io.LimitReader(resp.Body, MaxOutput), answer)
}

// post sends a body to a service that answers 200 even when it refuses.
func (w wire) post(url, authorization string, body any) error {
	var answer struct {
		OK bool `json:"ok"`
	}
	if err := w.send(exchange{http.MethodPost, url, authorization}, body, &answer); err != nil {
		return err
	}
	if !answer.OK {
		return errors.New("refused")
	}
	return nil
}
