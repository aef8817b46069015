package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
)

func TestARepositoryIsReadUpToALimitAndRefusedPastIt(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		limit int
		of    string
		build func(o *office, repo *gittest.Repo, n int)
	}{
		{512, "nested folders", func(_ *office, repo *gittest.Repo, n int) {
			repo.Commit("Grow", gittest.Files{strings.Repeat("a/", n) + "main.go": ""})
		}},
		{4096, "bytes in a path", func(_ *office, repo *gittest.Repo, n int) {
			repo.Commit("Grow", gittest.Files{strings.Repeat("a", n-len(".go")) + ".go": ""})
		}},
		{15, "alternates", func(o *office, _ *gittest.Repo, n int) {
			for i := range n {
				o.write(fmt.Sprint(".git/store", i, "/info/alternates"), "")
			}
			o.write(".git/objects/info/alternates", numbered("../store%d\n", n))
		}},
		{15, "tags of tags", func(o *office, repo *gittest.Repo, n int) {
			id, kind := repo.Git("rev-parse", "HEAD"), "commit"
			for range n {
				id, kind = repo.Pipe("object "+id+"\ntype "+kind+"\ntag t\ntagger m <m@example.com> 0 +0000\n\n", "mktag"), "tag"
			}
			o.write(".git/refs/heads/main", id)
		}},
		{15, "refs to refs", func(o *office, _ *gittest.Repo, n int) {
			target := "refs/heads/main"
			for i := range n - 1 {
				name := fmt.Sprint("refs/heads/step", i)
				o.write(".git/"+name, "ref: "+target+"\n")
				target = name
			}
			o.write(".git/HEAD", "ref: "+target+"\n")
		}},
		{4 << 20, "bytes", func(o *office, _ *gittest.Repo, n int) { sized("[core]\n#", n, "\n")(o, ".git/config") }},
	} {
		t.Run(tt.of, func(t *testing.T) {
			t.Parallel()
			with := func(n int) *office {
				o, repo := newOffice(t, "project: {name: gateway}"), gittest.New(t)
				o.dir = repo.Dir
				repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
				tt.build(o, repo, n)
				return o
			}
			wantText(t, with(tt.limit).cheaply("fixes", "--repo", "."), "Start")
			with(tt.limit+1).wantLimit(fmt.Sprint(tt.limit, " ", tt.of), "fixes", "--repo", ".")
		})
	}
}

func TestAHugePartOfARepositoryIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	for want, build := range map[string]func(*office, *gittest.Repo){
		"64 MiB":          func(_ *office, repo *gittest.Repo) { repo.Commit(strings.Repeat("a", 64<<20), nil) },
		"4194304 bytes":   func(o *office, _ *gittest.Repo) { huge("[core]\n")(o, ".git/config") },
		"268435456 bytes": func(o *office, _ *gittest.Repo) { huge("# pack-refs\n")(o, ".git/packed-refs") },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			o, repo := newOffice(t, "project: {name: gateway}"), gittest.New(t)
			o.dir = repo.Dir
			build(o, repo)
			o.wantLimit(want, "fixes", "--repo", repo.Dir)
		})
	}
}

// commitCopies commits one content under many numbered names, and stores it once.
func commitCopies(repo *gittest.Repo, content, name string, count int) {
	blob := repo.Pipe(content, "hash-object", "-w", "--stdin")
	repo.Git("read-tree", "HEAD")
	repo.Pipe(numbered("100644 "+blob+"\t"+name+"\n", count), "update-index", "--index-info")
	repo.Git("update-ref", "HEAD", repo.Git("commit-tree", "-p", "HEAD", "-m", "Copy", repo.Git("write-tree")))
}

func TestTooMuchToSearchIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	t.Run("history", func(t *testing.T) {
		o, repo := auditOffice(t, gittest.Files{})
		commitCopies(repo, strings.Repeat("a line of prose\n", 1<<18), "docs/%d.md", 513)
		o.wantLimit("more than 2 GiB", "history", "--out", "run")
	})
	t.Run("fork", func(t *testing.T) {
		o, parent := newOffice(t, ""), gittest.New(t)
		parent.Commit("Start", gittest.Files{"frame.c": frameReader("frame", "")})
		child, fix := parent.Clone(), fixFrame(parent, "frame", 1, lengthCheck)
		child.Commit("Start anew", gittest.Files{"frame.c": "int unrelated;\n"})
		commitCopies(child, numbered("int f%04d(void) { return g(1); }\n", 8000), "src/%d.c", 4100)
		o.wantLimit("more than 1 GiB", "fork", "--repo", child.Dir, "--parent", parent.Dir, "--commit", fix)
	})
}
