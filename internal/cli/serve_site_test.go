package cli

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/testkit"
)

func TestASiteHangsUpOnAStalledRequest(t *testing.T) {
	const started = "POST / HTTP/1.1\r\nHost: desk.test\r\nContent-Length: 9\r\n"
	for _, tt := range []struct {
		name, sent string
		stopping   bool
		want       time.Duration
	}{
		{"in its headers", started, false, 10 * time.Second},
		{"in its body", started + "\r\n{", false, 30 * time.Second},
		{"when told to stop", started + "\r\n{", true, 5 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, pipes := newSite("desk", ""), testkit.NewPipes()
			s.listener = pipes
			s.mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
			ctx, stop := context.WithCancel(t.Context())
			served := make(chan error)
			go func() { served <- s.serve(ctx, slog.New(slog.DiscardHandler)) }()

			conn, began := pipes.Dial(), time.Now()
			_, _ = io.WriteString(conn, tt.sent)
			if synctest.Wait(); tt.stopping {
				stop()
			}
			_, _ = io.Copy(io.Discard, conn)
			if waited := time.Since(began); waited != tt.want {
				t.Errorf("%s: hung up after %v, want %v", tt.name, waited, tt.want)
			}
			stop()
			if err := <-served; err != nil {
				t.Error(err)
			}
		})
	}
}
