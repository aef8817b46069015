package symbols

import (
	"bytes"
	"slices"
)

// A Function is a function or method with a body.
type Function struct {
	Name string // without its class or receiver
	// Start is the line of the name and End the last line of the body,
	// counted from 1.
	Start, End int
}

// maxHeader is how many tokens before a brace are searched for a name.
const maxHeader = 256

// Functions lists the named functions that src defines, in order of Start.
func Functions(lang Language, src []byte) []Function {
	if lang.HasBraces() {
		return bracedFunctions(lang, src)
	}
	return indentedFunctions(lang, src)
}

// Enclosing returns the innermost of functions that holds line.
func Enclosing(functions []Function, line int) (Function, bool) {
	for _, f := range slices.Backward(functions) {
		if f.Start <= line && line <= f.End {
			return f, true
		}
	}
	return Function{}, false
}

// A block is an open brace. Blocks form a stack that can be saved by pointer.
type block struct {
	outer    *block
	function int // the index of the function that it is the body of, or -1
	inside   bool
}

// A braceWalk finds functions by matching braces.
type braceWalk struct {
	lang      Language
	tokens    []Token
	functions []Function
	open      *block
	saved     []*block // what was open at each #if
	header    span     // the last tokens that no brace, semicolon or directive divides
}

type span struct{ from, to int }

func bracedFunctions(lang Language, src []byte) []Function {
	w := braceWalk{lang: lang, tokens: Tokens(lang, src), open: &block{function: -1}}
	for i := 0; i < len(w.tokens); i++ {
		switch t := &w.tokens[i]; {
		case lang == C && t.Is("#") && i+1 < len(w.tokens):
			w.followDirective(&w.tokens[i+1])
			i = directiveEnd(w.tokens, i)
		case t.Is("{"):
			i = w.enter(i)
			w.header = span{}
		case t.Is("}"):
			w.leave(t)
			w.header = span{}
		case t.Is(";") && (lang != Rust || i+2 >= len(w.tokens) || !w.tokens[i+2].Is("]")): // not [u8; 32]
			w.header = span{}
		case w.header.to == i:
			w.header.to++
		default:
			w.header = span{i, i + 1}
		}
	}
	return w.functions
}

// enter opens the block at the i-th token, and returns the index of its brace,
// which lies further on if the i-th is part of a function's signature.
func (w *braceWalk) enter(i int) int {
	w.open = &block{outer: w.open, function: -1, inside: w.open.inside}
	if w.header.to == i {
		w.header.to++
	}
	name := declared(w.lang, w.tokens[max(w.header.from, w.header.to-maxHeader):w.header.to])
	if name == nil || w.lang == C && w.open.inside {
		return i
	}
	w.open.function, w.open.inside = len(w.functions), true
	last := w.tokens[len(w.tokens)-1].Line
	w.functions = append(w.functions, Function{string(name.Text), int(name.Line), int(last)})
	return max(i, typeLiteralEnd(w.lang, w.tokens, i))
}

func (w *braceWalk) leave(brace *Token) {
	if w.open.function >= 0 {
		w.functions[w.open.function].End = int(brace.Line)
	}
	if w.open.outer != nil {
		w.open = w.open.outer
	}
}

// typeLiteralEnd tells a brace within a signature, as in Go's interface{} or a
// destructured parameter, from that of the body. It returns the index of the
// body's brace, or 0 if tokens[brace] is that one.
func typeLiteralEnd(lang Language, tokens []Token, brace int) int {
	if brace == 0 || lang != Go && lang != JavaScript {
		return 0
	}
	inSignature := func(i int) bool {
		switch string(tokens[i-1].Text) {
		case "interface", "struct", "(", ",", ":", "=", "<", "|":
			return true
		}
		return false
	}
	tokens = tokens[:min(len(tokens), brace+maxHeader)]
	if !inSignature(brace) {
		return 0
	}
	for i := brace; i < len(tokens); i++ {
		if tokens[i].Is("{") {
			if !inSignature(i) {
				return i
			}
			i = groupEnd(tokens, i) - 1
		}
	}
	return 0
}

// followDirective lets each branch of a conditional start from the same open
// blocks, since both may open the block that one brace closes.
func (w *braceWalk) followDirective(name *Token) {
	switch {
	case hasPrefix(name.Text, "if"):
		w.saved = append(w.saved, w.open)
	case len(w.saved) == 0:
	case hasPrefix(name.Text, "el"):
		w.open = w.saved[len(w.saved)-1]
	case name.Is("endif"):
		w.saved = w.saved[:len(w.saved)-1]
	}
}

// directiveEnd returns the index of the last token of the directive at i.
func directiveEnd(tokens []Token, i int) int {
	for i+1 < len(tokens) && (tokens[i+1].Line == tokens[i].Line || tokens[i].Is(`\`)) {
		i++
	}
	return i
}

func indentedFunctions(lang Language, src []byte) []Function {
	type opened struct{ function, indent int }
	var (
		functions []Function
		open      []opened
	)
	tokens := Tokens(lang, src)
	for len(tokens) > 0 {
		n := logicalLineLength(tokens)
		line, last := tokens[:n], &tokens[n-1]
		tokens = tokens[n:]
		indent := line[0].Offset - lineStart(src, line[0].Offset)
		// These Ruby words stand level with the def that they belong to.
		if lang == Ruby && (line[0].Is("end") || line[0].Is("rescue") || line[0].Is("ensure") || line[0].Is("else")) {
			indent++
		}
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		if name := declared(lang, line); name != nil {
			open = append(open, opened{len(functions), indent})
			functions = append(functions, Function{Name: string(name.Text), Start: int(name.Line)})
		}
		for _, o := range open {
			functions[o.function].End = int(last.Line) + bytes.Count(last.Text, []byte{'\n'})
		}
	}
	return functions
}

// logicalLineLength counts the tokens up to a line break outside brackets.
func logicalLineLength(tokens []Token) int {
	depth := 0
	for i := range len(tokens) - 1 {
		t := &tokens[i]
		depth += t.Nesting()
		endLine := t.Line + int32(bytes.Count(t.Text, []byte{'\n'}))
		if next := &tokens[i+1]; next.Line > endLine && (depth <= 0 && !t.Is(`\`) || next.Is("def")) {
			return i + 1
		}
	}
	return len(tokens)
}
