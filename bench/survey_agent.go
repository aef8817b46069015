package main

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An agent is a client of a running docket mcp.
type agent struct {
	*visit
	session *sdk.ClientSession
}

type arguments map[string]string

// connect runs docket mcp while work lasts.
func (v *visit) connect(ctx context.Context, work func(agent)) {
	v.step(func() error {
		client := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil)
		session, err := client.Connect(ctx, &sdk.CommandTransport{Command: v.program(ctx, v.docket, "mcp")}, nil)
		if err != nil {
			return err
		}
		work(agent{v, session})
		return errors.Join(v.err, session.Close())
	})
}

// call times a tool.
func (a agent) call(ctx context.Context, feature, tool string, args arguments) {
	a.calls(ctx, feature, tool, func(int) arguments { return args })
}

// calls times a tool whose arguments differ from call to call.
func (a agent) calls(ctx context.Context, feature, tool string, args func(n int) arguments) {
	a.measure(feature, mcpDoor, maxCalls, func(n int) (cost, error) {
		return elapsed(func() error {
			result, err := a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args(n)})
			if err == nil && result.IsError {
				err = fmt.Errorf("%+v", result.Content[0])
			}
			return err
		})
	})
}
