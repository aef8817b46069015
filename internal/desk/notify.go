package desk

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/notify"
	"docket/internal/outbox"
	"docket/internal/redact"
)

// told is how far the channels have been told of the inbox.
type told struct {
	Started  bool               `json:"started"`
	Position ledger.LogPosition `json:"position"`
	// Overdue holds when each case that is still overdue was last named.
	Overdue map[cases.ID]time.Time `json:"overdue"`
}

const (
	toldTopic ledger.Topic[told] = "notify"
	toldName  string             = "inbox"
)

// notify tells the channels what has opened or is overdue. Disclosures have a
// digest of their own, which needs no lasting ledger.
func (d *Desk) notify(ctx context.Context, p *pass) error {
	if len(d.workspace.Notify.Channels) == 0 {
		return nil
	}
	if _, err := d.wake(ctx); err != nil {
		return err
	}
	before, err := toldTopic.Get(ctx, d.ledger.Reader, toldName)
	if err != nil {
		return err
	}
	after := told{Started: true}
	opened, overdue, err := d.untold(ctx, before, &after)
	if err != nil || (before.Started && after.Position == before.Position && maps.Equal(after.Overdue, before.Overdue)) {
		return err
	}
	if !before.Started && d.workspace.Env.CI {
		// To a runner's empty ledger everything is new, on every run.
		opened, overdue = nil, nil
	}
	var proposed announcement
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		proposed, err = d.announce(ctx, tx, func(channel *config.Channel, cleared bool) (notify.Digest, bool) {
			opened, overdue := wantedBy(channel, opened), wantedBy(channel, overdue)
			confidential := slices.ContainsFunc(slices.Concat(opened, overdue), func(c *cases.Case) bool { return c.Confidential })
			return notify.InboxDigest(opened, overdue, cleared, d.now()), confidential
		})
		if err != nil {
			return err
		}
		return toldTopic.Put(ctx, tx, toldName, after)
	})
	if err != nil || len(proposed.effects) == 0 {
		return err
	}
	account := fmt.Sprintf("cases: %d opened, %d overdue", len(opened), len(overdue))
	return d.report(ctx, p, cases.Reading{Source: "notifications", Account: account, Problems: proposed.problems})
}

// untold returns the cases that the channels have yet to hear of, and fills in how
// far they will then have been told.
func (d *Desk) untold(ctx context.Context, before told, after *told) (opened, overdue []*cases.Case, err error) {
	var ids []cases.ID
	if ids, after.Position, err = d.ledger.OpenedAfter(ctx, before.Position); err != nil {
		return nil, nil, err
	}
	after.Overdue = map[cases.ID]time.Time{}
	named := map[cases.ID]bool{}
	for c, err := range d.ledger.Each(ctx, cases.Query{State: cases.Open, Overdue: true}) {
		if err != nil {
			return nil, nil, err
		}
		if c.Kind == cases.KindDisclosure {
			continue
		}
		last := before.Overdue[c.ID]
		if last.Before(c.Due) || notify.NagDue(last, d.now()) {
			overdue, last, named[c.ID] = append(overdue, c), d.now().UTC(), true
		}
		after.Overdue[c.ID] = last
	}
	for _, id := range ids {
		c, err := d.ledger.Case(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		if c.State == cases.Open && c.Kind != cases.KindDisclosure && !named[c.ID] {
			opened, named[c.ID] = append(opened, c), true
		}
	}
	return opened, overdue, nil
}

func wantedBy(channel *config.Channel, list []*cases.Case) []*cases.Case {
	return slices.DeleteFunc(slices.Clone(list), func(c *cases.Case) bool { return !channel.Wants(c.Kind, c.Severity) })
}

// A composer writes the digest for one channel, which may be cleared for the
// details of confidential cases. A digest without items is not sent.
type composer func(channel *config.Channel, cleared bool) (digest notify.Digest, confidential bool)

// An announcement is the effects that carry one piece of news to the channels.
type announcement struct {
	effects []cases.EffectID
	// problems names the templates that failed, and gave way to the plain text.
	problems []string
}

// A notice is the Params of a [cases.ActionNotify].
type notice struct {
	Digest notify.Digest `json:"digest"`
	// Detailed is set if the digest was written for a cleared channel.
	Detailed bool `json:"detailed,omitzero"`
}

// announce proposes a digest to each channel. To configure a channel is to approve
// its messages. The transaction must also record that the news has been told,
// which is what keeps it from being proposed twice.
func (d *Desk) announce(ctx context.Context, tx *ledger.Tx, compose composer) (a announcement, err error) {
	for _, name := range d.workspace.Notify.Names() {
		channel := d.workspace.Notify.Channels[name]
		cleared := d.workspace.Confidential.Allow.Permits(true, cases.Destination(name))
		digest, confidential := compose(channel, cleared)
		if len(digest.Items) == 0 {
			continue
		}
		if digest, err = inVoice(channel, digest); err != nil {
			a.problems = append(a.problems, "channel "+name+" gets the plain text: "+err.Error())
		}
		e := &cases.Effect{
			Key: "notify:" + name + ":" + rand.Text(), ApprovedBy: cases.Docket, Confidential: confidential,
			Action: cases.Action{Type: cases.ActionNotify, Target: name, Text: digest.Text},
		}
		digest.Text = ""
		for i := range digest.Items {
			item := &digest.Items[i]
			item.Title, item.URL, item.Patch = redact.Secrets(item.Title), redact.Secrets(item.URL), redact.Secrets(item.Patch)
		}
		if e.Action.Params, err = json.Marshal(notice{digest, cleared}); err != nil {
			return a, err
		}
		if err := tx.Propose(ctx, e); err != nil {
			return a, err
		}
		a.effects = append(a.effects, e.ID)
	}
	return a, nil
}

func inVoice(channel *config.Channel, digest notify.Digest) (notify.Digest, error) {
	if channel.Template == "" {
		return digest, nil
	}
	return digest.InVoice(channel.Template)
}

func (d *Desk) notifySenders() map[cases.ActionType]outbox.Sender {
	return map[cases.ActionType]outbox.Sender{cases.ActionNotify: notifier{d}}
}

type notifier struct{ desk *Desk }

// Destination has the clearance asked again for a detailed digest, in case it was
// withdrawn while the digest waited.
func (notifier) Destination(e *cases.Effect) cases.Destination {
	var n notice
	if err := json.Unmarshal(e.Action.Params, &n); err != nil || n.Detailed {
		return cases.Destination(e.Action.Target)
	}
	return cases.ToDigest
}

func (s notifier) Send(ctx context.Context, e *cases.Effect) (string, error) {
	var n notice
	if err := json.Unmarshal(e.Action.Params, &n); err != nil {
		return "", &outbox.SendError{Err: err, Permanent: true}
	}
	channel, err := s.desk.channel(e.Action.Target)
	if err != nil {
		return "", &outbox.SendError{Err: err}
	}
	n.Digest.Text = e.Action.Text
	return "", outbox.FromNotify(channel.Deliver(ctx, e.Key, n.Digest), s.desk.now())
}

// Find finds nothing: a message twice is better than none.
func (notifier) Find(context.Context, *cases.Effect) (string, bool, error) { return "", false, nil }
