// Package announce tells the notification channels what needs a person.
//
// A digest is an effect, proposed in the transaction that records its news as told.
// Only a channel that is cleared by name gets the details of a confidential case.
package announce

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/notify"
	"docket/internal/redact"
)

// An Announcer speaks to the channels of a workspace.
type Announcer struct {
	Ledger    *ledger.Ledger
	Workspace *config.Workspace
	HTTP      *http.Client
	Now       ledger.Clock
}

// A Composer writes the digest for one channel, which may be cleared for the
// details of confidential cases. A digest without items is not sent.
type Composer func(channel *config.Channel, cleared bool) (digest notify.Digest, confidential bool)

// An Announcement is the effects that carry one piece of news to the channels.
type Announcement struct {
	Effects []cases.EffectID
	// Problems names the templates that failed, and gave way to the plain text.
	Problems []string
}

// A notice is the Params of a [cases.ActionNotify].
type notice struct {
	Digest notify.Digest `json:"digest"`
	// Detailed is set if the digest was written for a cleared channel.
	Detailed bool `json:"detailed,omitzero"`
}

// Propose proposes a digest to each channel. To configure a channel is to approve
// its messages. The transaction must also record that the news has been told,
// which is what keeps it from being proposed twice.
func (a *Announcer) Propose(ctx context.Context, tx *ledger.Tx, compose Composer) (made Announcement, err error) {
	for _, name := range a.Workspace.Notify.Names() {
		channel := a.Workspace.Notify.Channels[name]
		cleared := a.Workspace.Confidential.Allow.Permits(true, cases.Destination(name))
		digest, confidential := compose(channel, cleared)
		if len(digest.Items) == 0 {
			continue
		}
		if digest, err = inVoice(channel, digest); err != nil {
			made.Problems = append(made.Problems, "channel "+name+" gets the plain text: "+err.Error())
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
			return made, err
		}
		if err := tx.Propose(ctx, e); err != nil {
			return made, err
		}
		made.Effects = append(made.Effects, e.ID)
	}
	return made, nil
}

func inVoice(channel *config.Channel, digest notify.Digest) (notify.Digest, error) {
	if channel.Template == "" {
		return digest, nil
	}
	return digest.InVoice(channel.Template)
}
