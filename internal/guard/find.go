package guard

import "docket/internal/symbols"

// The most tokens read of one expression, and of the block after a condition.
const (
	maxExpression = 200
	maxBlock      = 80
)

// A span is a range of tokens or bytes.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// appendGuards appends the guards that start in the region.
func (r *reader) appendGuards(sightings []*sighting) []*sighting {
	for i := 0; i < r.region; i++ {
		t := &r.tokens[i]
		if t.Kind != symbols.Word {
			continue
		}
		var seen *sighting
		var next int
		switch string(t.Text) {
		case "if", "elif", "elsif", "elseif", "unless", "while", "for":
			seen, next = r.conditional(i)
		default:
			seen, next = r.named(i)
		}
		if i = max(i, next-1); seen == nil {
			continue
		}
		if seen.shown.from >= r.tests {
			seen.Weight, seen.inTest = min(seen.Weight, MinWeight), true
		}
		sightings = append(sightings, seen)
	}
	return sightings
}

// sight records the guard whose normal form is in r.key and whose text is shown.
func (r *reader) sight(s sense, rated rating, shown span) *sighting {
	return &sighting{
		Guard: Guard{Key: string(r.key), Class: rated.class, Weight: rated.weight},
		sense: s, shown: r.offsets(shown),
	}
}

// offsets turns a range of tokens, which is not empty, into one of bytes.
func (r *reader) offsets(s span) span {
	return span{r.tokens[s.from].Offset, r.tokens[s.to-1].End()}
}

// named reads the guard that a rule names at the i-th token, if there is one,
// and returns the index at which to go on.
func (r *reader) named(i int) (*sighting, int) {
	ru, end := r.ruleAt(i)
	if ru == nil || r.isDeclaration(i, end) {
		return nil, 0
	}
	if ru.Asserts != "" {
		return r.assertion(ru, i, end)
	}
	whole := span{r.receiverStart(i), r.operandEnd(end)}
	r.key = r.appendTokens(r.key[:0], whole)
	return r.sight(present, r.rateCall(ru, i), whole), end
}

// ruleAt returns the rule whose match or calls fits at the i-th token, a word,
// and the index past what it matched.
func (r *reader) ruleAt(i int) (*rule, int) {
	text := r.tokens[i].Text
	if !r.is(i+1, "(") && !r.mayStartPattern(text) {
		return nil, 0
	}
	m := r.lookUp(text)
	for _, p := range m.patterns {
		if r.follows(i+1, p.rest) && (!p.rule.Argument || r.is(i-1, "(") || r.is(i-1, ",")) {
			return p.rule, i + 1 + len(p.rest)
		}
	}
	if m.call != nil && r.is(i+1, "(") {
		return m.call, i + 1
	}
	return nil, 0
}

func (r *reader) follows(i int, tokens []symbols.Token) bool {
	for j := range tokens {
		if !r.is(i+j, string(tokens[j].Text)) {
			return false
		}
	}
	return true
}

// isDeclaration tells where a name is defined or imported from where it is used.
func (r *reader) isDeclaration(i, end int) bool {
	if i == 0 {
		return false
	}
	before := &r.tokens[i-1]
	switch string(before.Text) {
	case "def", "fn", "func", "function", "modifier", "define", "import", "class", "struct", "error", "event":
		return true
	case "return", "await", "else", "do", "not", "yield", "and", "or":
		return false
	}
	if !r.is(i+1, "(") || end > i+2 || r.lang == symbols.Solidity {
		return false
	}
	after := r.groupEnd(i+1, maxExpression)
	switch r.lang {
	case symbols.C, symbols.Java:
		afterType := before.Kind == symbols.Word || before.Is("*") && r.has(i-2) && r.tokens[i-2].Kind == symbols.Word
		return afterType || (before.Is(">") || before.Is("]") || before.Is("::")) && (r.is(after, "{") || r.is(after, "throws"))
	case symbols.Go:
		return before.Is(")") && !r.startsLine(i)
	case symbols.JavaScript:
		return r.is(after, "{")
	default:
		return false
	}
}

// receiverStart returns where the chain of names that leads to the i-th token starts.
func (r *reader) receiverStart(i int) int {
	for limit := i - maxExpression; i >= 2 && i > limit && r.tokens[i-2].Kind == symbols.Word; i -= 2 {
		switch string(r.tokens[i-1].Text) {
		case ".", "->", "::":
		case ":":
			if r.lang != symbols.Rust {
				return i
			}
		default:
			return i
		}
	}
	return i
}

// operandEnd returns the end of a guard whose pattern ends before token i: that
// of its arguments, or of the expression that its operator asks for.
func (r *reader) operandEnd(i int) int {
	switch last := &r.tokens[i-1]; {
	case last.Nesting() > 0:
		return r.argumentsEnd(i - 1)
	case r.is(i, "("):
		return r.argumentsEnd(i)
	case last.Kind == symbols.Operator && last.Nesting() == 0:
		return r.expressionEnd(i)
	}
	return i
}

// argumentsEnd is groupEnd for a call. It stops at a callback's body, which is
// no part of the guard.
func (r *reader) argumentsEnd(open int) int {
	end := r.groupEnd(open, maxExpression)
	for i := open + 1; i < end; i++ {
		if r.is(i, "{") && (r.is(i-1, ")") || r.is(i-1, "=>")) {
			return i
		}
	}
	return end
}

// groupEnd returns the index past the bracket that closes the one at open, but
// reads no more than limit tokens.
func (r *reader) groupEnd(open, limit int) int {
	i := open
	for depth := 0; i < open+limit && r.has(i); {
		depth += r.tokens[i].Nesting()
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// expressionEnd returns the index past the expression that starts at from.
func (r *reader) expressionEnd(from int) int {
	i := from
	for depth := 0; i < from+maxExpression && r.has(i); i++ {
		t := &r.tokens[i]
		if depth == 0 {
			switch string(t.Text) {
			case ",", ";", "{", "@", "then":
				return i
			}
			if t.Is(":") && r.lang == symbols.Python || i > from && r.endsStatement(i) {
				return i
			}
		}
		if depth += t.Nesting(); depth < 0 {
			break
		}
	}
	return i
}

// endsStatement reports whether a line break ends a statement before token i.
func (r *reader) endsStatement(i int) bool {
	if r.lang.NeedsSemicolons() || !r.startsLine(i) {
		return false
	}
	above := &r.tokens[i-1]
	return !above.Is("and") && !above.Is("or") && !continues(r.lang, above.Text, r.tokens[i].Text)
}

// assertion reads a guard such as require(a < b, "why"), whose name is the
// tokens from i to end.
func (r *reader) assertion(ru *rule, i, end int) (*sighting, int) {
	first := span{end, r.expressionEnd(end)}
	last := first.to
	if r.is(end, "(") && r.groupEnd(end, maxExpression) == first.to {
		first = span{end + 1, r.expressionEnd(end + 1)}
	} else if r.is(last, "@") || r.is(last, ",") && !ru.Argument {
		last = r.expressionEnd(last + 1)
	}
	if first.len() == 0 {
		return nil, 0
	}
	var c condition
	if ru.Asserts != wholeCondition && r.is(first.to, ",") {
		second := span{first.to + 1, r.expressionEnd(first.to + 1)}
		c = r.comparison(demands, first, ru.Asserts, second)
		first.to = second.to
	} else {
		c = r.condition(demands, first)
	}
	rated := ru.rating()
	if rated.class == "" {
		rated = r.withError(c.rating(), span{first.to, max(first.to, last)})
		rated.weight = max(rated.weight, ru.Weight)
		if rated.class == Other || rated.class == Routine {
			rated.class = Assertion
		}
	}
	return r.sightCondition(demands, c, rated, span{i, last}), last
}
