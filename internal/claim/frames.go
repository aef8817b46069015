package claim

import (
	"strconv"
	"strings"

	"docket/internal/cases"
)

// takeFrames notes the stack frames among some lines, and returns the others.
func (r *reading) takeFrames(lines []string) []string {
	rest := make([]string, 0, len(lines))
	for i, line := range lines {
		m, ok := parseFrame(line)
		if !ok && i > 0 {
			if m, ok = parseGoFrame(lines[i-1], line); ok && m.name != "" {
				rest[len(rest)-1] = ""
			}
		}
		if ok {
			// Optimising at link time inlines one file's code into another's functions.
			m.kind, m.firm = cases.FrameClaim, !strings.Contains(line, ".lto_priv")
			r.add(m)
			r.readVersions(m.path, false)
			line = ""
		}
		rest = append(rest, line)
	}
	return rest
}

func parseFrame(line string) (mention, bool) {
	if !strings.ContainsAny(line, `:"`) || !strings.ContainsAny(line, "0123456789") {
		return mention{}, false
	}
	for _, pattern := range expressions().frames {
		match := pattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		m := mention{path: match[pattern.SubexpIndex("path")], line: atoi(match[pattern.SubexpIndex("line")])}
		if i := pattern.SubexpIndex("name"); i >= 0 {
			m.name = frameFunction(match[i])
			m.path = withPackage(m.path, match[i])
		}
		return m, true
	}
	return mention{}, false
}

// parseGoFrame reads the two lines that Go prints for a frame.
func parseGoFrame(call, place string) (mention, bool) {
	match := expressions().goFrame.FindStringSubmatch(place)
	if match == nil {
		return mention{}, false
	}
	m := mention{path: match[1], line: atoi(match[2])}
	if open := strings.LastIndexByte(call, '('); open > 0 && strings.HasSuffix(call, ")") {
		m.name = frameFunction(strings.ReplaceAll(call[:open], "[...]", ""))
	}
	return m, true
}

// frameFunction returns the name that the source gives the function of a frame,
// or "" if a compiler made it up.
func frameFunction(symbol string) string {
	parts := strings.FieldsFunc(symbol, func(c rune) bool { return c == '.' || c == ':' })
	for len(parts) > 0 {
		name := parts[len(parts)-1]
		switch stem := strings.TrimRight(name, "0123456789"); {
		case stem == "" || among(stem, "isra part cold constprop lto_priv llvm"):
			parts = parts[:len(parts)-1]
		case among(stem, "func gowrap deferwrap init _init _start operator UnknownInlinedFun") || strings.ContainsAny(name, "$<>~()-/ \t") || strings.HasPrefix(name, "_Z"):
			return ""
		default:
			return name
		}
	}
	return ""
}

// withPackage puts the folders of a Java method's package before its file.
func withPackage(file, method string) string {
	parts := strings.Split(method, ".")
	if !strings.HasSuffix(file, ".java") || len(parts) < 3 {
		return file
	}
	return strings.Join(parts[:len(parts)-2], "/") + "/" + file
}

// atoi reads the digits that a pattern matched, and gives 0 for none.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
