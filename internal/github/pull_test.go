package github_test

import (
	"strings"
	"testing"

	"docket/internal/github"
	"docket/internal/github/githubtest"
)

func TestPull(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	const diff = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n-old\n+new\n+newer\n"
	stored := w.repo.AddIssue(githubtest.Issue{Author: "contributor", Pull: &githubtest.Pull{Head: "fix", Diff: diff, Draft: true}})
	pull := must(w.client.Pull(ctx, w.name, 1))(t)
	equal(t, "head", pull.Head, github.Branch{Name: "fix", Commit: stored.Pull.Commit()})
	equal(t, "size", []int{pull.ChangedFiles, pull.Additions, pull.Deletions}, []int{1, 2, 1})
	equal(t, "repository", pull.Repo(), w.name)

	equal(t, "diff", must(w.client.Diff(ctx, w.name, 1, len(diff)))(t), github.Diff{Text: diff})
	equal(t, "cut diff", must(w.client.Diff(ctx, w.name, 1, len(diff)-1))(t), github.Diff{Text: strings.TrimSuffix(diff, "+newer\n"), Cut: true})

	must(w.client.CreateReview(ctx, w.name, 1, github.NewReview{Event: github.Approve, Commit: pull.Head.Commit}))(t)
	failsWith(t, errorOf(w.client.CreateReview(ctx, w.name, 1, github.NewReview{Event: github.RequestChanges})), github.Invalid, "needs a body")
	w.repo.AddReview(1, githubtest.Review{Author: "reporter", Body: "Works here"})
	var reviews []string
	for _, r := range must(github.Collect(w.client.Reviews(ctx, w.name, 1)))(t) {
		reviews = append(reviews, r.Author.Login+" "+string(r.State))
	}
	equal(t, "reviews", reviews, []string{"maintainer APPROVED", "reporter COMMENTED"})
	equal(t, "reviewed commit", w.repo.Reviews(1)[0].Commit, pull.Head.Commit)

	w.repo.EditIssue(1, func(i *githubtest.Issue) { i.Pull.Diff = strings.Repeat("+\n", 20_001) })
	failsWith(t, errorOf(w.client.Diff(ctx, w.name, 1, 10)), github.TooLarge, "maximum number of lines")
}

func TestFile(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	const path = ".github/triage intent#1.yml"
	content := strings.Repeat("rules: é\n", 40)
	w.repo.SetFile(path, content).SetFileAt("v1", path, "old").SetFile("big", strings.Repeat("x", 1<<20+1))

	equal(t, "content", string(must(w.client.File(ctx, w.name, path, ""))(t)), content)
	equal(t, "at a tag", string(must(w.client.File(ctx, w.name, path, "v1"))(t)), "old")
	for path, cause := range map[string]github.Cause{
		"absent": github.NotFound, ".github": github.Invalid, "big": github.TooLarge, "../../../../user": github.Invalid,
	} {
		failsWith(t, errorOf(w.client.File(ctx, w.name, path, "")), cause, path)
	}
}
