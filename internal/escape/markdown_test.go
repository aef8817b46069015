package escape_test

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"docket/internal/escape"
)

var (
	tagPattern       = regexp.MustCompile(`<[^>]*>`)
	codePattern      = regexp.MustCompile(`<code>[^<]*</code>`)
	referencePattern = regexp.MustCompile(`(?i)@\w|#\d|gh-\d`)
)

// inlinePlaces are documents with one place for inline text.
var inlinePlaces = []string{"%s", "a %s b", "## %s", "- %s", "**a** %s", "| h | h |\n|---|---|\n| %s | b |"}

func render(t *rapid.T, source string) string {
	var page strings.Builder
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	if err := markdown.Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func visibleText(page string) string {
	return html.UnescapeString(tagPattern.ReplaceAllString(page, ""))
}

func words(s string) []string { return strings.Fields(strings.ReplaceAll(s, "\u200b", "")) }

func nonBlankText() *rapid.Generator[string] {
	return hostileText().Filter(func(s string) bool { return escape.Line(s) != "" })
}

// checkInline compares a place that holds escaped text with the same place
// holding a plain word.
func checkInline(t *rapid.T, escaper func(string) string, allowedTags ...string) {
	text := nonBlankText().Draw(t, "text")
	structure := func(page string) []string {
		return slices.DeleteFunc(tagPattern.FindAllString(page, -1), func(tag string) bool {
			return slices.Contains(allowedTags, tag)
		})
	}
	for _, place := range inlinePlaces {
		got, plain := render(t, fmt.Sprintf(place, escaper(text))), render(t, fmt.Sprintf(place, "WORD"))
		want := strings.Replace(visibleText(plain), "WORD", escape.Line(text), 1)
		if !slices.Equal(structure(got), structure(plain)) || !slices.Equal(words(visibleText(got)), words(want)) {
			t.Fatalf("%q in %q renders as %q", escaper(text), place, got)
		}
		if referencePattern.MatchString(visibleText(codePattern.ReplaceAllString(got, " "))) {
			t.Fatalf("%q holds a mention or reference", got)
		}
	}
}

func TestMarkdownRendersAsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkInline(t, escape.Markdown) })
}

func TestCodeSpanRendersAsCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkInline(t, escape.CodeSpan, "<code>", "</code>") })
}

func TestMarkdownQuoteRendersAsOneQuote(t *testing.T) {
	shape := regexp.MustCompile(`^<blockquote>\n(<p>[^<]*</p>\n)+</blockquote>\n$`)
	rapid.Check(t, func(t *rapid.T) {
		text := nonBlankText().Draw(t, "text")
		got := render(t, escape.MarkdownQuote(text))
		shown := visibleText(got)
		if !shape.MatchString(got) || referencePattern.MatchString(shown) || !slices.Equal(words(shown), words(escape.Terminal(text))) {
			t.Fatalf("renders as %q", got)
		}
	})
}

func TestCodeBlockCannotBeClosed(t *testing.T) {
	shape := regexp.MustCompile(`^<pre><code[^>]*>([^<]*)</code></pre>\n<p>after</p>\n$`)
	rapid.Check(t, func(t *rapid.T) {
		lang, text := hostileText().Draw(t, "lang"), hostileText().Draw(t, "text")
		got := render(t, escape.CodeBlock(lang, text)+"\nafter")
		match := shape.FindStringSubmatch(got)
		if match == nil || !slices.Equal(words(visibleText(match[1])), words(escape.Terminal(text))) {
			t.Fatalf("renders as %q", got)
		}
	})
}
