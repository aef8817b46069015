package webhook

import (
	"container/list"
	"context"
	"sync"
	"time"
)

const (
	// roomWait leaves time to answer before GitHub hangs up.
	roomWait = 8 * time.Second
	// recheck is how often a guest who waits looks for others who are overdue.
	recheck = 50 * time.Millisecond
)

// A room bounds the memory of the bodies in hand. Each must be held whole until
// its signature is known, so anyone can take up space, though only as their
// bytes come. When it runs out, bodies that are still arriving are turned out,
// oldest first: a real delivery comes at once, and only a flood can displace it.
type room struct {
	size int
	// reserve is kept for the oldest body that is arriving, so that bodies which
	// wait for each other's space cannot all be stuck.
	reserve int
	// patience returns how long a guest has to fill n bytes before it can be
	// turned out. Where it is nil, any guest can be, at any time.
	patience func(n int) time.Duration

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
	safeUntil time.Time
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
		case <-time.After(recheck):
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
	if r.fits(g, r.used+n) {
		r.used, g.held = r.used+n, g.held+n
		if g.place == nil {
			g.place = r.arriving.PushBack(g)
		}
		if r.patience != nil {
			g.safeUntil = time.Now().Add(r.patience(n))
		}
		return nil, true
	}
	if r.patience != nil {
		g.safeUntil = time.Now().Add(roomWait) // the wait is not its fault
	}
	r.clear(g, n)
	if r.freed == nil {
		r.freed = make(chan struct{})
	}
	return r.freed, false
}

// fits reports whether g may bring the bytes in use to total.
func (r *room) fits(g *guest, total int) bool {
	oldest := g
	if front := r.arriving.Front(); front != nil {
		oldest, _ = front.Value.(*guest)
	}
	return total <= r.size && (g == oldest || total-oldest.held <= r.size-r.reserve)
}

// clear turns out overdue guests until g will have n bytes once they have left.
func (r *room) clear(g *guest, n int) {
	now := time.Now()
	for place := r.arriving.Front(); place != nil && !r.fits(g, r.used-r.leaving+n); {
		other, _ := place.Value.(*guest)
		if place = place.Next(); !now.Before(other.safeUntil) {
			other.unlist()
			other.turnedOut, r.leaving = true, r.leaving+other.held
			other.turnOut()
		}
	}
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
