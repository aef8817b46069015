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

	cases, records, advisories, findings, issues, reports, disclosures, deliveries, people int
	// repository is a clone that the person who runs the survey finds this large.
	repository string
}

func scales() []scale {
	return []scale{
		{
			name: "small", cases: 1000, records: 500, advisories: 100, findings: 100, issues: 100,
			reports: 40, disclosures: 20, deliveries: 200, people: 20,
		},
		{
			name: "usual", cases: 100_000, records: 50_000, advisories: 2000, findings: 10_000, issues: 1000,
			reports: 300, disclosures: 500, deliveries: 10_000, people: 100,
		},
		{
			name: "tenfold", cases: 1_000_000, records: 500_000, advisories: 20_000, findings: 100_000, issues: 10_000,
			reports: 3000, disclosures: 5000, deliveries: 100_000, people: 1000,
		},
	}
}

// An area is a group of features that share their inputs.
type area struct {
	name string
	time func(*visit, context.Context)
}

func areas() []area {
	return []area{
		{"setup", (*visit).timeSetup},
		{"feeds", (*visit).timeFeeds},
		{"online", (*visit).timeOnlineFeeds},
		{"mirror", (*visit).timeMirror},
		{"desk", (*visit).timeDesk},
		{"findings", (*visit).timeFindings},
		{"repository", (*visit).timeRepository},
		{"intake", (*visit).timeIntake},
		{"reports", (*visit).timeReports},
		{"disclosures", (*visit).timeDisclosures},
		{"webhook", (*visit).timeWebhook},
	}
}

// A survey times each feature through each interface, at each scale.
type survey struct {
	feeds, repositories []string
	// areas and scales name those to visit; none means all.
	areas, scales []string
	database      string
	// repeats is the most calls that one figure is the median of.
	repeats int
	timed   itinerary
}

// An itinerary is all that a survey has timed, which a test compares with all that docket offers.
type itinerary struct {
	commands [][]string
	requests []route
	tools    []string
}

type route struct{ method, path string }

func (i *itinerary) add(method, path string) { i.requests = append(i.requests, route{method, path}) }

func surveyCommand() *cobra.Command {
	s := survey{repeats: 40}
	cmd := &cobra.Command{
		Use:   "survey FEED... --repos SMALL,USUAL,TENFOLD",
		Short: "Time each feature through each interface, small, usual and ten times the usual size",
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
	flags.StringSliceVar(&s.areas, "areas", nil, "only these, named as the tables are: setup, feeds, online, mirror, desk and so on")
	flags.StringSliceVar(&s.scales, "scales", nil, "only these of small, usual and tenfold")
	flags.StringVar(&s.database, "database", "", "the `URL` of a throwaway PostgreSQL database, in place of SQLite")
	return cmd
}

func (s *survey) run(ctx context.Context, r *rig, out io.Writer) error {
	scales := scales()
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
