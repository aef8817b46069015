package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/github/githubtest"
	"docket/internal/gitstore/gittest"
)

// cheaply requires a capped command to succeed, and returns what it printed.
func (o *office) cheaply(args ...string) string {
	o.t.Helper()
	status, printed := o.capped(memoryCap, args...)
	if status != 0 {
		o.t.Fatalf("docket %s: exit status %d:\n%.600s", args[0], status, printed)
	}
	return printed
}

// filler is prose of about so many bytes.
func filler(bytes int) string { return strings.Repeat("and so it goes. ", bytes/16) }

func TestAModelSeesOnlyTheStartOfLongTexts(t *testing.T) {
	t.Parallel()
	// Each text has a letter of its own, so that what is left of it can be counted.
	long := func(letter string) string { return strings.Repeat(letter, 200_000) }
	tr := triageIn(newOffice(t, ""), "")
	tr.repo.SetFile(".github/triage-intent.yml", "description: "+long("α")+"\nrepo_context_files: ["+numbered("%d.md, ", 6)+"]")
	for i := range 6 {
		tr.repo.SetFile(fmt.Sprint(i, ".md"), long("β"))
	}
	tr.repo.AddIssue(githubtest.Issue{Title: "Tidy up", Body: long("γ"), Author: "contributor", Pull: &githubtest.Pull{Head: "tidy", Base: "main", Diff: strings.Repeat("δδδδ\n", 15_000)}})
	tr.repo.AddComment(1, githubtest.Comment{Author: "contributor", Body: long("ε")})
	tr.cheaply("run")
	for letter, most := range map[string]int{"α": 65_536, "β": 5 * 32_768, "γ": 24_000, "δ": 48_000 * 4 / len("δδδδ\n"), "ε": 2000} {
		if got := strings.Count(tr.lastPrompt(), letter); got > most || got < most-100 {
			t.Errorf("the prompt has %d of %s, want nearly %d", got, letter, most)
		}
	}
}

func TestACaseKeepsTheEndOfALongThread(t *testing.T) {
	t.Parallel()
	tr := triageIn(newOffice(t, ""), "")
	tr.repo.AddIssue(githubtest.Issue{Title: "A crash", Author: "contributor"})
	for i := range 35 {
		tr.repo.AddComment(1, githubtest.Comment{Author: "contributor", Body: fmt.Sprintf("remark-%02d %s", i, strings.Repeat("α", 60_000))})
	}
	tr.cheaply("run")
	shown := tr.cheaply("show", "D-1", "--json")
	wantText(t, shown, "remark-05", "remark-34")
	wantNoText(t, shown, "remark-04")
	if got := strings.Count(shown, "α"); got > 30*8000 || got < 30*7900 {
		t.Errorf("the case keeps %d letters, want nearly 8,000 of each of 30 comments", got)
	}
}

func TestSearchCoversTheStartOfALongCase(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	o.cheaply("import", o.write("report.md", "# A crash\n"+filler(250<<10)+"early "+filler(8<<10)+"late "+filler(2<<20)))
	wantText(t, o.cheaply("inbox", "early"), "A crash")
	wantNoText(t, o.cheaply("inbox", "late"), "A crash")
}

func TestAHugeCommitIsShownInPart(t *testing.T) {
	t.Parallel()
	o, repo := auditOffice(t, gittest.Files{})
	files := gittest.Files{"programs/huge.rs": "// " + filler(4<<20) + "\n// a double free\nfn huge() {}\n"}
	for i := range 30 {
		files[fmt.Sprint("programs/part", i, ".rs")] = fmt.Sprintf("fn part%d() {\n    send();\n}\n", i)
	}
	repo.Commit("Fix a buffer overflow\n\n"+filler(4<<20)+"\nA path traversal.", files)

	fix, _, _ := strings.Cut(o.cheaply("fixes", "--json"), "\n")
	wantText(t, fix, "buffer overflow")
	wantNoText(t, fix, "traversal", "double free")
	if got := decodeLines[struct {
		Files []string `json:"files"`
	}](t, fix+"\n")[0]; len(got.Files) != 20 {
		t.Errorf("it lists %d files", len(got.Files))
	}
	wantText(t, o.cheaply("threat-model", "--auto", "--out", "model")+o.read("model/threat-model.md"), "huge.rs")
}

func TestHistoryStopsItsSearchAndItsReports(t *testing.T) {
	t.Parallel()
	files := gittest.Files{"README.md": strings.Repeat("A fork of another.\n", 300_000)}
	for i := range 21 {
		files[fmt.Sprint("audits/", i, ".md")] = fmt.Sprint("# Audit ", i)
	}
	o, _ := auditOffice(t, files)
	o.cheaply("history", "--out", "run")
	wantText(t, o.read("run/history.md"), "+99940 more rows")
	if copied, err := os.ReadDir(filepath.Join(o.dir, "run", "inputs")); err != nil || len(copied) != 20 {
		t.Errorf("%d reports were copied: %v", len(copied), err)
	}
}

func TestForkReadsPartOfAHugeFix(t *testing.T) {
	t.Parallel()
	o, parent := newOffice(t, ""), gittest.New(t)
	before, after := gittest.Files{"frame.c": frameReader("frame", "")}, gittest.Files{}
	for i := range 150 {
		name := fmt.Sprint("part", i)
		before[name+".c"], after[name+".c"] = frameReader(name, ""), frameReader(name, lengthCheck)
	}
	parent.Commit("Start", before)
	child, wide, narrow := parent.Clone(), parent.Commit("Fix overflows", after), fixFrame(parent, "frame", 1, lengthCheck)
	child.Commit("Grow", gittest.Files{"frame.c": frameReader("frame", "") + "// " + filler(4<<20)})
	check := func(fix string) string {
		_, printed := o.capped(memoryCap, "fork", "--repo", child.Dir, "--parent", parent.Dir, "--commit", fix)
		return printed
	}
	wantText(t, check(wide), "the largest 64 of its 100 changes")
	wantText(t, check(narrow), "unsure", "above 4 MiB")
}

func TestAPacketShowsBothEndsOfALongLog(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "project: {name: gateway}")
	o.write("workspace/findings/one.json", `{"id":"one","title":"A crash","severity":"HIGH","status":"VALID","repro_status":"reproduced","repro_output":"`+numbered(`line %d.\n`, 500_000)+`end"}`)
	packet := o.cheaply("packet", "workspace", "--output", "-")
	wantText(t, packet, "line 39.\n[… 499,941 lines cut …]\nline 499981.")
}

func TestTheMirrorFiles25IssuesARun(t *testing.T) {
	m := newMirrored(t)
	m.write("feed.jsonl", plainFeed(30))
	m.write("docket.yml", strings.Replace(m.read("docket.yml"), "limit: 2", "limit: 0", 1))
	if got := strings.Count(m.cheaply("run", "--dry-run"), "open-issue"); got != 25 {
		t.Errorf("%d issues would be filed", got)
	}
}

func TestASearchStopsCounting(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "watch: {feeds: [feed.json], limit: 0}")
	o.write("feed.json", plainFeed(10_010))
	o.cheaply("run")
	printed := o.cheaply("inbox", "gateway", "--limit", "1")
	wantText(t, printed, "10,001")
}
