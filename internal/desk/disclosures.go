package desk

import (
	"context"

	"docket/internal/cases"
	"docket/internal/outbox"
)

func (d *Desk) checkDisclosures(context.Context, *pass) error { return nil }

func (d *Desk) disclosureSenders() map[cases.ActionType]outbox.Sender { return nil }

func (d *Desk) examineDisclosures(context.Context) []Check { return nil }
