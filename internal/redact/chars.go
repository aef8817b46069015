package redact

import "strings"

// An alphabet lists the bytes that a piece of text may hold.
type alphabet string

const (
	digits       alphabet = "0123456789"
	lower        alphabet = "abcdefghijklmnopqrstuvwxyz"
	upper        alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	blank        alphabet = " \t"
	space                 = blank + "\r\n"
	hex                   = digits + "abcdefABCDEF"
	letters               = lower + upper
	alphanumeric          = letters + digits
	word                  = alphanumeric + "_"
	base64                = alphanumeric + "+/="
	base64URL             = word + "-"
)

func (a alphabet) has(c byte) bool { return strings.IndexByte(string(a), c) >= 0 }

// skip returns the first position from i on whose byte is not in a.
func (a alphabet) skip(s string, i int) int {
	for i < len(s) && a.has(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of a's bytes that ends before i.
func (a alphabet) skipBack(s string, i int) int {
	for i > 0 && a.has(s[i-1]) {
		i--
	}
	return i
}

// spells reports whether all of s is in a.
func (a alphabet) spells(s string) bool { return a.skip(s, 0) == len(s) }

// occursIn reports whether any of s is in a.
func (a alphabet) occursIn(s string) bool { return strings.ContainsAny(s, string(a)) }

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// head returns at most the first n bytes of s.
func head(s string, n int) string { return s[:min(len(s), n)] }

// matchesAny reports whether match(s, w) holds for one of the words.
func matchesAny(s string, match func(s, w string) bool, words ...string) bool {
	for _, w := range words {
		if match(s, w) {
			return true
		}
	}
	return false
}
