package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/fork"
	"docket/internal/gitstore/gittest"
)

const lengthCheck = "\tif (length > room)\n\t\treturn -EINVAL;\n"

// frameReader returns a C function with some checks in it.
func frameReader(name, checks string) string {
	return strings.ReplaceAll(`int read_X(struct X *conn, char *out, size_t room)
{
	size_t length = peek_X(conn->X_input);
`+checks+`	memcpy(out, conn->X_input + HEADER, length);
	conn->X_input += HEADER + length;
	return log_X(conn, "X read", length);
}
`, "X", name)
}

func fixFrame(repo *gittest.Repo, name string, n int, checks string) string {
	return repo.Commit(fmt.Sprintf("Fix a buffer overflow in %s (CVE-2024-%d)", name, 1000+n), gittest.Files{name + ".c": frameReader(name, checks)})
}

func TestForkCommand(t *testing.T) {
	o, parent := newOffice(t, ""), gittest.New(t)
	parent.Commit("Start", gittest.Files{"frame.c": frameReader("frame", "")})
	child := parent.Clone()
	fix := fixFrame(parent, "frame", 1, lengthCheck+"\t/* \x1b[2J */ count(1);\n")
	args := []string{"fork", "--repo", child.Dir, "--parent", parent.Dir}

	got := decodeLines[fork.Finding](t, o.run(0, append(args, "--commit", fix[:8], "--json")...).stdout)
	if len(got) != 1 || got[0].ID.String() != fix || got[0].Status != fork.Missing || len(got[0].Reasons) == 0 {
		t.Errorf("got %+v", got)
	}
	text := o.run(0, args...).stdout
	wantText(t, text, "missing", "frame.c:4", "length > room", "not a verdict")
	wantNoText(t, text, "\x1b")
	wantText(t, o.run(0, append(args, "--changes")...).stdout, "no change")
	o.run(2, append(args, "--commit", "abcdef12")...)
	o.run(2, "fork", "--repo", child.Dir, "--parent", "ssh://host/repo")
	o.run(3, append(args, "--pin", "nothing")...)
	o.run(3, "fork", "--repo", child.Dir, "--parent", t.TempDir())
}

// runIn makes a pass in a repository, and returns what it printed.
func runIn(o *office, repo *gittest.Repo, status int, args ...string) string {
	return o.run(status, append([]string{"-C", repo.Dir}, args...)...).stdout
}

func wantLeads(t *testing.T, o *office, repo *gittest.Repo, state string, prefixes ...string) {
	t.Helper()
	rows := decodeLines[struct {
		Ref string `json:"ref"`
	}](t, runIn(o, repo, 0, "inbox", "--kind", "lead", "--state", state, "--json"))
	ok := len(rows) == len(prefixes)
	for i := 0; ok && i < len(rows); i++ {
		ok = strings.HasPrefix(rows[i].Ref, prefixes[i])
	}
	if !ok {
		t.Fatalf("%s leads: got %v, want %q", state, rows, prefixes)
	}
}

func TestLeadsFollowTheRepository(t *testing.T) {
	const ownerCheck = "\tif (conn->owner != current_uid())\n\t\treturn -EPERM;\n"
	o, repo := newOffice(t, ""), gittest.New(t)
	wantNoText(t, runIn(o, repo, 0, "run"), "history")
	repo.Commit("Start", gittest.Files{"frame.c": frameReader("frame", ownerCheck)})
	fix := fixFrame(repo, "frame", 1, ownerCheck+lengthCheck)
	wantText(t, runIn(o, repo, 0, "run"), "commits read: 2")
	wantText(t, runIn(o, repo, 0, "run"), "no new commit")
	wantLeads(t, o, repo, "all")

	repo.Commit("Tidy", gittest.Files{"frame.c": frameReader("frame", ownerCheck)})
	wantText(t, runIn(o, repo, 0, "run"), "commits read: 1,")
	wantLeads(t, o, repo, "all", "undone-")
	wantText(t, runIn(o, repo, 0, "show", "D-1"), "confidential", "frame.c:", fix)

	// The commit is replaced, and the one that the last pass read is gone.
	repo.Git("update-ref", "refs/heads/main", fix)
	repo.Git("reflog", "expire", "--expire=now", "--all")
	repo.Git("gc", "--quiet", "--prune=now")
	repo.Commit("Tidy again", gittest.Files{"frame.c": frameReader("frame", lengthCheck)})
	runIn(o, repo, 0, "run")
	wantLeads(t, o, repo, "open", "undone-", "guard-")
	wantText(t, runIn(o, repo, 0, "show", "D-1"), "the code now has what the lead missed")

	runIn(o, repo, 0, "decide", "D-1", "fixed")
	repo.Commit("Tidy once more", gittest.Files{"frame.c": frameReader("frame", ownerCheck)})
	runIn(o, repo, 0, "run")
	wantLeads(t, o, repo, "open", "undone-", "guard-")
	wantText(t, runIn(o, repo, 0, "show", "D-2"), "the code now has what the lead missed")
}

func TestAFirstRunOpensAHandful(t *testing.T) {
	o, parent := newOffice(t, ""), gittest.New(t)
	names, files := strings.Fields("ab cd ef gh ij kl mn"), gittest.Files{}
	for _, name := range names {
		files[name+".c"] = frameReader(name, "")
	}
	parent.Commit("Start", files)
	child := parent.Clone()
	for i, name := range names[:6] {
		fixFrame(parent, name, i, lengthCheck)
	}
	config := filepath.Join(child.Dir, "settings.yml")
	writeSettings(t, config, "history: {parent: "+parent.Dir+"}\n")
	run := func(status int) string { return runIn(o, child, status, "--config", config, "run") }

	wantText(t, run(0), "leads opened: 5, held: 1")
	wantNoText(t, run(0), "checked")
	runIn(o, child, 0, "decide", "D-1", "out", "not built")
	wantText(t, run(0), "leads opened: 1")
	fixFrame(parent, names[6], 6, lengthCheck)
	wantText(t, run(0), "leads opened: 1")
	wantLeads(t, o, child, "closed", "missing-")

	child.Git("config", "extensions.partialClone", "origin")
	run(1)
	wantText(t, runIn(o, child, 0, "run"), "partial clone")
}

func writeSettings(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
