package escape_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"docket/internal/escape"
)

// hostileText draws text made of what means something to a terminal or to
// Markdown.
func hostileText() *rapid.Generator[string] {
	fragments := append(strings.Split("\\`*_[]()<>|~$&#@-+=:.!/'\"{}^ \t\n\r\x00\x7f\xff\u009b\u202e\u2028\u00a0é1a", ""),
		"\x1b[2J", "\r\n", "\n\n", "    ", "```", "~~~", "---", "===", "1. ", "2) ", "- ", "# ", "> ", "| - |", ":-:",
		"<b>", "<img src=x>", "<!--", "-->", "<1@a.test>", "&amp;", "&#64;", "[a](b)", "![a](b)", "[a]: b", "[x] ", "[^1]",
		"http://a.test", "ftp://a.test", "www.a.test", "a@a.test", "@name", "#12", "GH-12", "a_b", strings.Repeat("`", 300))
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 12), func(parts []string) string {
		return strings.Join(parts, "")
	})
}

func TestExamples(t *testing.T) {
	tests := []struct{ got, want string }{
		{escape.Terminal("a\r\nb\rc\td"), "a\nb\nc\td"},
		{escape.Terminal("\x1b]0;title\x07"), `\x1b]0;title\x07`},
		{escape.Terminal("a\u202eb\u009bc\xffd\U000E0041"), `a\u202eb\u009bc\xffd\U000e0041`},
		{escape.Terminal("naïve 日本語 \ufffd"), "naïve 日本語 \ufffd"},
		{escape.Line(" a \r\n\t b\u00a0c\x00 "), `a b c\x00`},
		{escape.Cell("=1+1"), "'=1+1"},
		{escape.Cell(" \ufeff@SUM(A1)"), "' \ufeff@SUM(A1)"},
		{escape.Cell("＋1"), "'＋1"},
		{escape.Cell("\rx"), "'\nx"},
		{escape.Cell("a=b"), "a=b"},
		{escape.Cell(""), ""},
		{escape.Truncate("héllo", 5), "héllo"},
		{escape.Truncate("héllo", 4), "hél…"},
		{escape.Truncate("ab cd", 4), "ab…"},
		{escape.Truncate("ab", 1), "…"},
		{escape.Truncate("ab", 0), ""},
		{escape.Markdown("ask @name about #7"), "ask @\u200bname about #\u200b7"},
		{escape.Markdown("<b>[a](https://a.test)"), `&lt;b\>\[a\](https\://a.test)`},
		{escape.MarkdownQuote("a\r\n\r\n# b\n"), "> a\n>\n> \\# b"},
		{escape.MarkdownQuote(" \n"), ""},
		{escape.CodeSpan("a`b"), "``a`b``"},
		{escape.CodeSpan("a|b"), "`a`\\|`b`"},
		{escape.CodeBlock("go", "```\n"), "````go\n```\n````"},
		{escape.CodeBlock("go\n<b>", "a"), "```\na\n```"},
	}
	for _, test := range tests {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestOrdinaryTextIsNotCopied(t *testing.T) {
	const text = "CVE-2026-1234: run_tool() in the café's C# client (< 1.2.3, >= 1.0) mishandles a/b & c."
	for name, clean := range map[string]func(string) string{
		"Terminal": escape.Terminal, "Line": escape.Line, "Markdown": escape.Markdown, "Cell": escape.Cell,
		"Truncate": func(s string) string { return escape.Truncate(s, 200) },
	} {
		var got string
		if allocs := testing.AllocsPerRun(10, func() { got = clean(text) }); allocs != 0 || got != text {
			t.Errorf("%s gave %q in %v allocations", name, got, allocs)
		}
	}
}

func TestTerminalLeavesNoControl(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(hostileText(), rapid.String()).Draw(t, "text")
		got, line := escape.Terminal(text), escape.Line(text)
		acts := func(r rune) bool {
			return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		}
		if !utf8.ValidString(got+line) || strings.ContainsFunc(got+line, acts) || strings.ContainsAny(line, "\n\t") {
			t.Fatalf("Terminal gave %q and Line %q", got, line)
		}
		if escape.Terminal(got) != got || escape.Line(line) != line {
			t.Fatalf("a second pass changes %q or %q", got, line)
		}
	})
}
