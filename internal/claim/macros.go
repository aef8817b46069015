package claim

import (
	"bytes"
	"slices"
	"strings"

	"docket/internal/claim/ident"
	"docket/internal/symbols"
)

// pastesNames reports whether a macro may have made a name from a piece in a file.
func pastesNames(f *file, name string) bool {
	return hasMacros(f) && slices.ContainsFunc(f.allLines(), func(line []byte) bool {
		return bytes.Contains(line, []byte("##")) || makesName(line, name)
	})
}

// madeAt reports whether a macro that may make a name is used at a line. A stack
// trace puts every function that a macro defines there.
func madeAt(f *file, line int, name string) bool {
	return hasMacros(f) && slices.ContainsFunc(f.span(line-closeLines, line), func(text []byte) bool { return makesName(text, name) })
}

func hasMacros(f *file) bool {
	language := symbols.LanguageOf(f.path)
	return language == symbols.C || language == symbols.Rust
}

// makesName reports whether a line starts with a macro, which outside any function
// defines something, and gives it a piece of a name.
func makesName(line []byte, name string) bool {
	macro, arguments, ok := bytes.Cut(line, []byte("("))
	if !ok || len(macro) == 0 || !ident.IsWordByte(macro[0]) || bytes.ContainsAny(macro, " \t") {
		return false
	}
	if !bytes.Equal(macro, bytes.ToUpper(macro)) && !bytes.HasSuffix(macro, []byte("!")) {
		return false
	}
	parts := strings.Split(name, "_")
	for _, piece := range ident.All(arguments) {
		if len(piece) > 2 && strings.Contains(name, string(piece)) || slices.Contains(parts, string(piece)) {
			return true
		}
	}
	return false
}
