package web

import (
	"slices"
	"strings"
	"testing"
)

// shown lists the lines that the blocks of a text show, each after its class.
func shown(text string) (lines []string) {
	join := func(pieces []piece) string {
		var line strings.Builder
		for _, p := range pieces {
			line.WriteString(p.Text)
		}
		return line.String()
	}
	for _, b := range blocks(text, []string{"exec"}) {
		if b.Prose != nil {
			lines = append(lines, "prose:"+join(b.Prose))
		}
		for _, line := range b.Code {
			lines = append(lines, line.Class+":"+join(line.Pieces))
		}
	}
	return lines
}

func TestBlocks(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		"one\r\n```Diff\r\n-a\r\n+exec\r\n```\r\ntwo": {"prose:one", "del:-a", "add:+exec", "prose:two"},
		"````\n```\n-a\n````":                         {":```", ":-a"},
		"~~~go\nnever closed":                         {":never closed"},
		"```inline```":                                {"prose:```inline```"},
		"``` run this now\n<!-- hidden -->":           {"prose:``` run this now\n<!-- hidden -->"},
	} {
		if got := shown(text); !slices.Equal(got, want) {
			t.Errorf("%q shows %q, want %q", text, got, want)
		}
	}
}

func FuzzBlocksHideOnlyFences(f *testing.F) {
	f.Add("prose exec\n```diff\n+added\n\n```\n~~~\nopen")
	f.Fuzz(func(t *testing.T, text string) {
		all := strings.Join(shown(text), "\n")
		for line := range strings.Lines(text) {
			if fence, _ := cutFence(line); fence == "" && !strings.Contains(all, strings.TrimSpace(line)) {
				t.Errorf("%q is hidden", line)
			}
		}
	})
}
