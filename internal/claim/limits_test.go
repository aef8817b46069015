package claim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/gitstore/gittest"
	"docket/internal/testkit"
)

const copier = "int copy(char *to, char *from, int size)\n{\n  memcpy(to, from + 1, size);\n}\n"

// laterFixes checks a report on copier, after which come other commits and then so many fixes.
func laterFixes(t *testing.T, others int, other func(int) gittest.Files, fixes int) int {
	t.Helper()
	commits := []gittest.Commit{{Message: "Start", Files: gittest.Files{"lib/copy.c": copier}}}
	for i := range others {
		commits = append(commits, gittest.Commit{Message: "Work", Files: other(i)})
	}
	for i := range fixes {
		commits = append(commits, gittest.Commit{Message: "Fix an overflow", Files: gittest.Files{"lib/copy.c": strings.Replace(copier, "+ 1", fmt.Sprint("- ", i), 1)}})
	}
	repo := gittest.New(t)
	first := repo.AddAll(commits...)[0]
	return len(check(t, open(t, repo.Dir), "It overflows at lib/copy.c:3.", claim.Options{Pin: first}).History[0].LaterFixes)
}

func TestAFixIsLookedForAmongSoManyLaterCommits(t *testing.T) {
	nothing := func(int) gittest.Files { return nil }
	sameFile := func(i int) gittest.Files {
		return gittest.Files{"lib/copy.c": fmt.Sprint(copier, "\nint count", i, ";\n")}
	}
	testkit.UnderCap(t, 400, func() {
		// Of two fixes, the first is the last commit within the limit.
		if got := laterFixes(t, 4000-1, nothing, 2); got != 1 {
			t.Errorf("%d fixes are found in commits 4,000 and 4,001", got)
		}
		if got := laterFixes(t, 40-1, sameFile, 2); got != 1 {
			t.Errorf("%d fixes are found in changes 40 and 41 to the file", got)
		}
		if got := laterFixes(t, 0, nothing, 5); got != 4 {
			t.Errorf("%d of 5 fixes are listed", got)
		}
	})
}

func TestTheHistoryOfFourPlacesIsTold(t *testing.T) {
	t.Parallel()
	brief := check(t, newProject(t).store, numbered("See lib/codec-%d.c:1.\n\n", 5), claim.Options{})
	if confirmed := brief.Count(cases.ClaimConfirmed); confirmed != 5 || len(brief.History) != 4 {
		t.Errorf("%d places are confirmed, and %d have a history", confirmed, len(brief.History))
	}
}

func TestALineIsWrongOver100LinesFromItsFunction(t *testing.T) {
	t.Parallel()
	const functionEnds = 4
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"lib/copy.c": strings.Replace(copier, "copy", "relay_copy", 1) + strings.Repeat("\n", 200)})
	for distance, want := range map[int]cases.ClaimStatus{100: cases.ClaimMoved, 101: cases.ClaimContradicted} {
		line := fmt.Sprint("lib/copy.c:", functionEnds+distance)
		brief := check(t, open(t, repo.Dir), "`relay_copy()` at "+line, claim.Options{ClaimsOnly: true})
		if got := statusOf(brief, line); got != want {
			t.Errorf("%d lines off is %s, want %s", distance, got, want)
		}
	}
}

func TestANameIsTheProjectsOnceSoManyAreLikeIt(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		text, claim string
		needed      int
		files       func(n int) gittest.Files
	}{
		{"See codec-dns.c.", "codec-dns.c", 10, func(n int) gittest.Files {
			files := gittest.Files{}
			for i := range n {
				files[fmt.Sprint("lib/codec-", i, ".c")] = "int codec;\n"
			}
			return files
		}},
		{"`queueDrainAll()` overflows.", "queueDrainAll", 5, func(n int) gittest.Files {
			return gittest.Files{"lib/queue.c": numbered("void queueStep%d(void)\n{\n}\n", n) + numbered("void relay_step%d(void)\n{\n}\n", 40)}
		}},
	} {
		for n, want := range map[int]cases.ClaimStatus{tt.needed - 1: cases.ClaimUncheckable, tt.needed: cases.ClaimContradicted} {
			repo := gittest.New(t)
			repo.Commit("Start", tt.files(n))
			if got := statusOf(check(t, open(t, repo.Dir), tt.text, claim.Options{ClaimsOnly: true}), tt.claim); got != want {
				t.Errorf("beside %d of its like, %s is %s, want %s", n, tt.claim, got, want)
			}
		}
	}
}

func TestCodeThatIsGoneCountsForSoLong(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	released := year(2030)
	// lastSeen returns the verdict on a call that was there for one day, some time before a release.
	lastSeen := func(before time.Duration, text string, tagged bool) cases.ClaimStatus {
		with, without := gittest.Files{"lib/copy.c": "void relay_copy(char *a)\n{\n  strcpy(a, a);\n}\n"}, gittest.Files{"lib/copy.c": "void relay_copy(char *a)\n{\n}\n"}
		repo := gittest.New(t)
		ids := repo.AddAll(
			gittest.Commit{Message: "Start", Files: without, When: year(2020)},
			gittest.Commit{Message: "Try", Files: with, When: released.Add(-before)},
			gittest.Commit{Message: "Go back", Files: without, When: released.Add(day - before)},
			gittest.Commit{Message: "Release", When: released},
		)
		if repo.Tag("relay-2_0_0", ids[3]); tagged {
			repo.Tag("relay-1_0_0", ids[1])
		}
		return statusOf(check(t, open(t, repo.Dir), text+"`relay_copy()` calls strcpy().", claim.Options{ClaimsOnly: true}), "calls strcpy")
	}
	want := []cases.ClaimStatus{cases.ClaimMoved, cases.ClaimContradicted}
	if got := []cases.ClaimStatus{lastSeen(364*day, "", false), lastSeen(366*day, "", false)}; !slices.Equal(got, want) {
		t.Errorf("on the branch just under and over a year ago, it is %v", got)
	}
	const version = "Tested on relay 2.0.0.\n\n"
	if got := []cases.ClaimStatus{lastSeen(3*365*day, version, true), lastSeen(3*365*day+day, version, true)}; !slices.Equal(got, want) {
		t.Errorf("in a release three years and a day more before, it is %v", got)
	}
}

func TestAQuoteNeeds30PercentOfItsLines(t *testing.T) {
	t.Parallel()
	const genuine, madeUp = "  frame_total%[1]d += frame_width%[1]d;\n", "  packet_sum%[1]d -= packet_height%[1]d;\n"
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"lib/frame.c": "void relay_measure(void)\n{\n" + numbered(genuine, 20) + "}\n"})
	for lines, want := range map[int]cases.ClaimStatus{6: cases.ClaimUncheckable, 5: cases.ClaimContradicted} {
		text := "In lib/frame.c:" + fenced(numbered(genuine, lines)+numbered(madeUp, 20-lines))
		if got := statusOf(check(t, open(t, repo.Dir), text, claim.Options{ClaimsOnly: true}), "frame_total0"); got != want {
			t.Errorf("with %d of 20 lines it is %s, want %s", lines, got, want)
		}
	}
}
