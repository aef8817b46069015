package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/llm/llmtest"
)

// timeIntake times the triage of open issues of 2 KB, with a model that answers at once.
func (v *visit) timeIntake(ctx context.Context) error {
	hub, model := githubtest.Start(), llmtest.Start()
	defer hub.Close()
	defer model.Close()
	model.Say(`{"verdict":"needs_changes","confidence":0.9,"reasoning":"No version.","suggested_action":{"classes":["respond"],"body":"Which version?"}}`)
	repo := hub.AddRepo("acme/gateway").Grant("maintainer", githubtest.Write)
	body := strings.Repeat("The server stops when the second request arrives. ", 40)
	for i := range v.issues {
		repo.AddIssue(githubtest.Issue{Title: fmt.Sprint("Report ", i), Body: body, Author: fmt.Sprint("reporter-", i)})
	}
	v.setenv("GITHUB_API_URL", hub.URL)
	v.setenv("DOCKET_GITHUB_TOKEN", hub.AddToken(githubtest.Token{Login: "maintainer"}))
	hub.SetQuota("maintainer", 10*v.issues+5000)

	const rules = "intake: {repos: [acme/gateway], max_events_per_repo_per_poll: 0}\n"
	v.configure(rules)
	v.onceAgainst(ctx, hub, "first `run`, without a model", "run")
	v.configure(rules + fmt.Sprintf("llm: {runner: openai-compatible, base_url: %q, daily_tokens: 0}", model.URL))
	v.onceAgainst(ctx, hub, "`run` that assesses all", "run")
	v.onceAgainst(ctx, hub, "`run` with nothing new", "run")

	const feature, each = "approve a reply", 5
	lane := func(lane int) func(int) string {
		return func(n int) string { return cases.ID(1 + lane*each + n).String() }
	}
	v.measure(feature, cliDoor, each, func(n int) (cost, error) { return v.time(ctx, v.docket, "approve", lane(0)(n)) })
	v.serve(ctx, func(s *server) {
		s.submit(ctx, feature, each, lane(1), "approve", url.Values{})
		s.post(ctx, feature, each, lane(2), "approve", "{}")
		s.get(ctx, "outbox", "/outbox")
		s.get(ctx, "outbox", apiRoot+"outbox")
	})
	return nil
}

// timeDisclosures times the check of sent reports, each in another repository.
func (v *visit) timeDisclosures(ctx context.Context) error {
	hub := githubtest.Start()
	defer hub.Close()
	v.setenv("GITHUB_API_URL", hub.URL)
	v.setenv("DOCKET_GITHUB_TOKEN", hub.AddUser("reporter"))
	hub.SetQuota("reporter", 10*v.disclosures+5000)
	v.step(func() error { return os.Mkdir(filepath.Join(v.dir, "disclosures"), 0o700) })
	repos := make([]*githubtest.Repo, v.disclosures)
	for i := range repos {
		repos[i] = hub.AddRepo(fmt.Sprint("acme/project-", i))
		sent := time.Now().AddDate(0, 0, -i%60).UTC()
		id := repos[i].AddAdvisory(githubtest.Advisory{Author: "reporter", Summary: "A flaw", Created: sent}).ID
		repos[i].AddAdvisoryComment(id, githubtest.Comment{Author: "reporter", Body: "More detail.", Created: sent})
		v.write(filepath.Join("disclosures", id+".md"), fmt.Sprintf(
			"---\nrepo: %s\nghsa: %s\nchannel: pvr\nstate: triage\nsubmitted_at: %s\nseverity: high\ncwe: [CWE-22]\n---\n# A flaw\n\n%02000d\n",
			repos[i].Name(), id, sent.Format(time.RFC3339), 0))
	}

	v.onceAgainst(ctx, hub, "first check", "disclosures")
	v.onceAgainst(ctx, hub, "a quiet day", "disclosures")
	for _, repo := range repos {
		repo.EditAdvisory(repo.Advisories()[0].ID, func(a *githubtest.Advisory) { a.State = github.AdvisoryClosed })
	}
	v.onceAgainst(ctx, hub, "all resolved at once", "disclosures")
	return nil
}

// onceAgainst is [visit.once], and also counts what GitHub is asked.
func (v *visit) onceAgainst(ctx context.Context, hub *githubtest.Server, feature string, args ...string) {
	v.step(func() error {
		hub.ClearRequests()
		c, err := v.time(ctx, v.docket, args...)
		requests, unchanged := hub.Requests(), 0
		for _, request := range requests {
			if request.Status == http.StatusNotModified {
				unchanged++
			}
		}
		cell := fmt.Sprintf("%s; %d requests", summarize([]cost{c}), len(requests))
		if unchanged > 0 {
			cell += fmt.Sprintf(", %d of them 304", unchanged)
		}
		v.note(feature, cliDoor, cell)
		return err
	})
}
