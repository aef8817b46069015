// Package worker does the desk's tasks in the background, on River.
//
// The ledger, and not the queue, says what is due. Every process looks at it
// each second and enqueues what it finds; River drops the repeats, hands each
// job to one process, contains panics and drains on shutdown. A job can still
// run twice, or be lost with its process, and neither matters: the desk does a
// task under a lock that dies with its holder, and only if it is still due.
package worker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"docket/internal/desk"
	"docket/internal/ledger"
)

const (
	// lookEvery is how often the ledger is asked what is due.
	lookEvery = time.Second
	// abandonedAfter is how long a job that seems to be running keeps the same
	// task from being enqueued again.
	abandonedAfter = 3 * time.Second
	// A task that fails stays due, and rests so that it does not spin. The rest
	// doubles with each failure in a row, so a short outage costs little more
	// than its own length.
	firstRest, longestRest = time.Second, 15 * time.Second
	// taskTimeout ends a task that hangs. Tasks keep what they have done.
	taskTimeout = time.Hour
	// grace is how long running tasks may go on after a request to stop.
	grace = 5 * time.Second
)

// A Worker is one process's share of the background work.
type Worker struct {
	desk   *desk.Desk
	log    *slog.Logger
	queue  *ledger.Queue
	client *river.Client[*sql.Tx]
	nudged chan struct{}

	mu sync.Mutex
	// busy holds the tasks that this process is doing or waits to do, and resting
	// those that it leaves alone until some time.
	busy    map[desk.Task]bool
	resting map[desk.Task]rest
}

// A rest is the pause after a task's last failure.
type rest struct {
	until  time.Time
	length time.Duration
}

// next returns the rest after a further failure. One that comes long after the
// last starts anew.
func (r rest) next(now time.Time) rest {
	length := min(2*r.length, longestRest)
	if now.Sub(r.until) > longestRest {
		length = firstRest
	}
	return rest{now.Add(length), length}
}

// taskArgs is the one kind of job.
type taskArgs struct {
	Task desk.Task `json:"task"`
}

func (taskArgs) Kind() string { return "task" }

// InsertOpts allows one attempt, since a task that fails is found due again.
func (taskArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{MaxAttempts: 1, UniqueOpts: river.UniqueOpts{
		ByArgs: true, ByPeriod: abandonedAfter,
		ByState: []rivertype.JobState{
			rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
		},
	}}
}

// Open prepares a worker and its queue. The desk must outlive it.
func Open(ctx context.Context, d *desk.Desk, log *slog.Logger) (*Worker, error) {
	queue, err := d.OpenQueue(ctx)
	if err != nil {
		return nil, err
	}
	w := &Worker{
		desk: d, log: log, queue: queue, nudged: make(chan struct{}, 1),
		busy: map[desk.Task]bool{}, resting: map[desk.Task]rest{},
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(w.work))
	w.client, err = river.NewClient(queue.Driver, &river.Config{
		Workers: workers,
		// With a slot to spare, no slow task holds up another.
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: len(d.Tasks()) + 1}},
		Logger:            slog.New(warningsOnly{log.Handler()}),
		FetchCooldown:     20 * time.Millisecond,
		FetchPollInterval: 200 * time.Millisecond,
		// Listening on SQLite is a query every 50 ms.
		PollOnly:                    true,
		JobTimeout:                  taskTimeout,
		RescueStuckJobsAfter:        taskTimeout + time.Minute,
		SoftStopTimeout:             grace,
		CompletedJobRetentionPeriod: 10 * time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		ReindexerSchedule:           river.NeverSchedule(),
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("set up the job queue: %w", err), queue.Close())
	}
	return w, nil
}

// Close releases the queue, once [Worker.Run] has returned.
func (w *Worker) Close() error { return w.queue.Close() }

// Nudge says that something may have become due. It never waits.
func (w *Worker) Nudge() {
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}

// Run does the tasks as they come due. When ctx ends, it gives those that are
// running a few seconds, cancels them, and returns nil.
func (w *Worker) Run(ctx context.Context) error {
	if err := w.client.Start(ctx); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	defer func() { <-w.client.Stopped() }()
	for {
		for _, task := range w.desk.Tasks() {
			if err := w.enqueueIfDue(ctx, task); err != nil && ctx.Err() == nil {
				w.log.Error("task failed", "task", task, "error", err)
				w.rest(task)
			}
		}
		// However often it is nudged, a worker looks only so many times a second.
		if !pause(ctx, lookEvery/10, nil) || !pause(ctx, lookEvery, w.nudged) {
			return nil
		}
	}
}

// pause waits for a time or a signal, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration, signal <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-signal:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

func (w *Worker) enqueueIfDue(ctx context.Context, task desk.Task) error {
	w.mu.Lock()
	skip := w.busy[task] || time.Now().Before(w.resting[task].until)
	w.mu.Unlock()
	if skip {
		return nil
	}
	if due, err := w.desk.Due(ctx, task); err != nil || !due {
		return err
	}
	_, err := w.client.Insert(ctx, taskArgs{task}, nil)
	return err
}

// work does a task. If another process is at it, work waits for the lock, and so
// takes over at once should that process die.
func (w *Worker) work(ctx context.Context, job *river.Job[taskArgs]) error {
	task := job.Args.Task
	if !w.begin(task) {
		return nil
	}
	// A panic leaves the task resting too.
	done := false
	defer func() { w.end(task, done) }()

	summary, err := w.desk.Perform(ctx, task)
	logSummary(w.log.With("task", task), summary)
	switch {
	case err == nil:
		done = true
	case errors.Is(ctx.Err(), context.Canceled):
		w.log.Info("task interrupted", "task", task)
	default:
		w.log.Error("task failed", "task", task, "error", err)
	}
	return nil
}

func (w *Worker) begin(task desk.Task) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	wasBusy := w.busy[task]
	w.busy[task] = true
	return !wasBusy
}

// end looks again at once, since one task often makes another due.
func (w *Worker) end(task desk.Task, done bool) {
	if !done {
		w.rest(task)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy[task] = false
	if done {
		delete(w.resting, task)
	}
	w.Nudge()
}

func (w *Worker) rest(task desk.Task) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resting[task] = w.resting[task].next(time.Now())
}
