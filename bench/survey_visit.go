package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"docket/internal/config"
	"docket/internal/ledger/ledgertest"
)

// A call is repeated so often, or until it has taken so long in all.
const (
	maxCalls   = 40
	callBudget = 2 * time.Second
)

// A visit times one area at one scale, in a workspace and a ledger of its own.
// Once a step has failed, the later ones do nothing.
type visit struct {
	rig
	scale
	feeds []string
	// database is the URL of the ledger, or empty for SQLite.
	database string
	results  *sheet
	err      error
}

func (s survey) visit(ctx context.Context, r *rig, a area, scale scale, results *sheet) (err error) {
	v := &visit{rig: *r, scale: scale, feeds: s.feeds, results: results}
	v.dir = filepath.Join(r.dir, "workspace")
	if err := os.Mkdir(v.dir, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(v.dir)
	if s.database != "" {
		var drop func() error
		if v.database, drop, err = ledgertest.NewSchema(ctx, s.database); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, drop()) }()
	}
	v.env = slices.Clip(r.env)
	v.setenv("DOCKET_DATABASE_URL", v.database)
	v.setenv("DOCKET_CONFIG", filepath.Join(v.dir, config.FileName))
	v.configure("")
	err = a.time(v, ctx)
	return errors.Join(v.err, err)
}

func (v *visit) setenv(name, value string) { v.env = append(v.env, name+"="+value) }

// step does some work that is not timed.
func (v *visit) step(work func() error) {
	if v.err == nil {
		v.err = work()
	}
}

func (v *visit) write(name, content string) {
	v.step(func() error { return os.WriteFile(filepath.Join(v.dir, name), []byte(content), 0o600) })
}

// configure replaces the workspace's docket.yml.
func (v *visit) configure(yaml string) { v.write(config.FileName, "project: {name: bench}\n"+yaml) }

func (v *visit) note(feature string, d door, cell string) {
	v.results.put(row{feature, d}, v.name, cell)
}

// measure times up to so many calls, each of which is told its number.
func (v *visit) measure(feature string, d door, most int, call func(n int) (cost, error)) {
	v.step(func() error {
		debug.FreeOSMemory() // or it would hide a smaller process's
		var calls []cost
		for spent := time.Duration(0); len(calls) < most && spent < callBudget; {
			c, err := call(len(calls))
			if err != nil {
				return fmt.Errorf("%s through %s: %w", feature, d, err)
			}
			calls, spent = append(calls, c), spent+c.wall
		}
		v.note(feature, d, summarize(calls))
		return nil
	})
}

// once times a command that would do other work if it were run again.
func (v *visit) once(ctx context.Context, feature string, args ...string) {
	v.measure(feature, cliDoor, 1, func(int) (cost, error) { return v.time(ctx, v.docket, args...) })
}

// command times a command that can be repeated.
func (v *visit) command(ctx context.Context, feature string, args ...string) {
	v.commands(ctx, feature, func(int) []string { return args })
}

// commands times a command whose arguments differ from call to call.
func (v *visit) commands(ctx context.Context, feature string, args func(n int) []string) {
	v.measure(feature, cliDoor, maxCalls, func(n int) (cost, error) { return v.time(ctx, v.docket, args(n)...) })
}

// elapsed returns the cost of work that another process does.
func elapsed(work func() error) (cost, error) {
	start := time.Now()
	err := work()
	return cost{wall: time.Since(start)}, err
}
