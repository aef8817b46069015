package testkit

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
)

// Pipes is a network in memory with one listener. Unlike sockets, it lets
// testing/synctest move the clock while both ends wait.
type Pipes struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

// NewPipes returns a network that accepts connections until it is closed.
func NewPipes() *Pipes { return &Pipes{conns: make(chan net.Conn), closed: make(chan struct{})} }

// ClientOf serves a handler over [Pipes] until the test ends, and returns a client
// that reaches it at every address, http or https.
func ClientOf(t testing.TB, handler http.Handler) *http.Client {
	t.Helper()
	pipes, server := NewPipes(), &http.Server{Handler: handler} //nolint:gosec // only the test reaches it
	go func() { _ = server.Serve(pipes) }()
	t.Cleanup(func() { _ = server.Close() })
	dial := func(context.Context, string, string) (net.Conn, error) { return pipes.Dial(), nil }
	return &http.Client{Transport: &http.Transport{DialContext: dial, DialTLSContext: dial}}
}

// Dial returns a connection once it is accepted.
func (p *Pipes) Dial() net.Conn {
	near, far := net.Pipe()
	p.conns <- far
	return near
}

// Accept implements [net.Listener].
func (p *Pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// Close implements [net.Listener].
func (p *Pipes) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

// Addr implements [net.Listener].
func (*Pipes) Addr() net.Addr { return &net.UnixAddr{} }
