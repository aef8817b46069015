package faulttest

import (
	"context"
	"errors"
	"net/http"
	"time"

	"docket/internal/github/githubtest"
)

// A fault strikes, lasts a while and ends. What it leaves hanging may overlap
// the faults that follow.
type fault struct {
	name   string
	strike func(context.Context) error
}

func (d *Drill) faults() []fault {
	faults := []fault{
		{"a server is killed", d.killServer},
		{"every process is killed", d.killAll},
		{"the disk fills", d.fillDisk},
		{"GitHub acts and drops the reply", d.upsetGitHub(githubtest.DropReply())},
		{"GitHub acts and hangs, and the sender is killed", d.killMidSend},
		{"GitHub hangs", d.upsetGitHub(githubtest.Hang())},
		{"GitHub limits the rate", d.upsetGitHub(githubtest.SecondaryLimit(time.Second))},
		{"the model times out", d.upsetModel(func() { time.Sleep(1200 * time.Millisecond) })},
		{"the model drops the reply", d.upsetModel(func() { panic(http.ErrAbortHandler) })},
		{"the model limits the rate", d.throttleModel},
	}
	if db := d.plan.Postgres; db != nil {
		faults = append(faults, fault{"the database restarts", func(ctx context.Context) error {
			return db.Restart(ctx, func() { d.linger(ctx) })
		}})
	}
	return faults
}

// deal draws the plan's faults as from a pack of cards, so that even a short
// drill meets every kind.
func (d *Drill) deal() []fault {
	var hand []fault
	for len(hand) < d.plan.Faults {
		pack := d.faults()
		d.dice.Shuffle(len(pack), func(i, j int) { pack[i], pack[j] = pack[j], pack[i] })
		hand = append(hand, pack...)
	}
	return hand[:d.plan.Faults]
}

func (d *Drill) killServer(ctx context.Context) error {
	d.servers[d.dice.IntN(len(d.servers))].kill()
	d.linger(ctx)
	return d.startServers(ctx)
}

func (d *Drill) killAll(ctx context.Context) error {
	for _, p := range d.commands.list() {
		_ = p.Kill() // it may have ended
	}
	for _, s := range d.servers {
		s.kill()
	}
	return d.startServers(ctx)
}

func (d *Drill) killMidSend(ctx context.Context) error {
	return errors.Join(d.upsetGitHub(githubtest.HangAfterActing())(ctx), d.killAll(ctx))
}

// fillDisk fails the writes of whatever holds the ledger. On SQLite that is the
// servers, which must recover without a restart.
func (d *Drill) fillDisk(ctx context.Context) error {
	if db := d.plan.Postgres; db != nil {
		return db.Fill(ctx, func() { d.linger(ctx) })
	}
	limit := func(full bool) (err error) {
		for _, s := range d.servers {
			err = errors.Join(err, limitFiles(ctx, s.cmd.Process.Pid, full).Run())
		}
		return err
	}
	if err := limit(true); err != nil {
		return err
	}
	d.linger(ctx)
	return limit(false)
}

// upsetGitHub spoils the next write, and gives it some time to come.
func (d *Drill) upsetGitHub(effect githubtest.Effect) func(context.Context) error {
	return func(ctx context.Context) error {
		before := len(d.hub.Writes())
		d.hub.ClearFaults()
		d.hub.Inject(githubtest.Fault{Method: http.MethodPost, Times: 1, Effect: effect})
		for range 20 {
			if len(d.hub.Writes()) > before || !sleep(ctx, d.plan.Pace/4) {
				break
			}
		}
		return nil
	}
}

func (d *Drill) upsetModel(mischief func()) func(context.Context) error {
	return func(ctx context.Context) error {
		d.mischief.Store(&mischief)
		defer d.mischief.Store(nil)
		d.linger(ctx)
		return nil
	}
}

func (d *Drill) throttleModel(context.Context) error {
	d.model.Fail(http.StatusTooManyRequests, http.StatusTooManyRequests, http.StatusTooManyRequests, http.StatusServiceUnavailable)
	return nil
}
