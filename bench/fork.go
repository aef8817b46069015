package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/fork"
)

func forkPairsCommand() *cobra.Command {
	var only []string
	cmd := &cobra.Command{
		Use:   "fork-pairs LABELS CLONES",
		Short: "Check the labelled fixes of real forks",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			rows, err := readTable(filepath.Join(args[0], "forks.tsv"))
			if err != nil {
				return err
			}
			counts := confusion{}
			for _, row := range rows {
				if owner, _, _ := strings.Cut(row["fork"], "/"); len(only) > 0 && !slices.Contains(only, owner) {
					continue
				}
				if err := checkLabel(cmd.Context(), row, args[1], counts, cmd.OutOrStdout()); err != nil {
					return fmt.Errorf("%s: %w", row["fork"], err)
				}
			}
			return counts.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringSliceVar(&only, "only", nil, "check only the forks of these `OWNERS`")
	return cmd
}

func checkLabel(ctx context.Context, row map[string]string, clones string, counts confusion, w io.Writer) error {
	clone := func(name string) string { return filepath.Join(clones, strings.ReplaceAll(name, "/", "+")) }
	pair, err := fork.Open(ctx, fork.Options{
		Repo: clone(row["fork"]), Pin: row["fork_head"], Import: strings.Trim(row["import_commit"], "-"),
		Parent: clone(row["parent"]), ParentPin: row["parent_head"],
	})
	if err != nil {
		return err
	}
	defer pair.Close()
	findings, err := pair.Check(ctx, fork.Choice{Commits: []string{row["parent_fix"]}})
	if err != nil {
		return err
	}
	got, want := findings[0], fork.Status(row["status"])
	if !slices.Contains(fork.Statuses(), want) {
		want = fork.Present // taken, or inherited
	}
	if counts.add(trial{row["fork"], want}, got.Status); got.Status != want {
		fmt.Fprintf(w, "%s %s: %s, not %s: %s\n", row["fork"], got.ID.Short(), got.Status, want, strings.Join(got.Reasons, "; "))
	}
	return nil
}
