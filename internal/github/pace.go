package github

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"docket/internal/remote"
)

const (
	writeGap = time.Second
	// minutePoints stays under the 900 that GitHub allows in a minute, since the
	// account may have other clients. A read costs one point, even if answered 304.
	minutePoints = 800
	writePoints  = 5
	// secondaryWait is the least that GitHub asks for when it names no time.
	secondaryWait = time.Minute
	// longestHold bounds what a header can make the client believe. GitHub's
	// longest window is an hour.
	longestHold = time.Hour + time.Minute
)

// A turn is a mutex whose waiters can give up.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

// A pacer knows when the next request may go. Its turn guards its fields.
type pacer struct {
	turn
	// unlimited is set for a server on loopback, which is not GitHub's.
	unlimited bool
	nextWrite time.Time
	spent     []time.Time // when each of the latest minutePoints was spent
	heldUntil time.Time   // the end of a rate limit
	strikes   int         // rate limits in a row that named no time
}

func newPacer(loopback bool) *pacer { return &pacer{turn: newTurn(), unlimited: loopback} }

func points(write bool) int {
	if write {
		return writePoints
	}
	return 1
}

// next returns the earliest time at which a request keeps GitHub's rules.
func (p *pacer) next(write bool) time.Time {
	start := p.heldUntil
	if write && p.nextWrite.After(start) {
		start = p.nextWrite
	}
	if over := len(p.spent) + points(write) - minutePoints; over > 0 {
		if regained := p.spent[over-1].Add(time.Minute); regained.After(start) {
			start = regained
		}
	}
	return start
}

// spend counts a request that has just ended.
func (p *pacer) spend(write bool, now time.Time) {
	if p.unlimited {
		return
	}
	if write {
		p.nextWrite = now.Add(writeGap)
	}
	for range points(write) {
		p.spent = append(p.spent, now)
	}
	p.spent = p.spent[max(0, len(p.spent)-minutePoints):]
}

// observe learns from a response how long to hold the next request. A quota
// that has just run out holds it too, since GitHub bans those who carry on.
func (p *pacer) observe(resp *response, limited bool, now time.Time) {
	wait, named := namedWait(resp, limited, now)
	switch {
	case named:
		p.heldUntil = now.Add(min(max(wait, time.Second), longestHold))
	case limited:
		p.heldUntil = now.Add(min(secondaryWait<<p.strikes, longestHold))
		p.strikes = min(p.strikes+1, 6)
	default:
		p.strikes = 0
	}
}

// namedWait returns the wait that a response's headers ask for.
func namedWait(resp *response, limited bool, now time.Time) (time.Duration, bool) {
	if wait, named := remote.RetryAfter(resp.header); named && limited {
		return wait, true
	}
	if reset, err := strconv.ParseInt(resp.header.Get("X-RateLimit-Reset"), 10, 64); err == nil && quotaSpent(resp) {
		// Measured on the server's clock, since ours may be off.
		return time.Unix(reset+1, 0).Sub(resp.date(now)), true
	}
	return 0, false
}

func quotaSpent(resp *response) bool { return resp.header.Get("X-RateLimit-Remaining") == "0" }

// isRateLimit tells either limit from the other reasons for a 403.
func isRateLimit(resp *response, body errorBody) bool {
	if resp.status != http.StatusForbidden {
		return resp.status == http.StatusTooManyRequests
	}
	return quotaSpent(resp) ||
		resp.header.Get("Retry-After") != "" ||
		strings.Contains(strings.ToLower(body.Message), "rate limit") ||
		strings.HasSuffix(body.DocumentationURL, "secondary-rate-limits") ||
		strings.HasSuffix(body.DocumentationURL, "#abuse-rate-limits")
}
