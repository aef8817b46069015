// Package ident finds the identifiers in code and in prose, and compares them
// across spellings. It knows ASCII only, and no language's grammar.
package ident

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
)

// A Key stands for a name in all its spellings: it is the FNV-1a hash of the
// name in lower case, without underscores and hyphens. Stored indexes hold keys.
type Key uint32

// KeyOf returns the key of a name.
func KeyOf[Text string | []byte](name Text) Key {
	hash := Key(2166136261)
	for i := range len(name) {
		if c := name[i]; c != '_' && c != '-' {
			hash = (hash ^ Key(c|0x20)) * 16777619
		}
	}
	return hash
}

// IsLower reports whether c is a small letter.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsUpper reports whether c is a capital letter.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsDigit reports whether c is a digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsWordByte reports whether c can be part of an identifier.
func IsWordByte(c byte) bool { return IsLower(c|0x20) || IsDigit(c) || c == '_' }

// All yields the identifiers of a text with their offsets. After the last of
// several that hyphens join, as in an option, it also yields the whole.
func All(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at, joined := 0, -1; at < len(text); at++ {
			start := at
			for at < len(text) && IsWordByte(text[at]) {
				at++
			}
			if at == start {
				continue
			}
			if !yield(start, text[start:at]) {
				return
			}
			switch goesOn := at+1 < len(text) && text[at] == '-' && IsWordByte(text[at+1]); {
			case goesOn && joined < 0:
				joined = start
			case !goesOn && joined >= 0:
				if !yield(joined, text[joined:at]) {
					return
				}
				joined = -1
			}
		}
	}
}

// MaxLength is the length of the longest text that is taken for a name.
const MaxLength = 100

// Compound reports whether a name is made of several words, and so is unlikely
// to be English or to be shared by chance.
func Compound[Text string | []byte](name Text) bool {
	if len(name) < 4 || len(name) > MaxLength || IsDigit(name[0]) {
		return false
	}
	for i := 1; i < len(name)-1; i++ {
		if c := name[i]; (c == '_' || c == '-') && name[i-1] != c || IsUpper(c) && IsLower(name[i-1]) {
			return true
		}
	}
	return false
}

// Traceable reports whether the word at an offset is worth an index's room: it
// is compound, or written as an option is.
func Traceable(text []byte, at int, word []byte) bool {
	end := at + len(word)
	return Compound(word) || len(word) > 3 && len(word) <= MaxLength && IsLower(word[0]) &&
		(bytes.HasSuffix(text[:at], []byte("--")) || at > 0 && end < len(text) && text[at-1] == '"' && text[end] == '"')
}

// LinesWith yields the numbers of the lines that hold name as a whole word.
func LinesWith(text []byte, name string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, line := 0, 1; name != ""; {
			i := bytes.Index(text[at:], []byte(name))
			if i < 0 {
				return
			}
			start := at + i
			line += bytes.Count(text[at:start], []byte("\n"))
			at = start + len(name)
			if (start == 0 || !IsWordByte(text[start-1])) && (at == len(text) || !IsWordByte(text[at])) && !yield(line) {
				return
			}
		}
	}
}

// LineWith returns the first of [LinesWith], or 0.
func LineWith(text []byte, name string) int {
	for line := range LinesWith(text, name) {
		return line
	}
	return 0
}

// Head returns the first word of a name as it is written, with the underscore
// after it: "xml_" of xml_parse, and "xml" of xmlParse. It is "" for a name of one
// word, and for one such as ParseXML, whose first word marks nothing.
func Head(name string) string {
	word := strings.TrimLeft(name, "_")
	if i := strings.IndexByte(word, '_'); i >= 0 {
		return name[:len(name)-len(word)+i+1]
	}
	if i := strings.IndexFunc(word, unicode.IsUpper); i > 0 {
		return name[:len(name)-len(word)+i]
	}
	return ""
}

// Prefix returns the [Head] of a name in lower case, without underscores.
func Prefix(name string) string { return strings.ToLower(strings.Trim(Head(name), "_")) }

// IsSlip reports whether typed may be a slip for name: the same but for a
// few letters, or its beginning.
func IsSlip(typed, name string) bool {
	const mostLonger = 6
	if len(typed) > len(name)+mostLonger {
		return false
	}
	plain := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "") }
	typed, name = plain(typed), plain(name)
	if strings.HasPrefix(name, typed) {
		return true
	}
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	for typed != "" && name != "" && typed[len(typed)-1] == name[len(name)-1] {
		typed, name = typed[:len(typed)-1], name[:len(name)-1]
	}
	return min(len(typed), len(name)) <= 2 && max(len(typed), len(name)) <= 3
}

// Among reports whether word is in a list that spaces separate.
func Among(word, list string) bool {
	for listed := range strings.SplitSeq(list, " ") {
		if listed == word {
			return true
		}
	}
	return false
}
