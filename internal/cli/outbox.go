package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
)

func (a *app) outboxCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "outbox",
		Short: "List the effects that wait or failed",
		Long: `List the effects that wait or failed, with the text that each would send.

An effect is one write to the outside, such as an issue or a comment. "docket run"
sends those that are approved, and tries failed ones again.`,
		Example: "  docket outbox\n  docket outbox send\n  docket outbox discard E-7",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.listOutbox(cmd.Context(), all) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "also list what was sent or discarded")
	cmd.AddCommand(
		a.reviewCommand("send [EFFECT...]", "Send what is approved, and approve the named effects", cobra.ArbitraryArgs, (*desk.Desk).Release),
		a.reviewCommand("discard EFFECT...", "Give up on effects", cobra.MinimumNArgs(1), (*desk.Desk).Discard),
		a.resumeCommand(),
	)
	return cmd
}

func (a *app) listOutbox(ctx context.Context, all bool) error {
	var effects []*cases.Effect
	var paused bool
	err := a.withDesk(ctx, func(d *desk.Desk, who desk.Person) (err error) {
		if effects, err = d.Outbox(ctx, who, all); err != nil {
			return err
		}
		paused, err = d.Paused(ctx)
		return err
	})
	if paused {
		a.warn(desk.ErrPaused.Error())
	}
	switch {
	case err != nil && !errors.Is(err, desk.ErrNoLedger):
		return err
	case a.json:
		return emit(a.out, effects...)
	case len(effects) == 0:
		a.remark("no effect waits or has failed")
		return nil
	}
	var first *cases.Effect
	for _, e := range effects {
		a.view.Effects([]*cases.Effect{e})
		if e.State.Settled() {
			continue
		}
		if first == nil {
			first = e
		}
		a.view.EffectText(e)
	}
	if first != nil && !paused {
		a.suggest(step{"outbox send " + first.ID.String(), "send it now"}, step{"outbox discard " + first.ID.String(), "give up on it"})
	}
	return nil
}

type review func(*desk.Desk, context.Context, desk.Person, []cases.EffectID) ([]*cases.Effect, error)

func (a *app) reviewCommand(use, short string, args cobra.PositionalArgs, do review) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			ids := make([]cases.EffectID, len(args))
			for i, arg := range args {
				if err := ids[i].UnmarshalText([]byte(arg)); err != nil {
					return err
				}
			}
			return a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				effects, err := do(d, cmd.Context(), who, ids)
				switch {
				case err != nil:
				case a.json:
					err = emit(a.out, effects...)
				case len(effects) == 0:
					a.remark("nothing is ready to be sent")
				default:
					a.view.Effects(effects)
				}
				if err != nil {
					return err
				}
				return a.warnOfEffects(effects)
			})
		},
	}
}

// warnOfEffects names each effect that was tried in vain, and returns
// errReported if there is one.
func (a *app) warnOfEffects(effects []*cases.Effect) error {
	for _, e := range effects {
		if e.Error != "" && !e.State.Settled() {
			a.warn(fmt.Sprintf("%s (%s) stays in the outbox: %s", e.ID, e.Action, e.Error))
		}
	}
	return failedIf(desk.AnyFailed(effects))
}
