package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/feed"
	"docket/internal/gitstore"
)

// A claimTrial checks many reports against one repository, and counts the outcomes.
type claimTrial struct {
	repo    *gitstore.Repo
	project string
	index   claim.Index
	most    int
	verbose bool
	tallies map[string]*claimTally
}

type claimTally struct{ reports, contradicted, confirmed, confirmedCode int }

func claimsCommand() *cobra.Command {
	var (
		t     claimTrial
		cache string
		seed  uint64
	)
	root := &cobra.Command{Use: "claims", Short: "Measure the checking of reports against the code"}
	flags := root.PersistentFlags()
	flags.StringVar(&t.project, "project", "", "what reports call the project (default: the folder's name)")
	flags.IntVar(&t.most, "most", 60, "check at most this many reports of each sort")
	flags.BoolVarP(&t.verbose, "verbose", "v", false, "print each false contradiction and each miss")
	flags.StringVar(&cache, "cache", "", "keep the index of names in this folder between runs")
	flags.Uint64Var(&seed, "seed", 1, "of the generated reports")
	add := func(use, short string, run func(context.Context, []string) error) {
		root.AddCommand(&cobra.Command{Use: use, Short: short, Args: cobra.MinimumNArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
			if err := t.open(cmd.Context(), args[0], cache); err != nil {
				return err
			}
			defer t.repo.Close()
			defer t.print()
			return run(cmd.Context(), args[1:])
		}})
	}
	add("advisories REPOSITORY FEED...", "Check the published advisories that name the project", t.advisories)
	add("messages REPOSITORY", "Check the commit messages that hold a stack trace or tell of a memory error", t.messages)
	add("files REPOSITORY FILE...", "Check reports in files named SORT/DATE-NAME, of which the sort \"valid\" should hold", t.files)
	add("planted REPOSITORY", "Check reports made from the real code, with and without a planted error",
		func(ctx context.Context, _ []string) error { return t.planted(ctx, seed) })
	return root
}

func (t *claimTrial) open(ctx context.Context, dir, cache string) (err error) {
	if t.repo, err = gitstore.Open(ctx, dir); err != nil {
		return err
	}
	if t.tallies = map[string]*claimTally{}; t.project == "" {
		t.project = filepath.Base(dir)
	}
	if cache == "" {
		return nil
	}
	file := filepath.Join(cache, t.project+".names")
	if stored, err := os.ReadFile(file); err == nil && t.index.UnmarshalBinary(stored) == nil {
		return nil
	}
	if _, err := t.index.Update(ctx, t.repo); err != nil {
		return err
	}
	stored, err := t.index.MarshalBinary()
	if err != nil {
		return err
	}
	return os.WriteFile(file, stored, 0o600)
}

// try checks one report of a sort. A sound one should not be contradicted.
func (t *claimTrial) try(ctx context.Context, sort, id string, sound bool, text string, filed time.Time) error {
	if t.tallies[sort] == nil {
		t.tallies[sort] = &claimTally{}
	}
	tally := t.tallies[sort]
	if tally.reports == t.most {
		return nil
	}
	brief, err := claim.Check(ctx, t.repo, claim.Report{Body: text}, claim.Options{Filed: filed, Project: t.project, Index: &t.index, ClaimsOnly: true})
	if err != nil {
		return fmt.Errorf("check %s: %w", id, err)
	}
	tally.reports++
	contradicted := min(1, brief.Count(cases.ClaimContradicted))
	tally.contradicted += contradicted
	tally.confirmed += min(1, brief.Count(cases.ClaimConfirmed))
	if slices.ContainsFunc(brief.Claims, func(c cases.Claim) bool { return c.Status == cases.ClaimConfirmed && c.Path != "" }) {
		tally.confirmedCode++
	}
	if t.verbose && sound == (contradicted > 0) {
		for _, c := range brief.Claims {
			if c.Status == cases.ClaimContradicted || !sound && c.Status != cases.ClaimConfirmed {
				fmt.Printf("%s %s: %s: %s: %s\n", sort, id, c.Status, c.Text, c.Evidence)
			}
		}
	}
	return nil
}

func (t *claimTrial) print() {
	for _, sort := range slices.Sorted(maps.Keys(t.tallies)) {
		n := t.tallies[sort]
		fmt.Printf("%-12s %-18s %4d reports %4d contradicted %4d confirmed %4d confirmed in the code\n",
			t.project, sort, n.reports, n.contradicted, n.confirmed, n.confirmedCode)
	}
}

// advisories takes the records whose first words or products name the project.
func (t *claimTrial) advisories(ctx context.Context, feeds []string) error {
	names := regexp.MustCompile(`(?is)^.{0,120}(?:^|\s)` + regexp.QuoteMeta(t.project) + `[\s,]`)
	seen := map[string]bool{}
	for _, path := range feeds {
		for batch, err := range feed.ReadFile(ctx, path) {
			if err != nil {
				return err
			}
			for _, record := range batch.Records {
				about := slices.Contains(record.Products, t.project) || strings.Contains(strings.ToLower(record.Description), t.project) && names.MatchString(record.Description)
				if !about || record.Rejected || seen[record.Description] {
					continue
				}
				seen[record.Description] = true
				if err := t.try(ctx, "advisories", record.ID, true, record.Description, record.Published); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// files takes each report's sort from its folder, and its date from its name.
func (t *claimTrial) files(ctx context.Context, paths []string) error {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		sort, name := filepath.Base(filepath.Dir(path)), filepath.Base(path)
		filed, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))])
		if err != nil {
			return fmt.Errorf("read the date in the name of %s: %w", path, err)
		}
		if err := t.try(ctx, sort, name, sort == "valid", string(text), filed.AddDate(0, 0, 1)); err != nil {
			return err
		}
	}
	return nil
}

// messages takes a commit's message for the report that led to it.
func (t *claimTrial) messages(ctx context.Context, _ []string) error {
	head, err := t.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	commits, err := t.repo.Log(ctx, []gitstore.ID{head}, nil)
	if err != nil {
		return err
	}
	trace := regexp.MustCompile(`#\d+ .*\.\w+:\d|0x[0-9A-F]+: \w+ \(|\.go:\d+ \+0x|File ".*", line \d`)
	flaw := regexp.MustCompile(`(?i)overflow|after.free|out.of.bounds|double.free|null (?:pointer )?deref`)
	for _, commit := range commits {
		const shortest = 400
		switch {
		case len(commit.Message) < shortest:
		case trace.MatchString(commit.Message):
			err = t.try(ctx, "stack traces", commit.ID.Short(), true, commit.Message, commit.Author.When.Add(-time.Second))
		case flaw.MatchString(commit.Message):
			err = t.try(ctx, "bug descriptions", commit.ID.Short(), true, commit.Message, commit.Author.When.Add(-time.Second))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
