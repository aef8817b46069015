package scope

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultsNameTheirLine(t *testing.T) {
	const shape = "in:\n  - name: a\n"
	var bomb strings.Builder
	bomb.WriteString("lists:\n  l0: &l0 [a, a, a, a, a, a, a, a]\n")
	for i := range 9 {
		fmt.Fprintf(&bomb, "  l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d, ", i), 8))
	}
	for _, tt := range []struct{ source, line, want string }{
		{shape + "    wrods: [x]", "3", `did you mean "words"`},
		{shape + "    cwes: [seventy]", "3", "not a weakness id"},
		{shape + "    words:\n    - ok\n    - $nothing", "5", `no list "nothing"`},
		{shape + "    words: [../]", "3", "holds no word"},
		{shape + "    words: [a ...]", "3", "start and end with a word"},
		{shape + "    words: [a ... b ... c ... d]", "3", "at most"},
		{shape + "    words: [x]\n    needs: [b]", "4", `no shape or role is named "b"`},
		{shape + "    words: [x]\n    weight: 101", "4", "between 1 and 100"},
		{shape + "    words: [x]\n    weight: 0", "4", "between 1 and 100"},
		{shape + "    words: [x]\nout:\n  - {name: a, words: [y]}", "5", "is taken"},
		{shape, "2", "can match nothing"},
		{"in:\n  - words: [x]", "2", "needs a name"},
		{shape + "    words: [x]\nlists:\n  l: [a|b]", "5", "plain phrases"},
		{"name: empty", "", "no record could be a candidate"},
		{bomb.String(), "", "limit"},
		{strings.Repeat("# padding\n", 200_000), "", "limit"},
	} {
		_, err := parse("p.yml", []byte(tt.source))
		if err == nil || !strings.Contains(err.Error(), tt.want) || !strings.HasPrefix(err.Error(), "p.yml:"+tt.line) {
			t.Errorf("%.80q: got %v, want %q at line %s", tt.source, err, tt.want, tt.line)
		}
	}
}

func TestACopyOfABuiltinIsTheSameProfile(t *testing.T) {
	for _, name := range Builtins() {
		source, _ := Source(name)
		path := filepath.Join(t.TempDir(), "copy.yml")
		saved := "\ufeff# my copy\r\n" + strings.ReplaceAll(string(source), "\n", "\r\n")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if copied := mustLoad(t, path); copied.Name() != name || copied.Digest() != mustLoad(t, name).Digest() {
			t.Errorf("the copy of %s is %s with digest %s", name, copied.Name(), copied.Digest())
		}
	}
}

func TestDigestFollowsTheRules(t *testing.T) {
	original := mustParse(t, simpleProfile)
	if original.Name() != "test" {
		t.Errorf("name = %q, want the file's", original.Name())
	}
	if mustParse(t, "name: mine"+simpleProfile).Digest() != original.Digest() {
		t.Error("a name changed the digest")
	}
	if mustParse(t, strings.Replace(simpleProfile, "78", "77", 1)).Digest() == original.Digest() {
		t.Error("a changed CWE left the digest as it was")
	}
}

func TestAnUnknownProfileListsTheBuiltins(t *testing.T) {
	if _, err := Load("tool-args"); err == nil || !strings.Contains(err.Error(), "project, tool-arguments") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(simpleProfile, "Command injection.")
	f.Add("lists: {l: [a b]}\nin: [{name: s, words: ['$l|c ... d'], unless: [s]}]\nroles: {out: [{name: r, hints: [d]}]}", "a b d")
	f.Fuzz(func(t *testing.T, source, text string) {
		if p, err := parse("p.yml", []byte(source)); err == nil {
			checkVerdict(t, record(text), p.Judge(record(text)))
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, name := range Builtins() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustLoad(b, name)
			}
		})
	}
}
