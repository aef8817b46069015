package redact

import (
	"strings"

	"docket/internal/caseless"
)

// token finds the literal followed by minLength or more of an alphabet.
func token(body alphabet, minLength int) finder {
	return func(s string, literal span) span {
		start := head(s[literal.end:], minLength)
		if len(start) < minLength || !body.spells(start) || isBlankedOut(start) {
			return span{}
		}
		return span{literal.start, body.skip(s, literal.end)}
	}
}

// isBlankedOut reports whether a token's body is as documentation writes it.
func isBlankedOut(body string) bool {
	return alphabet("xX-_/").spells(body) || matchesAny(body, caseless.HasPrefix, "your-", "your_")
}

// exactly finds the literal followed by a word of just that length, for a prefix
// that also stands before longer digests.
func exactly(body alphabet, length int) finder {
	find := token(body, length)
	return func(s string, literal span) span {
		if alphanumeric.has(byteAt(s, literal.end+length)) {
			return span{}
		}
		return find(s, literal)
	}
}

// dotted finds a token of URL-safe parts joined by dots. The dot that ends a
// sentence is not taken.
func dotted(minLength int) finder {
	find := token(base64URL+".", minLength)
	return func(s string, literal span) span {
		secret := find(s, literal)
		secret.end = alphabet(".").skipBack(s, secret.end)
		return secret
	}
}

// atWordStart keeps a short prefix from matching inside a word, as "sk-" would
// in "task-".
func atWordStart(find finder) finder {
	return func(s string, literal span) span {
		if before := s[:literal.start]; alphanumeric.has(byteAt(s, literal.start-1)) && !endsInEscape(before) {
			return span{}
		}
		return find(s, literal)
	}
}

// endsInEscape reports whether s ends in an encoded separator: \n, %20, \u0022,
// or a terminal's color code.
func endsInEscape(s string) bool {
	n := len(s)
	return byteAt(s, n-2) == '\\' || byteAt(s, n-3) == '%' || byteAt(s, n-6) == '\\' && s[n-5] == 'u' ||
		byteAt(s, n-1) == 'm' && strings.Contains(s[max(0, n-12):], "\x1b[")
}

// afterLiteral leaves the literal in the text.
func afterLiteral(find finder) finder {
	return func(s string, literal span) span {
		return span{literal.end, find(s, literal).end}
	}
}

// withID finds a token whose literal follows an id of the given length.
func withID(id alphabet, minLength, maxLength int, find finder) finder {
	return func(s string, literal span) span {
		start := max(id.skipBack(s, literal.start), literal.start-maxLength)
		if literal.start-start < minLength {
			return span{}
		}
		return span{start, find(s, literal).end}
	}
}

// installationToken finds GitHub's ghs_APPID_JWT.
func installationToken(s string, literal span) span {
	idEnd := alphanumeric.skip(s, literal.end)
	if !strings.HasPrefix(s[idEnd:], "_eyJ") {
		return span{}
	}
	return span{literal.start, alphabet(".").skipBack(s, (base64URL+".").skip(s, idEnd))}
}

// webToken finds a signed or encrypted JSON Web Token. One without a signature
// grants nothing, and is often a report's evidence, so it stays.
func webToken(s string, literal span) span {
	const minHeader, minSignature, maxParts = 12, 10, 5
	end := webTokenPart(s, literal.end)
	if end-literal.start < minHeader {
		return span{}
	}
	signed := 0
	for part := 2; part <= maxParts && byteAt(s, end) == '.'; part++ {
		start := end + 1
		end = webTokenPart(s, start)
		if part >= 3 && end-start >= minSignature {
			signed = end
		}
	}
	return span{literal.start, signed}
}

// webTokenPart returns the end of the part at i. It stops where another token
// could start, so that no stretch is read once for each of many.
func webTokenPart(s string, i int) int {
	for {
		i = alphanumeric.skip(s, i)
		if c := byteAt(s, i); c != '-' && c != '_' || strings.HasPrefix(s[i+1:], "eyJ") {
			return i
		}
		i++
	}
}
