package cli

import (
	"math"
	"runtime"
	"runtime/debug"
)

// historyHeap is the memory that a pass over history may fill before its first
// garbage collection. Most histories need less.
const historyHeap = 384 << 20

// postponeCollection holds garbage collection back until the process uses some
// bytes, and then leaves it as it was. That spares a short run the many cycles
// of a growing heap, and costs a long one no memory. It does nothing under a
// GOMEMLIMIT or with GOGC=off.
func postponeCollection(bytes int64) {
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		return
	}
	percent := debug.SetGCPercent(-1)
	if percent < 0 {
		return
	}
	debug.SetMemoryLimit(bytes)
	// The first collection finds this object unreachable.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, percent)
}
