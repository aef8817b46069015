package feed_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"docket/internal/feed"
)

func TestDigestFollowsContentAndNotDates(t *testing.T) {
	dir, then := t.TempDir(), time.Now().Add(-time.Hour)
	put := func(name, content string) func() error {
		path := filepath.Join(dir, name)
		return func() error {
			return errors.Join(os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, then, then))
		}
	}
	last := ""
	for _, step := range []struct {
		name    string
		do      func() error
		changes bool
	}{
		{"a first file", put("a.json", "one"), true},
		{"an edit of the same size and date", put("a.json", "two"), true},
		{"a touch", func() error { return os.Chtimes(filepath.Join(dir, "a.json"), time.Now(), time.Now()) }, false},
		{"a hidden file", put(".notes", "one"), false},
		{"an empty file", put("b.json", ""), true},
		{"a rename", func() error { return os.Rename(filepath.Join(dir, "b.json"), filepath.Join(dir, "c.json")) }, true},
	} {
		if err := step.do(); err != nil {
			t.Fatal(err)
		}
		digest, err := feed.Digest(t.Context(), dir)
		if err != nil || (digest != last) != step.changes {
			t.Errorf("after %s the digest went from %q to %q: %v", step.name, last, digest, err)
		}
		last = digest
	}
	if _, err := feed.Digest(t.Context(), os.DevNull); err == nil {
		t.Error("a device has a digest")
	}
}

func TestDigestOfAFolderFollowsItsPlace(t *testing.T) {
	here, errHere := feed.Digest(t.Context(), t.TempDir())
	there, errThere := feed.Digest(t.Context(), t.TempDir())
	if errHere != nil || errThere != nil || here == there {
		t.Errorf("two folders, whose problems name different paths, have the digests %q (%v) and %q (%v)", here, errHere, there, errThere)
	}
}
