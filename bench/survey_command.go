package main

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"
)

// timeCommand times one docket process.
func (v *visit) timeCommand(ctx context.Context, args ...string) (cost, error) {
	v.timed.commands = append(v.timed.commands, args)
	return v.time(ctx, v.docket, args...)
}

// noteStart notes how long a command that keeps running took to be ready.
func (v *visit) noteStart(command string, took time.Duration) {
	v.timed.commands = append(v.timed.commands, []string{command})
	v.note("start `"+command+"`", cliDoor, rounded(took))
}

// command times a command that can be repeated.
func (v *visit) command(ctx context.Context, feature string, args ...string) {
	v.commands(ctx, feature, func(int) []string { return args })
}

// commands times a command whose arguments differ from call to call.
func (v *visit) commands(ctx context.Context, feature string, args func(n int) []string) {
	v.measure(feature, cliDoor, func(n int) (cost, error) { return v.timeCommand(ctx, args(n)...) })
}

// once times a command that would do other work if it were run again.
func (v *visit) once(ctx context.Context, feature string, args ...string) {
	v.measureAll(feature, cliDoor, 1, func(int) (cost, error) { return v.timeCommand(ctx, args...) })
}

// onceWith is [visit.once], with a remark beside the time.
func (v *visit) onceWith(ctx context.Context, remark func(cost) string, feature string, args ...string) {
	v.step(func() error {
		debug.FreeOSMemory()
		c, err := v.timeCommand(ctx, args...)
		v.note(feature, cliDoor, summarize([]cost{c})+"; "+remark(c))
		return err
	})
}

// onceAgainstGitHub is [visit.once], and also counts what GitHub is asked.
func (v *visit) onceAgainstGitHub(ctx context.Context, feature string, args ...string) {
	v.hub.ClearRequests()
	v.onceWith(ctx, func(cost) string {
		requests, unchanged := v.hub.Requests(), 0
		for _, request := range requests {
			if request.Status == http.StatusNotModified {
				unchanged++
			}
		}
		if unchanged == 0 {
			return fmt.Sprintf("%d requests", len(requests))
		}
		return fmt.Sprintf("%d requests, %d of them 304", len(requests), unchanged)
	}, feature, args...)
}
