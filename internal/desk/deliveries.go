package desk

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/ledger"
)

// An eventKind says how one webhook event becomes a change to a case.
type eventKind struct {
	// parse runs before the delivery is answered.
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

func (d *Desk) eventKinds() map[string]eventKind { return nil }

func (d *Desk) authorCap() int { return 20 }

func (d *Desk) assessArrivals(context.Context, *pass) error { return nil }
