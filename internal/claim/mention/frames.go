package mention

import (
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
)

// takeFrames notes the stack frames among some lines, and returns the others.
func (r *Reading) takeFrames(lines []string) []string {
	rest := make([]string, 0, len(lines))
	for i, line := range lines {
		m, ok := parseFrame(line)
		if !ok && i > 0 {
			if m, ok = parseGoFrame(lines[i-1], line); ok && m.Name != "" {
				rest[len(rest)-1] = ""
			}
		}
		if ok {
			// Optimising at link time inlines one file's code into another's functions.
			m.Kind, m.Firm = cases.FrameClaim, !strings.Contains(line, ".lto_priv")
			r.add(m)
			r.readVersions(m.Path, false)
			line = ""
		}
		rest = append(rest, line)
	}
	return rest
}

func parseFrame(line string) (Mention, bool) {
	if !strings.ContainsAny(line, `:"`) || !strings.ContainsAny(line, "0123456789") {
		return Mention{}, false
	}
	for _, pattern := range expressions().frames {
		match := pattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		m := Mention{Path: match[pattern.SubexpIndex("path")], Line: atoi(match[pattern.SubexpIndex("line")])}
		if i := pattern.SubexpIndex("name"); i >= 0 {
			m.Name = frameFunction(match[i])
			m.Path = withPackage(m.Path, match[i])
		}
		return m, true
	}
	return Mention{}, false
}

// parseGoFrame reads the two lines that Go prints for a frame.
func parseGoFrame(call, place string) (Mention, bool) {
	match := expressions().goFrame.FindStringSubmatch(place)
	if match == nil {
		return Mention{}, false
	}
	m := Mention{Path: match[1], Line: atoi(match[2])}
	if open := strings.LastIndexByte(call, '('); open > 0 && strings.HasSuffix(call, ")") {
		m.Name = frameFunction(strings.ReplaceAll(call[:open], "[...]", ""))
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
		case stem == "" || ident.Among(stem, "isra part cold constprop lto_priv llvm"):
			parts = parts[:len(parts)-1]
		case ident.Among(stem, "func gowrap deferwrap init _init _start operator UnknownInlinedFun") || strings.ContainsAny(name, "$<>~()-/ \t") || strings.HasPrefix(name, "_Z"):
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
