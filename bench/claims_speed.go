package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/claim"
	"docket/internal/gitstore"
)

func claimSpeedCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "speed REPOSITORY",
		Short: "Time a whole brief on a sound and on an invented report, cold and with a stored index",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			return withRig(cmd.Context(), func(r *rig) error { return timeClaims(cmd.Context(), r, dir) })
		},
	}
}

func timeClaims(ctx context.Context, r *rig, dir string) error {
	var t claimTrial
	if err := t.open(ctx, dir, ""); err != nil {
		return err
	}
	defer t.repo.Close()
	releases, err := t.recentReleases(ctx)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 0))
	facts, err := t.twoFacts(ctx, releases[len(releases)-1], random)
	if err != nil {
		return err
	}
	if _, err := t.index.Update(ctx, t.repo); err != nil {
		return err
	}
	stored, err := t.index.MarshalBinary()
	if err != nil {
		return err
	}
	fmt.Printf("index of names: %.1f MB\n", float64(len(stored))/1e6)

	invented := facts[0]
	plantings()["invented function"](&invented, facts[1])
	plantings()["invented quote"](&invented, facts[1])
	for i, fact := range []codeFact{facts[0], invented} {
		name, text := []string{"sound", "invented"}[i], fact.report(random)
		if err := os.WriteFile(filepath.Join(r.dir, name+".md"), []byte(text), 0o600); err != nil {
			return err
		}
		cold, err := r.time(ctx, r.docket, "check", name+".md", "--repo", dir)
		if err != nil {
			return err
		}
		start, cpu := time.Now(), processCPU()
		if err := briefWithIndex(ctx, dir, stored, text); err != nil {
			return err
		}
		warm := cost{wall: time.Since(start), cpu: processCPU() - cpu}
		fmt.Printf("%-8s docket check %s\n%-8s stored index %9.1f ms wall %9.1f ms CPU\n", name, cold, name, warm.wall.Seconds()*1000, warm.cpu.Seconds()*1000)
	}
	return nil
}

// briefWithIndex does what the desk does for a new report.
func briefWithIndex(ctx context.Context, dir string, stored []byte, text string) error {
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	var index claim.Index
	if err := index.UnmarshalBinary(stored); err != nil {
		return err
	}
	_, err = claim.Check(ctx, repo, claim.Report{Body: text}, claim.Options{Project: filepath.Base(dir), Index: &index})
	return err
}
