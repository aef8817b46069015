package similar

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"docket/internal/cases"
)

// fillerWords say nothing of which flaw a text is about.
const fillerWords = `a about after all also an and any are as at be because been before being but by can could do does due for
	from had has have hello hi how i if in into is it its may me might my no not of on one only or other our over please should
	since so some such than thank thanks that the their them then there these they this those through to under up us use used
	uses using via was we were what when where which while who will with would you your
	affected affects allow allowed allowing allows attacker attackers description details earlier fixed impact issue issues
	patched prior report security steps summary version versions vulnerabilities vulnerability vulnerable`

// kindsOfFlaw gives on each line the usual name of a kind of flaw, and then other
// ways to speak of one. A text that has any of those counts as having the name.
const kindsOfFlaw = `xss: site scripting, malicious javascript, arbitrary javascript, inject javascript
scripting: xss
ssrf: side request, internal network, internal services
csrf: site request, xsrf
forgery: ssrf, csrf
traversal: zip slip, zipslip, outside directory, outside intended, arbitrary file, arbitrary files
denial: dos, redos, crash, crashes, panic, panics, exhaustion, exhaust, unbounded, oom, infinite loop, resource consumption, hang
dos: denial service
exhaustion: unbounded, oom, resource consumption, memory consumption, excessive memory, without limits
authorization: permission, permissions, access control, unauthorized, idor, authz, membership
authentication: unauthenticated, auth, authn, login, mfa, 2fa
escalation: escalate, elevate, elevation, elevated, gain privileges
execution: rce, execute arbitrary, command injection, code injection, arbitrary code, arbitrary commands
rce: code execution, command execution
disclosure: leak, leaks, leakage, leaked, exposure, exposes, expose, disclose, discloses, sensitive information
overflow: out bounds, oob, overrun, overread, past end
race: toctou, concurrent, concurrently
timing: constant time, side channel
sql: sqli
xxe: external entity, external entities
uaf: dangling, freed
validation: sanitize, sanitization, unsanitized, verify, verification, unvalidated`

// A vocabulary is what is known of words before any case is read.
type vocabulary struct {
	filler map[string]bool
	// implied holds the names of flaws under a word, or under two with a space between.
	implied map[string][]string
}

var known = sync.OnceValue(func() vocabulary {
	v := vocabulary{filler: map[string]bool{}, implied: map[string][]string{}}
	for word := range strings.FieldsSeq(fillerWords) {
		v.filler[word] = true
	}
	for line := range strings.SplitSeq(kindsOfFlaw, "\n") {
		name, ways, _ := strings.Cut(line, ": ")
		for way := range strings.SplitSeq(ways, ", ") {
			v.implied[way] = append(v.implied[way], name)
		}
	}
	return v
})

// tellingWords returns the words of a passage less filler and the parts of version numbers.
func tellingWords(passage string) []string {
	filler := known().filler
	return slices.DeleteFunc(cases.Words(passage), func(word string) bool {
		return len(word) < 2 || filler[word] || (len(word) == 2 && unicode.IsDigit(rune(word[1])) && unicode.IsDigit(rune(word[0])))
	})
}

// shortestStem keeps a stem from being the start of too many other words.
const shortestStem = 5

// stemOf cuts the ending of an English word, so that what is left starts all its forms.
func stemOf(word string) string {
	for _, ending := range [...]string{"ations", "ation", "ating", "ated", "ates", "ate", "ions", "ion", "ing", "ies", "ers", "er", "ed", "es", "ly", "s", "e", "y"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= shortestStem {
			return stem
		}
	}
	if len(word) == shortestStem && !strings.HasSuffix(word, "ss") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

func termOf(stem string) cases.Term {
	return cases.Term{Words: []string{stem}, Prefix: len(stem) >= shortestStem-1 && !strings.ContainsFunc(stem, unicode.IsDigit)}
}
