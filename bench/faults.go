package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/faulttest"
)

func faultsCommand() *cobra.Command {
	var plan faulttest.Plan
	var programs string
	cmd := &cobra.Command{
		Use:   "faults",
		Short: "Run servers under load and faults, and check that nothing is lost or doubled",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			return withRig(ctx, func(r *rig) (err error) {
				plan.Docket, plan.Servers = r.docket, 1
				if plan.Dir, err = os.MkdirTemp(r.dir, "workspace-"); err != nil {
					return err
				}
				if programs != "" {
					cluster, err := faulttest.StartCluster(ctx, programs)
					if err != nil {
						return err
					}
					defer cluster.Close(ctx)
					plan.Postgres, plan.Servers = cluster, 3
				}
				return runDrill(ctx, cmd.OutOrStdout(), plan)
			})
		},
	}
	cmd.Flags().IntVar(&plan.Faults, "faults", 200, "how many faults strike")
	cmd.Flags().Uint64Var(&plan.Seed, "seed", 1, "fixes the order and the length of the faults")
	cmd.Flags().DurationVar(&plan.Pace, "pace", 250*time.Millisecond, "the mean length of a fault, and of the calm after it")
	cmd.Flags().StringVar(&programs, "postgres", "", "run three servers on a throwaway cluster, made with the initdb in this `DIR`")
	return cmd
}

func runDrill(ctx context.Context, out io.Writer, plan faulttest.Plan) error {
	start := time.Now()
	drill, err := faulttest.Run(ctx, plan)
	if err != nil {
		return err
	}
	defer drill.Close()
	report, err := drill.Audit(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d faults in %s\n%s", plan.Faults, time.Since(start).Round(time.Second), report)
	if len(report.Breaches) > 0 {
		return errors.New("docket broke a promise")
	}
	return nil
}
