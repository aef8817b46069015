package claim

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/symbols"
)

// pastesNames reports whether a macro may have made a name from a piece in a file.
func pastesNames(f *file, name string) bool {
	return hasMacros(f) && !ident.Among(name, mention.UnboundedCalls) && slices.ContainsFunc(f.allLines(), func(line []byte) bool {
		return pastesPiece(line, name) || makesName(line, name)
	})
}

// pastesPiece reports whether a line joins words with ##, and may so make a name:
// one of them is a piece of it, or none looks like more than a parameter.
func pastesPiece(line []byte, name string) bool {
	if !bytes.Contains(line, []byte("##")) {
		return false
	}
	return slices.ContainsFunc(pasting().FindAll(line, -1), func(joined []byte) bool {
		fixed := false
		for _, word := range ident.All(joined) {
			if len(word) > 1 && strings.Contains(name, string(word)) {
				return true
			}
			fixed = fixed || ident.Compound(word) || word[0] == '_' || word[len(word)-1] == '_'
		}
		return !fixed
	})
}

var pasting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+(?:\s*##\s*\w+)+`) })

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
