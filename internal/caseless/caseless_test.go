package caseless_test

import (
	"strings"
	"testing"

	"docket/internal/caseless"
)

func TestItAgreesWithLoweredText(t *testing.T) {
	for _, s := range []string{"", "g", "GH", "see Gh", "gH-1", "a gh b", "é GH", "g\x08", "@`"} {
		for _, word := range []string{"", "gh", "GH", "`@"} {
			lowered, want := strings.ToLower(s), strings.ToLower(word)
			if got := caseless.Contains(s, word); got != strings.Contains(lowered, want) {
				t.Errorf("Contains(%q, %q) = %t", s, word, got)
			}
			rest, has := strings.CutPrefix(lowered, want)
			if got, found := caseless.CutPrefix(s, word); got != s[len(s)-len(rest):] || found != has {
				t.Errorf("CutPrefix(%q, %q) = %q, %t", s, word, got, found)
			}
			rest, has = strings.CutSuffix(lowered, want)
			if got, found := caseless.CutSuffix(s, word); got != s[:len(rest)] || found != has {
				t.Errorf("CutSuffix(%q, %q) = %q, %t", s, word, got, found)
			}
		}
	}
}
