package web

import (
	"context"
	"sync"
	"time"

	"docket/internal/gitstore"
	"docket/internal/redact"
)

const (
	// patience is how long a page waits for a study before it says "not yet".
	patience     = 20 * time.Millisecond
	studyTimeout = 10 * time.Minute
	resultLife   = time.Hour
	failureLife  = time.Minute
)

// A study is slow work on the repository. It runs in the background, once for
// each commit that is asked about, and outlives the request that began it.
type study[T any] struct {
	mu     sync.Mutex
	latest *attempt[T]
}

type attempt[T any] struct {
	head   gitstore.ID
	cancel context.CancelFunc
	done   chan struct{}
	// These are set before done is closed.
	result  result[T]
	expires time.Time
}

// A result is what a page shows of a study. With neither field set, it is still running.
type result[T any] struct {
	Value *T
	Error string
}

// Pending reports whether the page should be asked for again.
func (r result[T]) Pending() bool { return r.Value == nil && r.Error == "" }

// at returns the study of a commit, as far as it has come.
func (s *study[T]) at(ctx context.Context, head gitstore.ID, work func(context.Context) (*T, error)) result[T] {
	a := s.begin(ctx, head, work)
	select {
	case <-a.done:
		return a.result
	case <-time.After(patience):
		return result[T]{}
	}
}

// spent reports whether an attempt ended so long ago that what it read besides
// the commit, such as a parent or the advisories, may have changed.
func (a *attempt[T]) spent() bool {
	select {
	case <-a.done:
		return time.Now().After(a.expires)
	default:
		return false
	}
}

func (s *study[T]) begin(ctx context.Context, head gitstore.ID, work func(context.Context) (*T, error)) *attempt[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil && s.latest.head == head && !s.latest.spent() {
		return s.latest
	}
	if s.latest != nil {
		s.latest.cancel()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), studyTimeout)
	a := &attempt[T]{head: head, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(a.done)
		defer cancel()
		value, err := work(ctx)
		a.result, a.expires = result[T]{Value: value}, time.Now().Add(resultLife)
		if err != nil {
			a.result, a.expires = result[T]{Error: redact.Secrets(err.Error())}, time.Now().Add(failureLife)
		}
	}()
	s.latest = a
	return a
}
