// Bench measures docket's speed against baselines, and its accuracy on
// labelled data. docs/benchmarks.md leads to the current figures.
//
// Usage:
//
//	go run ./bench NAME [flags] [data paths]
package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{
		Use:          "bench",
		Short:        "Measure docket's speed and accuracy",
		SilenceUsage: true,
	}
	root.AddCommand(historyCommands()...)
	root.AddCommand(fixesCommands()...)
	root.AddCommand(forkCommands()...)
	root.AddCommand(packetCommands()...)
	root.AddCommand(disclosureCommands()...)
	root.AddCommand(webhookCommands()...)
	root.AddCommand(
		faultsCommand(),
		guardsCommand(),
		claimsCommand(),
		threatCommand(),
		scopeAccuracyCommand(),
		scopeSpeedCommand(),
		runCommand(),
		deskCommand(),
		webCommand(),
		apiCommand(),
		intakeCommand(),
		duplicatesCommand(),
		gitstoreCommand(),
	)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}
