package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/github/githubtest"
	"docket/internal/llm/llmtest"
)

func intakeCommand() *cobra.Command {
	var issues int
	cmd := &cobra.Command{
		Use:   "intake",
		Short: "Time the triage of a repository, against a fake GitHub and a model that answers at once",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withRig(cmd.Context(), func(r *rig) error { return r.triage(cmd.Context(), issues) })
		},
	}
	cmd.Flags().IntVar(&issues, "issues", 1000, "how many open issues of 2 KB there are")
	return cmd
}

func (r *rig) triage(ctx context.Context, issues int) error {
	hub, model := githubtest.Start(), llmtest.Start()
	defer hub.Close()
	defer model.Close()
	model.Say(`{"verdict":"needs_changes","confidence":0.9,"reasoning":"No version.","suggested_action":{"classes":["respond"],"body":"Which version?"}}`)
	repo := hub.AddRepo("acme/gateway").Grant("maintainer", githubtest.Write)
	for i := range issues {
		body := strings.Repeat("The server stops when the second request arrives. ", 40)
		repo.AddIssue(githubtest.Issue{Title: fmt.Sprint("Report ", i), Body: body, Author: fmt.Sprint("reporter-", i)})
	}
	path := filepath.Join(r.dir, "docket.yml")
	r.env = append(r.env, "DOCKET_CONFIG="+path, "GITHUB_API_URL="+hub.URL, "GITHUB_TOKEN="+hub.AddToken(githubtest.Token{Login: "maintainer"}))
	hub.SetQuota("maintainer", 10*issues+100)

	rules := "intake: {repos: [acme/gateway], max_events_per_repo_per_poll: 0}\n"
	assessed := rules + fmt.Sprintf("llm: {runner: openai-compatible, base_url: %q, daily_tokens: 0}", model.URL)
	for _, step := range []struct{ name, config, command string }{
		{"first run, without a model", rules, "run"},
		{"run that assesses all", assessed, "run"},
		{"run with nothing changed", assessed, "run"},
		{"approve", assessed, "approve D-1"},
	} {
		if err := os.WriteFile(path, []byte(step.config), 0o600); err != nil {
			return err
		}
		hub.ClearRequests()
		calls := len(model.Requests())
		c, err := r.time(ctx, r.docket, strings.Fields(step.command)...)
		if err != nil {
			return err
		}
		fmt.Printf("%-28s %s %6d GitHub requests %6d model calls\n", step.name, c, len(hub.Requests()), len(model.Requests())-calls)
	}
	return nil
}
