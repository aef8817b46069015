package mention

import (
	"fmt"
	"strings"
	"testing"
)

func TestFrames(t *testing.T) {
	t.Parallel()
	for trace, want := range map[string]string{
		"#3  0x00005 in parse (s=0x1 \"a b\", n=2) at lib/p.c:12":         "parse() in lib/p.c:12",
		"    #0 0x4 in ns::Reader::next(char const*, int) /s/r.cc:7:3":    "next() in /s/r.cc:7",
		`  File "/app/pkg/views.py", line 88, in render`:                  "render() in /app/pkg/views.py:88",
		`  File "run.py", line 1, in <module>`:                            "run.py:1",
		"\tat org.acme.Parser.next(Parser.java:41)":                       "next() in org/acme/Parser.java:41",
		"\tat org.acme.Parser.lambda$next$0(Parser.java:41)":              "org/acme/Parser.java:41",
		"    at Socket.onData (/app/lib/client.js:10:5)":                  "onData() in /app/lib/client.js:10",
		"acme.example/x.(*Conn).read(0xc0, {0x1})\n\t/x/conn.go:33 +0x1d": "read() in /x/conn.go:33",
		"acme.example/x.serve.func1()\n\t/x/conn.go:35 +0x1d":             "/x/conn.go:35",
		"thread 'main' panicked at src/de.rs:9:14:":                       "src/de.rs:9",
	} {
		if got := Extract(trace).Mentions; len(got) != 1 || got[0].String() != want {
			t.Errorf("%q gives %v, want %s", trace, got, want)
		}
	}
}

// hostilePieces are repeated to make texts on which a careless reader takes
// quadratic time.
var hostilePieces = []string{
	"a", "a_b ", "a.", "a/", "--ab/", "`", "```\n", "(", "a_b() in a.c:1 ", "1.", "1.2.3 ", "#1 0x1 in f ", "--a-", "x;\n", "{\n", "# h\n", "\n", "File: a.c\n\n", "commit 123abcd ",
	"a_b() uses strcpy ", "a's a_b ", "`a -b '|",
}

// BenchmarkHostileText shows the same speed at both sizes if time is linear.
func BenchmarkHostileText(b *testing.B) {
	for _, piece := range hostilePieces {
		for _, size := range []int{MaxTextSize / 16, MaxTextSize} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					Extract(text)
				}
			})
		}
	}
}

func TestClaimsAreLimited(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for i := range 2 * MaxClaims {
		fmt.Fprintf(&text, "a.c:%d\n", i+1)
	}
	if r := Extract(text.String()); len(r.Mentions) != MaxClaims || !r.Cut {
		t.Errorf("%d claims, cut = %v", len(r.Mentions), r.Cut)
	}
}

func FuzzExtract(f *testing.F) {
	for _, piece := range hostilePieces {
		f.Add(strings.Repeat(piece, 3))
	}
	f.Add("## Fix\n`a_b()` in x/y.c (line 3) calls strcpy()\n```diff\n@@ -1 +1 @@\n-  int a_b(void) {\n```\nf(1)\n\t/x.go:1 +0x1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range Extract(text).Mentions {
			if m.Kind == "" || m.Line < 0 || m.String() == "" {
				t.Errorf("claim %+v", m)
			}
			m.QuotedNames()
		}
	})
}
