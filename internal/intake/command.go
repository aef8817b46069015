package intake

import (
	"regexp"
	"sync"
)

// Bots obey commands in the raw text of a comment, with the rights of whoever posted
// it. Each pattern has two groups, between which a zero-width space breaks one up.
var commands = sync.OnceValue(func() (c struct{ anywhere, inProse []*regexp.Regexp }) {
	c.anywhere = []*regexp.Regexp{
		// "/close", but not a path.
		regexp.MustCompile(`(?m)^([ \t]*/)([A-Za-z][\w-]*(?:[^\w/-]|$))`),
		// A merge queue by name, and a request for a review or its verdict.
		regexp.MustCompile(`(?im)^([ \t]*b)(ors[: \t])`),
		regexp.MustCompile(`(?im)((?:^|[ \t])r)(\?[ \t]+\S|[+-](?:[ \t]|$))`),
		// The phrases that have a build server run a stranger's code. It finds them
		// inside other words too, as in "a hook to test".
		regexp.MustCompile(`(?i)(o)(k(?:ay)?\W+to\W+test)`),
		regexp.MustCompile(`(?i)(t)(est\W+this\W+please)`),
		regexp.MustCompile(`(?i)(a)(dd\W+to\W+(?:white|allow)list)`),
	}
	// These would spoil code that a reader copies.
	c.inProse = []*regexp.Regexp{
		// A sign and a word: "!build", ".deploy".
		regexp.MustCompile(`^([!.?%^;,])([A-Za-z])`),
		// A few words that start in lower case and end as no sentence does: "recheck",
		// "atlantis apply -d .".
		regexp.MustCompile(`^([a-z])([\w-]*(?::?(?: \S+){0,6} (?:\S*[^\s.,:;?!]|[./]+))?)$`),
	}
	return c
})

func breakUp(text string, patterns []*regexp.Regexp) string {
	for _, pattern := range patterns {
		text = pattern.ReplaceAllString(text, "${1}\u200b${2}")
	}
	return text
}
