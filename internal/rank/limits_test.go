package rank_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
	"docket/internal/rank"
	"docket/internal/testkit"
)

func TestAWideMergeIsJudgedWithoutItsContents(t *testing.T) {
	t.Parallel()
	for count, read := range map[int]bool{30: true, 31: false} {
		repo, files := project(t), gittest.Files{"frame.c": checkedReader}
		for i := range count - 1 {
			files[fmt.Sprint("part", i, ".c")] = fmt.Sprint("int part", i, ";\n")
		}
		repo.Add(gittest.Commit{Message: "Work", Branch: "side", From: "main", Files: files})
		merge := repo.Add(gittest.Commit{Message: "Merge branch 'side'", Merge: []string{"side"}, Files: files})
		if rows := commitOf(mine(t, repo, rank.Options{}), merge).Rows; (len(rows) > 0) != read {
			t.Errorf("a merge of %d files has the rows %v", count, rows)
		}
	}
}

func TestWordsAreReadOnlyFromTheStartOfACommit(t *testing.T) {
	const telling = "use after free"
	// endingAt returns a text in which the telling words end at a byte.
	endingAt := func(start string, n int) string {
		return start + strings.Repeat(" ", n-len(start)-len(telling)) + telling + strings.Repeat("\n", 1<<20)
	}
	// lastOf returns some files, of which the last has the telling words.
	lastOf := func(name string, n int) gittest.Commit {
		files := gittest.Files{}
		for i := range n {
			files[fmt.Sprintf(name, i)] = fmt.Sprintln("line", i)
		}
		files[fmt.Sprintf(name, n-1)] = telling + "\n"
		return gittest.Commit{Message: "Work", Files: files}
	}
	testkit.UnderCap(t, 400, func() {
		for _, tt := range []struct {
			feature string
			limit   int
			commit  func(n int) gittest.Commit
		}{
			{"body/", 4 << 10, func(n int) gittest.Commit { return gittest.Commit{Message: endingAt("Work\n\n", n)} }},
			{"comments/", 3 << 10, func(n int) gittest.Commit {
				return gittest.Commit{Message: "Work", Files: gittest.Files{"new.c": endingAt("//", n)}}
			}},
			{"tests/", 3, func(n int) gittest.Commit { return lastOf("tests/case%d.c", n) }},
			{"changelog/", 3, func(n int) gittest.Commit { return lastOf("changes/%d.md", n) }},
		} {
			for n, want := range map[int]bool{tt.limit: true, tt.limit + 1: false} {
				repo, commit, files := project(t), tt.commit(n), gittest.Files{"frame.c": checkedReader}
				maps.Copy(files, commit.Files)
				repo.Commit(commit.Message, files)
				features := mine(t, repo, rank.Options{})[0].Features()
				if slices.ContainsFunc(features, func(f rank.Feature) bool { return strings.HasPrefix(f.Name, tt.feature) }) != want {
					t.Errorf("%s at %d: the features are %v", tt.feature, n, features)
				}
			}
		}
	})
}

func TestSevenDigitsTieACommit(t *testing.T) {
	t.Parallel()
	for digits, untied := range map[int]int{6: 1, 7: 0} {
		commits := mine(t, project(t), rank.Options{}) // anew, since a tie is kept in its commit
		link := "https://forge.test/acme/app/commit/" + commits[0].ID.String()[:digits]
		if got := rank.Tie(commits, []rank.Advisory{{Names: []string{"CVE-2031-0001"}, References: []string{link}}}, nil); len(got) != untied {
			t.Errorf("with %d digits, %v are untied", digits, got)
		}
	}
}
