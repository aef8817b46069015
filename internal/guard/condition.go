package guard

import (
	"slices"

	"docket/internal/symbols"
)

// A condition is a test taken apart. Its normal form is in the reader's key,
// and both are valid until the reader takes another apart.
type condition []term

// maxTerms is how many clauses are told apart; the last holds all the rest.
const maxTerms = 12

// A term is a clause whose sides are still ranges of the reader's key.
type term struct {
	joiner, op  string
	left, right span
	rating
}

// rating returns that of the heaviest clause.
func (c condition) rating() rating {
	best := c[0].rating
	for _, t := range c[1:] {
		if t.weight > best.weight {
			best = t.rating
		}
	}
	return best
}

func (c condition) orders() bool {
	return slices.ContainsFunc(c, func(t term) bool { return isOrder(t.op) })
}

func isOrder(op string) bool { return op == "<" || op == "<=" }

func (r *reader) sightCondition(s sense, c condition, rated rating, shown span) *sighting {
	seen := r.sight(s, rated, shown)
	seen.clauses = make([]clause, len(c))
	for i, t := range c {
		seen.clauses[i] = clause{t.joiner, seen.Key[t.left.from:t.left.to], t.op, seen.Key[t.right.from:t.right.to], t.rating}
	}
	return seen
}

func (r *reader) startKey(s sense) {
	r.key, r.terms = append(r.key[:0], '0'+byte(s), ' '), r.terms[:0]
}

// condition splits a test at its outermost && and ||, and rates each clause.
func (r *reader) condition(s sense, test span) condition {
	r.startKey(s)
	test = r.unwrap(test)
	for joiner := ""; ; {
		end, next := r.nextJoiner(test)
		if len(r.terms) == maxTerms-1 {
			end, next = test.to, ""
		}
		left, op, right := r.splitComparison(span{test.from, end})
		r.appendTerm(joiner, left, op, right)
		if joiner, test.from = next, end+1; next == "" {
			return r.terms
		}
	}
}

// comparison is condition for a test given as two operands.
func (r *reader) comparison(s sense, left span, op string, right span) condition {
	r.startKey(s)
	r.appendTerm("", left, op, right)
	return r.terms
}

func (r *reader) appendTerm(joiner string, left span, op string, right span) {
	t := r.appendClause(joiner, left, op, right)
	t.rating = r.rateClause(left, op, right)
	r.terms = append(r.terms, t)
}

// appendClause writes a clause to the key so that its spellings come out
// alike: b > a as a < b, 1 == a as a == 1, and in C a == NULL as !a.
func (r *reader) appendClause(joiner string, left span, op string, right span) term {
	if joiner != "" {
		r.key = append(append(r.key, joiner...), ' ')
	}
	switch {
	case op == ">":
		left, op, right = right, "<", left
	case op == ">=":
		left, op, right = right, "<=", left
	case op != "" && !isOrder(op) && r.isConstant(left) && !r.isConstant(right):
		left, right = right, left
	}
	t := term{joiner: joiner, op: op, left: span{from: len(r.key)}}
	if r.lang == symbols.C && (op == "==" || op == "!=") && r.isZero(right) {
		if op == "==" {
			r.key = append(r.key, "! "...)
		}
		t.op = ""
	} else if op == "" && left.len() > 1 && (r.is(left.from, "!") || r.is(left.from, "not")) {
		r.key = append(r.key, "! "...)
		left = r.unwrap(span{left.from + 1, left.to})
	}
	r.appendOperand(left)
	t.left.to = len(r.key)
	if t.op != "" {
		r.key = append(append(r.key, t.op...), ' ')
		t.right.from = len(r.key)
		r.appendOperand(right)
		t.right.to = len(r.key)
	}
	return t
}

// appendOperand writes one side of a clause, which may be a condition itself.
func (r *reader) appendOperand(s span) {
	end, next := r.nextJoiner(s)
	if next == "" {
		r.key = r.appendTokens(r.key, s)
		return
	}
	r.key = append(r.key, "( "...)
	for joiner := ""; ; end, next = r.nextJoiner(s) {
		left, op, right := r.splitComparison(span{s.from, end})
		r.appendClause(joiner, left, op, right)
		if joiner, s.from = next, end+1; next == "" {
			break
		}
	}
	r.key = append(r.key, ") "...)
}

// appendTokens writes tokens less what formatters change: trailing commas, line
// continuations and the choice of quotes.
func (r *reader) appendTokens(key []byte, s span) []byte {
	for i := s.from; i < s.to; i++ {
		switch t := &r.tokens[i]; {
		case t.Is(`\`), t.Is(",") && i+1 < s.to && r.tokens[i+1].Nesting() < 0:
			continue
		case t.Kind == symbols.String && len(t.Text) > 1 && t.Text[0] == '\'':
			key = append(append(append(key, '"'), t.Text[1:len(t.Text)-1]...), '"')
		default:
			key = append(key, t.Text...)
		}
		key = append(key, ' ')
	}
	return key
}

// unwrap drops the parentheses around all of s.
func (r *reader) unwrap(s span) span {
	for s.len() > 2 && r.is(s.from, "(") && r.is(s.to-1, ")") && r.groupEnd(s.from, s.len()) == s.to {
		s = span{s.from + 1, s.to - 1}
	}
	return s
}

// nextJoiner returns the first && or || of s outside brackets, or s.to and "".
func (r *reader) nextJoiner(s span) (int, string) {
	depth := 0
	for i := s.from; i < s.to; i++ {
		t := &r.tokens[i]
		if depth += t.Nesting(); depth != 0 {
			continue
		}
		switch string(t.Text) {
		case "&&", "and":
			return i, "&&"
		case "||", "or":
			return i, "||"
		}
	}
	return s.to, ""
}

// splitComparison returns the sides and operator of a clause, or all of it as left.
func (r *reader) splitComparison(s span) (left span, op string, right span) {
	s = r.unwrap(s)
	if _, joiner := r.nextJoiner(s); joiner != "" {
		return s, "", span{}
	}
	depth := 0
	for i := s.to - 2; i > s.from; i-- {
		if i == s.to-2 {
			depth = r.tokens[i+1].Nesting()
		}
		t := &r.tokens[i]
		if depth += t.Nesting(); depth != 0 || t.Kind != symbols.Operator {
			continue
		}
		for _, op := range [...]string{"==", "!=", "<", "<=", ">", ">=", "===", "!=="} {
			if t.Is(op) && !r.isGeneric(s, i) {
				return r.unwrap(span{s.from, i}), op, r.unwrap(span{i + 1, s.to})
			}
		}
	}
	return s, "", span{}
}

// isGeneric reports whether the i-th token is an angle bracket of size_of::<T>()
// or cast<T>(x).
func (r *reader) isGeneric(s span, i int) bool {
	if r.is(i, "<") {
		return r.is(i-1, "::") || i+3 < s.to && r.is(i+2, ">")
	}
	return r.is(i, ">") && i-2 > s.from && r.is(i-2, "<")
}

func (r *reader) isZero(s span) bool {
	if s.len() != 1 {
		return false
	}
	switch string(r.tokens[s.from].Text) {
	case "0", "NULL", "nullptr", "null", "nil", "None", "undefined", "FALSE", "false":
		return true
	}
	return false
}

// isConstant reports whether s is a literal, or a name in capitals.
func (r *reader) isConstant(s span) bool {
	if s.len() == 2 && r.is(s.from, "-") {
		s.from++
	}
	if s.len() != 1 {
		return false
	}
	t := &r.tokens[s.from]
	return t.Kind != symbols.Word || r.isZero(s) || !slices.ContainsFunc(t.Text, func(c byte) bool { return c-'a' < 26 })
}
