// Package caseless finds an ASCII word in text of any letter case. Its functions
// are those of package strings, without the copy that lowering the text would make.
package caseless

import "strings"

// HasPrefix reports whether s begins with word.
func HasPrefix(s, word string) bool {
	return len(s) >= len(word) && strings.EqualFold(s[:len(word)], word)
}

// HasSuffix reports whether s ends with word.
func HasSuffix(s, word string) bool {
	return len(s) >= len(word) && strings.EqualFold(s[len(s)-len(word):], word)
}

// CutPrefix returns s without the word at its start, and whether that was there.
func CutPrefix(s, word string) (after string, found bool) {
	if !HasPrefix(s, word) {
		return s, false
	}
	return s[len(word):], true
}

// CutSuffix returns s without the word at its end, and whether that was there.
func CutSuffix(s, word string) (before string, found bool) {
	if !HasSuffix(s, word) {
		return s, false
	}
	return s[:len(s)-len(word)], true
}

// Contains reports whether word is within s.
func Contains(s, word string) bool {
	const lowerBit = 'a' - 'A'
	for i := range len(s) - len(word) + 1 {
		if word == "" || s[i]|lowerBit == word[0]|lowerBit && HasPrefix(s[i:], word) {
			return true
		}
	}
	return false
}
