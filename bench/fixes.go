package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

const (
	topShare = 0.05 // of a project's commits, in which its fixes are looked for
	folds    = 6
)

// corpusCommand makes a command that works on labels and clones.
func corpusCommand(name, short string, run func(*corpus, io.Writer) error) *cobra.Command {
	var cache string
	cmd := &cobra.Command{
		Use:   name + " LABELS CLONES",
		Short: short,
		Long:  short + ".\n\nLABELS holds repos.tsv and fix-commits.tsv, and CLONES a folder OWNER+NAME for each repository.",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := loadCorpus(cmd.Context(), args[0], args[1], cache)
			if err != nil {
				return err
			}
			return run(c, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&cache, "cache", "", "keep the features in this `DIR`; empty it after changing package rank")
	return cmd
}

func fixesTrainCommand() *cobra.Command {
	var all bool
	cmd := corpusCommand("fixes-train", "Print the weights for internal/rank/weights.txt", func(c *corpus, w io.Writer) error {
		c.projects = slices.DeleteFunc(c.projects, func(p *project) bool { return p.heldOut && !all })
		train(c.features, c.projects).write(w, c)
		return nil
	})
	cmd.Flags().BoolVar(&all, "all", false, "train on the held-out repositories too, as the shipped weights are")
	return cmd
}

func fixesAccuracyCommand() *cobra.Command {
	var heldOut, misses bool
	cmd := corpusCommand("fixes-accuracy", "Count the labelled fixes in the top 5% of repositories left out of training", func(c *corpus, w io.Writer) error {
		var results []fixResult
		for _, unseen := range c.groups(heldOut) {
			seen := slices.DeleteFunc(slices.Clone(c.projects), func(p *project) bool { return p.heldOut || slices.Contains(unseen, p) })
			m := train(c.features, seen)
			for _, p := range unseen {
				results = append(results, m.judge(p))
			}
		}
		return printFixResults(w, results, misses)
	})
	cmd.Flags().BoolVar(&heldOut, "held-out", false, "score the quarter of the repositories that tuning must not look at")
	cmd.Flags().BoolVar(&misses, "misses", false, "list the fixes that were missed")
	return cmd
}

// groups returns the projects to leave out together: the held-out ones, or the
// others dealt into folds.
func (c *corpus) groups(heldOut bool) [][]*project {
	chosen := slices.DeleteFunc(slices.Clone(c.projects), func(p *project) bool { return p.heldOut != heldOut })
	if heldOut {
		return [][]*project{chosen}
	}
	slices.SortStableFunc(chosen, func(a, b *project) int { return len(b.silent) - len(a.silent) })
	groups := make([][]*project, min(folds, len(chosen)))
	for i, p := range chosen {
		groups[i%folds] = append(groups[i%folds], p)
	}
	return groups
}

type fraction struct{ part, whole int }

func (f *fraction) count(counts, hit bool) {
	if counts {
		f.whole++
	}
	if counts && hit {
		f.part++
	}
}

func (f fraction) percent() float64 { return 100 * float64(f.part) / float64(max(1, f.whole)) }

// The columns of a result.
const (
	fixesOnTop = iota
	silentOnTop
	fixesInTopHundredth
	commitsWithKeyword
	fixesWithKeyword
	silentWithKeyword
	fixColumns
)

type fixResult struct {
	name    string
	columns [fixColumns]fraction
	missed  []string
}

func (m model) judge(p *project) fixResult {
	sums, order := m.sums(p), make([]int, len(p.examples))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sums[b], sums[a]) })
	r := fixResult{name: p.name}
	for place, i := range order {
		e, share := &p.examples[i], float64(place+1)/float64(len(order))
		r.columns[fixesOnTop].count(e.fix, share <= topShare)
		r.columns[silentOnTop].count(e.silent, share <= topShare)
		r.columns[fixesInTopHundredth].count(e.fix, share <= 0.01)
		r.columns[commitsWithKeyword].count(true, e.Keyword)
		r.columns[fixesWithKeyword].count(e.fix, e.Keyword)
		r.columns[silentWithKeyword].count(e.silent, e.Keyword)
		if e.fix && share > topShare {
			r.missed = append(r.missed, fmt.Sprintf("missed %s %s at %.0f%%", p.name, e.ID, 100*share))
		}
	}
	return r
}

func printFixResults(w io.Writer, results []fixResult, misses bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "repository\tfixes in top 5%\tsilent\tfixes in top 1%\tkeywords: commits\tfixes\tsilent")
	for _, r := range results {
		fmt.Fprint(table, "\n", r.name)
		for _, f := range r.columns {
			fmt.Fprintf(table, "\t%d/%d", f.part, f.whole)
		}
	}
	pooledRow, meanRow := "\npooled", "\nmean of repositories"
	for column := range fixColumns {
		var pooled fraction
		var sum, counted float64
		for _, r := range results {
			if f := r.columns[column]; f.whole > 0 {
				pooled, sum, counted = fraction{pooled.part + f.part, pooled.whole + f.whole}, sum+f.percent(), counted+1
			}
		}
		pooledRow += fmt.Sprintf("\t%.1f%% of %d", pooled.percent(), pooled.whole)
		meanRow += fmt.Sprintf("\t%.1f%%", sum/max(1, counted))
	}
	fmt.Fprintln(table, pooledRow+meanRow)
	for _, r := range results {
		for _, line := range r.missed {
			if misses {
				fmt.Fprintln(table, line)
			}
		}
	}
	return table.Flush()
}
