package history_test

import (
	"encoding/pem"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/gitstore/gittest"
	"docket/internal/history"
)

const (
	signerCheck = "require!(user.is_signer);"
	amountCheck = "require_gt!(amount, 0);"
	mintCheck   = "require_keys_eq!(vault.mint, mint.key());"
)

// A family is a parent that made three fixes, and a fork that left before them.
type family struct {
	parent, fork *gittest.Repo
	start        string
	fixes        []string
}

func newFamily(t *testing.T) family {
	t.Helper()
	f := family{parent: gittest.New(t)}
	f.start = f.parent.Commit("Start", gittest.Files{vault: program()})
	f.fork = f.parent.Clone()
	f.fork.Commit("Rebrand", gittest.Files{"README.md": "Ours\n"})
	f.fixes = f.parent.AddAll(
		gittest.Commit{Message: "Fix the signer", Files: gittest.Files{vault: program(signerCheck)}},
		gittest.Commit{Message: "Fix the amount", Files: gittest.Files{vault: program(signerCheck, amountCheck)}},
		gittest.Commit{Message: "Tidy", Files: gittest.Files{vault: program(signerCheck, amountCheck, mintCheck)}},
	)
	f.fork.Git("fetch", "-q", "origin")
	return f
}

func (f family) compare(t *testing.T, adjust ...func(*history.Options)) (*history.Report, string) {
	t.Helper()
	r := collect(t, f.fork, append(adjust, func(o *history.Options) { o.Parent = f.parent.Dir })...)
	return r, section(r, "## R5")
}

func TestForkWithSharedHistory(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	f.fork.Commit("Port a check", gittest.Files{vault: program("require_gt!(\n        amount,\n        0\n    );", "// "+signerCheck)})
	// Neither a pull request nor a remote for the fork is the parent's own history.
	f.parent.Git("fetch", "-q", f.fork.Dir, "main:refs/pull/1/head", "main:refs/remotes/fork/main")
	r, rows := f.compare(t)
	wantText(t, rows, "fork point: "+f.start[:10]+" 2020-01-01 Start — shared history, first-parent line\nparent head: "+f.fixes[2][:10],
		"ADDED-QUIET x1 "+vault+": require_keys_eq!(vault.mint, mint.key())    # Tidy  [text absent from target @ pin - verify]\n"+f.fixes[0][:10],
		"# Fix the signer  [text absent from target @ pin - verify]\n"+f.fixes[1][:10],
		"# Fix the amount  [text present elsewhere in target - verify]")
	if len(r.Fork.Announced) != 2 || r.Diffs[len(r.Diffs)-1].Name != "diffs/parent-"+f.fixes[0][:10]+".diff" {
		t.Errorf("keyword commits %v, diffs %v", r.Fork.Announced, r.Diffs)
	}
}

func TestForkThatKeptMerging(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	f.fork.Add(gittest.Commit{Message: "Merge", Merge: f.fixes[1:2], Files: gittest.Files{vault: program(signerCheck, amountCheck)}})
	_, rows := f.compare(t)
	wantText(t, rows, "fork point: "+f.fixes[1][:10], "left the parent at "+f.start[:10], "# Tidy  [text absent", "!Fix the signer")
}

func TestMergeThatTookNoCode(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	f.fork.Add(gittest.Commit{Message: "Merge with -s ours", Merge: f.fixes[:1]})
	_, rows := f.compare(t)
	wantText(t, rows, "fork point: "+f.start[:10], "recorded 1 of the parent's commits", "# Fix the signer  [text absent")

	// A later, true merge does not bring what the first one left out.
	f.fork.Add(gittest.Commit{Message: "Merge", Merge: f.fixes[1:2], Files: gittest.Files{vault: program(amountCheck)}})
	_, rows = f.compare(t)
	wantText(t, rows, "fork point: "+f.fixes[1][:10], "# Fix the signer  [text absent", "!# Fix the amount")
}

func TestForkThatWasCopied(t *testing.T) {
	t.Parallel()
	f := newFamily(t)
	f.fork = gittest.New(t)
	f.fork.Commit("Initial commit", gittest.Files{"README.md": "Ours\n"})
	imported := f.fork.Commit("Add the code", gittest.Files{"programs/ours/lib.rs": program(signerCheck), "programs/ours/own.rs": "// own\n"})
	_, rows := f.compare(t)
	wantText(t, rows, "NOT FOUND (fork point: no shared history", "try --import "+imported[:10])
	_, rows = f.compare(t, func(o *history.Options) { o.Import = imported })
	wantText(t, rows, "fork point: "+f.fixes[0][:10], "blob identity: 1 of 2 import blobs found in the parent", "# Fix the amount  [text absent")
}

func TestParentIsClonedOverHTTPS(t *testing.T) {
	f := newFamily(t)
	server := httptest.NewTLSServer(&cgi.Handler{
		Path: filepath.Join(f.parent.Git("--exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + f.parent.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer server.Close()
	authority, temporary := filepath.Join(t.TempDir(), "ca.pem"), t.TempDir()
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temporary)
	r := collect(t, f.fork, func(o *history.Options) {
		o.Parent, o.Getenv = server.URL+"/.git", func(name string) string { return map[string]string{"GIT_SSL_CAINFO": authority}[name] }
	})
	wantText(t, r.Markdown(), "cloned (bare, temp dir, deleted on exit) @ "+f.fixes[2], "contacted `"+server.URL, "# Fix the signer  [text absent")
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("the clone was left in %v", left)
	}
}

func TestParentThatCannotBeRead(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{vault: program()})
	const url = "https://u:SECRET@127.0.0.1/amm?t=SECRET"
	for _, test := range []struct {
		parent  string
		offline bool
		want    string
	}{
		{t.TempDir(), false, "NOT FOUND (parent not used: "},
		{url, true, "NOT FOUND (parent given, not cloned (offline))"},
		{url, false, "NOT FOUND (parent clone failed: "}, // refused for its credentials, before any request
	} {
		r := collect(t, repo, func(o *history.Options) { o.Parent, o.Offline = test.parent, test.offline })
		wantText(t, r.Markdown(), test.want, "!SECRET", "none used")
	}
}
