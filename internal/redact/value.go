package redact

import (
	"strings"

	"docket/internal/caseless"
)

const (
	quotes = alphabet("\"'`")
	// symbols are common in passwords and rare in the middle of an expression.
	symbols = alphabet("!@#$%^&*+~")
	// judgedLength is how much of a value is read to decide what it is.
	judgedLength = 64
)

// A value is what stands where a secret might.
type value struct {
	start int
	// text is the first judgedLength bytes at most.
	text string
	// quote is what opened the value, with any backslashes that escape it.
	quote string

	// keyword is the word in the value's name that drew attention.
	keyword string
	// environment is set for NAME=value, where a bare word is not code.
	environment bool
	// described is set for name: value, where a sentence is not a passphrase.
	described bool
}

func readValue(s string, start int) value {
	v := value{start: start}
	if q := alphabet(`\`).skip(s, start); quotes.has(byteAt(s, q)) {
		v.start, v.quote = q+1, s[start:q+1]
	}
	text := head(s[v.start:], judgedLength)
	v.text = text[:v.length(text)]
	return v
}

// span returns the whole of the value, without its quotes.
func (v value) span(s string) span {
	return span{v.start, v.start + v.length(s[v.start:])}
}

// length returns how much of s, which starts with the value, belongs to it.
func (v value) length(s string) int {
	if v.quote == "" {
		return bareLength(s)
	}
	for i := 0; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], v.quote), s[i] == '\n', s[i] == '\r':
			return i
		case s[i] == '\\':
			i++
		}
	}
	return len(s)
}

func bareLength(s string) int {
	end := 0
	for ; end < len(s); end++ {
		c := s[end]
		if c <= ' ' || (quotes + `<>\`).has(c) || alphabet("&;,").has(c) && startsField(s[end+1:]) {
			break
		}
	}
	return alphabet(".,;:)}]").skipBack(s, end)
}

// startsField reports whether s starts with the next name=, so that the
// separator before it is not part of a password.
func startsField(s string) bool {
	s = head(s, maxName)
	end := (base64URL + " ").skip(s, 0)
	return end > 0 && byteAt(s, end) == '='
}

// isPassword reports whether v is something that a person chose.
func isPassword(v value) bool {
	const minLength = 6
	switch {
	case len(v.text) < minLength || v.isReference():
		return false
	case v.quote != "" && blank.occursIn(v.text):
		return !v.described && alphanumeric.has(v.text[0]) && !caseless.Contains(v.text, v.keyword)
	case v.quote != "" || v.environment:
		return alphanumeric.occursIn(v.text)
	}
	return digits.occursIn(v.text) || symbols.occursIn(v.text[1:]) && letters.occursIn(v.text) || looksGenerated(v.text)
}

// isKey reports whether v is a key or token, generated or chosen.
func isKey(v value) bool {
	const minLength, minWords = 8, 12
	if len(v.text) < minLength || blank.occursIn(v.text) || v.isReference() {
		return false
	}
	// Lexers have tokens too, so plain words count only under a clearer name.
	chosen := v.environment || v.quote != "" && !strings.EqualFold(v.keyword, "token")
	return digits.occursIn(v.text) && letters.occursIn(v.text) || looksGenerated(v.text) ||
		chosen && len(v.text) >= minWords && lower.occursIn(v.text)
}

// isLongKey is isKey for places that mostly hold something else.
func isLongKey(v value) bool {
	const minLength = 16
	return len(v.text) >= minLength && looksGenerated(v.text) && isKey(v)
}

// isReference reports whether v stands for a secret, or is something else
// altogether: code, a path, a version or an advisory's id.
func (v value) isReference() bool {
	text := v.text
	switch {
	case isPlaceholder(text), isVersion(text), strings.Contains(text, "://"),
		matchesAny(text, strings.HasPrefix, "CVE-", "CWE-", "GHSA-", "./", "../", "~/", "arn:"):
		return true
	case looksGenerated(text) && !alphabet("([").occursIn(text):
		return false
	case text[0] == '/':
		return true
	case v.quote != "" || v.environment:
		// The name of a field or variable, as in PASSWORD = "db_password".
		name, found := caseless.CutSuffix(text, v.keyword)
		return found && v.keyword != "" && !digits.occursIn(name) && (name == "" || !lower.has(text[len(name)]) || !letters.has(name[len(name)-1]))
	}
	return v.keyword != "" && caseless.HasSuffix(text, v.keyword) && word.spells(text) || isExpression(text)
}

// isExpression reports whether s is a call, an index or a member of something.
func isExpression(s string) bool {
	s = strings.TrimLeft(s, "&*!@")
	end := word.skip(s, 0)
	if end == 0 || digits.has(s[0]) {
		return false
	}
	next := byteAt(s, end)
	return (next == '(' || next == '[') && !isScrambled(s) || strings.HasPrefix(s[end:], "::") ||
		next == '.' && (letters+"_").has(byteAt(s, end+1))
}

// isVersion reports whether s starts like a version, a range of them or a date.
func isVersion(s string) bool {
	s = strings.TrimLeft(s, "^~=v")
	end := digits.skip(s, 0)
	separated := byteAt(s, end) == '.' || end == len("2006") && byteAt(s, end) == '-' && byteAt(s, end+len("-01")) == '-'
	return 0 < end && end <= len("2006") && separated && digits.has(byteAt(s, end+1))
}

// isPlaceholder reports whether s is what a template or a manual writes in a
// secret's place.
func isPlaceholder(s string) bool {
	switch {
	case alphabet("xX*.#-_").spells(s), strings.Contains(s, markerStart), alphabet("<{[(").has(s[0]) && !isScrambled(s),
		matchesAny(s, strings.Contains, "${", "$(", "{{", "#{", "...", "…", "***"):
		return true
	case s[0] == '$' || s[0] == '%':
		name := strings.TrimSuffix(s[1:], "%")
		return isExpression(name) || base64URL.spells(name) && (!digits.occursIn(name) || !lower.occursIn(name))
	case looksGenerated(s):
		return false
	}
	return matchesAny(s, caseless.Contains, "your", "example", "placeholder", "redacted", "changeme", "xxxx") ||
		matchesAny(s, strings.EqualFold, "password", "passwd", "pass", "pwd", "secret", "token", "x-oauth-basic",
			"string", "hidden", "required", "optional", "undefined", "null", "none", "true", "false")
}

// looksGenerated reports whether s changes between letters and digits, or from
// small letters to capitals, more often than names do.
func looksGenerated(s string) bool {
	const minLength = 12
	if len(s) < minLength {
		return false
	}
	numbers := 0
	for i := 1; i < len(s); i++ {
		if isDigit(s[i]) && !isDigit(s[i-1]) {
			numbers++
		}
	}
	changes := numbers + caseChanges(s)
	return numbers >= 3 || changes >= 4 && changes*6 > len(s) || changes >= 2 && isScrambled(s)
}

// isScrambled reports whether s mixes capitals and small letters with no word
// among them, as generated text does and names do not.
func isScrambled(s string) bool {
	const wordLength = 5
	capitals, small, run := 0, 0, 0
	for i := range len(s) {
		switch {
		case lower.has(s[i]):
			small, run = small+1, run+1
		case upper.has(s[i]):
			capitals, run = capitals+1, 0
		default:
			run = 0
		}
		if run > wordLength {
			return false
		}
	}
	return small > 0 && capitals*4 >= capitals+small && !strings.Contains(s, "_")
}

func caseChanges(s string) int {
	changes := 0
	for i := 1; i < len(s); i++ {
		if 'a' <= s[i-1] && s[i-1] <= 'z' && 'A' <= s[i] && s[i] <= 'Z' {
			changes++
		}
	}
	return changes
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
