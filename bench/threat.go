package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"docket/internal/desk/threatmodel"
	"docket/internal/history"
)

func threatCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "threat-model REPOSITORY...",
		Short: "Count what the draft of a threat model finds, and check it",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, repositories []string) error {
			fmt.Fprintln(cmd.OutOrStdout(), "| Repository | Entry points | Goals | With evidence | Problems |")
			for _, repository := range repositories {
				if err := countThreatModel(cmd.Context(), cmd.OutOrStdout(), repository); err != nil {
					return fmt.Errorf("%s: %w", repository, err)
				}
			}
			return nil
		},
	}
}

func countThreatModel(ctx context.Context, w io.Writer, repository string) error {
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
	draft, err := threatmodel.Draft(ctx, opts)
	if err != nil {
		return err
	}
	problems, err := threatmodel.Check(ctx, draft.Path, opts)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "| %s | %d | %d | %d | %d |\n", filepath.Base(repository), draft.Entries, draft.Goals, draft.Evidenced, len(problems))
	return err
}
