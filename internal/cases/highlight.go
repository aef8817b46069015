package cases

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Highlights splits text into consecutive pieces, and says of each whether it
// is one of the words. A word counts in any letter case, where a word of the
// text starts; the longest wins.
func Highlights(text string, words []string) iter.Seq2[string, bool] {
	return func(yield func(piece string, matched bool) bool) {
		start, inWord := 0, false
		for i := 0; i < len(text); {
			if n := longestAt(text[i:], words); n > 0 && !inWord {
				if (i > start && !yield(text[start:i], false)) || !yield(text[i:i+n], true) {
					return
				}
				i += n
				start, inWord = i, true
				continue
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
			i += size
		}
		if start < len(text) {
			yield(text[start:], false)
		}
	}
}

func longestAt(text string, words []string) int {
	longest := 0
	for _, word := range words {
		if len(word) > longest && len(word) <= len(text) && strings.EqualFold(text[:len(word)], word) {
			longest = len(word)
		}
	}
	return longest
}
