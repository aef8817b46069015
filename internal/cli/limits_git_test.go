package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
)

func TestARepositoryPastALimitIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		want  string
		build func(*office, *gittest.Repo)
	}{
		{"512 nested folders", func(_ *office, repo *gittest.Repo) {
			repo.Commit("Start", gittest.Files{strings.Repeat("a/", 513) + "main.go": ""})
		}},
		{"4096 bytes in a path", func(_ *office, repo *gittest.Repo) {
			repo.Commit("Start", gittest.Files{strings.Repeat("a", 4094) + ".go": ""})
		}},
		{"64 MiB", func(_ *office, repo *gittest.Repo) {
			repo.Commit(strings.Repeat("a", 64<<20), nil)
		}},
		{"16 alternates", func(o *office, _ *gittest.Repo) {
			for i := range 16 {
				o.write(fmt.Sprint(".git/store", i, "/info/alternates"), "")
			}
			o.write(".git/objects/info/alternates", numbered("../store%d\n", 16))
		}},
		{"16 tags of tags", func(o *office, repo *gittest.Repo) {
			id, kind := repo.Commit("Start", nil), "commit"
			for range 17 {
				id, kind = repo.Pipe("object "+id+"\ntype "+kind+"\ntag t\ntagger m <m@example.com> 0 +0000\n\n", "mktag"), "tag"
			}
			o.write(".git/refs/heads/main", id)
		}},
		{"4194304 bytes", func(o *office, _ *gittest.Repo) { huge("[core]\n")(o, ".git/config") }},
		{"268435456 bytes", func(o *office, _ *gittest.Repo) { huge("# pack-refs\n")(o, ".git/packed-refs") }},
	} {
		t.Run(tt.want, func(t *testing.T) {
			t.Parallel()
			o, repo := newOffice(t, "project: {name: gateway}"), gittest.New(t)
			o.dir = repo.Dir
			tt.build(o, repo)
			o.wantLimit(tt.want, "fixes", "--repo", repo.Dir)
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
