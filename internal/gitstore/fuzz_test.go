package gitstore

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func wantRefusal(t *testing.T, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrLimit) && !Skippable(err) {
		t.Errorf("error of no known kind: %v", err)
	}
}

func FuzzPack(f *testing.F) {
	base := whole(kindBlob, "text")
	data, index := forge(base, stored(kindOffsetDelta, 4, []byte{byte(len(base))}, "\x04\x02\x90\x02"), deltaOn(1, "\x02\x01\x01x"))
	f.Add(data, index)
	f.Fuzz(func(t *testing.T, data, index []byte) {
		repo, err := repoOf(data, index)
		if wantRefusal(t, err); err != nil {
			return
		}
		warm := repo.NewReader()
		for i := range min(repo.packs[0].fanout[256], 8) {
			id := rawID(repo.packs[0].id(i))
			got, err := warm.Blob(id)
			wantRefusal(t, err)
			if cold, _ := repo.NewReader().Blob(id); !bytes.Equal(got, cold) {
				t.Errorf("the cache changed %q to %q", cold, got)
			}
		}
	})
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("some text"), []byte("\x09\x06\x91\x05\x04\x02!!"))
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		filled := func(b byte) func(int) []byte { return func(n int) []byte { return bytes.Repeat([]byte{b}, n) } }
		one, err := applyDelta(base, delta, filled(0))
		wantRefusal(t, err)
		if other, _ := applyDelta(base, delta, filled(1)); !bytes.Equal(one, other) {
			t.Error("old contents of the buffer show through")
		}
	})
}

func FuzzTree(f *testing.F) {
	f.Add(treeEntry(ModeFile, "a", 5)+treeEntry(ModeDir, "b", 1), treeEntry(ModeFile, "a", 6)+treeEntry(ModeSymlink, "b", 7))
	f.Fuzz(func(t *testing.T, a, b string) {
		reader := must(repoOf(forge(whole(kindTree, a), whole(kindTree, b)))).NewReader()
		_, err := reader.Lookup(forgedID(0), "b/a")
		if !errors.Is(err, fs.ErrNotExist) {
			wantRefusal(t, err)
		}
		forward, err := reader.Diff(t.Context(), forgedID(0), forgedID(1), nil)
		wantRefusal(t, err)
		if backward, _ := reader.Diff(t.Context(), forgedID(1), forgedID(0), nil); len(forward) != len(backward) {
			t.Errorf("%d changes one way and %d the other", len(forward), len(backward))
		}
	})
}

func FuzzCommit(f *testing.F) {
	id := forgedID(0).String()
	f.Add("tree " + id + "\nparent " + id + "\nauthor a <a@example.com> 1 +0130\ncommitter <> -1\ngpgsig x\n \n y\n\nSubject\n\nBody\n")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := parseCommit(text)
		if wantRefusal(t, err); err != nil {
			return
		}
		if _, err := c.Author.When.MarshalText(); err != nil || strings.Contains(c.Subject(), "\n") || !strings.HasSuffix(text, c.Body()) {
			t.Errorf("got %+v, error %v", c, err)
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("[remote \"a\\\"\"]\n\turl = \"x\\\n\" ; note\n[core]bare")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parseConfig(text); err == nil && s.partial && !strings.ContainsAny(text, "pP") {
			t.Errorf("%q declares no partial clone", text)
		}
	})
}
