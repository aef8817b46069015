package gitstore

import (
	"fmt"
	"sync/atomic"
)

// Work is counted in bytes copied. These are the rough prices of other steps.
const (
	inflateWork = 8   // a byte inflated or hashed
	chunkWork   = 8   // a chunk of a fingerprint compared
	entryWork   = 512 // an entry of a tree or a pack visited
)

// A budget bounds the work of a whole pass. Without it a few kilobytes of
// objects, each within its own limits and used over and over, could take days.
// Real histories take some tens of times the size of their packs.
type budget struct {
	limit int64
	spent atomic.Int64
}

func (r *Repo) newBudget() *budget { return &budget{limit: 16<<30 + 1000*r.packedBytes} }

// charge pays for what a reader has done since its last charge.
func (b *budget) charge(r *Reader) error {
	spent := b.spent.Add(r.work)
	if r.work = 0; spent > b.limit {
		return fmt.Errorf("%w: the history unpacks to more than %d GiB", ErrLimit, b.limit>>30)
	}
	return nil
}
