package lineage_test

import (
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore"
	"docket/internal/gitstore/gittest"
	"docket/internal/lineage"
)

func TestDefaultScope(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, in, out string }{
		{"a Solana workspace", "programs/amm/src/lib.rs", "client/main.rs app/index.ts"},
		{"a crate", "src/lib.rs tests/all.rs", "Cargo.toml build.py site.py"},
		{"several languages", "lib/a.c lib/a.h tool/run.py", "tests/a.c vendor/z/z.c docs/conf.py api.pb.go README.md"},
	} {
		var files []gitstore.Entry
		for path := range strings.FieldsSeq(test.in + " " + test.out) {
			files = append(files, gitstore.Entry{Path: path})
		}
		scope, err := lineage.DefaultScope(files)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			if got, want := scope.Match(file.Path), slices.Contains(strings.Fields(test.in), file.Path); got != want {
				t.Errorf("%s: Match(%q) = %t in %s", test.name, file.Path, got, scope)
			}
		}
	}
}

func open(t *testing.T, repo *gittest.Repo) *lineage.Source {
	t.Helper()
	source, err := lineage.OpenSource(t.Context(), repo.Dir, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(source.Close)
	return source
}

func TestFindForkPoint(t *testing.T) {
	t.Parallel()
	parent := gittest.New(t)
	parent.Commit("First", gittest.Files{"a.c": "one\n", "empty.c": ""})
	early, merged, recorded := parent.Clone(), parent.Clone(), parent.Clone()
	second := parent.Commit("Second", gittest.Files{"a.c": "two\n"})
	parent.Commit("Third", gittest.Files{"a.c": "three\n"})
	for repo, files := range map[*gittest.Repo]gittest.Files{merged: {"a.c": "two\n"}, recorded: nil} {
		repo.Commit("Our own work", gittest.Files{"own.c": "own\n"})
		repo.Git("fetch", parent.Dir, "main")
		repo.Add(gittest.Commit{Message: "Merge", Merge: []string{second}, Files: files})
	}
	copied, unrelated := gittest.New(t), gittest.New(t)
	copied.Commit("Import", gittest.Files{"src/b.c": "two\n"})
	unrelated.Commit("Start", gittest.Files{"b.c": "other\n", "empty.c": ""})

	for _, test := range []struct {
		name                   string
		target                 *gittest.Repo
		point, method, untaken string
		discarded              int
	}{
		{"a clone", early, "First", "first-parent line", "Third Second", 0},
		{"a merge", merged, "Second", "last merged", "Third", 0},
		{"a merge without the code", recorded, "First", "shared history", "Third Second", 1},
		{"copied files", copied, "Second", "blob identity: 1 of 1", "Third", 0},
		{"only an empty file in common", unrelated, "", "none of the 1 files", "", 0},
	} {
		target := open(t, test.target)
		ancestry, err := target.Repo.Log(t.Context(), []gitstore.ID{target.Pin.ID}, nil)
		if err != nil {
			t.Fatal(err)
		}
		got, err := lineage.FindForkPoint(t.Context(), target, open(t, parent), ancestry, gitstore.ID{})
		if err != nil {
			t.Fatal(err)
		}
		var point string
		if got.Point != nil {
			point = got.Point.Subject
		}
		var untaken []string
		for _, commit := range got.Untaken {
			untaken = append(untaken, commit.Subject())
		}
		if point != test.point || !strings.Contains(got.Method, test.method) || strings.Join(untaken, " ") != test.untaken || got.Discarded != test.discarded {
			t.Errorf("%s: left at %q by %q, lacking %q, with %d discarded", test.name, point, got.Method, untaken, got.Discarded)
		}
	}
}
