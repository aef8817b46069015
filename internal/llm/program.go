package llm

import (
	"context"
	"os"
)

// An Exec runs the configured program in dir, with a scrubbed environment, and
// returns its standard output, even when it fails.
type Exec func(ctx context.Context, dir string, args []string, input []byte) ([]byte, error)

// askProgram runs claude in an empty folder, so that it finds no project's
// instructions, and with no tool, MCP server or saved session. The prompt goes
// on standard input, where other users of the machine cannot see it.
func (c *Client) askProgram(ctx context.Context, p Prompt) (Answer, error) {
	dir, err := os.MkdirTemp("", "docket-model-")
	if err != nil {
		return Answer{}, err
	}
	defer os.RemoveAll(dir)
	args := []string{"--print", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--no-session-persistence"}
	if p.Model != "" {
		args = append(args, "--model", p.Model)
	}
	output, err := c.Exec(ctx, dir, args, []byte(p.joined()))

	var reply struct {
		Result  *string        `json:"result"`
		IsError bool           `json:"is_error"`
		Usage   anthropicUsage `json:"usage"`
	}
	wrapped := decode(output, &reply) == nil && reply.Result != nil
	switch {
	case wrapped && reply.IsError:
		return Answer{}, &Error{Message: *reply.Result}
	case err != nil:
		return Answer{}, err
	case wrapped:
		return Answer{Text: *reply.Result, Tokens: reply.Usage.total()}, nil
	}
	return Answer{Text: string(output)}, nil
}
