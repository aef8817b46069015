package desk

import (
	"context"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/outbox"
)

func (d *Desk) pollIntake(context.Context, *pass) error { return nil }

func (d *Desk) intakeSenders() map[cases.ActionType]outbox.Sender { return nil }

func (d *Desk) examineIntake(context.Context) []Check { return nil }

func (d *Desk) importPending(context.Context, Person, string) (*cases.Reading, error) {
	return nil, nil
}

func (d *Desk) intakeInterval() time.Duration { return time.Minute }

func (d *Desk) followInIntake(context.Context, *ledger.Tx, *cases.Case) error { return nil }
