package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/internal/github/githubtest"
	"docket/internal/llm/llmtest"
)

// A triage is an office that watches acme/gateway, with a model.
type triage struct {
	*office
	hub   *githubtest.Server
	repo  *githubtest.Repo
	model *llmtest.Server
}

// newTriage takes further keys of the intake section, in flow style.
func newTriage(t *testing.T, intake string) triage {
	t.Helper()
	t.Parallel()
	return triageIn(newOffice(t, ""), intake)
}

func triageIn(o *office, intake string) triage {
	tr := triage{office: o, hub: githubtest.New(o.t), model: llmtest.New(o.t)}
	tr.repo = tr.hub.AddRepo("acme/gateway").Grant("triager", githubtest.Write).Grant("maintainer", githubtest.Admin)
	tr.env["GITHUB_API_URL"], tr.env["GITHUB_TOKEN"] = tr.hub.URL, tr.hub.AddToken(githubtest.Token{Login: "triager"})
	tr.configure(intake, "")
	tr.model.Say(says("needs_changes", "Which version is this?", "respond"))
	return tr
}

func (tr triage) configure(intake, llm string) {
	tr.write("docket.yml", fmt.Sprintf("intake: {repos: [acme/gateway], %s}\nllm: {runner: openai-compatible, base_url: %q, %s}", intake, tr.model.URL, llm))
}

// says returns a confident assessment.
func says(verdict, reply string, classes ...string) string {
	list := strings.ReplaceAll(fmt.Sprintf("%q", classes), " ", ",")
	return fmt.Sprintf(`{"verdict":%q,"confidence":0.9,"reasoning":"The version is missing.","suggested_action":{"classes":%s,"body":%q,"labels":[]}}`,
		verdict, list, reply)
}

func withLabels(answer, labels string) string {
	return strings.Replace(answer, `"labels":[]`, `"labels":[`+labels+`]`, 1)
}

func (tr triage) file(body string) {
	tr.repo.AddIssue(githubtest.Issue{Title: "It stops on start", Body: body, Author: "reporter"})
}

func (tr triage) filePull(diff string) {
	tr.repo.AddIssue(githubtest.Issue{Title: "Tidy up", Author: "contributor", Pull: &githubtest.Pull{Head: "tidy", Base: "main", Diff: diff}})
}

func (tr triage) show() string {
	tr.t.Helper()
	return tr.run(0, "show", "D-1").stdout
}

func (tr triage) lastPrompt() string {
	requests := tr.model.Requests()
	return requests[len(requests)-1].Prompt
}

func (tr triage) wantCalls(n int) {
	tr.t.Helper()
	if got := len(tr.model.Requests()); got != n {
		tr.t.Fatalf("the model was called %d times, want %d", got, n)
	}
}

func (tr triage) wantWrites(n int) {
	tr.t.Helper()
	if writes := tr.hub.Writes(); len(writes) != n {
		tr.t.Fatalf("GitHub got the writes %v, want %d", writes, n)
	}
}

// wantComments requires that docket has posted exactly these texts on issue 1.
func (tr triage) wantComments(want ...string) {
	tr.t.Helper()
	var got []string
	for _, comment := range tr.repo.Comments(1) {
		if text, _, ours := strings.Cut(comment.Body, "\n\n<!-- docket:"); ours {
			got = append(got, text)
		}
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		tr.t.Fatalf("posted %q, want %q", got, want)
	}
}
