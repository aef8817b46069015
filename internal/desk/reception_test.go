package desk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/github/githubtest"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
)

// A cluster is two desks on one ledger, with a clock that the test moves.
type cluster struct {
	t     *testing.T
	desks [2]*desk.Desk
	now   time.Time
	sent  int
	// ledger is a third connection, for what no desk would write.
	ledger *ledger.Ledger
}

func onEachCluster(t *testing.T, settings string, test func(*cluster)) {
	t.Helper()
	t.Parallel()
	for _, database := range []string{"sqlite", "postgres"} {
		t.Run(database, func(t *testing.T) {
			dir, hub := t.TempDir(), githubtest.New(t)
			hub.AddRepo("acme/gateway")
			env := map[string]string{"HOME": t.TempDir(), "GITHUB_API_URL": hub.URL, "DOCKET_CONFIG": filepath.Join(dir, "docket.yml")}
			if database == "postgres" {
				env["DOCKET_DATABASE_URL"] = ledgertest.PostgresURL(t)
			}
			if err := os.WriteFile(env["DOCKET_CONFIG"], []byte(settings), 0o600); err != nil {
				t.Fatal(err)
			}
			workspace, err := config.Load(t.Context(), config.Options{Dir: dir, Getenv: func(name string) string { return env[name] }})
			if err != nil {
				t.Fatal(err)
			}
			c := &cluster{t: t, now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
			for i := range c.desks {
				if c.desks[i], err = desk.Open(t.Context(), workspace, desk.Options{Create: true, Now: func() time.Time { return c.now }}); err != nil {
					t.Fatal(err)
				}
				defer c.desks[i].Close()
			}
			open, location := ledger.OpenSQLite, filepath.Join(dir, ".docket", "ledger.db")
			if database == "postgres" {
				open, location = ledger.OpenPostgres, env["DOCKET_DATABASE_URL"]
			}
			if c.ledger, err = open(t.Context(), location, time.Now); err != nil {
				t.Fatal(err)
			}
			defer c.ledger.Close()
			test(c)
		})
	}
}

func issueDelivery(number int, author string) desk.Delivery {
	return desk.Delivery{ID: fmt.Sprint("delivery-", number), Event: "issues", Payload: fmt.Appendf(nil,
		`{"action":"opened","repository":{"full_name":"acme/gateway"},"issue":{"number":%d,"title":"It stops","state":"open",`+
			`"user":{"login":%q},"updated_at":"2026-01-02T03:04:05Z"}}`, number, author)}
}

// deliver gives each delivery to the desk that did not get the last one.
func (c *cluster) deliver(delivery desk.Delivery, want desk.DeliveryStatus) desk.Answer {
	c.t.Helper()
	c.sent++
	answer, err := c.desks[c.sent%2].Reception().Receive(c.t.Context(), delivery)
	if err != nil || answer.Status != want {
		c.t.Fatalf("%s was answered %+v, %v; want %s", delivery.ID, answer, err, want)
	}
	return answer
}

func (c *cluster) perform(task desk.Task) {
	c.t.Helper()
	if _, err := c.desks[0].Perform(c.t.Context(), task); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) wantDue(task desk.Task, want bool) {
	c.t.Helper()
	if due, err := c.desks[1].Due(c.t.Context(), task); err != nil || due != want {
		c.t.Fatalf("%s is due: %t, %v; want %t", task, due, err, want)
	}
}

func (c *cluster) pass(d time.Duration) { c.now = c.now.Add(d) }

const cappedSettings = `intake: {repos: [acme/gateway], max_events_per_author_per_poll: 2}
webhooks: {max_events_per_minute: 4, rate_limit_window_seconds: 30}`

func TestOneAuthorCannotUseUpTheAllowance(t *testing.T) {
	onEachCluster(t, cappedSettings, func(c *cluster) {
		c.deliver(issueDelivery(1, "flooder"), desk.Accepted)
		c.deliver(issueDelivery(2, "Flooder"), desk.Accepted)
		c.pass(10 * time.Second)
		for number := 3; number < 10; number++ {
			if wait := c.deliver(issueDelivery(number, "flooder"), desk.Capped).RetryAfter; wait != 20*time.Second {
				c.t.Fatalf("told to wait %s, want the rest of the author's window", wait)
			}
			c.deliver(issueDelivery(1, "flooder"), desk.Duplicate)
		}
		c.deliver(issueDelivery(10, "reporter"), desk.Accepted)
		c.deliver(issueDelivery(11, "contributor"), desk.Accepted)
		if wait := c.deliver(issueDelivery(12, "user"), desk.Capped).RetryAfter; wait != 50*time.Second {
			c.t.Fatalf("told to wait %s, want the rest of the minute", wait)
		}

		// What was refused was not marked as seen.
		c.pass(50 * time.Second)
		c.deliver(issueDelivery(3, "flooder"), desk.Accepted)
		c.deliver(issueDelivery(12, "user"), desk.Accepted)
	})
}

func TestRefusalCallsForAPoll(t *testing.T) {
	onEachCluster(t, cappedSettings, func(c *cluster) {
		c.wantDue("intake", true)
		c.perform("intake")
		c.deliver(issueDelivery(1, "flooder"), desk.Accepted)
		c.deliver(issueDelivery(2, "flooder"), desk.Accepted)
		c.pass(10 * time.Second)
		c.wantDue("intake", false)

		c.deliver(issueDelivery(3, "flooder"), desk.Capped)
		c.wantDue("intake", true)
		c.perform("intake")
		c.deliver(issueDelivery(4, "flooder"), desk.Capped)
		c.wantDue("intake", false) // not at once again
		c.pass(10 * time.Second)
		c.perform("intake")

		c.pass(time.Minute - time.Second)
		c.wantDue("intake", false)
		c.pass(time.Second)
		c.wantDue("intake", true)
	})
}

func TestRepeatsAreKnownByIDAndByPayload(t *testing.T) {
	onEachCluster(t, cappedSettings, func(c *cluster) {
		original := issueDelivery(1, "reporter")
		replay, sameID := original, issueDelivery(2, "reporter")
		replay.ID, sameID.ID = "forged", original.ID
		c.deliver(original, desk.Accepted)
		c.perform("deliveries")
		c.wantDue("assess", true)

		c.pass(13 * 24 * time.Hour)
		c.perform("prune")
		for _, repeat := range []desk.Delivery{original, replay, sameID} {
			c.deliver(repeat, desk.Duplicate)
		}
		c.wantDue("deliveries", false)

		// Once its receipt is gone, a replay still changes no case.
		c.pass(2 * 24 * time.Hour)
		c.perform("prune")
		c.deliver(replay, desk.Accepted)
		c.perform("deliveries")
		if page, err := c.desks[0].Inbox(c.t.Context(), desk.Person{}, cases.Query{}); err != nil || page.Total != 1 {
			c.t.Fatalf("%d cases, %v; want 1", page.Total, err)
		}
	})
}

func TestCapsAreExactUnderConcurrentDeliveries(t *testing.T) {
	onEachCluster(t, "intake: {repos: [acme/gateway]}\nwebhooks: {max_events_per_minute: 25}", func(c *cluster) {
		receptions := []*desk.Reception{c.desks[0].Reception(), c.desks[1].Reception()}
		var mu sync.Mutex
		var senders sync.WaitGroup
		counts := map[desk.DeliveryStatus]int{}
		for i := range 160 {
			senders.Go(func() {
				number := i/4 + 1 // each is sent twice to each desk
				answer, err := receptions[i%2].Receive(c.t.Context(), issueDelivery(number, fmt.Sprint("reporter", number)))
				if err != nil {
					c.t.Error(err)
				}
				mu.Lock()
				defer mu.Unlock()
				counts[answer.Status]++
			})
		}
		senders.Wait()
		if counts[desk.Accepted] != 25 || counts[desk.Duplicate] != 25*3 || counts[desk.Capped] != 15*4 {
			c.t.Fatalf("answers were %v", counts)
		}
	})
}

func TestEventThatCannotBeTakenStaysAndHoldsUpNoOther(t *testing.T) {
	onEachCluster(t, cappedSettings, func(c *cluster) {
		ctx := c.t.Context()
		c.deliver(issueDelivery(1, "reporter"), desk.Accepted)
		err := c.ledger.Update(ctx, func(tx *ledger.Tx) error {
			return tx.Receive(ctx, ledger.ReceiptOf("", nil), ledger.Arrival{Event: "from_a_later_docket", Doc: []byte("{}")})
		})
		if err != nil {
			c.t.Fatal(err)
		}
		c.deliver(issueDelivery(2, "reporter"), desk.Accepted)
		c.pass(time.Second)

		if _, err := c.desks[0].Perform(ctx, "deliveries"); err == nil {
			c.t.Error("the event that was left went unreported")
		}
		if page, err := c.desks[0].Inbox(ctx, desk.Person{}, cases.Query{}); err != nil || page.Total != 2 {
			c.t.Errorf("%d cases, %v; want 2", page.Total, err)
		}
		if left, err := c.ledger.Arrivals(ctx, 0, 10); err != nil || len(left) != 1 || left[0].Event != "from_a_later_docket" {
			c.t.Errorf("left are %v, %v; want the unknown event alone", left, err)
		}
	})
}

func TestDeliveryThatCannotBeStoredIsNotAccepted(t *testing.T) {
	onEachCluster(t, cappedSettings, func(c *cluster) {
		if err := c.desks[0].Close(); err != nil {
			c.t.Fatal(err)
		}
		if answer, err := c.desks[0].Reception().Receive(c.t.Context(), issueDelivery(1, "reporter")); err == nil {
			c.t.Fatalf("a closed ledger answered %+v", answer)
		}
		c.deliver(issueDelivery(1, "reporter"), desk.Accepted)
	})
}
