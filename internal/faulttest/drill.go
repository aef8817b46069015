// Package faulttest runs real docket servers under load and faults, and then
// checks that they kept every promise that they made meanwhile.
//
// A seed fixes the order and the length of the faults, though not what the
// processes happen to be doing when one strikes. GitHub and the model are fakes
// on loopback. Filling the disk needs the prlimit program of Linux.
package faulttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"docket/internal/cases"
	"docket/internal/github/githubtest"
	"docket/internal/ledger"
	"docket/internal/llm/llmtest"
)

const (
	repoName = "acme/gateway"
	secret   = "correct horse battery staple"
	// patience bounds every wait. Only a broken product should come near it.
	patience = 3 * time.Minute

	feedSettings = "watch: {feeds: [feed.jsonl], limit: 100000}"
	settings     = feedSettings + `
intake: {repos: [` + repoName + `], poll_interval_seconds: 10, max_events_per_author_per_poll: 0, max_events_per_repo_per_poll: 0}
webhooks: {max_events_per_minute: 0}
llm: {runner: openai-compatible, base_url: %q, timeout: 1s, daily_tokens: 0}
`
)

// A Plan describes one drill.
type Plan struct {
	// Docket is the program, and Dir an empty folder for its workspace.
	Docket, Dir string
	// Postgres is nil for SQLite.
	Postgres        Database
	Servers, Faults int
	Seed            uint64
	// Pace is the mean length of a fault, and of the calm after it.
	Pace time.Duration
}

// A Drill is a workspace, its servers, and the fakes that they talk to.
type Drill struct {
	plan  Plan
	dice  *rand.Rand
	env   []string
	hub   *githubtest.Server
	repo  *githubtest.Repo
	model *llmtest.Server
	// mischief is what the model does before it answers, if anything.
	mischief atomic.Pointer[func()]

	servers  []*server
	commands commands
	ledger   *ledger.Ledger
	promises promises
	struck   map[string]int
}

// Run carries out a plan, and returns once the servers have caught up. The
// caller must close the drill.
func Run(ctx context.Context, plan Plan) (*Drill, error) {
	d := newDrill(plan)
	for _, step := range []func(context.Context) error{d.furnish, d.startServers, d.warmUp, d.storm, d.settle} {
		if err := step(ctx); err != nil {
			d.Close()
			return nil, fmt.Errorf("%w\n%s", err, d.logTails())
		}
	}
	return d, nil
}

func newDrill(plan Plan) *Drill {
	d := &Drill{
		plan: plan, hub: githubtest.Start(), model: llmtest.Start(), struck: map[string]int{},
		dice: rand.New(rand.NewPCG(plan.Seed, 0)), //nolint:gosec // it must repeat
	}
	d.repo = d.hub.AddRepo(repoName).Grant("maintainer", githubtest.Admin)
	d.model.Answer(d.assess)
	d.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + plan.Dir, "DOCKET_USER=maintainer", "DOCKET_WEBHOOK_SECRET=" + secret,
		"DOCKET_CONFIG=" + filepath.Join(plan.Dir, "docket.yml"),
		"GITHUB_API_URL=" + d.hub.URL, "GITHUB_TOKEN=" + d.hub.AddUser("maintainer"),
	}
	if plan.Postgres != nil {
		d.env = append(d.env, "DOCKET_DATABASE_URL="+plan.Postgres.URL())
	}
	for range plan.Servers {
		d.servers = append(d.servers, &server{})
	}
	return d
}

// assess is the model. It drafts a comment on everything.
func (d *Drill) assess(llmtest.Request) string {
	if mischief := d.mischief.Load(); mischief != nil {
		(*mischief)()
	}
	return `{"verdict":"needs_changes","confidence":0.9,"reasoning":"No version.",` +
		`"suggested_action":{"classes":["respond"],"body":"Which version?","labels":[]}}`
}

// Close ends every process of the drill, and its fakes.
func (d *Drill) Close() {
	for _, s := range d.servers {
		s.kill()
	}
	if d.ledger != nil {
		_ = d.ledger.Close() // it was only read
	}
	d.hub.Close()
	d.model.Close()
}

func (d *Drill) furnish(ctx context.Context) (err error) {
	for name, text := range map[string]string{"docket.yml": fmt.Sprintf(settings, d.model.URL), "feed.yml": feedSettings} {
		if err := os.WriteFile(filepath.Join(d.plan.Dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	if err := d.syncFeed(ctx); err != nil {
		return err
	}
	if d.plan.Postgres != nil {
		d.ledger, err = ledger.OpenPostgres(ctx, d.plan.Postgres.URL(), time.Now)
	} else {
		d.ledger, err = ledger.OpenSQLite(ctx, filepath.Join(d.plan.Dir, ".docket", "ledger.db"), time.Now)
	}
	return err
}

// warmUp has each kind of work succeed once, so that there is something to lose
// however slow the machine is.
func (d *Drill) warmUp(ctx context.Context) error {
	for _, job := range []func(context.Context) error{d.deliverListed, d.deliverUnlisted, d.decide, d.approve} {
		if err := await(ctx, "the first work is done", func() error { return job(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// storm strikes with one fault after another, under load.
func (d *Drill) storm(ctx context.Context) error {
	var load sync.WaitGroup
	defer load.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, w := range d.workload() {
		load.Go(func() {
			for sleep(ctx, w.every) {
				_ = w.do(ctx) // what fails has promised nothing
			}
		})
	}
	for _, f := range d.deal() {
		if err := f.strike(ctx); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		d.struck[f.name]++
		if err := await(ctx, "a delivery is accepted after "+f.name, func() error { return d.deliverUnlisted(ctx) }); err != nil {
			return err
		}
		d.linger(ctx)
	}
	return nil
}

// settle lets the servers catch up. It restarts them, and sends by hand, only to
// skip the pauses that they take after failures.
func (d *Drill) settle(ctx context.Context) error {
	for _, s := range d.servers {
		s.kill()
	}
	d.hub.ClearFaults()
	d.hub.Advance(time.Hour) // a long drill can spend the hourly quota
	d.model.Fail()
	if err := d.startServers(ctx); err != nil {
		return err
	}
	return await(ctx, "all is taken in and sent", func() error {
		if waiting, err := d.ledger.Arrivals(ctx, 0, 1); err != nil || len(waiting) > 0 {
			return errors.Join(err, errors.New("deliveries wait"))
		}
		effects, err := d.ledger.Unsettled(ctx)
		for _, e := range effects {
			if e.State != cases.EffectProposed {
				return errors.Join(fmt.Errorf("%s is %s", e.ID, e.State), d.docket(ctx, "outbox", "send", e.ID.String()))
			}
		}
		return err
	})
}

// linger waits for the plan's pace, on average.
func (d *Drill) linger(ctx context.Context) {
	sleep(ctx, time.Duration(d.dice.Int64N(int64(2*d.plan.Pace))))
}

// sleep reports whether ctx outlived it.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

// await tries something until it succeeds.
func await(ctx context.Context, what string, try func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := try()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) || !sleep(ctx, 50*time.Millisecond) {
			return fmt.Errorf("waited in vain until %s: %w", what, err)
		}
	}
}
