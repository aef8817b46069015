package desk

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/intake"
	"docket/internal/ledger"
)

// eventKinds lists the webhook events that docket takes, by X-GitHub-Event.
func (d *Desk) eventKinds() map[string]eventKind {
	triaged := eventKind{parse: d.parseIntakeEvent, take: d.takeIntakeEvent}
	return map[string]eventKind{
		"issues":              triaged,
		"issue_comment":       triaged,
		"pull_request":        triaged,
		"pull_request_review": triaged,
		"repository_advisory": {parse: d.parseAdvisoryEvent, take: d.takeAdvisoryEvent, uncapped: true},
	}
}

// An eventKind says how one webhook event becomes a change to a case.
type eventKind struct {
	// parse runs before the delivery is answered, and refuses a malformed one.
	parse func(Delivery) (parsedEvent, error)
	// take applies what parse made, some time later. It uses no network.
	take func(context.Context, *ledger.Tx, jsontext.Value) error
	// uncapped events are neither refused by the caps nor counted in them.
	uncapped bool
}

// A parsedEvent is what is kept of a delivery.
type parsedEvent struct {
	// doc is stored, so it is redacted, and its form may change only compatibly.
	doc jsontext.Value
	// author is whose cap the event counts against.
	author string
	// ignored, if set, says why nothing is kept.
	ignored string
}

func (d *Desk) parseIntakeEvent(delivery Delivery) (parsedEvent, error) {
	event, err := intake.ParseDelivery(delivery.Event, delivery.Payload)
	switch {
	case errors.Is(err, intake.ErrIgnored):
		return parsedEvent{ignored: "this action changes no case"}, nil
	case err != nil:
		return parsedEvent{}, &cases.RefusedError{Err: err}
	case !d.workspace.Intake.Watches(event.Repo.String()):
		return parsedEvent{ignored: "the repository is not watched; see intake.repos"}, nil
	}
	doc, err := json.Marshal(&event, jsontext.AllowInvalidUTF8(true))
	return parsedEvent{doc: doc, author: event.Author}, err
}

func (d *Desk) takeIntakeEvent(ctx context.Context, tx *ledger.Tx, doc jsontext.Value) error {
	var event intake.Event
	if err := json.Unmarshal(doc, &event); err != nil {
		return err
	}
	return d.takeEvents(ctx, tx, []intake.Event{event})
}
