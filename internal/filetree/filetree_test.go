package filetree_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/gitstore/gittest"
)

func TestCommitAndFolderHoldTheSameFiles(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(outside, []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t)
	repo.Add(gittest.Commit{
		Message: "Start",
		Files:   gittest.Files{"a.c": "a", "a/b.c": "b"},
		Links:   gittest.Files{"out": outside, "up": filepath.Dir(outside), "in": "a.c"},
	})
	repo.Checkout()
	folder := t.TempDir()
	repo.Git("--work-tree", folder, "checkout", "HEAD", "--", ".")

	for dir, fromGit := range map[string]bool{repo.Dir: true, folder: false} {
		tree, err := filetree.Open(t.Context(), dir, "")
		if err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, file := range tree.Files() {
			paths = append(paths, file.Path)
		}
		if !slices.Equal(paths, []string{"a.c", "a/b.c"}) || (tree.Commit != nil) != fromGit {
			t.Errorf("from git %t: files %q, commit %v", fromGit, paths, tree.Commit)
		}
		if content, err := tree.ReadFile("a/b.c"); err != nil || string(content) != "b" {
			t.Errorf("from git %t: read %q, %v", fromGit, content, err)
		}
		for _, path := range []string{"out", "up/secret", "in", "../secret", "a"} {
			if _, err := tree.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("from git %t: read %s: %v", fromGit, path, err)
			}
		}
		if err := tree.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestAFolderTakesNoPin(t *testing.T) {
	if _, err := filetree.Open(t.Context(), t.TempDir(), "v1"); !errors.Is(err, gitstore.ErrNotRepository) {
		t.Errorf("got %v", err)
	}
}
