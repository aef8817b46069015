package cli

import "github.com/spf13/cobra"

// Tree returns docket's commands for what describes them, such as man pages and
// completion scripts. They have no process behind them: use [Run] to run one.
func Tree() *cobra.Command {
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}
