package symbols

// declared returns the name of the function that a header declares, or nil.
// The header may be cut short anywhere after the name's parenthesis.
func declared(lang Language, header []Token) *Token {
	switch lang {
	case Rust:
		return wordAfter(header, "fn")
	case Python:
		return wordAfter(header, "def")
	case Ruby:
		return rubyName(header)
	case PHP:
		return wordAfter(header, "function")
	case Go:
		return goName(header)
	case Solidity:
		return solidityName(header)
	case JavaScript:
		return scriptName(header)
	case C, Java:
		return typedName(lang, header)
	default:
		return nil
	}
}

func wordAfter(header []Token, keyword string) *Token {
	for i := range len(header) - 1 {
		if !header[i].Is(keyword) {
			continue
		}
		name := &header[i+1]
		if (name.Is("&") || name.Is("*")) && i+2 < len(header) {
			name = &header[i+2]
		}
		if name.Kind == Word {
			return name
		}
	}
	return nil
}

func rubyName(header []Token) *Token {
	for i := range len(header) - 3 {
		if header[i].Is("def") && header[i+2].Is(".") {
			return &header[i+3]
		}
	}
	return wordAfter(header, "def")
}

func goName(header []Token) *Token {
	for i := len(header) - 2; i >= 0; i-- {
		if !header[i].Is("func") || i > 0 && header[i-1].Line == header[i].Line {
			continue
		}
		if i++; header[i].Is("(") {
			i = groupEnd(header, i)
		}
		if i+1 < len(header) && header[i].Kind == Word && (header[i+1].Is("(") || header[i+1].Is("[")) {
			return &header[i]
		}
		break
	}
	return nil
}

func solidityName(header []Token) *Token {
	if len(header) < 2 {
		return nil
	}
	switch string(header[0].Text) {
	case "constructor", "fallback", "receive":
		return &header[0]
	case "function", "modifier":
		return wordAfter(header, string(header[0].Text))
	}
	return nil
}

// scriptName knows function declarations, functions bound to a name, and methods.
func scriptName(header []Token) *Token {
	if name := wordAfter(header, "function"); name != nil {
		return name
	}
	var found *Token
	for i := 0; i+2 < len(header); i++ {
		t, next := &header[i], &header[i+1]
		switch {
		case t.Is("("):
			i = groupEnd(header, i) - 1
		case t.Kind != Word || isControl(t) || found != nil && found.Line == t.Line:
		case (next.Is("=") || next.Is(":")) && startsFunction(header[i+2:]):
			found = t
		case next.Is("(") && (i == 0 || !header[i-1].Is(".")) && opensBody(header, groupEnd(header, i+1)):
			found = t
		}
	}
	return found
}

// opensBody reports whether a method's body or result type follows its parameters.
func opensBody(header []Token, i int) bool {
	return i < len(header) && (header[i].Is("{") || header[i].Is(":") && header[len(header)-1].Is("{"))
}

func startsFunction(value []Token) bool {
	if value[0].Is("async") || value[0].Is("function") {
		return true
	}
	i := 1
	if value[0].Is("(") {
		i = groupEnd(value, 0)
	}
	return i < len(value) && (value[i].Is("=>") || i > 1 && value[i].Is(":"))
}

// typedName finds the name in the style of C and Java, where no keyword marks
// it: the last word before a parenthesis that follows a type.
func typedName(lang Language, header []Token) *Token {
	var found *Token
	for i := 0; i+1 < len(header); i++ {
		t := &header[i]
		switch {
		case t.Is("("):
			i = groupEnd(header, i) - 1
		case t.Is(":") && found != nil: // a constructor's initializers
			return found
		case t.Is("=") || isControl(t):
			return nil
		case t.Kind != Word || !header[i+1].Is("(") || hasPrefix(t.Text, "__") && found != nil || t.Is("noexcept"):
		case i == 0 && (lang == C || t.Text[0]-'A' < 26), i > 0 && endsType(&header[i-1]):
			found = t
		case found == nil && lang == C && header[0].Kind == Word && header[i-1].Is(")"): // after a macro
			found = t
		}
	}
	return found
}

func endsType(t *Token) bool {
	switch string(t.Text) {
	case "*", "&", ">", ">>", "]", "::", "~":
		return true
	}
	return t.Kind == Word
}

func isControl(t *Token) bool {
	switch string(t.Text) {
	case "if", "else", "for", "while", "do", "switch", "case", "try", "catch", "return", "throw", "new",
		"sizeof", "typedef", "assert", "await", "with", "function":
		return true
	}
	return false
}

// groupEnd returns the index past the bracket that closes tokens[open], or the
// number of tokens if none does.
func groupEnd(tokens []Token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		if depth += tokens[i].Nesting(); depth <= 0 {
			return i + 1
		}
	}
	return len(tokens)
}
