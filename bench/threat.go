package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/desk/threatmodel"
	"docket/internal/history"
)

func threatCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "threat-model REPOSITORY...",
		Short: "Time the draft of a threat model beside the collector alone, and check it",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, repositories []string) error {
			fmt.Fprintln(cmd.OutOrStdout(), "| Repository | Entry points | Goals | With evidence | Collector | Draft | Check | Problems |")
			for _, repository := range repositories {
				if err := timeThreatModel(cmd.Context(), cmd.OutOrStdout(), repository); err != nil {
					return fmt.Errorf("%s: %w", repository, err)
				}
			}
			return nil
		},
	}
}

func timeThreatModel(ctx context.Context, w io.Writer, repository string) error {
	out, err := os.MkdirTemp("", "threat-model-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	opts := threatmodel.Request{Bootstrap: true, Options: history.Options{Dir: dir, Repo: repository, Out: out, Limits: history.DefaultLimits(), Getenv: os.Getenv}}
	start := time.Now()
	if _, err := history.Collect(ctx, opts.Options); err != nil {
		return err
	}
	collected := time.Now()
	draft, err := threatmodel.Draft(ctx, opts)
	if err != nil {
		return err
	}
	drafted := time.Now()
	problems, err := threatmodel.Check(ctx, draft.Path, opts)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "| %s | %d | %d | %d | %.2f s | %.2f s | %.2f s | %d |\n", filepath.Base(repository), draft.Entries, draft.Goals, draft.Evidenced,
		collected.Sub(start).Seconds(), drafted.Sub(collected).Seconds(), time.Since(drafted).Seconds(), len(problems))
	return err
}
