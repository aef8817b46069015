package redact

import (
	"strings"

	"docket/internal/caseless"
)

// urlPassword finds the password in scheme://user:password@host.
func urlPassword(s string, literal span) span {
	const (
		userChars     = alphanumeric + "-._~%+$@{}"
		passwordChars = userChars + "!#&()*,:;=?^|[]"
	)
	colon := userChars.skip(s, literal.end)
	if byteAt(s, colon) != ':' {
		return span{}
	}
	start := colon + 1
	// What reads as host:port is no login, and before an "@" it is the
	// evidence of a request forgery.
	if user, afterPort := s[literal.end:colon], digits.skip(s, start); afterPort > start {
		next := byteAt(s, afterPort)
		if next == '/' || (strings.Contains(user, ".") || user == "localhost") && !alphanumeric.has(next) {
			return span{}
		}
	}
	// People leave "/" and "@" in passwords unescaped.
	for end := start; ; end++ {
		part := end
		end = passwordChars.skip(s, part)
		if at := strings.LastIndexByte(s[part:end], '@'); at >= 0 {
			return loginPassword(s, span{start, part + at})
		}
		if byteAt(s, end) != '/' || byteAt(s, end+1) == '/' {
			return span{}
		}
	}
}

// userFlag finds the password in curl's -u user:password.
func userFlag(s string, literal span) span {
	login := readValue(s, literal.end)
	user, password, found := strings.Cut(login.text, ":")
	// Containers take -u uid:gid and -u name:name.
	if !found || user == password || digits.spells(password) || strings.HasPrefix(password, "/") ||
		!(base64URL + ".@").spells(user) {
		return span{}
	}
	whole := login.span(s)
	return loginPassword(s, span{whole.start + len(user) + 1, whole.end})
}

// loginPassword returns a span that can only be a password, unless it holds a
// placeholder.
func loginPassword(s string, password span) span {
	if isPlaceholder(head(s[password.start:password.end], judgedLength)) {
		return span{}
	}
	return password
}

// authorization finds the credentials of an Authorization header, as it is sent
// or as code sets it. The scheme stays.
func authorization(s string, literal span) span {
	i := blank.skip(s, skipClosingQuote(s, literal.end))
	if !alphabet(":=,").has(byteAt(s, i)) {
		return span{}
	}
	i = (blank + quotes + `\>`).skip(s, i+1)
	afterScheme := (letters + "-").skip(s, i)
	if !blank.has(byteAt(s, afterScheme)) {
		return credentials(s, i, isLongKey)
	}
	if !matchesAny(s[i:afterScheme], strings.EqualFold,
		"basic", "bearer", "token", "bot", "apikey", "api-key", "key", "ssws", "negotiate", "ntlm", "oauth", "dpop", "splunk") {
		return span{}
	}
	return credentials(s, blank.skip(s, afterScheme), func(v value) bool { return isKey(v) || isBasicLogin(v.text) })
}

// isBasicLogin reports whether s could be user:password in base64, which is
// short and often has no digit.
func isBasicLogin(s string) bool {
	return len(s) >= 8 && len(s)%4 == 0 && base64.spells(s) && (strings.HasSuffix(s, "=") || caseChanges(s) >= 2)
}

// bearer finds a bearer token away from its header.
func bearer(s string, literal span) span {
	if !blank.has(byteAt(s, literal.end)) {
		return span{}
	}
	return credentials(s, blank.skip(s, literal.end), isLongKey)
}

func credentials(s string, start int, isSecret func(value) bool) span {
	const chars = base64 + "-._~:%|"
	text := head(s[start:], judgedLength)
	end := chars.skip(text, 0)
	if byteAt(text, end) == '(' || !isSecret(value{text: text[:end]}) {
		return span{}
	}
	return span{start, alphabet(".:|").skipBack(s, chars.skip(s, start))}
}

// assigned finds the value given to a name that has the literal in it: in code,
// JSON, YAML, XML, an environment, a query string or a command's flag.
func assigned(isSecret func(value) bool) finder {
	return func(s string, literal span) span {
		nameEnd, ok := endOfName(s, literal.end)
		if !ok {
			return span{}
		}
		start, ok := afterOperator(s, literal.start, nameEnd)
		if !ok {
			return span{}
		}
		v := readValue(s, start)
		v.keyword = s[literal.start:literal.end]
		v.environment = s[start-1] == '=' && !lower.occursIn(v.keyword)
		v.described = strings.Contains(s[nameEnd:start], ":")
		if !isSecret(v) {
			return span{}
		}
		return v.span(s)
	}
}

// maxName bounds the part of a name on either side of its keyword.
const maxName = 32

// endOfName reads the rest of a name after its keyword. It reports false if
// that makes another word ("tokenizer") or a fact about a secret ("token_url").
func endOfName(s string, i int) (end int, ok bool) {
	if next := byteAt(s, i); lower.has(next) || upper.has(next) && upper.has(s[i-1]) {
		return 0, false
	}
	rest := head(s[i:], maxName)
	rest = rest[:base64URL.skip(rest, 0)]
	return i + len(rest), rest == "" || !matchesAny(rest, caseless.HasSuffix,
		"id", "ids", "name", "file", "path", "dir", "url", "uri", "endpoint", "type", "kind", "field", "header",
		"length", "len", "size", "count", "limit", "ttl", "timeout", "expiry", "at", "time", "date", "version",
		"algorithm", "alg", "method", "mode", "format", "encoding", "policy", "pattern", "regex", "prefix", "ref",
		"arn", "label", "text", "message", "error", "prompt", "hint", "env", "var", "address", "commit", "sha", "fingerprint")
}

// afterOperator returns where the value starts, if the name is given one.
func afterOperator(s string, keyword, nameEnd int) (start int, ok bool) {
	i := blank.skip(s, skipClosingQuote(s, nameEnd))
	switch rest := s[i:]; {
	case strings.HasPrefix(rest, "::"):
		return 0, false
	case caseless.HasPrefix(rest, "%3D"):
		return i + len("%3D"), true
	case alphabet(":=").has(byteAt(s, i)):
		return blank.skip(s, i+1+alphabet("=>").skip(head(rest[1:], 2), 0)), true
	}
	before := s[max(0, keyword-maxName):keyword]
	nameStart := base64URL.skipBack(before, len(before))
	if byteAt(s, nameEnd) == '>' && byteAt(before, nameStart-1) == '<' {
		return nameEnd + 1, true
	}
	isFlag := strings.HasPrefix(before[nameStart:], "--")
	return i, isFlag && i > nameEnd && byteAt(s, i) != '-'
}

// skipClosingQuote passes what ends a quoted name: ", \" or "].
func skipClosingQuote(s string, i int) int {
	quote := alphabet(`\`).skip(s, i)
	switch {
	case !quotes.has(byteAt(s, quote)):
		return i
	case byteAt(s, quote+1) == ']':
		return quote + 2
	}
	return quote + 1
}

// ofSecretKind narrows "key" to the keys that are secrets: most are a map's, a
// cache's or public.
func ofSecretKind(find finder) finder {
	return func(s string, literal span) span {
		before := s[:literal.start]
		if n := len(before); alphabet("_-. ").has(byteAt(before, n-1)) {
			before = before[:n-1]
		}
		if !matchesAny(before, caseless.HasSuffix, "api", "access", "private", "signing", "encryption", "account", "master",
			"license", "client", "app", "application", "shared", "subscription", "admin", "service", "deploy", "hmac",
			"consumer", "role", "?") {
			return span{}
		}
		return find(s, literal)
	}
}
