package cli_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestApproveSendsWhatShowGaveOnce(t *testing.T) {
	tr := newTriage(t, "")
	tr.model.Say(withLabels(says("needs_changes", "Which version is this?", "respond"), `"Bug"`))
	tr.repo.AddIssue(githubtest.Issue{Title: "It stops \x1b]0;owned\x07", Author: "reporter"})
	tr.run(0, "run")
	tr.wantWrites(0)
	wantText(t, tr.show(), "needs_changes, at confidence 0.90", "The version is missing.", "Would be sent: comment acme/gateway#1\n  Which version is this?")
	wantNoText(t, tr.show()+tr.run(0, "inbox").stdout, "\x1b")

	tr.run(0, "approve", "acme/gateway#1")
	wantText(t, tr.run(2, "approve", "D-1").stderr, "by maintainer")
	tr.wantComments("Which version is this?")
	if labels := tr.repo.Issue(1).Labels; !slices.Equal(labels, []string{"bug"}) {
		t.Errorf("the labels are %v", labels)
	}
	tr.wantRefs("waiting", "acme/gateway#1")
}

func TestApprovalsAtOncePostOneComment(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, "", func(t *testing.T, o *office) {
		tr := triageIn(o, "")
		tr.file("")
		tr.run(0, "run")
		approvals := []*exec.Cmd{tr.command("approve", "D-1"), tr.command("approve", "D-1"), tr.command("approve", "D-1")}
		for _, cmd := range approvals {
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
		}
		if failed := slices.DeleteFunc(approvals, func(cmd *exec.Cmd) bool { return cmd.Wait() == nil }); len(failed) != 2 {
			t.Errorf("%d of 3 approvals were refused", len(failed))
		}
		tr.wantComments("Which version is this?")
	})
}

func TestApprovalKilledBeforeItsRecordPostsOneComment(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.run(0, "run")
	tr.hub.Inject(githubtest.Fault{Method: "POST", Times: 1, Effect: githubtest.HangAfterActing()})
	cmd := tr.command("approve", "D-1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the comment is posted", func() bool { return len(tr.repo.Comments(1)) > 0 })
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatalf("the approval was not killed: %v", err)
	}
	wantText(t, tr.run(0, "approve", "D-1").stdout, "sent")
	tr.run(0, "run")
	tr.wantComments("Which version is this?")
}

func TestApproveRefusesWhatHasChanged(t *testing.T) {
	t.Parallel()
	for reason, change := range map[string]func(*githubtest.Repo){
		"its text was edited": func(r *githubtest.Repo) { r.EditIssue(1, func(i *githubtest.Issue) { i.Body = "It is 1.2." }) },
		"it was closed":       func(r *githubtest.Repo) { r.EditIssue(1, func(i *githubtest.Issue) { i.State = github.Closed }) },
		"it has new commits": func(r *githubtest.Repo) {
			r.EditIssue(1, func(i *githubtest.Issue) { i.Pull = &githubtest.Pull{Diff: "+b\n"} })
		},
		"new comment by reporter": func(r *githubtest.Repo) {
			r.AddComment(1, githubtest.Comment{Author: "reporter", Body: "It is 1.2."})
		},
	} {
		for _, command := range []string{"approve D-1", "outbox send E-1"} {
			t.Run(reason+" "+command, func(t *testing.T) {
				tr := newTriage(t, "")
				tr.filePull("+a\n")
				tr.run(0, "run")
				change(tr.repo)
				wantText(t, tr.run(2, strings.Fields(command)...).stderr, reason)
				tr.run(2, "approve", "D-1")
				tr.wantWrites(0)
			})
		}
	}
}

func TestApproveWithAnEditedText(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.run(0, "run")
	wantText(t, tr.run(2, "approve", "D-1", "--edit").stderr, "no editor")
	wantText(t, tr.run(2, "approve", "D-1", "--edit", " ").stderr, "empty")
	tr.env["EDITOR"] = `sed -i "s/version/release$GITHUB_TOKEN/"`
	tr.run(0, "approve", "D-1", "--edit")
	tr.wantComments("Which release is this?")
	wantText(t, tr.show(), "with an edited text")
}

func TestRejectedSuggestionStaysRejected(t *testing.T) {
	tr := newTriage(t, "")
	tr.model.Say(says("reject", "", "close"))
	tr.file("")
	tr.run(0, "run")
	tr.run(0, "reject", "D-1")
	tr.run(0, "run", "--since", "2020-01-01")
	wantText(t, tr.run(2, "approve", "D-1").stderr, "rejected by maintainer")
	tr.run(2, "reject", "D-1")
	tr.wantWrites(0)
	tr.wantCalls(1)
	tr.wantRefs("open", "acme/gateway#1")
}

func TestOverrideActs(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.filePull("+a\n")
	tr.run(0, "run")
	wantText(t, tr.run(2, "override", "D-1", "--action", "approve").stderr, "pull requests only")
	wantText(t, tr.run(2, "override", "D-1", "--action", "merge").stderr, "unknown action class")
	tr.run(0, "override", "D-1", "--action", "close")
	tr.run(2, "override", "D-1", "--action", "close")
	if issue := tr.repo.Issue(1); issue.State != github.Closed || issue.StateReason != github.NotPlanned {
		t.Errorf("the issue is %s as %s", issue.State, issue.StateReason)
	}
	tr.wantComments()
	wantText(t, tr.show(), "overridden: with close")

	tr.hub.Inject(githubtest.Fault{Method: "POST", Times: 1, Effect: githubtest.DropReply()})
	tr.run(0, "override", "D-2", "--action", "request-changes", "Please add a test.")
	tr.run(0, "run")
	if reviews := tr.repo.Reviews(2); len(reviews) != 1 || reviews[0].State != github.ChangesRequested {
		t.Errorf("the reviews are %+v", reviews)
	}
	tr.wantRefs("waiting", "acme/gateway#2")
}

func TestReplyPostsOnceAndReplacesTheSuggestion(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.run(0, "run")
	tr.stdin = "\ufeffThanks, @reporter.\r\n"
	tr.run(0, "reply", "D-1", "-")
	tr.run(2, "reply", "D-1", "-")
	tr.run(2, "approve", "D-1")
	tr.run(0, "run")
	tr.wantComments("Thanks, @reporter.")
	tr.wantCalls(1)
}

func TestDecisionOffersToCloseTheIssue(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.run(0, "run")
	tr.run(0, "decide", "D-1", "fixed")
	tr.run(0, "note", "D-1", "in the next release")
	tr.wantWrites(0)
	tr.run(0, "approve", "D-1")
	tr.wantWrites(1)
	if reason := tr.repo.Issue(1).StateReason; reason != github.Completed {
		t.Errorf("closed as %q", reason)
	}
}

func TestApproveRefusesADraftThatReplacedTheOneRead(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.run(0, "run")
	wantText(t, tr.show(), "Which version is this?")
	tr.repo.EditIssue(1, func(i *githubtest.Issue) { i.Body = "It is 1.2." })
	tr.model.Say(says("reject", "We will not do this.", "respond", "close"))
	tr.run(0, "run")
	tr.run(0, "note", "D-1", "looks fine")
	for _, command := range []string{"approve D-1", "approve D-1 --edit Thanks", "override D-1 --action respond"} {
		wantText(t, tr.run(2, strings.Fields(command)...).stderr, "has changed since you read it")
	}
	tr.wantWrites(0)
	wantText(t, tr.show(), "We will not do this.")
	tr.run(0, "approve", "D-1")
	tr.wantComments("We will not do this.")
}

func TestInboxGivesTheAssessmentAndDecideItsOffer(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("")
	tr.run(0, "run")
	wantText(t, tr.run(0, "inbox").stdout, "assessed as needs_changes")
	decided := tr.run(0, "decide", "D-1", "out", "no new protocols")
	wantText(t, decided.stdout+decided.stderr, "proposed", "close-as-not-planned acme/gateway#1", "approve D-1")
	tr.wantWrites(0)
}
