package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"docket/internal/config"
	"docket/internal/github/githubtest"
	"docket/internal/ledger/ledgertest"
)

const (
	// callBudget ends the repeats of a call once they have taken so long in all.
	callBudget = 2 * time.Second
	// ownRepo is the repository of every workspace.
	ownRepo = "acme/gateway"
)

// A visit times one area at one scale, in workspaces and ledgers of its own.
// Once a step has failed, the later ones do nothing.
type visit struct {
	*survey
	rig
	scale
	hub *githubtest.Server
	// ledgerURL names the workspace's ledger, or is empty for SQLite.
	ledgerURL string
	// listen is the address that docket serve is given.
	listen   string
	cleanups []func() error
	results  *sheet
	err      error
}

func (s *survey) visit(ctx context.Context, r *rig, a area, scale scale, results *sheet) error {
	v := &visit{survey: s, rig: *r, scale: scale, hub: githubtest.Start(), listen: "127.0.0.1:0", results: results}
	defer v.hub.Close()
	v.env = slices.Clip(r.env)
	v.setenv("GITHUB_API_URL", v.hub.URL)
	v.newWorkspace(ctx)
	a.time(v, ctx)
	for _, cleanup := range v.cleanups {
		v.err = errors.Join(v.err, cleanup())
	}
	return v.err
}

// newWorkspace moves on to an empty folder and an empty ledger.
func (v *visit) newWorkspace(ctx context.Context) {
	v.step(func() error {
		dir, err := os.MkdirTemp(filepath.Dir(v.docket), "workspace-")
		v.dir, v.cleanups = dir, append(v.cleanups, func() error { return os.RemoveAll(dir) })
		if err != nil || v.database == "" {
			return err
		}
		url, drop, err := ledgertest.NewSchema(ctx, v.database)
		if err == nil {
			v.ledgerURL, v.cleanups = url, append(v.cleanups, drop)
		}
		return err
	})
	v.setenv("DOCKET_DATABASE_URL", v.ledgerURL)
	v.setenv("DOCKET_CONFIG", filepath.Join(v.dir, config.FileName))
	v.configure("")
}

func (v *visit) setenv(name, value string) { v.env = append(v.env, name+"="+value) }

// logIn gives docket a user's token, with a quota that never runs out.
func (v *visit) logIn(login string) {
	v.setenv("DOCKET_GITHUB_TOKEN", v.hub.AddUser(login))
	v.hub.SetQuota(login, 1<<30)
}

// step does some work that is not timed.
func (v *visit) step(work func() error) {
	if v.err == nil {
		err := work() // which may take steps of its own
		v.err = cmp.Or(v.err, err)
	}
}

// prepare runs a command that is not timed, and returns its output.
func (v *visit) prepare(ctx context.Context, args ...string) (output string) {
	v.step(func() error {
		var stderr strings.Builder
		cmd := v.program(ctx, v.docket, args...)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if output = strings.TrimSpace(string(out)); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
		}
		return nil
	})
	return output
}

// An entry is a line of a list: a case, a token, or an effect with its case.
type entry struct {
	ID   string `json:"id"`
	Case string `json:"case"`
}

func (v *visit) entries(ctx context.Context, args ...string) (entries []entry) {
	for line := range strings.Lines(v.prepare(ctx, append(args, "--json")...)) {
		var e entry
		v.step(func() error { return json.Unmarshal([]byte(line), &e) })
		entries = append(entries, e)
	}
	return entries
}

// listed returns the ids of what a command lists.
func (v *visit) listed(ctx context.Context, args ...string) (ids []string) {
	for _, e := range v.entries(ctx, args...) {
		ids = append(ids, e.ID)
	}
	return ids
}

// expect fails the visit unless the work that was timed has had its effect.
func (v *visit) expect(what string, got, want int) {
	if got != want {
		v.step(func() error { return fmt.Errorf("got %d %s, want %d", got, what, want) })
	}
}

func (v *visit) write(name, content string) {
	v.step(func() error { return os.WriteFile(filepath.Join(v.dir, name), []byte(content), 0o600) })
}

// configure replaces the workspace's docket.yml.
func (v *visit) configure(yaml string) {
	v.write(config.FileName, "project: {name: bench, repo: "+ownRepo+"}\n"+yaml)
}

func (v *visit) note(feature string, d door, figure string) {
	v.results.put(place{feature, v.name, d}, figure)
}

// measure repeats a call within the budget. Each is told its number.
func (v *visit) measure(feature string, d door, call func(n int) (cost, error)) {
	v.repeat(feature, d, func(n int, spent time.Duration) bool { return n < v.repeats && spent < callBudget }, call)
}

// measureAll makes a call exactly so often, because later steps build on each.
func (v *visit) measureAll(feature string, d door, times int, call func(n int) (cost, error)) {
	v.repeat(feature, d, func(n int, _ time.Duration) bool { return n < times }, call)
}

func (v *visit) repeat(feature string, d door, more func(n int, spent time.Duration) bool, call func(n int) (cost, error)) {
	v.step(func() error {
		debug.FreeOSMemory() // or it would hide a smaller process's
		var calls []cost
		for spent := time.Duration(0); more(len(calls), spent); {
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

// elapsed returns the cost of work that another process does.
func elapsed(work func() error) (cost, error) {
	start := time.Now()
	err := work()
	return cost{wall: time.Since(start)}, err
}
