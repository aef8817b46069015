package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
)

// maxCompletions bounds the cases that a shell is offered.
const maxCompletions = 50

// completeCases offers the most urgent cases in some states, and after the
// first argument also the given words.
func (a *app) completeCases(states []cases.State, words ...cobra.Completion) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var completions []cobra.Completion
		if len(args) > 0 {
			completions = slices.Clone(words)
		}
		// A shell has nowhere to show an error, so one just means fewer offers.
		_ = a.withDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
			for _, state := range states {
				page, err := d.Inbox(cmd.Context(), who, cases.Query{State: state, Limit: maxCompletions})
				if err != nil {
					return err
				}
				for _, c := range page.Cases {
					completions = append(completions, cobra.CompletionWithDesc(c.ID.String(), escape.Truncate(escape.Line(c.Ref+" "+c.Title), 70)))
				}
			}
			return nil
		})
		return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func liveStates() []cases.State { return []cases.State{cases.Open, cases.Waiting} }

// completeFlag offers fixed values for a flag.
func completeFlag[T ~string](cmd *cobra.Command, flag string, values ...T) {
	words := make([]cobra.Completion, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	// It fails only for a flag that does not exist, which the tests would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
