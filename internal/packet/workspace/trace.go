package workspace

import (
	"regexp"
	"strings"
	"sync"
)

// A marker is text that only a real execution leaves.
type marker struct {
	name string
	// literal is in every match, and spares most texts the pattern.
	literal string
	pattern *regexp.Regexp
}

var markers = sync.OnceValue(func() []marker {
	mark := func(name, literal, pattern string) marker {
		return marker{name, literal, regexp.MustCompile(pattern)}
	}
	return []marker{
		mark("AddressSanitizer report", "AddressSanitizer:", ``),
		mark("UndefinedBehaviorSanitizer report", "UndefinedBehaviorSanitizer:", ``),
		mark("MemorySanitizer report", "MemorySanitizer:", ``),
		mark("ThreadSanitizer report", "ThreadSanitizer:", ``),
		mark("LeakSanitizer report", "LeakSanitizer:", ``),
		mark("data race report", "WARNING: DATA RACE", ``),
		mark("runtime error", "runtime error:", ``),
		mark("SIGSEGV", "SIGSEGV", ``),
		mark("SIGABRT", "SIGABRT", ``),
		mark("core dump", "core dumped", ``),
		mark("Go stack trace", "goroutine ", `goroutine \d+ \[`),
		mark("Python stack trace", "Traceback (most recent call last)", ``),
		mark("Python stack trace", `File "`, `File "[^"\n]+", line \d+`),
		mark("Java stack trace", ".java:", `\bat [\w$.<>/]+\([\w$]+\.java:\d+\)`),
		mark("native stack trace", "#0 ", `#0 +0x[0-9a-f]+ in `),
	}
})

// findTrace names the first marker in any of the texts, or returns "".
func findTrace(texts []string) string {
	for _, m := range markers() {
		for _, text := range texts {
			if strings.Contains(text, m.literal) && m.pattern.MatchString(text) {
				return m.name
			}
		}
	}
	return ""
}
