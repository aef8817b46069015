package rank_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore"
	"docket/internal/gitstore/gittest"
	"docket/internal/rank"
)

const (
	reader = "int read_frame(char *buf, size_t len, size_t size)\n{\n  memcpy(frame, buf, len);\n  return 0;\n}\n"
	check  = "  if(len > size)\n    return ERR_TOO_LARGE;\n"
)

var checkedReader = strings.Replace(reader, "  memcpy", check+"  memcpy", 1)

// project starts a repository with some ordinary work in it.
func project(t *testing.T) *gittest.Repo {
	t.Helper()
	commits := []gittest.Commit{{Message: "Start", Files: gittest.Files{"frame.c": reader, "NEWS": "News\n"}}}
	for i := range 12 {
		commits = append(commits, gittest.Commit{
			Message: fmt.Sprintf("Add colour %d to the banner", i),
			Files:   gittest.Files{"banner.c": fmt.Sprintf("void banner(void)\n{\n  paint(%d);\n}\n", i)},
		})
	}
	repo := gittest.New(t)
	repo.AddAll(commits...)
	return repo
}

func mine(t *testing.T, git *gittest.Repo, opts rank.Options, seen ...string) []*rank.Commit {
	t.Helper()
	repo := must(gitstore.Open(t.Context(), git.Dir))
	defer repo.Close()
	var exclude []gitstore.ID
	for _, id := range seen {
		exclude = append(exclude, must(gitstore.ParseID(id)))
	}
	log := must(repo.Log(t.Context(), []gitstore.ID{must(repo.Resolve(t.Context(), "main"))}, exclude))
	return must(rank.Mine(t.Context(), repo, log, opts))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func commitOf(commits []*rank.Commit, id string) *rank.Commit {
	return commits[slices.IndexFunc(commits, func(c *rank.Commit) bool { return c.ID.String() == id })]
}

func wantReason(t *testing.T, c *rank.Commit, part string) {
	t.Helper()
	if reasons := strings.Join(c.Reasons(), "\n"); !strings.Contains(reasons, part) {
		t.Errorf("the reasons for %q lack %q:\n%s", c.Subject(), part, reasons)
	}
}

func TestASilentFixRanksFirstByItsDiff(t *testing.T) {
	t.Parallel()
	repo := project(t)
	fix := repo.Commit("Adjust", gittest.Files{"frame.c": checkedReader})
	repo.Commit("Fix a typo in the security page", gittest.Files{"README.md": "text\n"})
	ranked := rank.Ranked(mine(t, repo, rank.Options{}))
	best := ranked[0]
	if best.ID.String() != fix || best.Class() != rank.MemorySafety || !slices.Equal(best.Functions(), []string{"read_frame"}) {
		t.Errorf("first is %q, %s, in %v", best.Subject(), best.Class(), best.Functions())
	}
	wantReason(t, best, "at frame.c:3: if(len > size)")
	for _, c := range ranked {
		if len(c.Reasons()) == 0 || !(c.Score >= 0 && c.Score <= 100) {
			t.Errorf("%q has score %v and reasons %q", c.Subject(), c.Score, c.Reasons())
		}
	}
}

func TestAnAnnouncedFixIsLikelyEvenAloneInItsRange(t *testing.T) {
	t.Parallel()
	for message, class := range map[string]rank.Class{
		"Fix XSS in the banner":                 rank.CrossSiteScripting,
		"banner: prevent path traversal":        rank.PathTraversal,
		"Avoid a ReDoS":                         rank.DenialOfService,
		"Fix a use-after-free":                  rank.MemorySafety,
		"Repaint\r\n\r\nFixes cve-2031-1000.\r": rank.Unknown,
	} {
		repo := project(t)
		seen := repo.Git("rev-parse", "main")
		repo.Commit(message, gittest.Files{"banner.c": "void banner(void)\n{\n  paint(tint());\n}\n"})
		commits := mine(t, repo, rank.Options{}, seen)
		if len(commits) != 1 || len(rank.Likely(commits)) != 1 || commits[0].Class() != class {
			t.Errorf("%q scores %.0f as %s, want a likely %s", message, commits[0].Score, commits[0].Class(), class)
		}
	}
}

func TestOrdinaryWorkIsNotLikely(t *testing.T) {
	t.Parallel()
	repo := project(t)
	repo.Commit("Explain CVE-2031-1000", gittest.Files{"docs/advisory.md": "text\n"})
	repo.Commit("Add a fixture with a prefix", gittest.Files{"tests/frame.c": checkedReader})
	repo.Commit("Update a library", gittest.Files{"vendor/frame.c": checkedReader})
	for _, c := range rank.Likely(mine(t, repo, rank.Options{})) {
		t.Errorf("%q is likely: %q", c.Subject(), c.Reasons())
	}
}

func TestAMergeIsJudgedByWhatItBringsIn(t *testing.T) {
	t.Parallel()
	repo := project(t)
	files := gittest.Files{"frame.c": checkedReader}
	fix := repo.Add(gittest.Commit{Message: "Fix a buffer overflow", Branch: "side", From: "main", Files: files})
	merge := repo.Add(gittest.Commit{Message: "Merge branch 'side'", Merge: []string{"side"}, Files: files})
	commits := mine(t, repo, rank.Options{})
	if c := commitOf(commits, merge); c.Score < rank.LikelyScore || len(c.Rows) != 1 {
		t.Errorf("the merge scores %.0f with rows %v", c.Score, c.Rows)
	}
	if likely := rank.Likely(commits); len(likely) != 1 || likely[0].ID.String() != fix {
		t.Errorf("got %d likely fixes, want the merged commit alone", len(likely))
	}
}

func TestWhatComesWithAndAfterACommitRaisesIt(t *testing.T) {
	t.Parallel()
	const entry = "- The frame reader behaves in another way now"
	for name, tc := range map[string]struct {
		with   gittest.Files
		later  func(id string) gittest.Commit
		reason string
	}{
		"own entry": {with: gittest.Files{"NEWS": "News\n- Stop a heap overflow (CVE-2031-1000)\n"}, reason: "its changelog entry has the words: cve"},
		"entry with its number": {reason: "a later changelog entry", later: func(string) gittest.Commit {
			return gittest.Commit{Message: "Notes", Files: gittest.Files{"NEWS": "News\n### Security\n\n- Frames (#41)\n"}}
		}},
		"entry amended": {with: gittest.Files{"NEWS": entry + "\n"}, reason: "a later changelog entry", later: func(string) gittest.Commit {
			return gittest.Commit{Message: "Notes", Files: gittest.Files{"NEWS": entry + " (CVE-2031-1000)\n"}}
		}},
		"message with its id": {reason: "refers to it and speaks of a vulnerability", later: func(id string) gittest.Commit {
			return gittest.Commit{Message: "Note that " + id[:12] + " closed a vulnerability", Files: gittest.Files{"README.md": "text\n"}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain, repo := project(t), project(t)
			plain.Commit("Adjust (#41)", gittest.Files{"frame.c": checkedReader})
			files := gittest.Files{"frame.c": checkedReader}
			if tc.with != nil {
				files["NEWS"] = tc.with["NEWS"]
			}
			id := repo.Commit("Adjust (#41)", files)
			if tc.later != nil {
				repo.Add(tc.later(id))
			}
			got, base := commitOf(mine(t, repo, rank.Options{}), id), mine(t, plain, rank.Options{})[0]
			if got.Score <= base.Score {
				t.Errorf("scores %.1f, and %.1f without", got.Score, base.Score)
			}
			wantReason(t, got, tc.reason)
		})
	}
}

func TestScoresDoNotDependOnWorkers(t *testing.T) {
	t.Parallel()
	repo := project(t)
	repo.Commit("Fix an overflow", gittest.Files{"frame.c": checkedReader, "tests/frame.c": "/* a crafted frame */\n"})
	one, many := mine(t, repo, rank.Options{Workers: 1}), mine(t, repo, rank.Options{Workers: 5})
	if !slices.EqualFunc(one, many, func(a, b *rank.Commit) bool { return a.Score == b.Score && slices.Equal(a.Reasons(), b.Reasons()) }) {
		t.Error("one worker and five disagree")
	}
}

func TestTie(t *testing.T) {
	t.Parallel()
	repo := project(t)
	linked := repo.Commit("One", gittest.Files{"a.c": "1\n"})
	pulled := repo.Commit("Two (#7)", gittest.Files{"a.c": "2\n"})
	named := repo.Commit("Three, for ghsa-2222-3333-4444", gittest.Files{"a.c": "3\n"})
	commits := mine(t, repo, rank.Options{})
	advisory := func(id string, references ...string) rank.Advisory {
		return rank.Advisory{Names: []string{id}, References: references}
	}
	untied := rank.Tie(commits, []rank.Advisory{
		advisory("CVE-2031-0001", "https://forge.test/acme/app/commit/"+strings.ToUpper(linked[:9])+".patch"),
		advisory("CVE-2031-0002", "https://forge.test/Acme/app/pull/7/files"),
		{Names: []string{"CVE-2031-0003", "GHSA-2222-3333-4444"}},
		advisory("CVE-2031-0004", "https://forge.test/other/app/pull/7", "https://forge.test/acme/app/blob/"+linked+"/a.c"),
		advisory("CVE-2031-0005", "https://forge.test/acme/app/commit/"+linked[:7]+"00000000"),
	}, []gitstore.Remote{{Name: "origin", URL: "git@forge.test:acme/app.git"}})
	if want := []string{"CVE-2031-0004", "CVE-2031-0005"}; !slices.Equal(untied, want) {
		t.Errorf("untied: %v, want %v", untied, want)
	}
	for id, want := range map[string]rank.AdvisoryTie{
		linked: {Advisory: "CVE-2031-0001", By: rank.ByCommitID},
		pulled: {Advisory: "CVE-2031-0002", By: rank.ByPullRequest},
		named:  {Advisory: "CVE-2031-0003", By: rank.ByName},
	} {
		c := commitOf(commits, id)
		if !slices.Equal(c.Ties, []rank.AdvisoryTie{want}) || c.Score < 90 {
			t.Errorf("%q has ties %v and score %.0f", c.Subject(), c.Ties, c.Score)
		}
		wantReason(t, c, want.Advisory)
	}
}

func TestTieRaisesACommitWhicheverAdvisoryComesFirst(t *testing.T) {
	t.Parallel()
	repo := project(t)
	id := repo.Commit("Drop a setting, for CVE-2031-0001", gittest.Files{"settings.ini": "a = 1\n"})
	named := rank.Advisory{Names: []string{"CVE-2031-0001"}}
	linked := rank.Advisory{Names: []string{"CVE-2031-0002"}, References: []string{id}}
	for _, advisories := range [][]rank.Advisory{{named, linked}, {linked, named}} {
		commits := mine(t, repo, rank.Options{})
		rank.Tie(commits, advisories, nil)
		if c := commitOf(commits, id); c.Score < 90 {
			t.Errorf("with the ties %v, the score is %.0f", c.Ties, c.Score)
		}
	}
}
