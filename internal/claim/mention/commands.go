package mention

import (
	"path"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
)

// beforeProgram are the prompts and words that come before a program's name.
const beforeProgram = "$ % > sudo time env run execute then use try"

// readCommands notes the options on command lines, and reports whether there
// were any long ones.
func (r *Reading) readCommands(lines []string, firm bool) (found bool) {
	program := ""
	for _, line := range lines {
		if marker := expressions().listItem.FindString(line); program == "" {
			line = line[len(marker):]
		}
		for word := range strings.FieldsSeq(unquoted(line)) {
			option, _, _ := strings.Cut(word, "=")
			switch {
			case word == "#" || word == ";":
				program = ""
			case program == "" && !ident.Among(strings.ToLower(strings.TrimSuffix(word, ":")), beforeProgram) && option == word:
				program = strings.TrimSuffix(path.Base(word), ".exe")
			case program != "" && (isOption(option) || IsShortOption(option)):
				found = found || isOption(option)
				r.add(Mention{Kind: cases.OptionClaim, Name: option, Owner: program, Firm: firm})
			}
		}
		if !strings.HasSuffix(line, `\`) {
			program = ""
		}
	}
	return found
}

// unquoted drops the quoted arguments of a command line, and puts a lone
// semicolon wherever another command may start.
func unquoted(line string) string {
	var (
		out   strings.Builder
		quote byte
	)
	for i := range len(line) {
		switch c := line[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '|' || c == ';' || c == '`' || c == '(' || c == '&' && strings.HasPrefix(line[i+1:], " "):
			out.WriteString(" ; ")
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

func isOption(word string) bool {
	name, ok := strings.CutPrefix(word, "--")
	return ok && len(name) > 1 && ident.IsLower(name[0]) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
}

// IsShortOption reports whether a word is a hyphen and one letter.
func IsShortOption(word string) bool {
	return len(word) == 2 && word[0] == '-' && ident.IsLower(word[1]|0x20)
}
