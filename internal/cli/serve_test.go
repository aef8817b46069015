package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/github/githubtest"
)

const uncapped = "intake: {repos: [acme/gateway], max_events_per_author_per_poll: 0}\nwebhooks: {max_events_per_minute: 0}"

// hooked gives an office a webhook secret, and a GitHub with acme/gateway on it.
func hooked(o *office) (*githubtest.Server, *githubtest.Repo) {
	hub := githubtest.New(o.t)
	repo := hub.AddRepo("acme/gateway")
	o.env["GITHUB_API_URL"], o.env["GITHUB_TOKEN"], o.env["DOCKET_WEBHOOK_SECRET"] = hub.URL, repo.AddActionsToken(), webhookSecret
	return hub, repo
}

func TestServeHasNoWebhookWithoutASecret(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	n := o.serve("--json")
	n.request(http.MethodGet, n.url+"/healthz", nil, "").want(t, 200, "ok")
	n.open(1).want(t, 404)
	n.request(http.MethodGet, n.url+"/nothing/here", nil, "").want(t, 401)

	wantText(t, o.run(1, "serve", "--listen", strings.TrimPrefix(n.url, "http://")).stderr, "already in use")
	wantText(t, o.run(2, "serve", "--listen", "8742").stderr, `--listen: "8742" is not an address`)
	n.stop()
	type line struct {
		Message string `json:"msg"`
	}
	if lines := decodeLines[line](t, n.logged()); lines[len(lines)-1].Message != "stopped" {
		t.Errorf("the log is %v", lines)
	}
}

func TestServeRefusesBadSettings(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"serve: {listen: localhost}":               "serve.listen",
		"webhooks: {listen: ':99999'}":             "webhooks.listen",
		"webhooks: {max_events_per_minute: -1}":    "0 for no cap",
		"webhooks: {rate_limit_window_seconds: 0}": "from 1 to",
		"webhooks: {secret: kept-in-a-file}":       "secret",
	} {
		stderr := newOffice(t, settings).run(2, "serve", "--listen", "127.0.0.1:0").stderr
		wantText(t, stderr, want)
		wantNoText(t, stderr, "kept-in-a-file")
	}
}

func TestWebhookKeepsOnlyTheRedactedEvent(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "intake: {repos: [acme/gateway], max_events_per_author_per_poll: 1}")
	hooked(o)
	n := o.serve("--webhook-listen", "127.0.0.1:0")
	n.open(1).want(t, 404)
	n.url = n.site("webhook")

	token := "ghp_" + strings.Repeat("a1B2", 9)
	payload := openedIssue(1, "My words, and "+token)
	n.deliver("issues", "first", payload).want(t, 202, "accepted")
	n.deliver("issues", "replay", payload).want(t, 200, "duplicate")
	n.deliver("ping", token, `{"zen":"My words"}`).want(t, 200, "ignored")
	n.deliver("issues", "elsewhere", strings.Replace(payload, "acme/gateway", "acme/other", 1)).want(t, 200, "not watched")
	n.deliver("issues", "labeled", strings.Replace(payload, "opened", "labeled", 1)).want(t, 200, "ignored")
	n.deliver("issues", "torn", payload[:len(payload)-9]).want(t, 400)
	capped := n.open(2)
	capped.want(t, 429, "author")
	if capped.header.Get("Retry-After") == "" {
		t.Error("a 429 without Retry-After")
	}

	eventually(t, "the issue is a case", func() bool { return len(o.inbox("all")) == 1 })
	wantText(t, o.run(0, "show", "acme/gateway#1").stdout, "My words")
	n.kill() // which leaves the write-ahead log to be searched too
	wantNoText(t, n.logged(), "My words", token, webhookSecret, o.env["GITHUB_TOKEN"])
	files, _ := filepath.Glob(filepath.Join(o.dir, ".docket", "ledger.db*"))
	var stored strings.Builder
	for _, file := range files {
		stored.WriteString(o.read(filepath.Join(".docket", filepath.Base(file))))
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v", file, err)
		}
	}
	for text, want := range map[string]bool{"My words": true, token: false, "only in the raw body": false, webhookSecret: false} {
		if strings.Contains(stored.String(), text) != want {
			t.Errorf("%q is stored: %t", text, !want)
		}
	}
}

func TestKillUnderLoadLosesNoAcknowledgedDelivery(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, uncapped, func(t *testing.T, o *office) {
		hooked(o)
		var acknowledged sync.Map
		var numbers, count atomic.Int64
		for round := range int64(3) {
			n := o.serve()
			var senders sync.WaitGroup
			for range 8 {
				senders.Go(func() {
					for {
						number := int(numbers.Add(1))
						if n.open(number).code != http.StatusAccepted {
							return
						}
						acknowledged.Store(fmt.Sprint("acme/gateway#", number), true)
						count.Add(1)
					}
				})
			}
			eventually(t, "the load is on", func() bool { return count.Load() > 150*(round+1) })
			n.kill()
			senders.Wait()
		}

		n := o.serve()
		n.open(1).want(t, 200, "duplicate")
		eventually(t, "every acknowledged delivery is a case", func() bool {
			found := int64(0)
			for _, row := range o.inbox("all") {
				if _, ok := acknowledged.Load(row.Ref); ok {
					found++
				}
			}
			return found == count.Load()
		})
		n.stop()
	})
}

const mirrorSettings = "project: {repo: acme/gateway}\nwatch: {feeds: [feed.jsonl], mirror: true}"

func TestServersShareTheWork(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, mirrorSettings, func(t *testing.T, o *office) {
		hub, repo := hooked(o)
		o.write("feed.jsonl", plainFeed(5))
		nodes := []*node{o.serve(), o.serve(), o.serve()}
		eventually(t, "all is sent", func() bool { return len(repo.Issues()) >= 5 && o.run(0, "outbox").stdout == "" })

		// A deferral that ends while they run, decided beside them.
		o.ahead = -72 * time.Hour
		o.run(0, "decide", "D-1", "defer", "1d")
		o.ahead = 0
		eventually(t, "the case wakes", func() bool { return len(o.inbox("open")) == 5 && o.run(0, "outbox").stdout == "" })
		var logs strings.Builder
		for _, n := range nodes {
			n.stop()
			logs.WriteString(n.logged())
		}
		if reads := strings.Count(logs.String(), "source=feed.jsonl"); reads != 1 {
			t.Errorf("the feed was read %d times", reads)
		}
		effects := decodeLines[cases.Effect](t, o.run(0, "outbox", "--all", "--json").stdout)
		for _, e := range effects {
			if e.Attempts != 1 {
				t.Errorf("%s was tried %d times", e.Action, e.Attempts)
			}
		}
		if len(repo.Issues()) != 5 {
			t.Errorf("GitHub got %v", hub.Writes())
		}
		wantNoText(t, logs.String(), "level=ERROR", "level=WARN")
	})
}

func TestSendOfAKilledServerIsFinishedOnce(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, mirrorSettings, func(t *testing.T, o *office) {
		hub, repo := hooked(o)
		o.write("feed.jsonl", plainFeed(2))
		hub.Inject(githubtest.Fault{Method: http.MethodPost, Path: "/repos/*/*/issues", Times: 1, Effect: githubtest.HangAfterActing()})
		first := o.serve()
		eventually(t, "the send hangs", func() bool { return len(repo.Issues()) == 1 })
		second := o.serve()
		first.kill()
		eventually(t, "the other finishes", func() bool { return o.run(0, "outbox").stdout == "" })
		second.stop()
		if got := len(repo.Issues()); got != 2 {
			t.Errorf("%d issues, want 2", got)
		}
	})
}

func TestIdleServerLeavesTheLedgerAlone(t *testing.T) {
	t.Parallel()
	o := newOffice(t, mirrorSettings)
	hub, _ := hooked(o)
	o.write("feed.jsonl", plainFeed(1))
	hub.Inject(githubtest.Fault{Method: http.MethodPost, Effect: githubtest.Status(http.StatusForbidden)})
	n := o.serve()
	eventually(t, "the send fails", func() bool { return strings.Contains(n.logged(), "effect not sent") })
	last, since := "", time.Now()
	eventually(t, "nothing is written between two looks", func() bool {
		info, err := os.Stat(filepath.Join(o.dir, ".docket", "ledger.db-wal"))
		if err != nil {
			t.Fatal(err)
		}
		if stamp := fmt.Sprint(info.Size(), info.ModTime()); stamp != last {
			last, since = stamp, time.Now()
		}
		return time.Since(since) > 1500*time.Millisecond
	})
}
