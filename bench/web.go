package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
)

func webCommand() *cobra.Command {
	var size, runs int
	var database string
	var more []string
	cmd := &cobra.Command{
		Use:   "web FEED...",
		Short: "Time each page of docket serve on a large ledger",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRig(cmd.Context(), func(r *rig) error {
				r.env = append(r.env, "DOCKET_DATABASE_URL="+database)
				if err := r.fillLedger(cmd.Context(), args, size); err != nil {
					return err
				}
				if err := r.decideSome(cmd.Context(), size/10); err != nil {
					return err
				}
				return r.timePages(cmd.Context(), append(pagePaths(size), more...), size, runs)
			})
		},
	}
	cmd.Flags().IntVar(&size, "cases", 100_000, "how many cases to make, by repeating the feeds' texts")
	cmd.Flags().IntVar(&runs, "runs", 100, "how often to ask for each page")
	cmd.Flags().StringVar(&database, "database", "", "the URL of an empty PostgreSQL database, in place of SQLite")
	cmd.Flags().StringArrayVar(&more, "path", nil, "a further `path` to time, in which CASE stands for a case")
	return cmd
}

func pagePaths(size int) []string {
	search := func(text string) string { return "/?state=all&q=" + url.QueryEscape(text) }
	return []string{
		"/", "/?state=all&page=" + strconv.Itoa(size/50), search("sendmail"), search("vulnerability"), search(`"allows remote attackers"`),
		search("inject* -sql"), search("owner:none"), search("severity:high"),
		"/cases/CASE", "/cases/CASE?at=100&q=vulnerability", "/filtered", "/overview", "/outbox", "/packets", "/access",
	}
}

// decideSome decides cases, so that the overview has responses to sum up.
func (r *rig) decideSome(ctx context.Context, n int) error {
	workspace, err := config.Load(ctx, config.Options{Dir: r.dir, Getenv: r.getenv})
	if err != nil {
		return err
	}
	d, err := desk.Open(ctx, workspace, desk.Options{})
	if err != nil {
		return err
	}
	defer d.Close()
	names := make([]string, n)
	for i := range names {
		names[i] = cases.ID(10 * (i + 1)).String()
	}
	_, err = d.Decide(ctx, desk.Person{Name: "maintainer"}, names, "in")
	return err
}

func (r *rig) getenv(name string) (value string) {
	for _, entry := range r.env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

func (r *rig) timePages(ctx context.Context, paths []string, size, runs int) error {
	create := exec.CommandContext(ctx, r.docket, "token", "create", "bench", "--role", "admin", "--confidential")
	create.Dir, create.Env = r.dir, r.env
	token, err := create.Output()
	if err != nil {
		return fmt.Errorf("make a token: %w", err)
	}
	server, address, err := r.startServer(ctx)
	if err != nil {
		return err
	}
	defer func() {
		_ = server.Process.Kill() // it may have ended
		_ = server.Wait()
	}()

	fmt.Printf("%-52s %8s %8s %8s  (ms)\n", "", "first", "median", "p95")
	for _, path := range paths {
		times := make([]time.Duration, runs)
		for run := range times {
			target := address + strings.ReplaceAll(path, "CASE", cases.ID(1+run*(size/runs)).String())
			if times[run], err = timePage(ctx, target, strings.TrimSpace(string(token))); err != nil {
				return err
			}
		}
		first := times[0]
		slices.Sort(times)
		fmt.Printf("%-52s %8.1f %8.1f %8.1f\n", path, first.Seconds()*1000, times[runs/2].Seconds()*1000, times[(runs*95-1)/100].Seconds()*1000)
	}
	return nil
}

func timePage(ctx context.Context, target, token string) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s", target, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return time.Since(start), err
}
