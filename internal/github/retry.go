package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"
)

const (
	maxAttempts  = 4
	firstBackoff = 500 * time.Millisecond
)

// persist sends a request to one URL, again for as long as that is safe and
// may help.
func (c *Client) persist(ctx context.Context, req request, target *url.URL) (*response, error) {
	patience := c.now().Add(c.maxWait)
	for attempt := 1; ; attempt++ {
		token, err := c.tokenFor(ctx, req)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", req.action, err)
		}
		resp, failure := c.attempt(ctx, req, target, token, patience)
		if failure == nil {
			return resp, nil
		}
		failure.Action = req.action
		failure = failure.tidy(token)
		if attempt == maxAttempts || ctx.Err() != nil {
			return nil, failure
		}
		switch {
		case failure.Cause == RateLimited && !failure.RetryAt.After(patience):
			// The next attempt waits.
		case failure.Cause == Unauthorized && attempt == 1 && c.app != nil && !req.asApp:
			c.app.forget(token)
		case failure.Cause == Unavailable && !req.isWrite():
			if err := c.sleep(ctx, firstBackoff<<(attempt-1)); err != nil {
				failure.err = errors.Join(failure.err, err)
				return nil, failure
			}
		default:
			return nil, failure
		}
	}
}

// attempt waits for its turn and sends the request once. It waits for a rate
// limit only if that ends by the time that patience gives.
func (c *Client) attempt(ctx context.Context, req request, target *url.URL, token string, patience time.Time) (*response, *Error) {
	if err := c.pace.take(ctx); err != nil {
		return nil, interrupted(err)
	}
	defer c.pace.release()

	if held := c.pace.heldUntil; held.After(c.now()) && held.After(patience) {
		return nil, &Error{Cause: RateLimited, RetryAt: held, advice: c.limitAdvice()}
	}
	if wait := c.pace.next(req.isWrite()).Sub(c.now()); wait > 0 {
		if err := c.sleep(ctx, wait); err != nil {
			return nil, interrupted(err)
		}
	}

	resp, failure := c.exchange(ctx, req, target, token)
	c.pace.spend(req.isWrite(), c.now())
	if failure != nil {
		return nil, failure
	}
	if resp.answers(req) {
		c.pace.observe(resp, false, c.now())
		return resp, nil
	}
	failure = refusal(resp)
	// Only a 4xx is GitHub's word that it did not act.
	failure.MaybeApplied = req.isWrite() && resp.status/100 != 4
	c.pace.observe(resp, failure.Cause == RateLimited, c.now())
	if failure.Cause == RateLimited {
		failure.RetryAt, failure.advice = c.pace.heldUntil, c.limitAdvice()
	}
	return nil, failure
}

// limitAdvice is the next step after a rate limit where there is a better one
// than to wait. The caller holds the turn.
func (c *Client) limitAdvice() string {
	if c.Authenticated() {
		return ""
	}
	wait := Error{Cause: RateLimited, RetryAt: c.pace.heldUntil}
	return "set DOCKET_GITHUB_TOKEN for a higher limit, or " + wait.NextStep()
}

// interrupted is the failure of a request that got no whole answer.
func interrupted(err error) *Error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the action says more than the URL
	}
	return &Error{Cause: Unavailable, Message: err.Error(), err: err}
}
