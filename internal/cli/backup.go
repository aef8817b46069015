package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
)

// A backupRow is the JSON form of a backup that was written or restored.
type backupRow struct {
	File     string    `json:"file"`
	BackedUp time.Time `json:"backed_up"`
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the ledger to a private file",
		Long: `Copy the ledger, from SQLite or PostgreSQL, to one SQLite file that only you can
read. Servers and other commands carry on meanwhile. The file holds the
confidential cases too, and replaces an earlier backup only once it is whole.`,
		Example: "  docket backup /var/backups/docket.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withDesk(cmd.Context(), func(d *desk.Desk, _ desk.Person) error {
				row := backupRow{File: args[0], BackedUp: d.Now().UTC()}
				if err := d.BackUp(cmd.Context(), a.path(row.File)); err != nil {
					return err
				}
				if a.json {
					return emit(a.out, row)
				}
				a.out.Printf("wrote %s", escape.Line(row.File))
				return nil
			})
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Copy a backup into an empty ledger",
		Long: `Copy a backup into an empty ledger, on SQLite or, with DOCKET_DATABASE_URL, on
PostgreSQL. That is also how a ledger moves from one to the other.

The restored ledger sends nothing until "docket outbox resume".`,
		Example: "  docket restore docket.db\n  DOCKET_DATABASE_URL=postgres://... docket restore docket.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := a.workspace(cmd.Context())
			if err != nil {
				return err
			}
			origin, err := desk.Restore(cmd.Context(), workspace, a.deskOptions(), a.path(args[0]))
			if err != nil {
				return err
			}
			if a.json {
				return emit(a.out, backupRow{File: args[0], BackedUp: origin.BackedUp})
			}
			a.out.Printf("restored the ledger as it was at %s; sending is paused", cases.FormatTime(origin.BackedUp))
			a.suggest(step{"outbox", "see what has not been sent"}, step{"outbox resume", "once nothing uses the original ledger"})
			return nil
		},
	}
}

func (a *app) resumeCommand() *cobra.Command {
	return a.reviewCommand("resume", "Let a restored ledger send again, looking for each effect first", cobra.NoArgs,
		func(d *desk.Desk, ctx context.Context, who desk.Person, _ []cases.EffectID) ([]*cases.Effect, error) {
			return d.Resume(ctx, who)
		})
}
