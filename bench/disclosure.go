package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func disclosureCommands() []*cobra.Command {
	var size int
	cmd := &cobra.Command{
		Use:   "disclosures",
		Short: "Time docket disclosures against the fake GitHub, and count its requests",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withRig(cmd.Context(), func(r *rig) error { return r.followReports(cmd.Context(), size) })
		},
	}
	cmd.Flags().IntVar(&size, "size", 500, "how many disclosures")
	return []*cobra.Command{cmd}
}

func (r *rig) followReports(ctx context.Context, size int) error {
	hub := githubtest.Start()
	defer hub.Close()
	r.env = append(r.env, "GITHUB_API_URL="+hub.URL, "DOCKET_GITHUB_TOKEN="+hub.AddUser("reporter"))
	hub.SetQuota("reporter", 10*size+5000)
	folder := filepath.Join(r.dir, "disclosures")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	repos := make([]*githubtest.Repo, size)
	for i := range repos {
		repos[i] = hub.AddRepo(fmt.Sprintf("acme/project-%d", i))
		sent := time.Now().AddDate(0, 0, -i%60).UTC()
		id := repos[i].AddAdvisory(githubtest.Advisory{Author: "reporter", Summary: "A flaw", Created: sent}).ID
		repos[i].AddAdvisoryComment(id, githubtest.Comment{Author: "reporter", Body: "More detail.", Created: sent})
		file := fmt.Sprintf("---\nrepo: %s\nghsa: %s\nchannel: pvr\nstate: triage\nsubmitted_at: %s\nseverity: high\ncwe: [CWE-22]\n---\n# A flaw\n\n%02000d\n",
			repos[i].Name(), id, sent.Format(time.RFC3339), 0)
		if err := os.WriteFile(filepath.Join(folder, id+".md"), []byte(file), 0o600); err != nil {
			return err
		}
	}

	measure := func(name string, runs int) error {
		c, err := median(runs, func(int) (cost, error) {
			hub.ClearRequests()
			return r.time(ctx, r.docket, "disclosures")
		})
		requests, unchanged := hub.Requests(), 0
		for _, request := range requests {
			if request.Status == http.StatusNotModified {
				unchanged++
			}
		}
		fmt.Printf("%-20s %s %6d requests %6d answered 304\n", name, c, len(requests), unchanged)
		return err
	}
	if err := measure("first check", 1); err != nil {
		return err
	}
	if err := measure("quiet day", 5); err != nil {
		return err
	}
	for _, repo := range repos {
		repo.EditAdvisory(repo.Advisories()[0].ID, func(a *githubtest.Advisory) { a.State = github.AdvisoryClosed })
	}
	return measure("all resolved at once", 1)
}
