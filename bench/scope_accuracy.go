package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"docket/internal/scope"
	"docket/internal/vuln"
)

// A scopeLabel is a record with the ruling on it.
type scopeLabel struct {
	ID          string     `json:"id"`
	Description string     `json:"description"`
	CWEs        []vuln.CWE `json:"cwes"`
	Label       string     `json:"label"`
	FirstQueue  string     `json:"first_queue"`
}

func (l *scopeLabel) record() *vuln.Record {
	return &vuln.Record{ID: l.ID, Description: l.Description, CWEs: l.CWEs}
}

// heldOut reports whether a row is in the third that tuning never reads. Rows
// that the profile is required to get right cannot be.
func (l *scopeLabel) heldOut(required []string) bool {
	return sha256.Sum256([]byte(l.ID))[0]%3 == 0 && l.FirstQueue == "" && !slices.Contains(required, l.ID)
}

func scopeAccuracyCommand() *cobra.Command {
	var (
		profileName string
		required    []string
		heldOut     bool
	)
	cmd := &cobra.Command{
		Use:   "scope-accuracy LABELS.jsonl",
		Short: "Score a scope profile on labelled CVEs, beside a keyword-and-CWE baseline",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			profile, err := scope.Load(profileName)
			if err != nil {
				return err
			}
			labels, err := readScopeLabels(args[0])
			if err != nil {
				return err
			}
			labels = slices.DeleteFunc(labels, func(l scopeLabel) bool { return l.heldOut(required) != heldOut })
			return printScopeAccuracy(cmd.OutOrStdout(), profile, labels)
		},
	}
	cmd.Flags().StringVar(&profileName, "profile", "tool-arguments", "built-in profile or file to score")
	cmd.Flags().StringSliceVar(&required, "tuned-on", nil, "ids that belong to the tuning part whatever their hash")
	cmd.Flags().BoolVar(&heldOut, "held-out", false, "score the held-out part instead of the tuning part")
	return cmd
}

func readScopeLabels(path string) ([]scopeLabel, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var labels []scopeLabel
	for decoder := jsontext.NewDecoder(file); ; {
		var label scopeLabel
		switch err := json.UnmarshalDecode(decoder, &label); {
		case errors.Is(err, io.EOF):
			return labels, nil
		case err != nil:
			return nil, fmt.Errorf("read row %d of %s: %w", len(labels)+1, path, err)
		}
		labels = append(labels, label)
	}
}

func printScopeAccuracy(out io.Writer, profile *scope.Profile, labels []scopeLabel) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "rule\trows\tTP\tFP\tFN\terrors\tprecision\trecall")
	score := func(name string, candidate func(*vuln.Record) bool) {
		var tp, fp, fn float64
		for _, l := range labels {
			switch got, want := candidate(l.record()), l.Label == "in"; {
			case got && want:
				tp++
			case got:
				fp++
			case want:
				fn++
			}
		}
		fmt.Fprintf(table, "%s\t%d\t%.0f\t%.0f\t%.0f\t%.0f\t%.3f\t%.3f\n",
			name, len(labels), tp, fp, fn, fp+fn, tp/(tp+fp), tp/(tp+fn))
	}
	score("baseline", newScopeBaseline())
	score(profile.Name(), func(r *vuln.Record) bool { return profile.Judge(r).Candidate })
	return table.Flush()
}

// newScopeBaseline returns the usual rule for this job: a record is a candidate
// if it has an injection CWE, or a sink word in a sentence that clears nothing.
func newScopeBaseline() func(*vuln.Record) bool {
	cwes := []vuln.CWE{77, 78, 88, 94, 95, 116, 150, 502, 1336}
	sentenceEnd := regexp.MustCompile(`[.!?]\s+`)
	cleared := regexp.MustCompile(`(?i)not (affected|impacted|vulnerable)|unaffected`)
	sink := regexp.MustCompile(`(?i)\b(spawn|exec|eval|argv|shell|stdio|pickle|sql)\b|\b(metachar|jq filter)` +
		`|child_process|subprocess|command-safety|stop-parsing|deserializ|interpolat|template injection|from clause` +
		`|\bfilters?\b.*validat|\bexecute\b.{0,40}function|manipulation of the argument`)
	return func(r *vuln.Record) bool {
		return slices.ContainsFunc(r.CWEs, func(c vuln.CWE) bool { return slices.Contains(cwes, c) }) ||
			slices.ContainsFunc(sentenceEnd.Split(r.Description, -1), func(sentence string) bool {
				return sink.MatchString(sentence) && !cleared.MatchString(sentence)
			})
	}
}
