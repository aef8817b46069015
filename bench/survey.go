package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
)

// A scale is how large each input of the survey is.
type scale struct {
	name string

	cases, records, findings, issues, disclosures, deliveries int
	// repository is a clone that the person who runs the survey finds this large.
	repository string
}

// An area is a group of features that share a workspace.
type area struct {
	name string
	time func(*visit, context.Context) error
}

func areas() []area {
	return []area{
		{"feeds", (*visit).timeFeeds},
		{"desk", (*visit).timeDesk},
		{"findings", (*visit).timeFindings},
		{"repository", (*visit).timeRepository},
		{"intake", (*visit).timeIntake},
		{"disclosures", (*visit).timeDisclosures},
		{"webhook", (*visit).timeWebhook},
	}
}

// A survey times the main features through each interface, at each scale.
type survey struct {
	feeds, repositories []string
	// areas and scales name those to visit; none means all.
	areas, scales []string
	database      string
}

func surveyCommand() *cobra.Command {
	var s survey
	cmd := &cobra.Command{
		Use:   "survey FEED... --repos SMALL,USUAL,TENFOLD",
		Short: "Time the main features through each interface, small, usual and ten times the usual size",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if s.feeds, err = absolute(args); err != nil {
				return err
			}
			if s.repositories, err = absolute(s.repositories); err != nil {
				return err
			}
			return withRig(cmd.Context(), func(r *rig) error { return s.run(cmd.Context(), r, cmd.OutOrStdout()) })
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&s.repositories, "repos", nil, "three clones with version tags, one for each scale")
	flags.StringSliceVar(&s.areas, "areas", nil, "only these of feeds, desk, findings, repository, intake, disclosures and webhook")
	flags.StringSliceVar(&s.scales, "scales", nil, "only these of small, usual and tenfold")
	flags.StringVar(&s.database, "database", "", "the `URL` of a throwaway PostgreSQL database, in place of SQLite")
	return cmd
}

func (s survey) run(ctx context.Context, r *rig, out io.Writer) error {
	scales := []scale{
		{name: "small", cases: 1000, records: 500, findings: 100, issues: 20, disclosures: 10, deliveries: 200},
		{name: "usual", cases: 100_000, records: 50_000, findings: 10_000, issues: 1000, disclosures: 500, deliveries: 10_000},
		{name: "tenfold", cases: 1_000_000, records: 500_000, findings: 100_000, issues: 10_000, disclosures: 5000, deliveries: 100_000},
	}
	if chosen(s.areas, "repository") && len(s.repositories) != len(scales) {
		return errors.New("--repos needs three clones, unless --areas leaves out the repository")
	}
	for i, repository := range s.repositories[:min(len(s.repositories), len(scales))] {
		scales[i].repository = repository
	}
	scales = slices.DeleteFunc(scales, func(c scale) bool { return !chosen(s.scales, c.name) })
	visited := slices.DeleteFunc(areas(), func(a area) bool { return !chosen(s.areas, a.name) })
	if len(scales) == 0 || len(visited) == 0 {
		return errors.New("--areas or --scales names none that there is")
	}

	for _, a := range visited {
		var results sheet
		for _, scale := range scales {
			if err := s.visit(ctx, r, a, scale, &results); err != nil {
				return fmt.Errorf("%s, %s: %w", a.name, scale.name, err)
			}
		}
		fmt.Fprintf(out, "\n### %s\n\n%s", a.name, &results)
	}
	return nil
}

func chosen(only []string, name string) bool { return len(only) == 0 || slices.Contains(only, name) }
