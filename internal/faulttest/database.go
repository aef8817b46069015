package faulttest

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
)

// A Database is a PostgreSQL that a drill may break. Both faults last while
// meanwhile runs, and are over when they return.
type Database interface {
	URL() string
	Restart(ctx context.Context, meanwhile func()) error
	Fill(ctx context.Context, meanwhile func()) error
}

// A Proxy stands before a database that others use too. Both of its faults cut
// the connections that pass through it, which is what a client sees of either.
type Proxy struct {
	url      string
	listener net.Listener
	relays   sync.WaitGroup

	mu sync.Mutex
	// up ends when the connections are cut.
	up  context.Context //nolint:containedctx // the life of the connections
	cut context.CancelFunc
}

// NewProxy listens on loopback. The caller must close the proxy.
func NewProxy(ctx context.Context, database string) (*Proxy, error) {
	config, err := pgconn.ParseConfig(database)
	if err != nil {
		return nil, err
	}
	location, err := url.Parse(database)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	query := location.Query()
	query.Del("host")
	query.Del("port")
	location.Host, location.RawQuery = listener.Addr().String(), query.Encode()

	p := &Proxy{url: location.String(), listener: listener}
	p.connect(ctx)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	p.relays.Go(func() { p.accept(network, address) })
	return p, nil
}

func (p *Proxy) connect(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.up, p.cut = context.WithCancel(context.WithoutCancel(ctx))
}

func (p *Proxy) accept(network, address string) {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		up := p.up
		p.mu.Unlock()
		p.relays.Go(func() { relay(up, client, network, address) })
	}
}

func relay(ctx context.Context, client net.Conn, network, address string) {
	defer client.Close()
	database, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return
	}
	defer database.Close()
	ctx, end := context.WithCancel(ctx)
	defer end()
	for from, to := range map[net.Conn]net.Conn{client: database, database: client} {
		go func() {
			defer end()
			_, _ = io.Copy(to, from) // either side may hang up
		}()
	}
	<-ctx.Done()
}

// URL implements [Database].
func (p *Proxy) URL() string { return p.url }

// Restart implements [Database].
func (p *Proxy) Restart(ctx context.Context, meanwhile func()) error {
	p.cut()
	meanwhile()
	p.connect(ctx)
	return nil
}

// Fill implements [Database].
func (p *Proxy) Fill(ctx context.Context, meanwhile func()) error { return p.Restart(ctx, meanwhile) }

// Close cuts every connection for good.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.cut()
	p.relays.Wait()
}
