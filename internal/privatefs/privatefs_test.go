package privatefs_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/privatefs"
)

func TestDocumentsArePrivateAndFollowNoLink(t *testing.T) {
	dir, outside := filepath.Join(t.TempDir(), "a", "report"), filepath.Join(t.TempDir(), "outside")
	path := filepath.Join(dir, "packet.md")
	if err := errors.Join(privatefs.MakeDir(dir), os.Symlink(outside, path), privatefs.WriteFile(path, []byte("text"))); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("the write followed a link")
	}
	if info, err := os.Lstat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("the document is %v, %v; want a file of mode 0600", info, err)
	}
	if rules, err := os.ReadFile(filepath.Join(dir, privatefs.IgnoreFile)); string(rules) != "*\n" {
		t.Errorf("the folder ignores %q, %v", rules, err)
	}
}
