package main

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/symbols"
)

func guardsCommand() *cobra.Command {
	var top int
	cmd := &cobra.Command{
		Use:   "guards REPOSITORY...",
		Short: "Time the diff and the guard rules over whole histories, apart from reading git",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, dir := range args {
				if err := timeGuards(cmd.Context(), dir, top); err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().IntVar(&top, "top", 0, "also print this many of the best rows")
	return cmd
}

// sourceFiles chooses a project's own code in every known language.
type sourceFiles struct{}

func (sourceFiles) Descend(string) bool { return true }

func (sourceFiles) Match(path string) bool {
	return symbols.LanguageOf(path) != symbols.Unknown && symbols.RoleOf(path) == symbols.Source
}

func timeGuards(ctx context.Context, dir string, top int) error {
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	commits, err := repo.Log(ctx, []gitstore.ID{head}, nil)
	if err != nil {
		return err
	}
	sets, err := repo.Changes(ctx, commits, gitstore.ChangeOptions{Filter: sourceFiles{}, Renames: true})
	if err != nil {
		return err
	}

	// The first pass warms the page cache, and the second is the cost of reading.
	var reading time.Duration
	for range 2 {
		start := processCPU()
		if _, err := gitstore.MapEdits(ctx, repo, sets, 1, func() func(gitstore.Edit) bool {
			return func(gitstore.Edit) bool { return true }
		}); err != nil {
			return err
		}
		reading = processCPU() - start
	}
	start := processCPU()
	rows, err := guardRows(ctx, repo, sets)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d commits, %d rows, %.2f s of CPU on top of %.2f s for reading\n",
		dir, len(commits), len(rows), (processCPU() - start - reading).Seconds(), reading.Seconds())
	slices.SortStableFunc(rows, func(a, b guard.Row) int { return b.Score - a.Score })
	for _, r := range rows[:min(max(top, 0), len(rows))] {
		fmt.Printf("%3d %-7s %-9s %-13s %q\n", r.Score, r.Kind, r.Direction, r.Class, r.Text)
	}
	return nil
}

func guardRows(ctx context.Context, repo *gitstore.Repo, sets []gitstore.Changeset) ([]guard.Row, error) {
	changes, err := gitstore.MapEdits(ctx, repo, sets, 1, func() func(gitstore.Edit) guard.FileChange {
		scanner := guard.Builtin().NewScanner()
		return func(e gitstore.Edit) guard.FileChange { return scanner.Compare(e.Change.Path(), e.Old, e.New) }
	})
	var rows []guard.Row
	for _, ofCommit := range changes {
		rows = append(rows, guard.Net(ofCommit...)...)
	}
	return rows, err
}

// processCPU returns the CPU time that this process has used.
func processCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
