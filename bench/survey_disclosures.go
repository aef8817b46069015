package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

// timeDisclosures times the check of sent reports, each in another repository, and the work on one.
func (v *visit) timeDisclosures(ctx context.Context) {
	v.logIn("reporter")
	v.step(func() error { return os.Mkdir(filepath.Join(v.dir, "disclosures"), 0o700) })
	repos := make([]*githubtest.Repo, v.disclosures)
	for i := range repos {
		repos[i] = v.hub.AddRepo(fmt.Sprint("acme/project-", i))
		sent := time.Now().AddDate(0, 0, -i%60).UTC()
		id := repos[i].AddAdvisory(githubtest.Advisory{Author: "reporter", Summary: "A flaw", Created: sent}).ID
		repos[i].AddAdvisoryComment(id, githubtest.Comment{Author: "reporter", Body: "More detail.", Created: sent})
		v.write(filepath.Join("disclosures", id+".md"), fmt.Sprintf(
			"---\nrepo: %s\nghsa: %s\nchannel: pvr\nstate: triage\nsubmitted_at: %s\nseverity: high\ncwe: [CWE-22]\n---\n# A flaw\n\n%02000d\n",
			repos[i].Name(), id, sent.Format(time.RFC3339), 0))
	}

	v.onceAgainstGitHub(ctx, "first check", "disclosures")
	v.onceAgainstGitHub(ctx, "a quiet day", "disclosures")
	v.command(ctx, "check one", "disclosures", repos[0].Advisories()[0].ID)
	v.timeFollowingUp(ctx)
	v.timeNewDisclosures(ctx)
	for _, repo := range repos {
		repo.EditAdvisory(repo.Advisories()[0].ID, func(a *githubtest.Advisory) { a.State = github.AdvisoryClosed })
	}
	v.onceAgainstGitHub(ctx, "all resolved at once", "disclosures")
}

func (v *visit) timeFollowingUp(ctx context.Context) {
	sent := v.listed(ctx, "inbox", "--state", "all", "--limit", "0")
	followUp := v.errand(&sent, sends,
		change{feature: "draft a reminder", command: "disclosures remind {id}", form: "remind?{seen}"},
		approval("send it"),
		change{feature: "move a deadline", command: "disclosures update {id} --deadline 99d", form: "record?{seen}&deadline=99d"})
	followUp.api = nil // where no reminder can be drafted
	v.timeCommands(ctx, followUp)
	v.commands(ctx, "timeline", func(int) []string { return []string{"disclosures", "timeline", followUp.cli[0]} })
	v.serve(ctx, func(s *server) {
		s.timeRequests(ctx, followUp)
		s.get(ctx, "timeline", "/cases/"+followUp.web[0]+"/timeline.md")
		s.get(ctx, "overview, with every report on its timeline", "/overview")
	})
}

func (v *visit) timeNewDisclosures(ctx context.Context) {
	times := min(sends, v.repeats)
	v.measureAll("track one more", cliDoor, times, func(n int) (cost, error) {
		repo := v.hub.AddRepo(fmt.Sprint("acme/tracked-", n))
		repo.AddAdvisory(githubtest.Advisory{Author: "reporter", Summary: "A flaw"})
		return v.timeCommand(ctx, "disclosures", "add", repo.Name().String())
	})
	v.measureAll("submit a draft", cliDoor, times, func(n int) (cost, error) {
		repo, draft := v.hub.AddRepo(fmt.Sprint("acme/told-", n)).SetPrivateReporting(true), fmt.Sprint("draft-", n, ".md")
		v.write(draft, fmt.Sprintf("---\nrepo: %s\nsummary: A flaw\n---\nThe path is not checked.\n", repo.Name()))
		return v.timeCommand(ctx, "disclosures", "submit", "--yes", draft)
	})
}
