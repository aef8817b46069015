package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

type historyBench struct {
	paths               []string
	runs                int
	skipWalks, skipLogP bool
}

func historyCommand() *cobra.Command {
	var b historyBench
	cmd := &cobra.Command{
		Use:   "history REPOSITORY...",
		Short: "Time docket history against git on the same paths",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			repos, err := absolute(args)
			if err != nil {
				return err
			}
			return withRig(cmd.Context(), func(r *rig) error {
				for _, repo := range repos {
					if err := b.measure(cmd.Context(), r, repo, cmd.OutOrStdout()); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().StringArrayVar(&b.paths, "paths", nil, "a `PATHSPEC` for docket and git; without one, docket runs alone on its default paths")
	cmd.Flags().IntVar(&b.runs, "runs", 3, "runs of docket, of which the median counts; git runs once")
	cmd.Flags().BoolVar(&b.skipWalks, "skip-walks", false, "of git's eight walks, run only the one log -p")
	cmd.Flags().BoolVar(&b.skipLogP, "skip-git", false, "do not run git at all")
	return cmd
}

func (b historyBench) measure(ctx context.Context, r *rig, repo string, w io.Writer) error {
	fmt.Fprintln(w, repo, strings.Join(b.paths, " "))
	ours, err := median(max(b.runs, 1), func(run int) (cost, error) {
		args := []string{"history", "--offline", "--repo", repo, "--out", filepath.Join(r.dir, "run"+strconv.Itoa(run))}
		for _, path := range b.paths {
			args = append(args, "--paths", path)
		}
		return r.time(ctx, r.docket, args...)
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  docket history %s\n", ours)
	if b.skipLogP || len(b.paths) == 0 {
		return nil
	}
	compare := func(name string, theirs cost) {
		fmt.Fprintf(w, "  %-14s %s  docket is %.1f times as fast\n", name, theirs, theirs.wall.Seconds()/ours.wall.Seconds())
	}
	var all cost
	for i, walk := range gitWalks(b.paths) {
		if b.skipWalks && i != patchWalk {
			continue
		}
		c, err := r.time(ctx, "git", slices.Concat([]string{"-C", repo, "-c", "core.commitGraph=false", "-c", "safe.directory=*"}, walk)...)
		if err != nil {
			return err
		}
		if i == patchWalk {
			compare("git log -p", c)
		}
		all = cost{all.wall + c.wall, all.cpu + c.cpu, max(all.peakBytes, c.peakBytes)}
	}
	if !b.skipWalks {
		compare("eight walks", all)
	}
	return nil
}

// patchWalk is the index in [gitWalks] of the plain log -p.
const patchWalk = 6

// gitWalks returns the commands with which a script would gather the same lists.
func gitWalks(paths []string) [][]string {
	const (
		keywords = "--grep=cve-|security|vuln|fix|exploit|audit|signer|owner|authority|overflow|underflow|reinit|rounding|slippage|oracle"
		reverts  = `--grep=^Revert "|This reverts commit [0-9a-f]{7,40}`
		guards   = `-Grequire(_keys)?(_eq|_neq|_gte?)?!|has_one|constraint *=|is_signer|is_writable|Signer<|token::(authority|mint)|mint::authority|` +
			`(owner(\(\))?|key\(\)) *[=!]=|(address|seeds|bump|close|owner) *=`
	)
	log := []string{"log", "--text", "--no-textconv", "--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/", "--date=short"}
	scope := slices.Concat([]string{"HEAD", "--"}, paths)
	walk := func(args ...string) []string { return slices.Concat(log, args, scope) }
	return [][]string{
		slices.Concat([]string{"rev-list", "--count"}, scope),
		walk("-i", "-E", keywords, "--format=%h %ad %s"),
		walk("-E", reverts, "--format=%H %h %ad %s"),
		walk("-i", "-E", keywords, "--format=%H"),
		walk("--min-parents=1", "-p", "-U0", "-M", "--pickaxe-all", guards, "--format=%H %h %ad %s"),
		walk("--no-renames", "--format=", "--name-only"),
		walk("-p", "-U0", "--no-renames", "--format=%h"),
		slices.Concat(log, []string{"--reverse", "--format=%h %ad %s", "HEAD"}),
	}
}
