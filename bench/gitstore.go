package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/gitcmd"
	"docket/internal/gitstore"
)

func gitstoreCommand() *cobra.Command {
	var verify bool
	cmd := &cobra.Command{
		Use:   "gitstore REPOSITORY [PATHSPEC...]",
		Short: "Time reading every change of a history, with nothing done to it",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sets, err := timeGitstore(cmd.Context(), args[0], args[1:], cmd.OutOrStdout())
			if err != nil || !verify {
				return err
			}
			return verifyGitstore(cmd.Context(), args[0], args[1:], sets, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "compare the commits and their changes with git's")
	return cmd
}

// A stopwatch prints what this process has used since its last lap.
type stopwatch struct {
	out  io.Writer
	at   time.Time
	used time.Duration
}

func (s *stopwatch) lap(format string, args ...any) {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // cannot fail for this process
	used := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	fmt.Fprintln(s.out, cost{time.Since(s.at), used - s.used, usage.Maxrss << 10}, "", fmt.Sprintf(format, args...))
	s.at, s.used = time.Now(), used
}

func timeGitstore(ctx context.Context, dir string, specs []string, out io.Writer) ([]gitstore.Changeset, error) {
	paths, err := gitstore.ParsePathspec(specs...)
	if err != nil {
		return nil, err
	}
	step := stopwatch{out: out, at: time.Now()}
	total := step
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	commits, err := repo.Log(ctx, []gitstore.ID{head}, nil)
	if err != nil {
		return nil, err
	}
	step.lap("%d commits", len(commits))
	sets, err := repo.Changes(ctx, commits, gitstore.ChangeOptions{Filter: paths, Renames: true})
	if err != nil {
		return nil, err
	}
	step.lap("their changes, with renames")
	sizes, err := gitstore.MapEdits(ctx, repo, sets, 0, func() func(gitstore.Edit) int {
		return func(e gitstore.Edit) int { return len(e.Old) + len(e.New) }
	})
	var edits, bytes int
	for _, set := range sizes {
		for _, size := range set {
			edits, bytes = edits+1, bytes+size
		}
	}
	step.lap("%d MB in %d changed files", bytes>>20, edits)
	total.lap("in all")
	return sets, err
}

func verifyGitstore(ctx context.Context, dir string, specs []string, sets []gitstore.Changeset, out io.Writer) error {
	log, err := gitcmd.Run(ctx, dir, append([]string{
		"log", "--full-history", "--sparse", "--root", "-M", "--name-status", "--format=%x00%H", "HEAD", "--",
	}, specs...)...)
	if err != nil {
		return err
	}
	theirs := strings.Split(string(log), "\x00")[1:]
	status := regexp.MustCompile(`\n[A-Z]\d*\t`)
	var equal int
	for i, set := range sets[:min(len(sets), len(theirs))] {
		ours := []string{set.Commit.ID.String()}
		for _, change := range set.Changes {
			if change.Renamed() {
				ours = append(ours, change.Old.Path)
			}
			ours = append(ours, change.Path())
		}
		if slices.Equal(strings.Fields(status.ReplaceAllString(theirs[i], " ")), strings.Fields(strings.Join(ours, " "))) {
			equal++
		} else {
			fmt.Fprintln(out, "differs:", set.Commit.ID)
		}
	}
	fmt.Fprintf(out, "%d of git's %d commits have the same place and the same changes and renames\n", equal, len(theirs))
	return nil
}
