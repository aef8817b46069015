package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

// A Task names work that a server does whenever it is due. What is due follows
// from the ledger alone, so servers that share one agree, and a killed one
// leaves its tasks due for the others.
type Task string

// The tasks that have no job of the same name, and the job that a missed
// delivery calls for.
const (
	taskWake       Task = "wake"
	taskDeliveries Task = "deliveries"
	taskAssess     Task = "assess"
	taskSend       Task = "outbox"
	taskPrune      Task = "prune"
	taskPoll       Task = "intake"
)

const (
	// retryAfter is the longest that a scheduled task waits after a failure.
	retryAfter = 10 * time.Minute
	// catchUpAfter is the least time between two runs of a job, however often it
	// is asked for. It keeps a flood of deliveries from becoming one of polls.
	catchUpAfter = 10 * time.Second
)

// A chore is the definition of a task.
type chore struct {
	task Task
	// due writes nothing and is cheap: a server asks every second.
	due func(context.Context) (bool, error)
	run func(context.Context, *pass) error
}

func (d *Desk) chores() []chore {
	chores := []chore{
		{taskDeliveries, d.arrivalsWait, d.takeArrivals},
		{taskWake, d.casesDue, d.wakeCases},
		{taskSend, d.effectsDue, d.sendPatiently},
		d.scheduled(job{name: string(taskAssess), every: 24 * time.Hour, run: d.assessArrivals}, 0),
		d.scheduled(job{name: string(taskPrune), every: 6 * time.Hour, run: d.pruneDeliveries}, 0),
	}
	for _, job := range d.jobs() {
		chores = append(chores, d.scheduled(job, catchUpAfter))
	}
	return chores
}

// Tasks lists every task.
func (d *Desk) Tasks() []Task {
	var tasks []Task
	for _, c := range d.chores() {
		tasks = append(tasks, c.task)
	}
	return tasks
}

// Due reports whether a task has work to do. It writes nothing.
func (d *Desk) Due(ctx context.Context, task Task) (bool, error) {
	c, err := d.chore(task)
	if err != nil {
		return false, err
	}
	return c.due(ctx)
}

// Perform waits until no other process is at a task, and does it if it is still
// due. The summary holds the readings and the effects tried, also beside an error.
func (d *Desk) Perform(ctx context.Context, task Task) (*Summary, error) {
	p := &pass{summary: &Summary{}}
	c, err := d.chore(task)
	if err != nil {
		return p.summary, err
	}
	return p.summary, d.runJob(ctx, job{name: string(task), run: func(ctx context.Context, p *pass) error {
		if due, err := c.due(ctx); err != nil || !due {
			return err
		}
		return c.run(ctx, p)
	}}, p)
}

func (d *Desk) chore(task Task) (chore, error) {
	chores := d.chores()
	i := slices.IndexFunc(chores, func(c chore) bool { return c.task == task })
	if i < 0 {
		return chore{}, fmt.Errorf("no task is named %q", task)
	}
	return chores[i], nil
}

// OpenQueue opens the queue through which servers share the tasks.
func (d *Desk) OpenQueue(ctx context.Context) (*ledger.Queue, error) { return d.ledger.OpenQueue(ctx) }

// Ping fails if the ledger cannot be read.
func (d *Desk) Ping(ctx context.Context) error {
	_, err := d.ledger.Tally(ctx, false)
	return err
}

// A schedule is when a job last ran under a server, and so when it is next due.
type schedule struct {
	Ended  time.Time `json:"ended,omitzero"`
	Failed bool      `json:"failed,omitzero"`
	// Asked counts the requests for an early run, and Answered those that came
	// before the last run began.
	Asked    int64 `json:"asked,omitzero"`
	Answered int64 `json:"answered,omitzero"`
}

const schedules ledger.Topic[schedule] = "schedule"

func (s schedule) due(now time.Time, every, atLeast time.Duration) bool {
	if s.Ended.Sub(now) > time.Hour {
		return true // a clock that was far ahead must not stop the job
	}
	if s.Failed {
		every = min(every, retryAfter)
	}
	if s.Asked > s.Answered {
		every = min(every, atLeast)
	}
	return !now.Before(s.Ended.Add(every))
}

// scheduled makes a chore of a job. It runs at the job's interval, or once
// atLeast has passed if it is asked for.
func (d *Desk) scheduled(j job, atLeast time.Duration) chore {
	due := func(ctx context.Context) (bool, error) {
		s, err := schedules.Get(ctx, d.ledger.Reader, j.name)
		return err == nil && s.due(d.now(), j.every, atLeast), err
	}
	run := func(ctx context.Context, p *pass) error {
		before, err := schedules.Get(ctx, d.ledger.Reader, j.name)
		if err != nil {
			return err
		}
		runErr := j.run(ctx, p)
		if ctx.Err() != nil {
			return runErr // cut short, so still due
		}
		failed := runErr != nil || slices.ContainsFunc(p.summary.Readings, func(r cases.Reading) bool { return r.Error != "" })
		return errors.Join(runErr, d.ledger.Update(ctx, func(tx *ledger.Tx) error {
			return reschedule(ctx, tx, Task(j.name), func(s *schedule) {
				s.Ended, s.Failed, s.Answered = tx.Now(), failed, before.Asked
			})
		}))
	}
	return chore{Task(j.name), due, run}
}

// askFor makes a scheduled task due early, even if it is running now.
func askFor(ctx context.Context, tx *ledger.Tx, task Task) error {
	return reschedule(ctx, tx, task, func(s *schedule) { s.Asked++ })
}

func reschedule(ctx context.Context, tx *ledger.Tx, task Task, change func(*schedule)) error {
	s, err := schedules.Get(ctx, tx.Reader, string(task))
	if err != nil {
		return err
	}
	change(&s)
	return schedules.Put(ctx, tx, string(task), s)
}

func (d *Desk) casesDue(ctx context.Context) (bool, error) {
	due, err := d.ledger.Awake(ctx, d.now())
	return len(due) > 0, err
}

func (d *Desk) wakeCases(ctx context.Context, p *pass) error {
	woken, err := d.wake(ctx)
	if err == nil {
		p.summary.Readings = append(p.summary.Readings, cases.Reading{Source: "dates", Account: fmt.Sprintf("%d came due", len(woken))})
	}
	return err
}

func (d *Desk) effectsDue(ctx context.Context) (bool, error) {
	if !d.sends() {
		return false, nil
	}
	return d.outbox().Due(ctx, outbox.Options{Patient: true})
}

func (d *Desk) sendPatiently(ctx context.Context, p *pass) (err error) {
	p.summary.Sent, err = d.Send(ctx, Person{Name: cases.Docket}, outbox.Options{Patient: true})
	return err
}
