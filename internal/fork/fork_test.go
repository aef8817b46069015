package fork_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/fork"
	"docket/internal/gitstore/gittest"
)

const (
	flawed = `#include "frame.h"
#define MAX_FRAMES 64

int read_frame(struct conn *conn, char *out, size_t room)
{
	size_t length = peek_length(conn->input);
	conn->frames_seen += 1;
	memcpy(out, conn->input + HEADER, length);
	conn->input += HEADER + length;
	return log_frame(conn, "frame read", length);
}

int close_conn(struct conn *conn, struct user *caller)
{
	if (caller->id != conn->owner)
		return -EPERM;
	flush_output(conn->socket, conn->pending);
	release_buffers(conn->pool, conn->frames_seen);
	return shutdown(conn->socket, 2);
}
`
	copyLine = "\tmemcpy(out"
	check    = "\tif (length > room)\n\t\treturn -EINVAL;\n"
	other    = "int add(int a, int b)\n{\n\treturn a + b;\n}\n"
	fixTitle = "Fix a buffer overflow in read_frame (CVE-2024-1234)"
)

var fixed = strings.Replace(flawed, copyLine, check+copyLine, 1)

// disguised renames and reformats, and keeps the number of lines.
func disguised(source string) string {
	return "\uFEFF" + strings.NewReplacer("read_frame", "pull_packet", "length", "n_bytes", "input", "rx", "frames_seen", "framesSeen",
		"\t", "  ", "(", " ( ", "\n", " // note\r\n").Replace(source)
}

func match(t testing.TB, tree gittest.Files, fix ...fork.File) fork.Match {
	t.Helper()
	contents := map[string][]byte{}
	for path, content := range tree {
		contents[path] = []byte(content)
	}
	got, err := fork.NewMatcher(filetree.FromMap(contents), nil).Match(t.Context(), fix)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func change(before, after string) fork.File {
	return fork.File{Path: "frame.c", Before: []byte(before), After: []byte(after)}
}

func TestMatch(t *testing.T) {
	strict := strings.Replace(fixed, "length > room", "length >= room", 1)
	list := func(names string) string {
		return other + "void deny(void)\n{\n\tadd(set, \"" + strings.Join(strings.Split(names, ""), "\");\n\tadd(set, \"") + "\");\n}\n"
	}
	for name, test := range map[string]struct {
		fix  fork.File
		tree gittest.Files
		want fork.Status
		at   string
	}{
		"old":               {change(flawed, fixed), gittest.Files{"frame.c": flawed}, fork.Missing, "frame.c:7"},
		"fixed":             {change(flawed, fixed), gittest.Files{"frame.c": fixed}, fork.Present, "frame.c:8"},
		"old, disguised":    {change(flawed, fixed), gittest.Files{"net/rx.cc": disguised(flawed), "frame.c": other}, fork.Missing, "net/rx.cc:7"},
		"fixed, disguised":  {change(flawed, fixed), gittest.Files{"net/rx.cc": disguised(fixed)}, fork.Present, "net/rx.cc:8"},
		"vendored":          {change(flawed, fixed), gittest.Files{"vendor/frame.c": flawed}, fork.Missing, "vendor/frame.c:7"},
		"only in a test":    {change(flawed, fixed), gittest.Files{"tests/frame.c": flawed}, fork.NotApplicable, ""},
		"other code":        {change(flawed, fixed), gittest.Files{"frame.c": other}, fork.NotApplicable, ""},
		"in a comment":      {change(flawed, fixed), gittest.Files{"frame.c": strings.Replace(fixed, check, "/*"+check+"*/", 1)}, fork.Missing, "frame.c:7"},
		"one operator":      {change(fixed, strict), gittest.Files{"rx.c": disguised(fixed)}, fork.Missing, "rx.c:8"},
		"a third operator":  {change(fixed, strict), gittest.Files{"frame.c": strings.Replace(fixed, "> room", "!= room", 1)}, fork.Unsure, ""},
		"a list, old":       {change(list("abcdefghijklmnopq"), list("abcdefghXYijklmnopq")), gittest.Files{"frame.c": list("abcdefghijklmnopq")}, fork.Missing, ""},
		"a list, fixed":     {change(list("abcdefghijklmnopq"), list("abcdefghXYijklmnopq")), gittest.Files{"frame.c": list("abcdefghXYijklmnopq")}, fork.Present, ""},
		"only a new layout": {change(flawed, strings.ReplaceAll(flawed, "\t", "  ")), gittest.Files{"frame.c": flawed}, fork.NotApplicable, ""},
	} {
		got := match(t, test.tree, test.fix)
		if got.Status != test.want || len(got.Reasons) == 0 || test.at != "" && got.Sites[0].Fork.String() != test.at {
			t.Errorf("%s: %s %q, want %s at %q", name, got.Status, got.Reasons, test.want, test.at)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(flawed, fixed, disguised(flawed))
	f.Add("", other, other)
	f.Add(other, "", "a")
	f.Fuzz(func(t *testing.T, before, after, here string) {
		got := match(t, gittest.Files{"frame.c": here}, change(before, after))
		if len(got.Reasons) == 0 || got.Status == fork.Missing && got.Sites[0].Fork == nil {
			t.Errorf("no evidence: %+v", got)
		}
	})
}

func open(t *testing.T, opts fork.Options) *fork.Pair {
	t.Helper()
	pair, err := fork.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pair.Close)
	return pair
}

func wantFinding(t *testing.T, opts fork.Options, status fork.Status, undone bool, reason string) {
	t.Helper()
	findings, err := open(t, opts).Check(t.Context(), fork.Choice{})
	if err != nil || len(findings) != 1 {
		t.Fatalf("got %+v, %v", findings, err)
	}
	if f := findings[0]; f.Status != status || f.Undone != undone || !strings.Contains(strings.Join(f.Reasons, "\n"), reason) {
		t.Errorf("got %s, undone %t, %q; want %s, %t, %q", f.Status, f.Undone, f.Reasons, status, undone, reason)
	}
}

func TestHistoryIsEvidence(t *testing.T) {
	parent := gittest.New(t)
	parent.Commit("Start", gittest.Files{"frame.c": flawed, "add.c": other})
	early := parent.Clone()
	fix := parent.Commit(fixTitle, gittest.Files{"frame.c": fixed})
	late := parent.Clone()
	against := func(r *gittest.Repo) fork.Options { return fork.Options{Repo: r.Dir, Parent: parent.Dir} }

	wantFinding(t, against(early), fork.Missing, false, "the old form is at frame.c:7")
	wantFinding(t, against(late), fork.Present, false, "inherited")
	late.Commit("Simplify", gittest.Files{"frame.c": disguised(flawed)})
	wantFinding(t, against(late), fork.Missing, true, "inherited this commit, but")
	wantFinding(t, fork.Options{Repo: late.Dir}, fork.Missing, true, "the project made this commit, but")

	picked, named, recorded := early.Clone(), early.Clone(), early.Clone()
	picked.Commit("Port\n\n(cherry picked from commit "+fix+")", gittest.Files{"frame.c": other})
	wantFinding(t, against(picked), fork.Present, false, "cherry-pick")
	named.Commit("Rewrite for cve-2024-1234", gittest.Files{"frame.c": other})
	wantFinding(t, against(named), fork.Present, false, "names CVE-2024-1234")

	recorded.Commit("Our own work", gittest.Files{"own.c": other})
	recorded.Git("fetch", parent.Dir, "main")
	recorded.Add(gittest.Commit{Message: "Merge, keeping ours", Merge: []string{fix}})
	wantFinding(t, against(recorded), fork.Missing, false, "the old form")

	parent.Commit("Go back", gittest.Files{"frame.c": flawed})
	findings, err := open(t, against(early)).Check(t.Context(), fork.Choice{})
	if i := slices.IndexFunc(findings, func(f fork.Finding) bool { return f.ID.String() == fix }); err != nil || findings[i].Status != fork.Unsure {
		t.Errorf("a fix that the parent dropped: %+v, %v", findings, err)
	}
}

func TestAnInheritedFixDoesNotVouchForItsSequel(t *testing.T) {
	parent := gittest.New(t)
	parent.Commit("Start", gittest.Files{"frame.c": flawed})
	parent.Commit("Prepare for CVE-2024-1234", gittest.Files{"add.c": other})
	child := parent.Clone()
	child.Commit("Rewrite", gittest.Files{"frame.c": other})
	sequel := parent.Commit(fixTitle, gittest.Files{"frame.c": fixed})
	findings, err := open(t, fork.Options{Repo: child.Dir, Parent: parent.Dir}).Check(t.Context(), fork.Choice{Commits: []string{sequel}})
	if err != nil || findings[0].Status != fork.NotApplicable {
		t.Errorf("got %+v, %v", findings, err)
	}
}

func TestAPlainFolderFindsItsPoint(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "frame.c"), []byte(flawed), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"sha1", "sha256"} {
		parent := gittest.New(t, "--object-format="+format)
		start := parent.Commit("Start", gittest.Files{"frame.c": flawed})
		parent.Commit(fixTitle, gittest.Files{"frame.c": fixed})
		if pair := open(t, fork.Options{Repo: folder, Parent: parent.Dir}); pair.Base().String() != start {
			t.Errorf("%s: the base is %s: %s", format, pair.Base(), pair.Method)
		}
	}
}

func TestAPlainFolder(t *testing.T) {
	parent := gittest.New(t)
	parent.Commit("Start", gittest.Files{"frame.c": flawed})
	parent.Commit(fixTitle, gittest.Files{"frame.c": fixed})
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "rx.c"), []byte(disguised(flawed)), 0o600); err != nil {
		t.Fatal(err)
	}
	wantFinding(t, fork.Options{Repo: folder, Parent: parent.Dir}, fork.Missing, false, "rx.c:7")
	for _, opts := range []fork.Options{{Repo: folder}, {Repo: folder, Parent: parent.Dir, Import: "HEAD"}, {Repo: folder, Parent: parent.Dir, Paths: []string{"nowhere"}}} {
		if _, err := fork.Open(t.Context(), opts); !errors.As(err, new(*cases.RefusedError)) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestChanges(t *testing.T) {
	parent := gittest.New(t)
	parent.Commit("Start", gittest.Files{"frame.c": fixed})
	child := parent.Clone()
	changes := func() (lines []string) {
		got, err := open(t, fork.Options{Repo: child.Dir, Parent: parent.Dir}).Changes(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range got {
			lines = append(lines, string(c.Kind)+" "+c.Fork.String())
		}
		return lines
	}
	child.Add(gittest.Commit{Message: "Restyle", Delete: []string{"frame.c"}, Files: gittest.Files{"net/rx.c": disguised(fixed)}})
	if got := changes(); len(got) > 0 {
		t.Errorf("moving, renaming and formatting changed %q", got)
	}
	child.Commit("Tune", gittest.Files{"add.c": other, "net/rx.c": disguised(strings.NewReplacer(
		"\tif (caller->id != conn->owner)\n\t\treturn -EPERM;\n", "", "64", "4096", "+= 1;", "+= 1; count(conn);").Replace(fixed))})
	want := []string{"guard-dropped net/rx.c:15", "constant-changed net/rx.c:2", "code-changed net/rx.c:7", "file-added add.c:1"}
	if got := changes(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
