package desk_test

import (
	"testing"
	"time"

	"docket/internal/desk"
)

// wantDueAfter requires that a task which has just run is next due after an interval.
func (c *cluster) wantDueAfter(task desk.Task, interval time.Duration) {
	c.t.Helper()
	c.pass(interval - time.Second)
	c.wantDue(task, false)
	c.pass(time.Second)
	c.wantDue(task, true)
}

func TestEachTaskKeepsItsInterval(t *testing.T) {
	onEachCluster(t, "project: {name: gateway}", func(c *cluster) {
		for task, interval := range map[desk.Task]time.Duration{
			"watch": 2 * time.Hour, "disclosures": time.Hour, "findings": 10 * time.Minute, "history": 10 * time.Minute,
			"reports": 5 * time.Minute, "opinions": time.Minute, "notify": time.Minute,
		} {
			c.perform(task)
			c.wantDueAfter(task, interval)
		}
	})
}

func TestAFailedSourceIsTriedAgainInTenMinutes(t *testing.T) {
	onEachCluster(t, "watch: {feeds: [absent.json]}", func(c *cluster) {
		c.perform("watch")
		c.wantDueAfter("watch", 10*time.Minute)
	})
}

func TestRefusalsCallForAPollEveryTenSeconds(t *testing.T) {
	onEachCluster(t, "intake: {repos: [acme/gateway]}\nwebhooks: {max_events_per_minute: 1}", func(c *cluster) {
		c.perform("intake")
		c.deliver(issueDelivery(1, "reporter"), desk.Accepted)
		c.deliver(issueDelivery(2, "reporter"), desk.Capped)
		c.wantDueAfter("intake", 10*time.Second)
	})
}

func TestADeliveryIsKnownFor14Days(t *testing.T) {
	onEachCluster(t, cappedSettings, func(c *cluster) {
		c.deliver(issueDelivery(1, "reporter"), desk.Accepted)
		c.pass(2 * time.Second)
		c.deliver(issueDelivery(2, "reporter"), desk.Accepted)
		c.perform("deliveries")
		c.pass(14*24*time.Hour - time.Second)
		c.perform("prune")
		c.deliver(issueDelivery(1, "reporter"), desk.Accepted)
		c.deliver(issueDelivery(2, "reporter"), desk.Duplicate)
	})
}
