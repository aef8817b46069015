package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"docket/internal/cases"
)

// accept runs once a command line has been parsed. Cobra would check the flags
// only after it, when their errors could no longer be told from a command's own.
func (a *app) accept(cmd *cobra.Command, _ []string) error {
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return err
	}
	a.started = true
	return nil
}

// usageError refuses a command line, and shows the form that it should have had.
func usageError(cmd *cobra.Command, err error) error {
	lines := []string{strings.TrimSpace(err.Error())}
	if cmd.Use != cmd.Name() { // it takes arguments
		lines = append(lines, "usage: "+cmd.UseLine())
	}
	return cases.Refuse("%s\n\"%s --help\" says more", strings.Join(lines, "\n"), cmd.CommandPath())
}

// explainFlag adds what a mistyped flag might have been.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if unknown.GetSpecifiedShortnames() != "" && strings.Contains(cmd.Use, "QUERY") {
		return fmt.Errorf("%w; put -- before a query that starts with a minus", err)
	}
	var names []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "help" {
			names = append(names, "--"+flag.Name)
		}
	})
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("%w; %s has %s", err, cmd.Name(), strings.Join(names, ", "))
}

// explainArguments has a command, and those below it, say what is wrong with
// their arguments, where cobra would only count them.
func explainArguments(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		explainArguments(child)
	}
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		for i, arg := range slices.Backward(args) {
			if check(cmd, args[:i]) == nil {
				return unexpected(cmd, arg)
			}
		}
		return errors.New("an argument is missing")
	}
}

func unexpected(cmd *cobra.Command, arg string) error {
	if !cmd.HasSubCommands() {
		return fmt.Errorf("unexpected argument %q", arg)
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return fmt.Errorf("unknown command %q; %s has %s", arg, cmd.Name(), strings.Join(names, ", "))
}

// refuseUnknownTopics makes "docket help" fail for a command that does not exist.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // it was just added
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
}

// fitHelp wraps the descriptions of flags to a width, unless that is 0.
func fitHelp(root *cobra.Command, width int) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages ", fmt.Sprintf("FlagUsagesWrapped %d ", width)))
}
