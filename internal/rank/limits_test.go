package rank_test

import (
	"fmt"
	"testing"

	"docket/internal/gitstore/gittest"
	"docket/internal/rank"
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
