package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
)

func (a *app) doctorCommand() *cobra.Command {
	var sendTest bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Say what is misconfigured",
		Long:    "Check the configuration, the credentials and the ledger, and say how to mend what\nis wrong. The exit status is 1 if something that is configured cannot work.",
		Example: "  docket doctor\n  docket doctor --notify",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.doctor(cmd.Context(), sendTest) },
	}
	cmd.Flags().BoolVar(&sendTest, "notify", false, "send a test message to each notification channel, and check nothing else")
	return cmd
}

func (a *app) doctor(ctx context.Context, sendTest bool) error {
	var checks []desk.Check
	switch workspace, err := a.workspace(ctx); {
	case err != nil:
		checks = []desk.Check{{Topic: "config", Health: desk.Fault, Text: err.Error()}}
	case sendTest:
		if checks, err = desk.TestChannels(ctx, workspace, a.deskOptions()); err != nil {
			return err
		}
	default:
		checks = desk.Doctor(ctx, workspace, a.deskOptions())
	}
	if err := a.printChecks(checks); err != nil {
		return err
	}
	return failedIf(slices.ContainsFunc(checks, func(c desk.Check) bool { return c.Health == desk.Fault }))
}

func (a *app) printChecks(checks []desk.Check) error {
	if a.json {
		return emit(a.out, checks...)
	}
	styles := map[desk.Health]term.Style{desk.Fine: term.Good, desk.Warning: term.Caution, desk.Fault: term.Bad}
	rows := make([][]string, len(checks))
	for i, check := range checks {
		text := escape.Terminal(check.Text)
		if check.Fix != "" {
			text += "\n" + a.out.Paint(term.Faint, escape.Terminal(check.Fix))
		}
		topic := escape.Line(check.Topic)
		if kind, name, ok := strings.Cut(topic, " "); ok {
			topic = kind + " " + a.out.FitPath(name, nameWidth-len(kind))
		}
		rows[i] = []string{a.out.Paint(styles[check.Health], string(check.Health)), topic, text}
	}
	a.out.Definitions("", rows)
	return nil
}
