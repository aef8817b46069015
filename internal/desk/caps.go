package desk

import (
	"context"
	"strings"
	"time"

	"docket/internal/ledger"
)

// A limit allows so many deliveries in a window, which opens with the first.
type limit struct {
	// most is 0 for no limit.
	most   int
	window time.Duration
	reason string
}

// caps counts deliveries within one transaction. The counts are in the ledger,
// so they hold across restarts and across servers.
type caps struct {
	tx               *ledger.Tx
	author, everyone limit

	windows map[string]ledger.Window
	changed map[string]bool
	refused bool
}

const everyonesWindow = "everyone"

func windowOf(author string) string { return "author " + strings.ToLower(author) }

// readCaps returns the caps as they stand for some authors.
func (d *Desk) readCaps(ctx context.Context, tx *ledger.Tx, authors []string) (*caps, error) {
	names := []string{everyonesWindow}
	for _, author := range authors {
		names = append(names, windowOf(author))
	}
	windows, err := tx.Windows(ctx, names)
	webhooks := &d.workspace.Webhooks
	return &caps{
		tx:       tx,
		author:   limit{d.workspace.Intake.MaxEventsPerAuthorPerPoll, webhooks.AuthorWindow(), "too many events from this author"},
		everyone: limit{webhooks.MaxEventsPerMinute, time.Minute, "too many events in this minute"},
		windows:  windows,
		changed:  map[string]bool{},
	}, err
}

// count accepts a delivery and charges it to both caps, or refuses it and charges
// neither: an author who is over their own cap takes nothing from the others.
func (c *caps) count(author string) Answer {
	answer, charges := Answer{Status: Accepted}, map[string]ledger.Window{}
	for _, counter := range []struct {
		name string
		limit
	}{{windowOf(author), c.author}, {everyonesWindow, c.everyone}} {
		if counter.most == 0 {
			continue
		}
		w := c.current(counter.name, counter.window)
		if wait := w.Ends.Sub(c.tx.Now()); w.Used >= counter.most && wait > answer.RetryAfter {
			answer = Answer{Status: Capped, Reason: counter.reason, RetryAfter: wait}
		}
		w.Used++
		charges[counter.name] = w
	}
	if answer.Status == Capped {
		c.refused = true
		return answer
	}
	for name, w := range charges {
		c.windows[name], c.changed[name] = w, true
	}
	return answer
}

// current returns the open window with a name, which may be a new one.
func (c *caps) current(name string, length time.Duration) ledger.Window {
	w, latest := c.windows[name], c.tx.Now().Add(length)
	switch {
	case !w.Ends.After(c.tx.Now()):
		return ledger.Window{Ends: latest}
	case w.Ends.After(latest): // the window was shortened, or the clock set back
		w.Ends = latest
		c.windows[name], c.changed[name] = w, true
	}
	return w
}

// store saves the counts. GitHub never sends a refused delivery again, so a
// refusal asks for a poll.
func (c *caps) store(ctx context.Context) error {
	for name := range c.changed {
		if err := c.tx.PutWindow(ctx, name, c.windows[name]); err != nil {
			return err
		}
	}
	if c.refused {
		return askFor(ctx, c.tx, taskPoll)
	}
	return nil
}
