package gitstore

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers bounds the memory of the caches on a machine with many cores.
const maxWorkers = 6

// workersFor takes zero for as many as suit the machine.
func workersFor(asked int) int {
	if asked > 0 {
		return asked
	}
	return min(runtime.GOMAXPROCS(0), maxWorkers)
}

// forEach does the tasks from 0 to count on goroutines
// that each call newWorker once. Tasks start in order and none is abandoned, so
// the error is that of the first task to fail, however many workers there are.
func forEach(ctx context.Context, count, workers int, newWorker func() func(task int) error) error {
	var (
		next   atomic.Int64
		failed atomic.Bool
		group  sync.WaitGroup
	)
	errs := make([]error, count)
	for range min(workersFor(workers), count) {
		work := newWorker()
		group.Go(func() {
			for !failed.Load() && ctx.Err() == nil {
				task := int(next.Add(1) - 1)
				if task >= count {
					return
				}
				if errs[task] = work(task); errs[task] != nil {
					failed.Store(true)
				}
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
