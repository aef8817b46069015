package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"docket/internal/webhook"
)

// drainTimeout is how long requests may go on after a request to stop.
const drainTimeout = 5 * time.Second

// A site is one address of "docket serve", with what is served there.
type site struct {
	name, address string
	mux           *http.ServeMux
	listener      net.Listener
}

func newSite(name, address string) *site {
	return &site{name: name, address: address, mux: http.NewServeMux()}
}

func (s *site) listen(ctx context.Context) (err error) {
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", s.address); err != nil {
		return fmt.Errorf("%w\n--listen and --webhook-listen choose other addresses", err)
	}
	return nil
}

// serve answers requests until ctx ends, and then those that have begun.
func (s *site) serve(ctx context.Context, log *slog.Logger) error {
	server := &http.Server{
		// No request is larger than a delivery. A handler may allow less.
		Handler:           http.MaxBytesHandler(s.mux, webhook.MaxBody),
		MaxHeaderBytes:    32 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	log.Info("listening", "site", s.name, "url", "http://"+s.listener.Addr().String())

	select {
	case err := <-failed:
		return fmt.Errorf("serve %s: %w", s.address, err)
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		log.Warn("cutting off unfinished requests", "site", s.name)
	}
	return server.Close()
}
