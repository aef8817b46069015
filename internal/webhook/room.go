package webhook

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// roomWait leaves time to answer before GitHub hangs up.
const roomWait = 8 * time.Second

// A room bounds the memory of the bodies in hand. Each must be held whole until
// its signature is known, so anyone can take up space. When it runs out, the
// bodies that have been arriving for longest are turned out: a real delivery
// comes at once, and only a flood can displace it.
type room struct {
	size int
	// grace is how long a body may be arriving before it can be turned out.
	grace time.Duration

	mu sync.Mutex
	// used counts all bytes held, and leaving those of guests who were turned out.
	used, leaving int
	arriving      list.List     // of *guest, oldest first
	freed         chan struct{} // closed when bytes are given back; nil while nobody waits
}

// A guest is one body's share of a room, whose mutex guards its fields.
type guest struct {
	room *room
	// turnOut ends the reading of the body, and the context given to take.
	turnOut   func()
	turnedOut bool
	held      int
	since     time.Time
	place     *list.Element // nil unless the body is arriving
}

// take waits for n more bytes, and reports whether it got them.
func (g *guest) take(ctx context.Context, n int) bool {
	var timeout <-chan time.Time
	for ctx.Err() == nil {
		freed, ok := g.tryTake(n)
		if ok {
			return true
		}
		if timeout == nil {
			timeout = time.After(roomWait)
		}
		select {
		case <-freed:
		case <-time.After(time.Second): // another's grace may have ended
		case <-ctx.Done():
		case <-timeout:
			return false
		}
	}
	return false
}

// tryTake takes n bytes, or starts to clear them and returns what to wait on.
func (g *guest) tryTake(n int) (freed <-chan struct{}, ok bool) {
	r := g.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if g.turnedOut {
		return nil, false
	}
	if r.used+n <= r.size {
		r.used, g.held = r.used+n, g.held+n
		if g.place == nil {
			g.since, g.place = time.Now(), r.arriving.PushBack(g)
		}
		return nil, true
	}
	for r.used-r.leaving+n > r.size && r.arriving.Len() > 0 {
		oldest, _ := r.arriving.Front().Value.(*guest)
		if time.Since(oldest.since) < r.grace {
			break
		}
		oldest.unlist()
		oldest.turnedOut, r.leaving = true, r.leaving+oldest.held
		oldest.turnOut()
	}
	if r.freed == nil {
		r.freed = make(chan struct{})
	}
	return r.freed, false
}

// arrive marks the body as whole. From then on it keeps its bytes until it leaves.
func (g *guest) arrive() {
	g.room.mu.Lock()
	defer g.room.mu.Unlock()
	g.unlist()
}

// leave gives back all that the guest holds.
func (g *guest) leave() {
	r := g.room
	r.mu.Lock()
	defer r.mu.Unlock()
	g.unlist()
	if g.turnedOut {
		r.leaving -= g.held
	}
	if g.held > 0 && r.freed != nil {
		close(r.freed)
		r.freed = nil
	}
	r.used, g.held = r.used-g.held, 0
}

func (g *guest) unlist() {
	if g.place != nil {
		g.room.arriving.Remove(g.place)
		g.place = nil
	}
}
