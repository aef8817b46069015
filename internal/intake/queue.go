package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/llm"
)

// maxRefusals is how often a prompt that the runner refuses is put again.
const maxRefusals = 3

// modelKnown remembers whether the open cases were queued for a model.
const modelKnown ledger.Topic[bool] = "intake-model"

// AssessOptions adjust one [Intake.Assess].
type AssessOptions struct {
	// Patient leaves a case that failed alone until its time has come.
	Patient  bool
	Progress cases.Progress
}

// A round is one pass over the queue.
type round struct {
	*Intake
	progress cases.Progress
	intents  map[github.Repo]func() (intent, error)

	mu                    sync.Mutex
	total, done, assessed int
	problems              []string
	// halt is a failure that every other case would meet too.
	halt error
}

// Assess works through the queue, within the caps: it brings each case up to
// date, and has the model assess it if it changed. What fails or is over a cap
// stays queued. The reading is nil if there was nothing to tell.
func (in *Intake) Assess(ctx context.Context, opts AssessOptions) (*cases.Reading, error) {
	ctx, unlock, err := in.Ledger.Hold(ctx, "intake-queue")
	if err != nil {
		return nil, err
	}
	defer unlock()
	chosen, left, err := in.choose(ctx, opts.Patient)
	if err != nil || len(chosen) == 0 {
		return nil, err
	}

	r := &round{Intake: in, progress: opts.Progress, total: len(chosen), intents: map[github.Repo]func() (intent, error){}}
	for _, e := range chosen {
		r.intents[e.Repo] = sync.OnceValues(func() (intent, error) { return in.readIntent(ctx, e.Repo) })
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(1)
	if in.Model != nil {
		group.SetLimit(in.Model.Client.Settings.Concurrency)
	}
	for _, e := range chosen {
		group.Go(func() error { return r.work(groupCtx, e) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return r.reading(left), nil
}

// choose picks the entries that the caps admit, and holds the new cases that
// they do not. Unread entries go first and failed ones last, so that neither an
// outage nor one bad case starves the rest.
func (in *Intake) choose(ctx context.Context, patient bool) (chosen []*entry, left int, err error) {
	if err := in.noticeModel(ctx); err != nil {
		return nil, 0, err
	}
	entries, err := queue.All(ctx, in.Ledger.Reader)
	if err != nil || len(entries) == 0 {
		return nil, 0, err
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(a.rank()-b.rank(), int(a.Case-b.Case)) })
	byAuthor, byRepo := map[string]int{}, map[github.Repo]int{}
	over := func(count, limit int) bool { return limit > 0 && count >= limit }

	err = in.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, e := range entries {
			author := strings.ToLower(e.Author)
			var full string
			switch {
			case !in.Settings.Watches(e.Repo.String()) || (patient && e.RetryAt.After(tx.Now())):
				continue
			case e.Urgent:
			case over(byAuthor[author], in.Settings.MaxEventsPerAuthorPerPoll):
				full = "intake.max_events_per_author_per_poll"
			case over(byRepo[e.Repo], in.Settings.MaxEventsPerRepoPerPoll):
				full = "intake.max_events_per_repo_per_poll"
			}
			if full == "" {
				byAuthor[author]++
				byRepo[e.Repo]++
				chosen = append(chosen, e)
			} else {
				left++
			}
			if err := applyCap(ctx, tx, e, full); err != nil {
				return err
			}
		}
		return nil
	})
	return chosen, left, err
}

// applyCap holds a new case that is over the named cap, or opens a held one if
// the name is empty.
func applyCap(ctx context.Context, tx *ledger.Tx, e *entry, full string) error {
	if full != "" && !e.New {
		return nil
	}
	c, err := tx.Case(ctx, e.Case)
	switch {
	case err != nil:
	case full == "" && c.State == cases.Held:
		err = tx.Save(ctx, c, c.Reopen(cases.Docket, "its turn has come"))
	case full != "" && c.State == cases.Open:
		c.State = cases.Held
		err = tx.Save(ctx, c, cases.Logged(cases.EventHeld, "over "+full+"; a later pass opens it"))
	}
	if err != nil || !e.New {
		return err
	}
	return amend(ctx, tx, e, func(stored *entry) { stored.New = false })
}

func amend(ctx context.Context, tx *ledger.Tx, e *entry, change func(*entry)) error {
	stored, err := queue.Get(ctx, tx.Reader, e.Case.String())
	if err != nil {
		return err
	}
	change(&stored)
	return queue.Put(ctx, tx, e.Case.String(), stored)
}

// dequeue removes an entry, unless its case has been queued again meanwhile.
func dequeue(ctx context.Context, tx *ledger.Tx, e *entry) error {
	stored, err := queue.Get(ctx, tx.Reader, e.Case.String())
	if err != nil || stored.Serial != e.Serial {
		return err
	}
	return queue.Delete(ctx, tx, e.Case.String())
}

// noticeModel queues the cases that opened while no model was configured.
func (in *Intake) noticeModel(ctx context.Context) error {
	present := in.Model != nil
	if known, err := modelKnown.Get(ctx, in.Ledger.Reader, ""); err != nil || known == present {
		return err
	}
	return in.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, kind := range []cases.Kind{cases.KindIssue, cases.KindPR} {
			page, err := tx.List(ctx, cases.Query{Kind: kind, State: cases.Open})
			if err != nil {
				return err
			}
			for _, c := range page.Cases {
				if !in.needsAssessment(c) {
					continue
				}
				if err := enqueue(ctx, tx, c); err != nil {
					return err
				}
			}
		}
		return modelKnown.Put(ctx, tx, "", present)
	})
}

// work handles one entry. It fails only if the ledger does, or ctx ends.
func (r *round) work(ctx context.Context, e *entry) error {
	r.mu.Lock()
	halt := r.halt
	r.mu.Unlock()
	if halt != nil && (!e.Unread || github.CauseOf(halt) != "") {
		return r.postpone(ctx, e, 0)
	}
	assessed, err := r.process(ctx, e, halt)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.note(e, assessed, err)
	switch {
	case err != nil && (halt != nil || errors.Is(err, ErrBudget)):
		return r.postpone(ctx, e, 0)
	case err != nil:
		return r.postpone(ctx, e, 1)
	}
	return nil
}

func (r *round) postpone(ctx context.Context, e *entry, failures int) error {
	return r.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		return amend(ctx, tx, e, func(stored *entry) {
			stored.Unread = stored.Unread && (e.Unread || stored.Serial != e.Serial)
			stored.Attempts += failures
			stored.RetryAt = tx.Now().Add(30 * time.Second << min(stored.Attempts, 7))
		})
	})
}

func (r *round) note(e *entry, assessed bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.done++
		if assessed {
			r.assessed++
		}
	case concernsAll(err):
		r.halt = err
	default:
		r.problems = append(r.problems, fmt.Sprintf("%s was not assessed: %s", e.Case, explain(err)))
	}
	if r.progress != nil {
		r.progress("assessing", int64(r.done), int64(r.total))
	}
}

func concernsAll(err error) bool {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure.Cause != llm.Refused
	}
	cause := github.CauseOf(err)
	return errors.Is(err, ErrBudget) || cause == github.Unauthorized || cause == github.RateLimited || cause == github.Unavailable
}

func (r *round) reading(left int) *cases.Reading {
	left += r.total - r.done
	if left == 0 && r.Model == nil {
		return nil
	}
	slices.Sort(r.problems)
	reading := &cases.Reading{Source: "triage", Account: fmt.Sprintf("%d assessed", r.assessed), Problems: r.problems}
	if r.Model == nil {
		reading.Account = fmt.Sprintf("%d taken up", r.done)
	}
	if left > 0 {
		reading.Account += fmt.Sprintf(", %d left for a later pass", left)
	}
	switch {
	case errors.Is(r.halt, ErrBudget):
		reading.Account += ": " + r.halt.Error()
	case r.halt != nil:
		reading.Error = explain(r.halt)
	}
	return reading
}
