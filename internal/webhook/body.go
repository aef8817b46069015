package webhook

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"time"
)

// MaxBody is the largest body that is read. GitHub sends none larger.
const MaxBody = 25 << 20

const (
	// Nearly every delivery is small. A large one takes a second seat once it has
	// proved to be large, so those who only claim to be keep nobody out.
	smallBody  = 128 << 10
	smallSeats = 512
	largeSeats = 2
	// seatWait leaves time to answer before GitHub hangs up.
	seatWait = 8 * time.Second
)

// A room bounds the memory of the bodies in hand. Each must be held whole until
// its signature is known, and none may touch the disk.
type room struct{ small, large chan struct{} }

func newRoom() room {
	return room{small: make(chan struct{}, smallSeats), large: make(chan struct{}, largeSeats)}
}

// read returns a request's body, or a refusal. Either way, the caller must call
// release when it has finished with the body and all that it made of it.
func (m room) read(w http.ResponseWriter, r *http.Request) (body []byte, release func(), refusal *reply) {
	if !takeSeat(r.Context(), m.small) {
		return nil, func() {}, tooBusy()
	}
	release = func() { <-m.small }
	limited := http.MaxBytesReader(w, r.Body, MaxBody)
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), smallBody)+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(limited, smallBody))
	if err == nil && buffer.Len() == smallBody {
		if !takeSeat(r.Context(), m.large) {
			return nil, release, tooBusy()
		}
		release = func() { <-m.large; <-m.small }
		size := r.ContentLength
		if size < 0 {
			size = MaxBody // doubling up to it would take more
		}
		buffer.Grow(int(size) - buffer.Len() + bytes.MinRead)
		_, err = buffer.ReadFrom(limited)
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, release, tooLarge()
	}
	if err != nil {
		return nil, release, refuse(http.StatusBadRequest, "the body was cut short")
	}
	return buffer.Bytes(), release, nil
}

func takeSeat(ctx context.Context, seats chan<- struct{}) bool {
	select {
	case seats <- struct{}{}:
		return true
	case <-ctx.Done():
	case <-time.After(seatWait):
	}
	return false
}

func tooLarge() *reply { return refuse(http.StatusRequestEntityTooLarge, "the body is over 25 MiB") }

func tooBusy() *reply { return refuse(http.StatusServiceUnavailable, "too many deliveries at once") }

// payloadOf returns the JSON in a body. A form, which is GitHub's default, has
// it in a field.
func payloadOf(header http.Header, body []byte) ([]byte, *reply) {
	if media, _, _ := mime.ParseMediaType(header.Get("Content-Type")); media != "application/x-www-form-urlencoded" {
		return body, nil
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("payload") {
		return nil, refuse(http.StatusBadRequest, "the form has no payload field; send plain JSON as application/json")
	}
	// The body has done its work, and is longer than what was decoded from it.
	return append(body[:0], form.Get("payload")...), nil
}
