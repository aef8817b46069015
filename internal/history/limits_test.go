package history_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
	"docket/internal/history"
	"docket/internal/testkit"
)

// guarding returns a repository in which each of so many commits adds a guard to a file of its own.
func guarding(t *testing.T, message string, count int) *gittest.Repo {
	t.Helper()
	commits := []gittest.Commit{{Message: "Start", Files: gittest.Files{}}}
	for i := range count {
		name := fmt.Sprint("programs/part", i, ".rs")
		commits[0].Files[name] = program()
		commits = append(commits, gittest.Commit{Message: message, Files: gittest.Files{name: program(fmt.Sprintf("require!(user%d.is_signer);", i))}})
	}
	repo := gittest.New(t)
	repo.AddAll(commits...)
	return repo
}

func TestTwentyDiffsAreSaved(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		if r := collect(t, guarding(t, "Tidy", 21)); len(r.Diffs) != 20 {
			t.Errorf("%d diffs are saved", len(r.Diffs))
		}
	})
}

func TestASavedDiffHas20LinesOfMessageAnd400OfChanges(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{vault: program("require!(user.is_signer);")})
		repo.Commit("Tidy\n\n"+strings.Repeat("a remark\n", 100_000), gittest.Files{vault: program(strings.Repeat("log();\n", 100_000))})
		message, changes, _ := strings.Cut(collect(t, repo).Diffs[0].Content, "diff --git")
		changes, _, _ = strings.Cut(changes, "TRUNCATED")
		if remarks, lines := strings.Count(message, "a remark"), strings.Count(changes, "\n"); remarks != 20 || lines != 400 {
			t.Errorf("the diff has %d lines of message, and %d of changes", remarks, lines)
		}
	})
}

func TestTheReportOpensWith15Fixes(t *testing.T) {
	t.Parallel()
	r := collect(t, guarding(t, "Fix a vulnerability: check the signer (CVE-2020-1234)", 16))
	if len(r.Fixes) != 16 {
		t.Fatalf("%d fixes are likely", len(r.Fixes))
	}
	wantText(t, section(r, "## Likely"), "TRUNCATED (+1 more rows")
}

func TestAListOfUpTo60RowsRunsNewestFirst(t *testing.T) {
	t.Parallel()
	for rows, byScore := range map[int]bool{60: false, 61: true} {
		repo := guarding(t, "Fix CVE-2020-1234", 1)
		var typos []gittest.Commit
		for i := range rows - 1 {
			typos = append(typos, gittest.Commit{Message: "Fix a typo", Files: gittest.Files{"programs/a.rs": fmt.Sprintln("//", i)}})
		}
		repo.AddAll(typos...)
		if first := collect(t, repo).Announced[0]; strings.Contains(first.Subject, "CVE") != byScore {
			t.Errorf("%d rows start with %q", rows, first.Subject)
		}
	}
}

func TestOnlyASmallCommitHasAddedRows(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		message, row string
		most         int
	}{{"Tidy", "ADDED-QUIET x1", 40}, {"Fix it", "ADDED x1", 300}} {
		for lines, want := range map[int]string{tt.most: tt.row, tt.most + 1: "!" + tt.row} {
			repo := gittest.New(t)
			repo.Commit("Start", gittest.Files{vault: program()})
			repo.Commit(tt.message, gittest.Files{vault: program(append(slices.Repeat([]string{"log();"}, lines-1), "require!(user.is_signer);")...)})
			wantText(t, section(collect(t, repo), "## R3"), want)
		}
	}
}

func TestAValueEndsAfter500Characters(t *testing.T) {
	t.Parallel()
	subject := "Fix " + strings.Repeat("é", 500-len("Fix "))
	wantText(t, section(collect(t, guarding(t, subject, 1)), "## R1"), subject+"\n")
	wantText(t, section(collect(t, guarding(t, subject+"é", 1)), "## R1"), subject+"...\n")
}

func TestAFixListsTwentyFilesAndFunctions(t *testing.T) {
	t.Parallel()
	repo, before, after := gittest.New(t), gittest.Files{}, gittest.Files{}
	for i := range 21 {
		name, function := fmt.Sprint("programs/part", i, ".rs"), fmt.Sprint("withdraw", i)
		before[name], after[name] = strings.Replace(program(), "withdraw", function, 1), strings.Replace(program("log();"), "withdraw", function, 1)
	}
	repo.Commit("Start", before)
	repo.Commit("Tidy", after)
	if fix := history.FixOf(collect(t, repo).Scored()[0]); len(fix.Files) != 20 || len(fix.Functions) != 20 {
		t.Errorf("it lists %d files and %d functions", len(fix.Files), len(fix.Functions))
	}
}
