package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"docket/internal/github/githubtest"
)

func TestReplyOnADisclosure(t *testing.T) {
	t.Parallel()
	r := newResearch(t, "")
	id := r.sent("silent.md", "triage", "triage", 40*day)
	r.run(0, "disclosures")
	wantText(t, r.run(0, "outbox").stdout, "following up")

	r.hub.Inject(githubtest.Fault{Method: http.MethodPost, Times: 1, Effect: githubtest.Status(http.StatusUnprocessableEntity)})
	r.run(1, "reply", id, "Here is a patch.")
	wantText(t, r.run(2, "reply", id, "Here is a patch.").stderr, "already has this", "docket outbox send E-2")
	r.run(0, "outbox", "send", "E-2")
	r.run(0, "run")

	if comments := r.repo.AdvisoryComments(id); len(comments) != 1 || !strings.HasPrefix(comments[0].Body, "Here is a patch.\n\n<!-- docket:") {
		t.Errorf("the advisory has the comments %+v", comments)
	}
	wantNoText(t, r.run(0, "outbox").stdout, "following up")
	wantText(t, r.run(0, "show", id).stdout, "replied", "Here is a patch.")
}

func TestReplyNeedsAnAdvisory(t *testing.T) {
	t.Parallel()
	r := newResearch(t, "")
	r.write(pendingFolder+"mail.md", "---\nrepo: acme/gateway\nchannel: email\nstate: triage\nsubmitted_at: 2026-01-02\n---\nA flaw.\n")
	r.run(0, "disclosures")
	wantText(t, r.run(2, "reply", "D-1", "Hello").stderr, "write to its maintainers yourself")
	if writes := r.hub.Writes(); len(writes) > 0 {
		t.Errorf("GitHub got the writes %v", writes)
	}
}
