package main

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An agent is a client of a running docket mcp.
type agent struct {
	*visit
	session *sdk.ClientSession
	startup time.Duration
}

type arguments map[string]string

func (r *rig) startAgent(ctx context.Context) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil)
	return client.Connect(ctx, &sdk.CommandTransport{Command: r.program(ctx, r.docket, "mcp")}, nil)
}

// connect runs docket mcp while work lasts.
func (v *visit) connect(ctx context.Context, work func(agent)) {
	v.step(func() error {
		start := time.Now()
		session, err := v.startAgent(ctx)
		if err != nil {
			return err
		}
		work(agent{v, session, time.Since(start)})
		return session.Close()
	})
}

// call times a tool.
func (a agent) call(ctx context.Context, feature, tool string, args arguments) {
	a.calls(ctx, feature, tool, func(int) arguments { return args })
}

// calls times a tool whose arguments differ from call to call.
func (a agent) calls(ctx context.Context, feature, tool string, args func(n int) arguments) {
	a.timed.tools = append(a.timed.tools, tool)
	a.measure(feature, mcpDoor, func(n int) (cost, error) {
		return elapsed(func() error {
			result, err := a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: args(n)})
			if err == nil && result.IsError {
				err = fmt.Errorf("%+v", result.Content[0])
			}
			return err
		})
	})
}
