package gitstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/internal/gitstore/gittest"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.RemoveAll(name), os.WriteFile(name, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func smallRepo(t *testing.T) (*gittest.Repo, []string) {
	git := gittest.New(t)
	return git, git.AddAll(
		gittest.Commit{Message: "First", Files: gittest.Files{"lib/a.c": "one\n", ".gitattributes": "* diff=x filter=x merge=x\n"}},
		gittest.Commit{Message: "Side", Branch: "side", From: "main", Files: gittest.Files{"b.c": "side\n"}},
		gittest.Commit{Message: "Second", Files: gittest.Files{"lib/a.c": "two\n"}, Links: gittest.Files{"link": "lib"}},
		gittest.Commit{Message: "Merge", Merge: []string{"side"}, Files: gittest.Files{"b.c": "side\n"}},
	)
}

// readAll makes a whole pass over a repository, and returns what it read.
func readAll(ctx context.Context, dir string) (string, error) {
	repo, err := Open(ctx, dir)
	if err != nil {
		return "", err
	}
	defer repo.Close()
	if _, err := repo.Refs(ctx); err != nil {
		return "", err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	commits, err := repo.Log(ctx, []ID{head}, nil)
	if err != nil {
		return "", err
	}
	sets, err := repo.Changes(ctx, commits, ChangeOptions{Renames: true})
	if err != nil {
		return "", err
	}
	edits, err := MapEdits(ctx, repo, sets, 0, func() func(Edit) Edit {
		return func(e Edit) Edit { return Edit{New: []byte(e.Change.Path() + ":" + string(e.New)), Err: e.Err} }
	})
	var text strings.Builder
	for i := range edits {
		text.WriteString(sets[i].Commit.Message)
		err = errors.Join(err, sets[i].Err)
		for _, e := range edits[i] {
			text.Write(e.New)
			err = errors.Join(err, e.Err)
		}
	}
	return text.String(), err
}

func TestResolve(t *testing.T) {
	t.Parallel()
	git, ids := smallRepo(t)
	git.Tag("v1", ids[2])
	git.Tag("nested", "v1")
	git.Tag("tree", "HEAD^{tree}")
	git.Git("tag", "side", ids[0]) // outranks the branch
	git.Git("update-ref", "refs/heads/"+ids[1], ids[0])
	git.Git("update-ref", "refs/remotes/origin/main", ids[1])
	git.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	for _, name := range []string{"refs/pull/1/head", "refs/remotes/origin/pr/1", "refs/notes/commits"} {
		git.Git("update-ref", name, ids[0])
	}
	revisions := []string{
		"HEAD", "@", "main", "side", "heads/side", "refs/heads/side", "v1", "nested", "v1^{}", "v1^{commit}~", "origin", "origin/main",
		"HEAD^", "HEAD^2", "HEAD^^", "HEAD~2", "HEAD^2~1", "HEAD^0", ids[1], ids[2][:4], strings.ToUpper(ids[3][:7]), "v1-2-g" + ids[3][:9],
	}
	for _, prepare := range []func(){func() {}, git.Pack, func() { git.Git("update-ref", "refs/remotes/origin/main", ids[2]) }} {
		prepare()
		repo := open(t, git.Dir)
		want := strings.Fields(git.Git(append([]string{"rev-parse"}, strings.Fields(strings.Join(revisions, "^0 ")+"^0")...)...))
		for i, revision := range revisions {
			same(t, revision, must(repo.Resolve(t.Context(), revision)).String(), want[i])
		}
		for _, revision := range []string{"", "absent", "tree", "HEAD~9", "HEAD^3", "HEAD^x", "HEAD~99999999999999999999", "../config", "config", "refs", "main/x", ids[0][:3], strings.Repeat("1", 40)} {
			_, err := repo.Resolve(t.Context(), revision)
			wantError(t, err, ErrUnknownRevision)
		}
		var names []string
		for _, ref := range must(repo.Refs(t.Context())) {
			names = append(names, ref.Name)
			same(t, ref.Name, ref.Commit, must(repo.Resolve(t.Context(), ref.Name)))
		}
		same(t, "refs", names, []string{"refs/heads/" + ids[1], "refs/heads/main", "refs/heads/side", "refs/remotes/origin/main", "refs/tags/nested", "refs/tags/side", "refs/tags/v1"})
	}
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	git, _ := smallRepo(t)
	want := must(readAll(t.Context(), git.Dir))
	linked := filepath.Join(t.TempDir(), "linked")
	git.Git("worktree", "add", "-q", "--detach", linked)
	super := gittest.New(t)
	super.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", git.Dir, "module")
	borrower := git.Clone()
	if err := os.Rename(filepath.Join(borrower.Dir, ".git/objects"), filepath.Join(borrower.Dir, ".git/lent")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(borrower.Dir, ".git/objects/info/alternates"), "../gone\n../objects\n../lent\n")
	for name, dir := range map[string]string{
		"git directory": filepath.Join(git.Dir, ".git"), "bare": git.Clone("--bare").Dir,
		"linked": linked, "submodule": filepath.Join(super.Dir, "module"), "alternate within": borrower.Dir,
	} {
		same(t, name, must(readAll(t.Context(), dir)), want)
	}
	for _, dir := range []string{t.TempDir(), filepath.Join(linked, "lib"), filepath.Join(linked, "b.c"), filepath.Join(linked, "absent")} {
		_, err := Open(t.Context(), dir)
		wantError(t, err, ErrNotRepository)
	}
	_, err := readAll(t.Context(), super.Dir)
	wantError(t, err, ErrUnknownRevision)
}

func TestReftable(t *testing.T) {
	t.Parallel()
	git, ids := smallRepo(t)
	if !strings.Contains(git.Git("rev-parse", "--show-ref-format"), "files") {
		write(t, filepath.Join(git.Dir, ".git/config"), "[core]\nrepositoryFormatVersion = 1\n[extensions]\nrefStorage = reftable\n")
		if _, err := readAll(t.Context(), git.Dir); err == nil || !strings.Contains(err.Error(), "2.45") {
			t.Errorf("with a git that predates reftable: got %v", err)
		}
		return
	}
	git.Tag("v1", ids[1])
	clone := git.Clone("--ref-format=reftable")
	same(t, "history", must(readAll(t.Context(), clone.Dir)), must(readAll(t.Context(), git.Dir)))
	same(t, "tag", must(open(t, clone.Dir).Resolve(t.Context(), "v1")).String(), ids[1])
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	git, _ := smallRepo(t)
	repo := open(t, git.Clone("--depth=2").Dir)
	var edges []bool
	for _, c := range logOf(t, repo) {
		edges = append(edges, c.Shallow && len(c.Parents) == 0)
	}
	same(t, "edges", edges, []bool{false, true, true})
	same(t, "shallow", []bool{repo.Shallow(), open(t, git.Dir).Shallow()}, []bool{true, false})
}

func TestAncestryWithWrongClocks(t *testing.T) {
	t.Parallel()
	git := gittest.New(t)
	var commits []gittest.Commit
	for _, year := range []int{2030, 1990, 1991, 1992, 1993, 1994, 1995, 1996, 1997} {
		commits = append(commits, gittest.Commit{Message: "Commit", When: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	ids := git.AddAll(commits...)
	repo, first, last := open(t, git.Dir), must(ParseID(ids[0])), must(ParseID(ids[8]))
	same(t, "ancestry", []bool{must(repo.IsAncestor(t.Context(), first, last)), must(repo.IsAncestor(t.Context(), last, first))}, []bool{true, false})
}

func TestTrees(t *testing.T) {
	t.Parallel()
	git, _ := smallRepo(t)
	repo := open(t, git.Dir)
	reader, tree := repo.NewReader(), logOf(t, repo)[0].Tree
	paths := func(entries []Entry) (paths []string) {
		for _, e := range entries {
			same(t, e.Path, must(reader.Lookup(tree, e.Path)).ID, e.ID)
			paths = append(paths, e.Path)
		}
		return paths
	}
	same(t, "files", paths(must(reader.Files(t.Context(), tree, must(ParsePathspec("./lib/", "b.?"))))), []string{"b.c", "lib/a.c"})
	same(t, "contents", string(must(reader.Blob(must(reader.Lookup(tree, "lib/a.c")).ID))), "two\n")
	for _, path := range []string{"", "link/a.c", "b.c/x", "lib/../b.c", "absent"} {
		_, err := reader.Lookup(tree, path)
		wantError(t, err, fs.ErrNotExist)
	}
	for _, spec := range []string{"../x", "/x", ":(attr:x)y"} {
		if _, err := ParsePathspec(spec); err == nil {
			t.Errorf("%s was accepted", spec)
		}
	}
}

func TestConfig(t *testing.T) {
	t.Parallel()
	git, _ := smallRepo(t)
	config := filepath.Join(git.Dir, ".git/config")
	write(t, config, "\ufeff; note\r\n[core] bare\r\n[Remote \"a\\\"b\"]\r\n\tURL = \"x;y \"z\\\r\n1  # note\r\n[remote.old]\nurl=o\npromisor = No\n")
	same(t, "remotes", open(t, git.Dir).Remotes(), []Remote{{`a"b`, "x;y z1"}, {"old", "o"}})
	same(t, "git's reading", git.Git("config", `remote.a"b.url`), "x;y z1")
	for text, want := range map[string]error{
		"[extensions]\npartialClone = origin": ErrPartialClone,
		"[remote \"x\"]\n\tPromisor":          ErrPartialClone,
		"[remote \"x\"]promisor=\"1\"":        ErrPartialClone,
		"[core":                               ErrCorrupt,
		"[core]\nx = \"open\n":                ErrCorrupt,
	} {
		write(t, config, text)
		_, err := Open(t.Context(), git.Dir)
		wantError(t, err, want)
	}
}

func TestMissingObjectsAreListed(t *testing.T) {
	t.Parallel()
	git, ids := smallRepo(t)
	lost := strings.Fields(git.Git("rev-parse", ids[1]+":b.c", ids[0]+":lib"))
	for _, id := range lost {
		if err := os.Remove(filepath.Join(git.Dir, ".git/objects", id[:2], id[2:])); err != nil {
			t.Fatal(err)
		}
	}
	text, err := readAll(t.Context(), git.Dir)
	if !Skippable(err) || !strings.Contains(err.Error(), lost[0]) || !strings.Contains(err.Error(), lost[1]) || !strings.HasSuffix(text, "First\n") {
		t.Errorf("got %q, error %v", text, err)
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	git, _ := smallRepo(t)
	repo := open(t, git.Dir)
	commits := logOf(t, repo)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := repo.Log(ctx, []ID{commits[0].ID}, nil)
	wantError(t, err, context.Canceled)
	_, err = repo.Changes(ctx, commits, ChangeOptions{})
	wantError(t, err, context.Canceled)
}
