package main

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"docket/internal/cases"
)

func apiCommand() *cobra.Command {
	var size, runs int
	var database string
	cmd := &cobra.Command{
		Use:   "api FEED...",
		Short: "Time the API, the MCP tools and export on a large ledger",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return withRig(ctx, func(r *rig) error {
				r.env = append(r.env, "DOCKET_DATABASE_URL="+database)
				if err := r.fillLedger(ctx, args, size); err != nil {
					return err
				}
				if err := r.workThrough(ctx, database, size); err != nil {
					return err
				}
				if err := r.timePages(ctx, apiPaths(size), size, runs); err != nil {
					return err
				}
				if err := r.timeTools(ctx, size, runs); err != nil {
					return err
				}
				return r.timeExports(ctx)
			})
		},
	}
	cmd.Flags().IntVar(&size, "cases", 100_000, "how many cases to make, by repeating the feeds' texts")
	cmd.Flags().IntVar(&runs, "runs", 100, "how often to make each call")
	cmd.Flags().StringVar(&database, "database", "", "the URL of an empty PostgreSQL database, in place of SQLite")
	return cmd
}

func apiPaths(size int) []string {
	const list = "/api/v1/cases"
	search := func(text string) string { return list + "?state=all&q=" + url.QueryEscape(text) }
	return []string{
		list, list + "?limit=500", list + "?state=all&offset=" + strconv.Itoa(max(size-50, 0)),
		search("sendmail"), search("vulnerability"), search(`"allows remote attackers"`), search("inject* -sql"), search("owner:none"), search("severity:high"),
		list + "/CASE", "/api/v1/counts", "/api/v1/outbox", "/api/v1/sources", "/api/v1/scope?description=SQL+injection", "/metrics",
	}
}

func (r *rig) timeTools(ctx context.Context, size, runs int) error {
	server := exec.CommandContext(ctx, r.docket, "mcp")
	server.Dir, server.Env = r.dir, r.env
	start := time.Now()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(ctx, &sdk.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	fmt.Printf("%-52s %8.1f\n", "mcp: start and connect", time.Since(start).Seconds()*1000)

	for _, tool := range []struct {
		name string
		args func(run int) map[string]string
	}{
		{"search", func(int) map[string]string { return map[string]string{"query": "vulnerability"} }},
		{"show", func(run int) map[string]string {
			return map[string]string{"case": cases.ID(1 + run*(size/runs)).String()}
		}},
		{"scope", func(int) map[string]string { return map[string]string{"description": "SQL injection"} }},
		{"propose", func(run int) map[string]string {
			return map[string]string{"case": "D-3", "disposition": "in", "reasoning": strconv.Itoa(run)}
		}},
	} {
		times := make([]time.Duration, runs)
		for run := range times {
			start := time.Now()
			result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool.name, Arguments: tool.args(run)})
			if err != nil {
				return err
			}
			if times[run] = time.Since(start); result.IsError {
				return fmt.Errorf("%s: %+v", tool.name, result.Content[0])
			}
		}
		printSpread("mcp: "+tool.name, times)
	}
	return nil
}

// printSpread prints the first of some times, their median and their p95.
func printSpread(name string, times []time.Duration) {
	first := times[0]
	slices.Sort(times)
	fmt.Printf("%-52s %8.1f %8.1f %8.1f\n", name, first.Seconds()*1000, times[len(times)/2].Seconds()*1000, times[(len(times)*95-1)/100].Seconds()*1000)
}

func (r *rig) timeExports(ctx context.Context) error {
	for _, format := range []string{"jsonl", "csv", "openvex"} {
		took, err := r.time(ctx, r.docket, "export", "--format", format)
		if err != nil {
			return err
		}
		fmt.Printf("%-20s %s\n", "export "+format, took)
	}
	return nil
}
