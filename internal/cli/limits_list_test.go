package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/internal/desk"
	"docket/internal/github/githubtest"
	"docket/internal/gitstore/gittest"
	"docket/internal/llm/llmtest"
	"docket/internal/testkit"
)

func wantCount(t *testing.T, text, part string, want int) {
	t.Helper()
	if got := strings.Count(text, part); got != want {
		t.Errorf("%q stands %d times, want %d, in:\n%.2000s", part, got, want, text)
	}
}

func TestListsOfCasesEndAtTheirLimits(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.json], limit: 0}")
	o.write("feed.json", plainFeed(201))
	wantCount(t, o.cheaply("run", "--json"), `"type":"open"`, 200)
	wantCount(t, o.cheaply("inbox", "--json"), `"id":"D-`, 50)
	a := o.agentAt(testkit.Cap(t, o.command("mcp"), memoryCap))
	a.call("search", `{}`, `"next_offset":20,`)
	a.call("search", `{"limit":200}`, `"next_offset":200,`)
}

func TestListsOfFixesEndAtTheirLimits(t *testing.T) {
	t.Parallel()
	o, parent := newOffice(t, ""), gittest.New(t)
	before := gittest.Files{}
	var fixes []gittest.Commit
	for i := range 31 {
		name := fmt.Sprint("part", i)
		before[name+".c"] = frameReader(name, "")
		fixes = append(fixes, gittest.Commit{Message: fmt.Sprint("Fix a buffer overflow, CVE-2024-", 1000+i), Files: gittest.Files{name + ".c": frameReader(name, lengthCheck)}})
	}
	parent.Commit("Start", before)
	child := parent.Clone()
	parent.AddAll(fixes...)
	wantCount(t, o.cheaply("fixes", "--repo", parent.Dir, "--json"), `"subject":`, 20)
	wantText(t, o.cheaply("fork", "--repo", child.Dir, "--parent", parent.Dir), "31 missing", "--all shows 1 more")
}

func TestAThreatModelKeepsToItsCap(t *testing.T) {
	t.Parallel()
	// Each contract has a call out and an argument, with a check or without, and an advisory.
	repo, files, advisories := gittest.New(t), gittest.Files{}, "id,title,component\n"
	for i := range 200 {
		files[fmt.Sprint("src/Bank", i, ".sol")] = strings.NewReplacer("Bank", fmt.Sprint("Bank", i), "withdraw", fmt.Sprint("withdraw", i)).Replace(bankSource)
		advisories += fmt.Sprintf("H-%d,Reentrancy,withdraw%[1]d\n", i)
	}
	repo.Commit("Start", files)
	for most, flags := range map[int][]string{60: nil, 10: {"--cap", "10"}} {
		o := newOffice(t, "")
		o.cheaply(append([]string{"threat-model", "--repo", repo.Dir, "--vulns", o.write("list.csv", advisories)}, flags...)...)
		var checked, unchecked, evidenced int
		for row := range strings.Lines(o.read(threatFile)) {
			switch crossing := strings.HasPrefix(row, "| TB-"); {
			case crossing && strings.Contains(row, "✗"):
				unchecked++
			case crossing:
				checked++
			case strings.HasPrefix(row, "| AG-") && strings.Contains(row, "| H-"):
				evidenced++
			}
		}
		if checked != most || unchecked != most || evidenced != most/2 {
			t.Errorf("under a cap of %d: %d crossings with a check, %d without, and %d goals with evidence", most, checked, unchecked, evidenced)
		}
		wantText(t, o.read(threatFile), "TRUNCATED — not listed")
	}
}

func TestABriefListsThreeCasesAndTwoMoreThatWereDecided(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.json]}")
	o.write("feed.json", plainFeed(7))
	o.run(0, "run")
	o.run(0, "import", o.write("report.md", "# Command injection in the gateway\n"))
	wantCount(t, o.cheaply("show", "D-8", "--json"), `"likeness":`, 3)
	o.run(0, "decide", "D-1", "D-2", "D-3", "D-4", "D-5", "D-6", "D-7", "fixed")
	wantCount(t, o.cheaply("show", "D-8", "--json"), `"likeness":`, 5)
}

func TestAPassAsksFor20Opinions(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t)
	model.Say(says("accept", ""))
	o := newOffice(t, fmt.Sprintf("watch: {feeds: [feed.jsonl], limit: 0}\nllm: {runner: openai-compatible, base_url: %q, second_opinion: true}", model.URL))
	o.write("feed.jsonl", plainFeed(21))
	for _, want := range []int{20, 21} {
		if o.cheaply("run"); len(model.Requests()) != want {
			t.Fatalf("the model was asked %d times, want %d", len(model.Requests()), want)
		}
	}
}

func TestAPolicyRepliesThreeTimes(t *testing.T) {
	tr := newTriage(t, "auto_approve: [respond]")
	tr.file("It stops.")
	for round := range 4 {
		tr.model.Say(says("needs_changes", fmt.Sprint("Question ", round), "respond"))
		tr.run(0, "run")
		tr.repo.AddComment(1, githubtest.Comment{Author: "reporter", Body: fmt.Sprint("Answer ", round)})
	}
	tr.wantComments("Question 0", "Question 1", "Question 2")
	wantText(t, tr.show(), "3 automatic replies")
}

func TestAPromptRefusedInThreePassesIsEscalated(t *testing.T) {
	tr := newTriage(t, "")
	tr.file("It stops.")
	tr.model.Fail(400, 400, 400)
	for _, status := range []int{1, 1, 0, 0} {
		tr.run(status, "run")
	}
	tr.wantCalls(3)
	wantText(t, tr.show(), "escalate")
}

func TestATokenLasts90Days(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	o.run(0, "token", "create", "dashboard")
	token := decodeLines[desk.Credential](t, o.run(0, "token", "list", "--json").stdout)[0]
	if life := token.Expires.Sub(token.Created); life < 90*oneDay-time.Minute || life > 91*oneDay { // to the end of that day
		t.Errorf("it lasts %v", life)
	}
}

func TestAPollTakes20CasesOfAnAuthorAnd200OfARepository(t *testing.T) {
	t.Parallel()
	for most, authors := range map[int]int{20: 1, 200: 201} {
		tr := triageIn(newOffice(t, ""), "")
		tr.write("docket.yml", "intake: {repos: [acme/gateway]}")
		for i := range most + 1 {
			tr.repo.AddIssue(githubtest.Issue{Title: "It stops", Author: fmt.Sprint("reporter", i%authors)})
		}
		tr.cheaply("run")
		if opened, held := len(tr.inbox("open")), len(tr.inbox("held")); opened != most || held != 1 {
			t.Errorf("of %d authors, %d cases are open and %d held", authors, opened, held)
		}
	}
}
