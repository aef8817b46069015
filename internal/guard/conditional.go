package guard

import "docket/internal/symbols"

// A branch is an if statement or a loop.
type branch struct {
	test span
	exit int  // the index of the exit that its block ends in, or -1
	body span // empty for a loop
	end  int  // the index past its header
}

// conditional reads the if or loop whose keyword is the i-th token, and returns
// the index at which to go on. It returns nil if that is no guard.
func (r *reader) conditional(i int) (*sighting, int) {
	b, ok := r.branch(i)
	if !ok || b.test.len() <= 0 || b.test.len() >= maxExpression-2 {
		return nil, b.end
	}
	s, shown := gates, span{i, b.end}
	if b.exit >= 0 {
		s, shown.from = refuses, min(i, b.exit)
		if r.is(i, "unless") {
			s = demands
		}
	}
	c := r.condition(s, b.test)
	rated := r.rateBranch(c.rating(), b)
	if r.is(i, "for") {
		rated.weight = 0
	}
	if rated.weight == 0 && !c.orders() {
		return nil, 0
	}
	seen := r.sightCondition(s, c, rated, shown)
	if b.exit > i {
		seen.exit = r.offsets(span{b.exit, max(b.exit+1, b.body.to)})
	}
	seen.mayExit = b.exit < 0 && r.mayExit(b.body)
	seen.polarity = r.polarityOf(s, b)
	return seen, b.test.to
}

func (r *reader) polarityOf(s sense, b branch) polarity {
	switch {
	case s == gates && !r.corrects(b), s == demands:
		return passes
	case s == gates, r.fails(b.body), r.is(b.test.from, "!"), r.is(b.test.from, "not"):
		return stops
	case r.is(b.exit, "return") && b.body.to-b.exit > 2:
		return unclear
	}
	return stops
}

// corrects reports whether a block without an exit objects all the same: it
// records an error, or it clamps the value that was tested.
func (r *reader) corrects(b branch) bool {
	for i := b.body.from + 1; i+1 < min(b.body.to, b.body.from+maxBlock/4); i++ {
		if !r.is(i, "=") {
			continue
		}
		value := span{i + 1, i + 2}
		if r.is(i-1, string(r.tokens[b.test.from].Text)) || !r.isZero(value) && r.fails(value) {
			return true
		}
	}
	return false
}

func (r *reader) mayExit(body span) bool {
	for i := body.from; i < body.to; i++ {
		if r.isExit(i) {
			return true
		}
	}
	return body.len() >= maxBlock
}

// succeeds reports whether the exit at index i reports success, which makes its
// condition the way in and not the way out.
func (r *reader) succeeds(i int) bool {
	return r.is(i, "return") && (r.is(i+1, "true") || r.is(i+1, "TRUE") || r.is(i+1, "True") ||
		r.is(i+1, "Ok") && r.is(i+3, "true"))
}

func (r *reader) branch(i int) (branch, bool) {
	if r.is(i-1, "#") || r.is(i-1, ".") {
		return branch{}, false
	}
	b := branch{exit: -1}
	switch r.lang {
	case symbols.Go, symbols.Rust:
		b.end = r.headerEnd(i + 1)
		b.test = span{i + 1, b.end}
		if !r.is(b.end, "{") {
			return b, false
		}
	case symbols.Python, symbols.Ruby:
		b.end = r.expressionEnd(i + 1)
		b.test = span{i + 1, b.end}
		if r.lang == symbols.Python && (!r.startsLine(i) || !r.is(b.end, ":")) {
			return branch{}, false
		}
	default:
		if !r.is(i+1, "(") {
			return b, false
		}
		b.end = r.groupEnd(i+1, maxExpression)
		b.test = span{i + 2, b.end - 1}
	}
	switch {
	case r.is(i, "for"):
		b.test = r.loopTest(b.test)
	case r.is(i, "while"):
	case r.lang.HasBraces():
		b.body, b.exit = r.bracedBody(b.end)
	case r.startsLine(i):
		b.body, b.exit = r.indentedBody(i, b.end)
	default:
		b.body, b.exit = r.modifiedStatement(i)
	}
	if r.succeeds(b.exit) {
		b.exit = -1
	}
	return b, true
}

// headerEnd returns the index of the brace that ends a header without parentheses.
func (r *reader) headerEnd(from int) int {
	i := from
	for i < from+maxExpression && r.has(i) {
		switch t := &r.tokens[i]; {
		case t.Is("{"), t.Is("=>"), t.Nesting() < 0:
			return i
		case t.Nesting() > 0:
			i = r.groupEnd(i, maxExpression)
		default:
			i++
		}
	}
	return i
}

// loopTest returns the middle of a header of three parts, or nothing.
func (r *reader) loopTest(header span) span {
	for i := header.from; i < header.to; i++ {
		if r.is(i, ";") {
			return span{i + 1, min(header.to, r.expressionEnd(i+1))}
		}
	}
	return span{}
}

func (r *reader) isExit(i int) bool {
	return r.tokens[i].Kind == symbols.Word && r.exits[string(r.tokens[i].Text)]
}

// bracedBody returns the block or single statement at from, up to its first
// exit that no inner block or condition holds, and the index of that exit.
func (r *reader) bracedBody(from int) (body span, exit int) {
	if !r.is(from, "{") {
		if r.has(from) && r.isExit(from) {
			return span{from, r.statementEnd(from)}, from
		}
		return span{from, r.statementEnd(from)}, -1
	}
	depth, i := 0, from
	for ; i < from+maxBlock && r.has(i); i++ {
		if depth += r.tokens[i].Nesting(); depth == 0 {
			break
		}
		if depth != 1 || !r.isExit(i) {
			continue
		}
		isInner := r.is(i-1, "else") && !r.is(i-2, "#") || r.is(i-1, ")") && (r.lang.NeedsSemicolons() || !r.startsLine(i))
		if !isInner {
			return span{from, r.statementEnd(i)}, i
		}
	}
	return span{from, i}, -1
}

// indentedBody is bracedBody for the block under the keyword at index keyword,
// whose header ends at from.
func (r *reader) indentedBody(keyword, from int) (body span, exit int) {
	if r.is(from, ":") || r.is(from, "then") {
		from++
	}
	outer, i := r.column(keyword), from
	for ; i < from+maxBlock && r.has(i); i++ {
		if i > from && !r.startsLine(i) {
			continue
		}
		if r.startsLine(i) && r.column(i) <= outer {
			break
		}
		if r.column(i) != r.column(from) {
			continue
		}
		// The exit may be a method, as in sys.exit(1).
		for _, exit := range [...]int{i, i + 2} {
			if (exit == i || r.is(i+1, ".")) && r.has(exit) && r.isExit(exit) {
				return span{from, r.statementEnd(i)}, i
			}
		}
	}
	return span{from, i}, -1
}

// modifiedStatement returns the statement before Ruby's trailing if or unless.
func (r *reader) modifiedStatement(keyword int) (body span, exit int) {
	i := keyword
	for i > keyword-maxBlock && i > 0 && !r.endsStatement(i) {
		i--
	}
	if r.isExit(i) {
		return span{i, keyword}, i
	}
	return span{i, keyword}, -1
}

// statementEnd returns the index past the statement at from, less its semicolon.
func (r *reader) statementEnd(from int) int {
	i := r.expressionEnd(from)
	for i < from+maxExpression && r.is(i, ",") && r.has(i+1) && !r.startsLine(i+1) {
		i = r.expressionEnd(i + 1)
	}
	return i
}
