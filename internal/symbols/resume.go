package symbols

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Resume returns an offset at which a lexer can start in order to read src
// from at: at itself, or the start of the comment or string that holds it.
// Clean is an earlier offset known to lie outside both, such as 0.
//
// It lexes only the lines that may open something long, and so is many times
// faster than lexing from clean.
func Resume(lang Language, src []byte, clean, at int) int {
	openers := syntaxes[lang].longOpeners
	next := [len(openers)]int{-1, -1}
	for clean < at {
		target := at
		for i, opener := range openers {
			if opener == "" {
				continue
			}
			if next[i] < clean {
				next[i] = through(src[:at], clean, opener)
			}
			target = min(target, next[i])
		}
		start, end := lexUpTo(lang, src, nearestStart(lang, src, clean, target), target)
		if end > at {
			return start
		}
		clean = max(end, target)
		for i := range next {
			if next[i] <= clean {
				next[i] = -1
			}
		}
	}
	return at
}

// nearestStart returns the start of target's line or, if a block comment may
// be open there, of an earlier line on which none is.
func nearestStart(lang Language, src []byte, clean, target int) int {
	start := clean + lineStart(src[clean:], target-clean)
	if !syntaxes[lang].slashComments {
		return start
	}
	for i := start - 1; i > clean; i-- {
		switch i = clean + lastIndex(src[clean:i+1], '*'); {
		case i <= clean:
		case src[i+1] == '/' && lang != Rust: // Rust's comments nest
			return start
		case src[i-1] == '/':
			i = clean + lineStart(src[clean:], i-clean)
			start = i
		}
	}
	return start
}

// lexUpTo returns the bounds of the last token that starts in src[from:target].
func lexUpTo(lang Language, src []byte, from, target int) (start, end int) {
	start, end = from, from
	var t Token
	for lexer := NewLexer(lang, src, from); end < target && lexer.Next(&t) && t.Offset < target; {
		start, end = t.Offset, t.End()
	}
	return start, end
}

// lineStart returns the offset of the line that holds offset.
func lineStart(src []byte, offset int) int { return lastIndex(src[:offset], '\n') + 1 }

// lastIndex is bytes.LastIndexByte, but reads eight bytes at a time.
func lastIndex(b []byte, c byte) int {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for ; len(b) >= 8; b = b[:len(b)-8] {
		word := binary.LittleEndian.Uint64(b[len(b)-8:]) ^ ones*uint64(c)
		if equal := ^(word&low7 + low7 | word | low7); equal != 0 {
			return len(b) - 1 - bits.LeadingZeros64(equal)/8
		}
	}
	return bytes.LastIndexByte(b, c)
}
