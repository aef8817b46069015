package gitstore

import "math/bits"

const (
	// A small cache is as fast as a large one as long as it holds a chain of
	// deltas, so it grows past its usual size only for a few large objects.
	usualCacheSize = 6 << 20
	maxCacheSize   = 80 << 20
	chainLength    = 64

	maxSpareSize  = 32 << 20
	entryOverhead = 128
)

// An object is the contents of a git object, and its links in a cache.
type object struct {
	kind kind
	data []byte

	place        place
	lentIn       uint64 // the round in which a caller last received data
	newer, older *object
}

// A cache keeps the packed objects that were used last, since they are the
// likely bases of the next. It reuses the buffers of those that it drops: a
// pass over history builds gigabytes of objects, and clearing and collecting
// that much memory would cost more than the reading.
type cache struct {
	objects map[uint64]*object
	ring    object // older is the newest object and newer the oldest
	size    int
	round   uint64

	spare     map[int][][]byte // by capacity
	spareSize int
}

func newCache() *cache {
	c := &cache{objects: map[uint64]*object{}, spare: map[int][][]byte{}, round: 1}
	c.ring.newer, c.ring.older = &c.ring, &c.ring
	return c
}

// lend returns an object's data, which stays intact until the next reclaim.
func (c *cache) lend(o *object) []byte {
	o.lentIn = c.round
	return o.data
}

// reclaim declares that no data lent so far is still in use.
func (c *cache) reclaim() { c.round++ }

func (c *cache) get(at place) *object {
	o := c.objects[at.key()]
	if o == nil || o.place != at {
		return nil
	}
	o.unlink()
	c.link(o)
	return o
}

// put adds an object. It may overwrite any that the cache returned before,
// though not data that is lent.
func (c *cache) put(at place, k kind, data []byte) *object {
	var o *object
	c.size += cap(data) + entryOverhead
	for c.size > usualCacheSize && len(c.objects) > chainLength || c.size > maxCacheSize && len(c.objects) > 0 {
		oldest := c.ring.newer
		oldest.unlink()
		delete(c.objects, oldest.place.key())
		c.size -= cap(oldest.data) + entryOverhead
		if oldest.lentIn != c.round {
			c.free(oldest.data)
		}
		o = oldest
	}
	if o == nil {
		o = new(object)
	}
	*o = object{kind: k, data: data, place: at}
	c.objects[at.key()] = o
	c.link(o)
	return o
}

func (c *cache) link(o *object) {
	o.newer, o.older = &c.ring, c.ring.older
	o.newer.older, o.older.newer = o, o
}

func (o *object) unlink() { o.newer.older, o.older.newer = o.older, o.newer }

// alloc returns a buffer of arbitrary contents. It takes a spare one of up to
// twice the size before it makes one.
func (c *cache) alloc(size int) []byte {
	fitting := capacityAbove(size)
	for capacity := fitting; capacity <= 2*fitting; capacity = capacityAbove(capacity) {
		if spare := c.spare[capacity]; len(spare) > 0 {
			last := len(spare) - 1
			buffer := spare[last]
			spare[last], c.spare[capacity] = nil, spare[:last]
			c.spareSize -= capacity
			return buffer[:size]
		}
	}
	return make([]byte, size, fitting)
}

// capacityAbove rounds a size up. Capacities come in four steps for each
// doubling, so that one version of a file fits where another was.
func capacityAbove(size int) int {
	step := 1 << max(bits.Len(uint(size))-3, 6)
	return (size/step + 1) * step
}

func (c *cache) free(buffer []byte) {
	if c.spareSize > maxSpareSize {
		clear(c.spare)
		c.spareSize = 0
	}
	c.spareSize += cap(buffer)
	c.spare[cap(buffer)] = append(c.spare[cap(buffer)], buffer)
}
