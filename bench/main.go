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
	root.AddCommand(
		surveyCommand(),
		faultsCommand(),
		scopeSpeedCommand(),
		historyCommand(),
		gitstoreCommand(),
		guardsCommand(),
		scopeAccuracyCommand(),
		fixesAccuracyCommand(),
		fixesTrainCommand(),
		forkPairsCommand(),
		forkReplayCommand(),
		claimsCommand(),
		duplicatesCommand(),
		threatCommand(),
	)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}
