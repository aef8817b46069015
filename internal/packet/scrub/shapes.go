package scrub

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A rule replaces the first group of its pattern, which stays within a line.
type rule struct {
	marker Marker
	// literal is in every match, and spares most lines the pattern.
	literal string
	pattern *regexp.Regexp
}

var shapes = sync.OnceValue(func() []rule {
	var rules []rule
	add := func(marker Marker, pattern string, literals ...string) {
		compiled := regexp.MustCompile(pattern)
		for _, literal := range literals {
			rules = append(rules, rule{marker, literal, compiled})
		}
	}
	add(Secret, `(\[REDACTED:[\w-]+\])`, "[REDACTED:")
	add(Payload, `((?:\b(?:ba|z)?sh -i\s*>&\s*)?/dev/(?:tcp|udp)/[\w.-]+/\d+(?: 0>&1)?)`, "/dev/")
	add(Payload, `\b(n(?:c|cat|etcat)(?: [\w.-]+)* -[ec] (?:/\w+)*/?(?:ba|z)?sh\b(?: [\w.-]+ \d+)?)`, "-e /", "-c /")
	add(Payload, `\b((?:curl|wget) [^|\n]{1,200}\| ?(?:sudo )?(?:ba|z)?sh)\b`, "curl ", "wget ")
	add(Payload, `\b(rm -rf (?:--no-preserve-root )?(?:/\*?|~/?))(?:[\s;&'"#)]|$)`, "rm -rf ")
	add(Payload, `(\$\{jndi:[^}\s]+\})`, "${jndi:")
	add(PII, `(\w[\w.%+-]*@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})\b`, "@")
	add(PII, `[\s(:="'](\+\d{1,3}(?:[ .-]?\(?\d{2,4}\)?){2,3}[ .-]?\d{3,4})\b`, "+")
	add(PII, `^(\+\d{1,3}(?:[ .-]\(?\d{1,4}\)?){1,3}[ .-]\d{4})\b`, "+")
	add(PII, `(?:^|[^\w.-])(\d{3}-\d{3}-\d{4})(?:$|[^\w-])`, "-")
	add(PII, `(\(\d{3}\) \d{3}-\d{4})\b`, ") ")
	add(PII, `(?:^|[^\w.-])(?:/home/|/Users/|[A-Za-z]:[\\/]+Users[\\/]+)([\w.-]+)[\\/]`, "/home/", "Users")
	return rules
})

func replaceShapes(text string, counts Counts) string {
	rules := shapes()
	for i := range rules {
		text = rules[i].replace(text, counts)
	}
	return text
}

func (r *rule) replace(text string, counts Counts) string {
	e := edit{text: text, counts: counts}
	for from := 0; from < len(text); {
		i := strings.Index(text[from:], r.literal)
		if i < 0 {
			break
		}
		at := from + i
		if !r.worthTrying(text[at+len(r.literal):]) {
			from = at + 1
			continue
		}
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		for _, match := range r.pattern.FindAllStringSubmatchIndex(line, -1) {
			e.replace(start+match[2], start+match[3], r.marker)
		}
		from = start + len(line) + 1
	}
	return e.String()
}

// worthTrying looks past the literals that code is full of.
func (r *rule) worthTrying(after string) bool {
	switch r.literal {
	case "+", ") ":
		return len(after) > 0 && isDigit(after[0])
	case "-":
		return len(after) > 3 && isDigit(after[0]) && after[3] == '-'
	case "@":
		return len(after) > 0 && isWord(after[0])
	}
	return true
}

// replaceHosts looks at each word with a dot in it.
func replaceHosts(text string, code bool, counts Counts) string {
	e := edit{text: text, counts: counts}
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '.')
		if i < 0 {
			return e.String()
		}
		start, end := from+i, from+i
		for start > from && isHostByte(text[start-1]) {
			start--
		}
		for end < len(text) && (isHostByte(text[end]) || text[end] == '.') {
			end++
		}
		from = end
		word := strings.TrimRight(text[start:end], ".-")
		if word = strings.TrimLeft(word, "-"); word == "" {
			continue
		}
		start += strings.Index(text[start:end], word)
		if end = start + len(word); isPrivateAddress(word) || isInternalName(text[:start], word, text[end:], code) {
			e.replace(start, end, Host)
		}
	}
}

func isPrivateAddress(word string) bool {
	if word[0] != '1' || len(word) < len("10.0.0.1") {
		return false
	}
	address, err := netip.ParseAddr(word)
	return err == nil && address.IsPrivate()
}

func isInternalName(before, word, after string, code bool) bool {
	dot := strings.LastIndexByte(word, '.')
	// A name with a dot first is a file's, unless it is a wildcard's.
	if dot <= 0 || strings.HasPrefix(after, "(") || word[0] == '.' && !strings.HasSuffix(before, "*") {
		return false
	}
	// As in "git.corp.example.com".
	corporate := strings.Contains(word, ".corp.")
	if !corporate && !slices.ContainsFunc([]string{"internal", "local", "corp", "lan", "intranet", "localdomain"},
		func(suffix string) bool { return strings.EqualFold(word[dot+1:], suffix) }) {
		return false
	}
	if strings.HasSuffix(before, "//") || strings.HasSuffix(before, "@") {
		return true
	}
	if code {
		return corporate || strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "'") || strings.ContainsRune(word, '-')
	}
	return !strings.HasSuffix(before, "/")
}

// An edit replaces parts of a text from left to right.
type edit struct {
	text   string
	counts Counts
	out    []byte
	done   int
}

func (e *edit) replace(start, end int, marker Marker) {
	e.out = append(append(e.out, e.text[e.done:start]...), marker...)
	e.done = end
	e.counts[marker]++
}

func (e *edit) String() string {
	if e.out == nil {
		return e.text
	}
	return string(e.out) + e.text[e.done:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

func isHostByte(c byte) bool { return isWord(c) || c == '-' }
