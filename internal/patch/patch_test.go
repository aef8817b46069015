package patch

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"
)

func TestUnified(t *testing.T) {
	for _, tc := range []struct{ name, oldPath, newPath, before, after, want string }{
		{"equal", "f", "f", "a\n", "a\n", ""},
		{"created", "", "f", "", "a\n", "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"},
		{"deleted", "f", "", "a\nb\n", "", "--- a/f\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a\n-b\n"},
		{"line feed added", "f", "f", "a", "a\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		{"path with a line break", "", "x\n+y", "", "a\n", "--- /dev/null\n+++ \"b/x\\n+y\"\n@@ -0,0 +1 @@\n+a\n"},
		{
			"two hunks", "f", "g", "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "one\n2\n3\n4\n5\n6\n7\n8\nnine\n",
			"--- a/f\n+++ b/g\n@@ -1,4 +1,4 @@\n-1\n+one\n 2\n 3\n 4\n@@ -6,4 +6,4 @@\n 6\n 7\n 8\n-9\n+nine\n",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := Unified(tc.oldPath, tc.newPath, []byte(tc.before), []byte(tc.after)); got != tc.want {
				t.Errorf("got\n%s\nwant\n%s", got, tc.want)
			}
		})
	}
}

// checkEdits holds the edits to their contract: applied in order they give
// after, and their line numbers fit their offsets.
func checkEdits(t rapid.TB, before, after []byte, edits []Edit) {
	t.Helper()
	var built []byte
	at := 0
	for _, e := range edits {
		built = append(append(built, before[at:e.Old.Start]...), after[e.New.Start:e.New.End]...)
		at = e.Old.End
		for _, side := range []struct {
			text []byte
			Span
		}{{before, e.Old}, {after, e.New}} {
			if side.Line != countLines(side.text[:side.Start])+1 || side.Lines != countLines(side.text[side.Start:side.End]) {
				t.Fatalf("wrong lines in %+v", e)
			}
		}
	}
	if built = append(built, before[at:]...); !bytes.Equal(built, after) {
		t.Fatalf("the edits give %q, want %q", built, after)
	}
}

func TestAnotherProgramCanApplyTheDiff(t *testing.T) {
	line := rapid.SampledFrom([]string{"a\n", "b\n", "}\n", "\n", "c\r\n", "no line feed", strings.Repeat("long ", 50) + "\n"})
	rapid.Check(t, func(t *rapid.T) {
		before := []byte(strings.Join(rapid.SliceOfN(line, 0, 400).Draw(t, "before"), ""))
		after := []byte(strings.Join(rapid.SliceOfN(line, 0, 400).Draw(t, "after"), ""))
		checkEdits(t, before, after, Diff(before, after))
		if bytes.Equal(before, after) {
			return
		}
		files, _, err := gitdiff.Parse(strings.NewReader(Unified("f", "f", before, after)))
		if err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if err := gitdiff.Apply(&got, bytes.NewReader(before), files[0]); err != nil || !bytes.Equal(got.Bytes(), after) {
			t.Fatalf("applying gave %q, %v", got.Bytes(), err)
		}
	})
}

func TestDiffOfDistinctLinesIsShortest(t *testing.T) {
	var differ Differ
	rapid.Check(t, func(t *rapid.T) {
		var before, after []byte
		var wantAdded, wantRemoved int
		for i, fate := range rapid.SliceOfN(rapid.IntRange(0, 19), 0, 300).Draw(t, "fates") {
			line := fmt.Appendf(nil, "this is line %d\n", i)
			switch fate {
			case 18:
				before, wantRemoved = append(before, line...), wantRemoved+1
			case 19:
				after, wantAdded = append(after, line...), wantAdded+1
			default:
				before, after = append(before, line...), append(after, line...)
			}
		}
		if added, removed := Count(differ.Diff(before, after)); added != wantAdded || removed != wantRemoved {
			t.Fatalf("got +%d -%d, want +%d -%d", added, removed, wantAdded, wantRemoved)
		}
	})
}

func TestContentsWithNothingInCommon(t *testing.T) {
	const lines = 20_000
	var before, after []byte
	for i := range lines {
		before, after = fmt.Appendf(before, "old %d\n", i), fmt.Appendf(after, "new %d\n", i)
	}
	edits := Diff(before, after)
	checkEdits(t, before, after, edits)
	if added, removed := Count(edits); added != lines || removed != lines {
		t.Errorf("got +%d -%d, want %d each", added, removed, lines)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add([]byte("a\nb\nc"), []byte("b\nc\nd\n"))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		checkEdits(t, before, after, Diff(before, after))
	})
}
