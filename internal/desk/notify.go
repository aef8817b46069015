package desk

import (
	"context"

	"docket/internal/cases"
	"docket/internal/outbox"
)

func (d *Desk) notify(context.Context, *pass) error { return nil }

func (d *Desk) notifySenders() map[cases.ActionType]outbox.Sender { return nil }

func (d *Desk) examineNotify(context.Context) []Check { return nil }
