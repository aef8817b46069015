package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"docket/internal/github/githubtest"
)

// sends is how often each door makes a change that uses up what it is made to.
const sends = 5

func approval(feature string) change {
	return change{feature, "approve {id}", "approve?{seen}", "cases/{id}/approve {}"}
}

func reply() change {
	return change{"reply", "reply {id} Thanks.", "reply?{seen}&text=Thanks.", `cases/{id}/reply {"text": "Thanks."}`}
}

func override(feature, class string) change {
	return change{
		feature, "override {id} --action " + class, "override?{seen}&class=" + class,
		`cases/{id}/override {"action": "` + class + `"}`,
	}
}

// timeIntake times the triage of open issues of 2 KB, with a model that answers at once.
func (v *visit) timeIntake(ctx context.Context) {
	model, modelSettings := startModel()
	defer model.Close()
	tracker := startSink()
	defer tracker.Close()
	repo := v.hub.AddRepo(ownRepo).Grant("maintainer", githubtest.Write)
	body := strings.Repeat("The server stops when the second request arrives. ", 40)
	for i := range v.issues {
		repo.AddIssue(githubtest.Issue{Title: fmt.Sprint("Report ", i), Body: body, Author: fmt.Sprint("reporter-", i)})
	}
	v.logIn("maintainer")

	rules := fmt.Sprintf("intake: {repos: [%s], max_events_per_repo_per_poll: 0, dispatchers: [{name: tracker, url: %q}]}\n", ownRepo, tracker.URL)
	v.configure(rules)
	v.onceAgainstGitHub(ctx, "first `run`, without a model", "run")
	v.configure(rules + modelSettings)
	v.onceAgainstGitHub(ctx, "`run` that assesses all", "run")
	v.expect("assessments", len(model.Requests()), v.issues)
	v.onceAgainstGitHub(ctx, "`run` with nothing new", "run")
	v.command(ctx, "what went to the model", "models", "today")
	v.command(ctx, "outbox", "outbox")

	issues := v.listed(ctx, "inbox", "--limit", "0")
	errands := []errand{
		v.errand(&issues, sends, approval("approve a reply")),
		v.errand(&issues, sends,
			change{"reject a draft", "reject {id}", "reject?{seen}", "cases/{id}/reject {}"},
			override("hand to a dispatcher", "dispatch"), reply()),
		v.errand(&issues, sends, override("close in place of the draft", "close")),
	}
	drafts := v.draftsOf(ctx, issues)
	errands = append(errands,
		v.errand(&drafts, sends, change{"send an effect", "outbox send {id}", "send?effect={id}", "outbox/{id}/send {}"}),
		v.errand(&drafts, sends, change{"discard an effect", "outbox discard {id}", "discard?effect={id}", "outbox/{id}/discard {}"}))
	v.timeCommands(ctx, errands...)
	v.serve(ctx, func(s *server) {
		s.timeRequests(ctx, errands...)
		s.get(ctx, "outbox", "/outbox")
		s.get(ctx, "outbox", apiRoot+"outbox")
	})
	v.expect("dispatches", int(tracker.posts.Load()), 3*min(sends, v.repeats))
	v.timeQueueImport(ctx, body)
}

// draftsOf returns the effects that wait on some cases.
func (v *visit) draftsOf(ctx context.Context, ids []string) (effects []string) {
	for _, e := range v.entries(ctx, "outbox") {
		if slices.Contains(ids, e.Case) {
			effects = append(effects, e.ID)
		}
	}
	return effects
}

func (v *visit) timeQueueImport(ctx context.Context, body string) {
	var queue strings.Builder
	for i := range v.issues {
		fmt.Fprintf(&queue, `{"id":"%[1]d","queued_at":"2026-01-02T03:04:05Z","event":{"type":"issue","repo":%[2]q,"number":%[1]d,"title":"Report","body":%[3]q},`+
			`"assessment":{"verdict":"accept","confidence":0.9,"suggested_action":{"classes":["respond"],"body":"Thanks."}}}`+"\n", i+1, ownRepo, body)
	}
	v.newWorkspace(ctx)
	v.write("pending.jsonl", queue.String())
	v.once(ctx, "import them from a queue", "import", "pending.jsonl")
}
