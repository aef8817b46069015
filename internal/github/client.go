// Package github is docket's client for GitHub's REST API, on github.com and
// on Enterprise Server.
//
// A [Client] keeps GitHub's rules for its callers. It sends one request at a
// time, leaves a second between writes, waits out short rate limits and
// follows renames. It talks to the host of its base URL and to no other,
// wherever a redirect or a Link header points.
//
// A read that fails in passing is tried again. A write is repeated only when
// GitHub has said that it did not act. Otherwise it fails, and
// [Error.MaybeApplied] tells whether to look for its result before sending it
// again. Every failed call returns an [*Error], whose [Cause] a caller can
// branch on.
//
// Lists are iterators that fetch pages as they go and end after the first
// error. Methods whose names end in IfChanged take the [ETag] of an earlier
// answer, and cost no quota when nothing has changed.
//
// The types carry GitHub's JSON names, so they also decode the objects inside
// webhook payloads. Their strings are outside text: decoded, but not made safe
// for any destination.
//
// The client is written on net/http. A general GitHub library has no calls for
// single advisories, reports or their comments, and cannot say whether a failed
// write was sent, so it would replace little more than the struct tags.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"docket/internal/remote"
)

// DefaultBaseURL is the API of github.com.
const DefaultBaseURL = "https://api.github.com"

const (
	defaultTimeout = 30 * time.Second
	defaultMaxWait = 2 * time.Minute
)

// Options configure a [Client]. The zero value reads github.com anonymously.
type Options struct {
	// BaseURL is the root of the API, such as https://HOST/api/v3. Plain http
	// is accepted for loopback only.
	BaseURL string
	// Token is a personal, OAuth or Actions token.
	Token string
	// App, when set, is used instead of Token.
	App *AppCredentials

	// HTTP carries the requests. Its redirect policy is not used.
	HTTP *http.Client
	// Timeout bounds one attempt, with its body. Zero means 30 seconds.
	Timeout time.Duration
	// MaxWait bounds how long one request waits for rate limits in all, before it
	// fails as [RateLimited]. Zero means two minutes; below zero, it never waits.
	MaxWait time.Duration

	// OnRename is called once for each repository that turns out to have a new
	// name. Learning that name costs one request.
	OnRename func(from, to Repo)

	// Now and Sleep stand in for the real clock.
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error
}

// A Client calls the API as one account. It is safe for concurrent use, and
// should be shared, so that GitHub's limits are kept across all callers.
type Client struct {
	base    *url.URL
	token   string
	app     *app
	http    *http.Client
	timeout time.Duration
	maxWait time.Duration
	now     func() time.Time
	sleep   func(context.Context, time.Duration) error
	pace    *pacer

	onRename   func(from, to Repo)
	redirected sync.Map // the set of Repo whose new name has been looked up
}

// New returns a client. It sends no request.
func New(opts Options) (*Client, error) {
	base, err := parseBaseURL(cmp.Or(strings.TrimSpace(opts.BaseURL), DefaultBaseURL))
	if err != nil {
		return nil, err
	}
	c := &Client{
		base:     base,
		token:    strings.TrimSpace(opts.Token),
		http:     remote.WithoutRedirects(opts.HTTP),
		timeout:  cmp.Or(opts.Timeout, defaultTimeout),
		maxWait:  cmp.Or(opts.MaxWait, defaultMaxWait),
		now:      opts.Now,
		sleep:    opts.Sleep,
		pace:     newPacer(remote.IsLoopback(base)),
		onRename: opts.OnRename,
	}
	if strings.ContainsFunc(c.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the GitHub token has a space or a character that no token has: copy it again")
	}
	if opts.App != nil {
		if c.app, err = newApp(*opts.App); err != nil {
			return nil, err
		}
	}
	if c.now == nil {
		c.now = time.Now
	}
	if c.sleep == nil {
		c.sleep = remote.Sleep
	}
	return c, nil
}

// Authenticated reports whether the client has a token or an App's key.
func (c *Client) Authenticated() bool { return c.token != "" || c.app != nil }

// parseBaseURL does not quote a bad URL, which may hold a password.
func parseBaseURL(raw string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimRight(raw, "/"))
	switch {
	case err != nil, base.Hostname() == "", base.Scheme != "https" && base.Scheme != "http":
		return nil, errors.New("the GitHub API URL is not a web address: use " + DefaultBaseURL + " or https://HOST/api/v3")
	case base.User != nil, base.RawQuery != "", base.Fragment != "":
		return nil, errors.New("the GitHub API URL has a user name, a query or a fragment: remove it")
	case !remote.IsSecure(base):
		return nil, fmt.Errorf("the GitHub API URL uses plain http to %s: use https", base.Host)
	}
	return base, nil
}
