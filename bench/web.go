package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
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
				if err := r.workThrough(cmd.Context(), database, size); err != nil {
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
		"/cases/CASE", "/cases/CASE?at=100&q=vulnerability", "/filtered", "/overview", "/history", "/outbox", "/packets", "/access",
	}
}

// workThrough filters a third of the cases and decides another, so that every
// page has its full load. It also ends the watch, which the server would rerun.
func (r *rig) workThrough(ctx context.Context, database string, size int) error {
	open, location := ledger.OpenSQLite, filepath.Join(r.dir, ".docket", config.LedgerFile)
	if database != "" {
		open, location = ledger.OpenPostgres, database
	}
	l, err := open(ctx, location, time.Now)
	if err != nil {
		return err
	}
	defer l.Close()
	err = l.Update(ctx, func(tx *ledger.Tx) error {
		for id := cases.ID(1); int(id) <= size; id++ {
			c, err := tx.Case(ctx, id)
			switch {
			case err == nil && id%3 == 1:
				c.State = cases.Filtered
				err = tx.Save(ctx, c, cases.Logged(cases.EventFiltered, "for the benchmark"))
			case err == nil && id%3 == 2:
				err = tx.Save(ctx, c, c.Decide(cases.Disposition{Outcome: cases.Fixed}, "maintainer", tx.Now()))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, os.WriteFile(filepath.Join(r.dir, config.FileName), []byte("project: {name: bench}\n"), 0o600))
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
			target := "http://" + address + strings.ReplaceAll(path, "CASE", cases.ID(1+run*(size/runs)).String())
			if times[run], err = timePage(ctx, target, strings.TrimSpace(string(token))); err != nil {
				return err
			}
		}
		printSpread(path, times)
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
