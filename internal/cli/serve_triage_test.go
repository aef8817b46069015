package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/llm/llmtest"
)

func TestDeliveryIsAnsweredBeforeTheModel(t *testing.T) {
	t.Parallel()
	model, released := llmtest.New(t), make(chan struct{})
	model.Answer(func(llmtest.Request) string {
		select {
		case <-released:
		case <-t.Context().Done():
		}
		return `{"verdict":"needs_changes","confidence":0.9,"reasoning":"No version.","suggested_action":{"classes":["respond"],"body":"Which version?","labels":[]}}`
	})
	o := newOffice(t, fmt.Sprintf("intake: {repos: [acme/gateway], auto_approve: [respond], poll_interval_seconds: 3600}\n"+
		"llm: {runner: openai-compatible, base_url: %q}", model.URL))
	_, repo := hooked(o)
	first, second := o.serve(), o.serve()
	logged := func(text string) func() bool {
		return func() bool { return strings.Contains(first.logged()+second.logged(), text) }
	}
	eventually(t, "the first poll is over", logged("task=intake"))

	repo.AddIssue(githubtest.Issue{Title: "Issue 1", Body: "It stops.", Author: "reporter"})
	first.open(1).want(t, 202)
	eventually(t, "the model is asked", func() bool { return len(model.Requests()) == 1 })
	second.open(1).want(t, 200, "duplicate")
	o.wantRefs("open", "acme/gateway#1")
	close(released)
	eventually(t, "the reply is sent", logged("effect sent"))

	// Closing an issue costs no call.
	repo.EditIssue(1, func(issue *githubtest.Issue) { issue.State = github.Closed })
	closing := strings.NewReplacer(`"opened"`, `"closed"`, `"open"`, `"closed"`, "2026-", "2099-").Replace(openedIssue(1, "It stops."))
	second.deliver("issues", "closing", closing).want(t, 202)
	eventually(t, "the case is closed", func() bool { return len(o.inbox("closed")) == 1 })
	first.stop()
	second.stop()
	if calls, comments := len(model.Requests()), len(repo.Comments(1)); calls != 1 || comments != 1 {
		t.Errorf("%d calls and %d comments, want one of each", calls, comments)
	}
}
