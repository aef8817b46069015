package cli

import (
	"github.com/spf13/cobra"

	"docket/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the desk to a coding agent",
		Long: `Serve the desk to a coding agent by the Model Context Protocol, over standard
input and output. The agent's own settings start this command.

An agent can search, show, check a report, read the history of a path, classify
by scope, read the packet, and propose a decision. It can never decide or
approve. Confidential cases are withheld unless confidential.allow lists mcp.`,
		Example: `  {"mcpServers": {"docket": {"command": "docket", "args": ["-C", "/path/to/workspace", "mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := a.workspace(cmd.Context())
			if err != nil {
				return err
			}
			if a.out.IsTerminal() {
				a.remark(`waiting for an MCP client; "docket mcp --help" says how to set one up`)
			}
			return mcp.Serve(cmd.Context(), workspace, a.Stdin, a.Stdout, mcp.Options{Desk: a.deskOptions(), Version: buildVersion()})
		},
	}
}
