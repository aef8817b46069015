package webhook

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"time"
)

// MaxBody is the largest body that is read. GitHub sends none larger.
const MaxBody = 25 << 20

const (
	// firstBuffer holds most deliveries, and is all that a silent sender takes up.
	firstBuffer = 16 << 10
	// smallBody holds every issue, comment and review, at GitHub's limits on their text.
	smallBody = 1 << 20
	smallRoom = 64 << 20
	// largeRoom takes two of the largest bodies, each with the byte that finds its end.
	largeRoom = 2 * (MaxBody + 1)
	// While others wait, a large body must come at largePace bytes a second,
	// with largeSlack to spare.
	largePace  = 8 << 20
	largeSlack = time.Second / 2
)

// A lobby reads bodies into memory, since none may touch the disk. One that
// proves large moves to a room of its own, so the small never wait for it.
type lobby struct{ small, large *room }

func newLobby() lobby {
	patience := func(n int) time.Duration { return largeSlack + time.Duration(n)*time.Second/largePace }
	return lobby{
		small: &room{size: smallRoom},
		large: &room{size: largeRoom, reserve: MaxBody + 1, patience: patience},
	}
}

// read returns a request's body, or a refusal. Either way, the caller must call
// release when it has finished with the body and all that it made of it.
func (l lobby) read(w http.ResponseWriter, r *http.Request) (body []byte, release func(), refusal *reply) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	turnOut := func() {
		cancel()
		_ = http.NewResponseController(w).SetReadDeadline(time.Now()) // fails only on a closed connection
	}
	small, large := &guest{room: l.small, turnOut: turnOut}, &guest{room: l.large, turnOut: turnOut}
	release = func() { small.leave(); large.leave() }

	most := MaxBody + 1
	if r.ContentLength >= 0 {
		most = int(r.ContentLength) + 1
	}
	source := http.MaxBytesReader(w, r.Body, int64(most-1))
	var err error
	for err == nil {
		if len(body) == cap(body) {
			g, size := small, min(max(2*len(body), firstBuffer), most)
			if size > smallBody {
				g = large
			}
			if !g.take(ctx, size-g.held) {
				return nil, release, tooBusy()
			}
			body = append(make([]byte, 0, size), body...)
			if g == large {
				small.leave()
			}
		}
		var n int
		n, err = source.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
	}
	small.arrive()
	large.arrive()
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		return nil, release, tooLarge()
	case ctx.Err() != nil && r.Context().Err() == nil, errors.Is(err, os.ErrDeadlineExceeded):
		return nil, release, refuse(http.StatusRequestTimeout, "the body came too slowly")
	case !errors.Is(err, io.EOF):
		return nil, release, refuse(http.StatusBadRequest, "the body was cut short")
	}
	return body, release, nil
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
