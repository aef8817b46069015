package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"docket/internal/feed"
	"docket/internal/vuln"
)

func runCommand() *cobra.Command {
	var keywords []string
	cmd := &cobra.Command{
		Use:   "run FEED...",
		Short: "Time a first and a second docket run on feed files",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRig(cmd.Context(), func(r *rig) error { return r.runTwice(cmd.Context(), args, keywords, 10) })
		},
	}
	cmd.Flags().StringSliceVar(&keywords, "keywords", nil, "watch.keywords; without any, every record becomes a case")
	return cmd
}

func (r *rig) runTwice(ctx context.Context, feeds, keywords []string, limit int) error {
	feeds, err := absolute(feeds)
	if err != nil {
		return err
	}
	type watch struct {
		Feeds    []string `json:"feeds"`
		Keywords []string `json:"keywords"`
		Limit    int      `json:"limit"`
	}
	config, err := json.Marshal(map[string]watch{"watch": {feeds, keywords, limit}})
	if err != nil {
		return err
	}
	path := filepath.Join(r.dir, "docket.yml")
	if err := os.WriteFile(path, config, 0o600); err != nil {
		return err
	}
	r.env = append(r.env, "DOCKET_CONFIG="+path)
	for _, name := range []string{"first run", "second run"} {
		c, err := r.time(ctx, r.docket, "run")
		if err != nil {
			return err
		}
		fmt.Printf("%-44s %s\n", name, c)
	}
	return nil
}

func deskCommand() *cobra.Command {
	var size int
	var database string
	cmd := &cobra.Command{
		Use:   "desk FEED...",
		Short: "Time the desk's commands, each as a whole process, on a large ledger",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withRig(cmd.Context(), func(r *rig) error {
				r.env = append(r.env, "DOCKET_DATABASE_URL="+database)
				if err := r.fillLedger(cmd.Context(), args, size); err != nil {
					return err
				}
				return r.timeDesk(cmd.Context(), size)
			})
		},
	}
	cmd.Flags().IntVar(&size, "cases", 100_000, "how many open cases to make, by repeating the feeds' texts")
	cmd.Flags().StringVar(&database, "database", "", "the URL of an empty PostgreSQL database, in place of SQLite")
	return cmd
}

// fillLedger gives the rig's workspace so many open cases, through docket run.
func (r *rig) fillLedger(ctx context.Context, feeds []string, size int) error {
	path := filepath.Join(r.dir, "feed.jsonl")
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	for written, i := 0, 0; written < size; i++ {
		if i == len(feeds) && written == 0 {
			return fmt.Errorf("no record in %v", feeds)
		}
		for batch, err := range feed.ReadFile(ctx, feeds[i%len(feeds)], feed.TextOnly()) {
			if err != nil {
				return err
			}
			for _, record := range batch.Records {
				if written < size && !record.Rejected {
					written++
					writePlainRecord(w, fmt.Sprintf("CVE-2099-%d", written), record)
				}
			}
		}
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return r.runTwice(ctx, []string{path}, nil, 0)
}

// writePlainRecord leaves any error in w, for its Flush to return.
func writePlainRecord(w *bufio.Writer, id string, record vuln.Record) {
	_ = json.MarshalWrite(w, struct {
		ID          string     `json:"id"`
		Description string     `json:"description"`
		CWEs        []vuln.CWE `json:"cwes"`
	}{id, record.Description, record.CWEs})
	_ = w.WriteByte('\n')
}

func (r *rig) timeDesk(ctx context.Context, size int) error {
	const runs = 21
	for _, args := range [][]string{
		{"--version"},
		{"inbox"},
		{"inbox", "sendmail"},
		{"inbox", "vulnerability"},
		{"inbox", "buffer", "overflow"},
		{"inbox", `"allows remote attackers"`},
		{"show", "CASE"},
		{"decide", "CASE", "out", "not ours"},
	} {
		c, err := median(runs, func(run int) (cost, error) {
			line := strings.ReplaceAll(strings.Join(args, "\n"), "CASE", fmt.Sprintf("D-%d", 1+run*(size/runs)))
			return r.time(ctx, r.docket, strings.Split(line, "\n")...)
		})
		if err != nil {
			return err
		}
		fmt.Printf("%-44s %s\n", strings.Join(args, " "), c)
	}
	return nil
}
