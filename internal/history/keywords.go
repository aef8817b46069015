package history

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const builtinKeywords = "cve-|security|vuln|fix|exploit|audit|signer|owner|authority|overflow|underflow|reinit|rounding|slippage|oracle"

// lookalikes hold a built-in keyword by accident.
const lookalikes = "prefix|suffix|infix|postfix|affix|fixture|surrounding|designer"

// ownAlarm is the alarm of a keyword that the user added.
const ownAlarm = 60

// keywords tell the commits that announce a fix from the quiet ones.
type keywords struct {
	builtin, lookalikes []string
	own                 string
	// The user's keywords are literals where they can be, which is much faster.
	literals []string
	pattern  *regexp.Regexp
}

func newKeywords(own string) (keywords, error) {
	k := keywords{builtin: strings.Split(builtinKeywords, "|"), lookalikes: strings.Split(lookalikes, "|"), own: own}
	if own == "" {
		return k, nil
	}
	pattern, err := regexp.Compile("(?im)" + own)
	switch {
	case err != nil:
		return k, fmt.Errorf("--keywords: want an alternation such as drain|bypass: %w", err)
	case pattern.MatchString(""):
		return k, fmt.Errorf("--keywords: %q matches every message: remove the empty alternative", own)
	case strings.ContainsAny(own, `\.+*?()[]{}^$`):
		k.pattern = pattern
	default:
		k.literals = strings.Split(strings.ToLower(own), "|")
	}
	return k, nil
}

func (k keywords) String() string { return strings.TrimSuffix(builtinKeywords+"|"+k.own, "|") }

// read reports whether a message matches a keyword, in any letter case and as
// any part of a word, and how much it speaks of a vulnerability, from 0 to 100.
func (k keywords) read(message string) (matches bool, alarm int) {
	lower := strings.ToLower(message)
	alarm = alarmOf(lower)
	holds := func(word string) bool { return strings.Contains(lower, word) }
	if slices.ContainsFunc(k.literals, holds) || k.pattern != nil && k.pattern.MatchString(message) {
		return true, max(alarm, ownAlarm)
	}
	if !slices.ContainsFunc(k.builtin, holds) {
		return false, alarm
	}
	for _, word := range k.lookalikes {
		lower = strings.ReplaceAll(lower, word, " ")
	}
	return slices.ContainsFunc(k.builtin, holds), alarm
}

// A sign is a word, or the start of one, and how much it adds to a message's alarm.
type sign struct {
	stem  string
	alarm int
}

// signs holds the signs by their first two bytes. A space stands for any
// punctuation, so one at the end asks for a whole word.
var signs = sync.OnceValue(func() map[[2]byte][]sign {
	table := map[[2]byte][]sign{}
	for alarm, stems := range map[int]string{
		90: "cve 19|cve 20|ghsa |rustsec |pysec ",
		60: "vuln|exploit|use after free|uaf |out of bounds|oob |buffer overflow|buffer overrun|heap overflow|heap buffer|overread|over read|" +
			"double free|xss |csrf |ssrf |rce |sql injection|header injection|command injection|path traversal|directory traversal|smuggl|" +
			"denial of service|redos |reentranc|security issue|security fix|security problem|security flaw|security bug|security advisory|" +
			"privilege escalation|timing attack|attacker|malicious|hackerone|immunefi",
		35: "overflow|underflow|bypass|inject|spoof|disclos|unauthori|unauthent|crafted|attack|drain|slippage|signer|reinit|audit |" +
			"infinite loop|off by one|oss fuzz|sanitiz|sanitis|insecure|untrusted",
		15: "security|owner|authority|rounding|permission|credential|password|crash|segfault|panic|leak|race |malformed|invalid|validat|" +
			"bounds|unchecked|missing check|uninitiali|corrupt|escap|fuzz|dos ",
		-30: "typo|spelling|comment|javadoc|docs |doc |documentation|warning|whitespace|indent|format |formatting|lint|clippy|checkstyle|" +
			"style |refactor|cleanup|clean up|tidy|rename|simplif|unused|deprecat|test |tests |build |compil|bump|dead code|unnecessary|redundant",
	} {
		for stem := range strings.SplitSeq(stems, "|") {
			key := [2]byte{stem[0], stem[1]}
			table[key] = append(table[key], sign{stem, alarm})
		}
	}
	return table
})

// alarmOf takes the strongest sign whole and the others in part. A sign counts
// for more in the subject, and one of housekeeping counts only there.
func alarmOf(lower string) int {
	subject, _, _ := strings.Cut(lower, "\n")
	text := []byte(lower + "  ")
	for i, b := range text {
		if (b < 'a' || b > 'z') && (b < '0' || b > '9') {
			text[i] = ' '
		}
	}
	var strongest, sum, housekeeping int
	var seen []string
	table := signs()
	for i := range len(lower) {
		if text[i] == ' ' || i > 0 && text[i-1] != ' ' {
			continue
		}
		for _, s := range table[[2]byte{text[i], text[i+1]}] {
			if end := i + len(s.stem); end > len(text) || string(text[i:end]) != s.stem || slices.Contains(seen, s.stem) {
				continue
			}
			seen = append(seen, s.stem)
			alarm := s.alarm
			if i > len(subject) {
				alarm = max(0, alarm*3/4)
			}
			strongest, sum, housekeeping = max(strongest, alarm), sum+max(0, alarm), min(housekeeping, alarm)
		}
	}
	return min(100, strongest+min(20, (sum-strongest)/3)) + housekeeping
}
