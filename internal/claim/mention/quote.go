package mention

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"docket/internal/claim/ident"
	"docket/internal/symbols"
	"docket/internal/textfile"
)

const (
	// MaxQuoteLines is the most lines of a quote that are compared.
	MaxQuoteLines = 60
	maxQuoteSize  = 16 << 10
	// minTelling is the length below which a line could stand anywhere.
	minTelling = 10
)

// tellingLines returns the lines of a quote that could identify it. Of a patch
// it takes the old side.
func tellingLines(lines []string, patch bool) []string {
	var telling []string
	for _, line := range lines {
		if patch {
			if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "-") || strings.HasPrefix(line, "---") {
				continue
			}
			line = line[1:]
		}
		line = expressions().numbering.ReplaceAllString(line, "")
		if line = TellingPart(line); line != "" && len(telling) < MaxQuoteLines && !slices.Contains(telling, line) {
			telling = append(telling, line)
		}
	}
	return telling
}

// TellingPart squeezes a line and drops its comment, which reporters add freely.
// It returns "" if too little is left.
func TellingPart(line string) string {
	line = " " + strings.TrimSpace(line)
	for _, marker := range []string{" //", ";//", "/*", " # ", "<--", " <- ", "←"} {
		line, _, _ = strings.Cut(line, marker)
	}
	if strings.HasPrefix(line, " * ") || strings.Contains(line, "...") || strings.Contains(line, "…") {
		return ""
	}
	if line = string(AppendSqueezed(nil, []byte(line))); len(line) < minTelling || len(line) > 4*ident.MaxLength {
		return ""
	}
	return line
}

// AppendSqueezed appends a line without what layout changes: white space, and braces.
// Characters that look alike get one spelling, as they do in [Extract].
func AppendSqueezed(out, line []byte) []byte {
	if slices.ContainsFunc(line, func(c byte) bool { return c >= utf8.RuneSelf }) {
		line = []byte(lookAlikes().Replace(textfile.Canonical(string(line))))
	}
	for _, c := range line {
		if c > ' ' && c != '{' && c != '}' {
			out = append(out, c)
		}
	}
	return out
}

var lookAlikes = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("\u200b", "", "’", "'") })

// Defines returns the functions that quoted code defines.
func (m Mention) Defines(language symbols.Language) []symbols.Function {
	lines := strings.Split(m.Code, "\n")
	for i, line := range lines {
		lines[i] = expressions().numbering.ReplaceAllString(line, "")
	}
	return symbols.Functions(language, []byte(strings.Join(lines, "\n")))
}

// keywords are in any code, and so say nothing of where a quote is from.
const keywords = "if else for while return goto break continue switch case default int char void long short unsigned static const struct bool size_t sizeof NULL null nil true false TRUE FALSE func def self this new var let err error None public private final string String"

// QuotedNames returns the first few identifiers of a quote, without its comments.
func (m Mention) QuotedNames() []string {
	const most = 40
	var names []string
	for _, token := range symbols.Tokens(cmp.Or(symbols.LanguageOf(m.Path), symbols.C), []byte(m.Code)) {
		name := string(token.Text)
		if token.Kind == symbols.Word && len(name) > 2 && len(names) < most && !ident.Among(name, keywords) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
