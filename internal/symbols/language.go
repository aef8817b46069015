// Package symbols reads source code just deeply enough to point at things in
// it: the language and role of a file, its tokens, and its functions.
//
// Nothing here parses a grammar, so every function accepts any bytes, and code
// that does not compile gets a best guess.
package symbols

import (
	"fmt"
	"path"
	"strings"
)

// A Language is a family of languages that are read alike.
type Language uint8

// The languages. C includes C++, and JavaScript includes TypeScript.
const (
	Unknown Language = iota
	Rust
	Go
	C
	Python
	JavaScript
	Java
	PHP
	Ruby
	Solidity
)

// syntax is what sets a language apart for the lexer.
type syntax struct {
	name       string
	extensions string

	slashComments bool // both // and /* */
	hashComments  bool
	tripleQuotes  bool
	backticks     bool // a backtick opens a string of several lines
	longQuotes    bool // an ordinary string may hold a line break
	regexps       bool
	semicolons    bool // a line break does not end a statement

	// longOpeners are the texts that may open a string of several lines.
	longOpeners [2]string
}

var syntaxes = [...]syntax{
	Unknown: {name: "unknown"},
	Rust: {
		name: "rust", extensions: ".rs",
		slashComments: true, longQuotes: true, semicolons: true, longOpeners: [2]string{`"`},
	},
	Go: {
		name: "go", extensions: ".go",
		slashComments: true, backticks: true, longOpeners: [2]string{"`"},
	},
	C: {
		name: "c", extensions: ".c .h .cc .cpp .cxx .hh .hpp .hxx",
		slashComments: true, semicolons: true,
	},
	Python: {
		name: "python", extensions: ".py",
		hashComments: true, tripleQuotes: true, longOpeners: [2]string{`"""`, `'''`},
	},
	JavaScript: {
		name: "javascript", extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
		slashComments: true, backticks: true, regexps: true, longOpeners: [2]string{"`"},
	},
	Java: {
		name: "java", extensions: ".java",
		slashComments: true, tripleQuotes: true, semicolons: true, longOpeners: [2]string{`"""`},
	},
	PHP: {
		name: "php", extensions: ".php",
		slashComments: true, hashComments: true, longQuotes: true, semicolons: true, longOpeners: [2]string{"<<<", `"`},
	},
	Ruby: {
		name: "ruby", extensions: ".rb",
		hashComments: true, regexps: true, longOpeners: [2]string{"<<", "=begin"},
	},
	Solidity: {
		name: "solidity", extensions: ".sol",
		slashComments: true, semicolons: true,
	},
}

// Languages lists every language but Unknown.
func Languages() []Language {
	return []Language{Rust, Go, C, Python, JavaScript, Java, PHP, Ruby, Solidity}
}

// LanguageOf tells a file's language from its extension, in any letter case.
func LanguageOf(file string) Language {
	ext := strings.ToLower(path.Ext(file))
	for lang := range syntaxes {
		for known := range strings.FieldsSeq(syntaxes[lang].extensions) {
			if ext == known {
				return Language(lang)
			}
		}
	}
	return Unknown
}

// Extensions lists the endings of the language's files, each with its dot.
func (l Language) Extensions() []string { return strings.Fields(syntaxes[l].extensions) }

// NeedsSemicolons reports whether a statement goes on past a line break.
func (l Language) NeedsSemicolons() bool { return syntaxes[l].semicolons }

// HasBraces reports whether braces mark the language's blocks.
func (l Language) HasBraces() bool { return syntaxes[l].slashComments }

func (l Language) String() string { return syntaxes[l].name }

// MarshalText returns the language's name.
func (l Language) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText accepts a language's name in any letter case.
func (l *Language) UnmarshalText(text []byte) error {
	name := strings.ToLower(string(text))
	switch name {
	case "c++", "cpp":
		name = C.String()
	case "typescript":
		name = JavaScript.String()
	}
	for lang := range syntaxes {
		if syntaxes[lang].name == name {
			*l = Language(lang)
			return nil
		}
	}
	return fmt.Errorf("no language is called %q; use one of %v", text, Languages())
}
