package desk

import (
	"context"
	"time"

	"docket/internal/cases"
	"docket/internal/intake"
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

// takeEvents makes or updates cases, without a network call. Replayed and late
// events change nothing.
func (d *Desk) takeEvents(ctx context.Context, tx *ledger.Tx, events []intake.Event) error {
	in := intake.Intake{Ledger: d.ledger, GitHub: d.github, Settings: &d.workspace.Intake, Now: d.now}
	return in.Take(ctx, tx, events)
}

// assessPending assesses the cases that changed.
func (d *Desk) assessPending(context.Context) error { return nil }
