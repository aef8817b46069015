package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
	"docket/internal/history"
)

// fixedOffice returns an office in a checkout, and its commits from the oldest:
// the root, an announced fix, a commit that says nothing, and a merge.
func fixedOffice(t *testing.T) (*office, []string) {
	t.Helper()
	const plain = "package a\n\nfunc open(name string) error {\n\treturn read(name)\n}\n"
	checked := strings.Replace(plain, "\treturn read", "\tif !filepath.IsLocal(name) {\n\t\treturn errOutside\n\t}\n\treturn read", 1)
	repo := gittest.New(t)
	ids := repo.AddAll(
		gittest.Commit{Message: "Start", Files: gittest.Files{"a.go": plain}},
		gittest.Commit{Message: "Fix path traversal \x1b[2J", Files: gittest.Files{"a.go": checked}},
		gittest.Commit{Message: "Paint", Branch: "side", From: "main", Files: gittest.Files{"ui/b.go": "package b\n"}},
		gittest.Commit{Message: "Merge side", Merge: []string{"side"}, Files: gittest.Files{"ui/b.go": "package b\n"}},
	)
	repo.Checkout()
	return &office{t: t, dir: repo.Dir, env: map[string]string{"HOME": t.TempDir(), "PATH": os.Getenv("PATH"), "GITHUB_API_URL": nowhere(t)}}, ids
}

func (o *office) fixes(args ...string) []history.Fix {
	o.t.Helper()
	return decodeLines[history.Fix](o.t, o.run(0, append([]string{"fixes", "--json"}, args...)...).stdout)
}

func TestFixesRanksEveryCommit(t *testing.T) {
	t.Parallel()
	o, ids := fixedOffice(t)
	all := o.fixes("--limit", "0")
	if len(all) != len(ids) || all[0].ID.String() != ids[1] || all[0].Class != "path-traversal" || !slices.Equal(all[0].Functions, []string{"open"}) {
		t.Fatalf("got %+v", all)
	}
	for want, args := range map[int][]string{1: {"--limit", "1"}, 2: {"--paths", "ui"}, 3: {"--pin", "side"}} {
		if got := o.fixes(args...); len(got) != want {
			t.Errorf("%v gives %d commits, want %d", args, len(got), want)
		}
	}
	text := o.run(0, "fixes").stdout
	wantText(t, text, ids[1]+"\t", "the subject has the words: path traversal")
	wantNoText(t, text, "\x1b")
	if _, err := os.Stat(filepath.Join(o.dir, ".docket")); err == nil {
		t.Error("fixes made a ledger")
	}

	o.run(0, "history")
	opening, _, _ := strings.Cut(o.read("audit_1/bootstrap/history.md"), "## R0")
	wantText(t, opening, "## Likely security fixes", ids[1][:10], "[path-traversal]")
	wantNoText(t, opening, ids[2][:10])
}

func TestFixesRefusals(t *testing.T) {
	t.Parallel()
	o, _ := fixedOffice(t)
	wantText(t, o.run(2, "fixes", "--limit", "-1").stderr, "0 lists all")
	wantText(t, o.run(3, "fixes", "--pin", "absent").stderr, "unknown revision")
	o.run(3, "fixes", "--repo", t.TempDir())
	out := o.run(1, "fixes", "--vulns", "absent.csv")
	wantText(t, out.stderr, "absent.csv: missing or unreadable")
	wantText(t, out.stdout, "Fix path traversal")
}

func osvRecord(commit string) string {
	return fmt.Sprintf(`{"id": "CVE-2031-1000", "modified": "2031-01-01T00:00:00Z", "details": "A flaw in the painter.",
		"references": [{"type": "FIX", "url": "https://forge.test/acme/app/commit/%s"}]}`, commit)
}

func TestFixesTiesAdvisoriesToCommits(t *testing.T) {
	t.Parallel()
	o, ids := fixedOffice(t)
	root, quiet := ids[0], ids[2]
	for name, content := range map[string]string{
		"record.json": osvRecord(quiet),
		"range.json": fmt.Sprintf(`[{"id": "CVE-2031-1000", "modified": "2031-01-01T00:00:00Z", "details": "A flaw.",
			"affected": [{"ranges": [{"type": "GIT", "events": [{"introduced": %q}, {"fixed": %q}]}]}]}]`, root, quiet),
		"list.json": fmt.Sprintf(`[{"fix": %q, "cve": "CVE-2031-1000"}]`, quiet),
		"list.csv":  "\ufeffid,title\r\ncve-2031-1000,\"see " + quiet[:8] + "\"\r\n\r\n",
		"report.md": "Reviewed " + root + "\n## CVE-2031-1000\nIntroduced in " + root + ", fixed in `" + quiet + "`.\n## Scope\n" + root + "\n",
	} {
		o.write(name, content)
		var tied []string
		for _, fix := range o.fixes("--vulns", name) {
			for _, tie := range fix.Advisories {
				tied = append(tied, fmt.Sprint(fix.ID, " ", tie.Advisory, " ", fix.Score >= 90))
			}
		}
		if want := quiet + " CVE-2031-1000 true"; !slices.Equal(tied, []string{want}) {
			t.Errorf("%s ties %v, want %s", name, tied, want)
		}
	}
	o.write("ids.txt", "CVE-2031-2000\n")
	wantText(t, o.run(0, "fixes", "--vulns", "ids.txt").stderr, "no commit found for CVE-2031-2000")
	o.run(0, "history", "--vulns", "record.json")
	wantText(t, o.read("audit_1/bootstrap/history.md"), "CVE-2031-1000 refers to this commit")
}

func TestFixesTiesTheLedgersCases(t *testing.T) {
	t.Parallel()
	checkout, ids := fixedOffice(t)
	o := newOffice(t, "watch: {feeds: [record.json], keywords: [painter]}")
	o.write("record.json", osvRecord(ids[2]))
	o.run(0, "run")
	wantText(t, o.run(0, "fixes", "--repo", checkout.dir).stdout, "CVE-2031-1000 refers to this commit")
}
