package guard

import (
	"slices"

	"docket/internal/symbols"
)

// The weights of clauses that no rule speaks of.
const (
	plainWeight = 2
	orderWeight = 3
)

// What a word loses when it speaks only indirectly of what is tested.
const (
	argumentCost  = 2 // it is passed to the function that tests
	errorOnlyCost = 2 // it is only in the error raised
)

// What a condition's weight loses when its block does not fail.
const (
	quietExitCost = 1 // it leaves, but without an error
	noExitCost    = 2
	// minGateWeight is the least weight at which one that does not leave counts.
	minGateWeight = 3
)

// shapeOf returns the form of a clause, and whether it only asks if a value is set.
func (r *reader) shapeOf(left span, op string, right span) (s shape, isNullTest bool) {
	if r.isConstant(left) && op != "" {
		left, right = right, left
	}
	isCall := left.len() > 2 && r.is(left.to-1, ")")
	switch {
	case op == "" && isCall:
		return call, false
	case op == "":
		isNone := r.is(left.to-1, "None")
		return flag, isNone || r.lang == symbols.C && r.is(left.from, "!")
	case op[0] == '<' || op[0] == '>':
		if r.hasArithmetic(left) || r.hasArithmetic(right) {
			return sum, false
		}
		return order, false
	case r.isZero(right) && !r.is(right.from, "0") && !r.is(right.from, "false") && (r.lang != symbols.C || !isCall):
		return flag, r.lang != symbols.C || op == "=="
	case isCall && r.isConstant(right):
		return call, false
	}
	return equality, false
}

func (r *reader) hasArithmetic(s span) bool {
	for i := s.from + 1; i < s.to; i++ {
		switch string(r.tokens[i].Text) {
		case "+", "-", "/", "<<":
			return true
		case "*":
			if r.tokens[i-1].Kind != symbols.Operator && !r.is(i+1, ")") {
				return true
			}
		}
	}
	return false
}

func (ru *rule) fits(s shape) bool {
	return len(ru.When) == 0 || slices.Contains(ru.When, s) || s == sum && slices.Contains(ru.When, order)
}

// rateClause returns the rating of the heaviest rule that speaks of a clause.
func (r *reader) rateClause(left span, op string, right span) rating {
	s, isNullTest := r.shapeOf(left, op, right)
	var best rating
	for _, side := range [...]span{left, right} {
		for i, depth := side.from, 0; i < side.to; i++ {
			t := &r.tokens[i]
			if t.Kind == symbols.Operator {
				depth += t.Nesting()
				continue
			}
			rated := r.rateToken(i, s)
			if s != order && s != sum && t.Kind == symbols.Word && !r.is(i+1, "(") {
				rated.weight -= depth * argumentCost
			}
			if rated.weight > best.weight {
				best = rated
			}
		}
	}
	switch {
	case best.weight > 0:
		return best
	case isNullTest:
		return rating{Null, plainWeight}
	case s == sum:
		return rating{Bounds, orderWeight + 1}
	case s == order:
		return rating{Bounds, orderWeight}
	}
	return rating{Other, plainWeight}
}

func (r *reader) rateToken(i int, s shape) rating {
	var best rating
	t := &r.tokens[i]
	if t.Kind != symbols.Word {
		if telling, ok := tellingLiteral(t.Text); ok && s != flag {
			return telling
		}
		return best
	}
	if ru, _ := r.ruleAt(i); ru != nil && ru.Class != "" {
		best = r.rateCall(ru, i)
	}
	// In auth->state it is the state that is tested.
	if r.is(i+1, "->") || r.is(i+1, ".") && !r.is(i+3, "(") {
		return best
	}
	for _, ru := range r.lookUp(t.Text).words {
		if ru.Weight > best.weight && ru.fits(s) {
			best = ru.rating()
		}
	}
	return best
}

// tellingLiteral rates the literals that few but security checks look for.
func tellingLiteral(text []byte) (rating, bool) {
	if len(text) < 3 {
		return rating{}, false
	}
	switch string(text[1 : len(text)-1]) {
	case "..", "../", "/..", "/../", `..\\`:
		return rating{Path, 7}, true
	case "__proto__", `\r\n`:
		return rating{Validation, 6}, true
	}
	return rating{}, false
}

// rateCall rates the name at i, which ru matched. A call such as checkAccess
// takes the class of its subject if that weighs more than its verb.
func (r *reader) rateCall(ru *rule, i int) rating {
	best := ru.rating()
	if m := r.lookUp(r.tokens[i].Text); m.call == ru {
		for _, subject := range m.words {
			if subject.Weight > best.weight && subject.fits(call) {
				best = subject.rating()
			}
		}
	}
	return best
}

// rateBranch adjusts the rating of a test by what its block does. It returns a
// weight of 0 if the branch is no guard.
func (r *reader) rateBranch(rated rating, b branch) rating {
	if b.exit < 0 {
		if rated.weight -= noExitCost; rated.weight < minGateWeight {
			rated.weight = 0
		}
		return rated
	}
	if !r.fails(b.body) {
		rated.weight = max(MinWeight, rated.weight-quietExitCost)
		return rated
	}
	return r.withError(rated, b.body)
}

// fails reports whether a block raises or returns an error.
func (r *reader) fails(body span) bool {
	for i := body.from; i < body.to; i++ {
		switch t := &r.tokens[i]; {
		case t.Is("-") && r.is(i-1, "return"):
			return true
		case (t.Kind == symbols.Word || t.Kind == symbols.Number) && r.lookUp(t.Text).failure:
			return true
		}
	}
	return false
}

// withError adjusts a rating by the names and messages of the error raised.
func (r *reader) withError(rated rating, raised span) rating {
	var best *rule
	for i := raised.from; i < raised.to; i++ {
		if t := &r.tokens[i]; t.Kind != symbols.Operator {
			for _, ru := range r.lookUp(t.Text).errors {
				if best == nil || ru.Weight > best.Weight {
					best = ru
				}
			}
		}
	}
	switch {
	case best == nil:
	case best.Class == Routine:
		if rated.class != Bounds && rated.class != Overflow && rated.class != Limit {
			return best.rating()
		}
	case rated.class == Routine || rated.class == Null:
		// The real check was made by whatever gave the value.
		if best.Weight/2 > rated.weight {
			return rating{best.Class, best.Weight / 2}
		}
	case best.Weight-errorOnlyCost > rated.weight:
		return rating{best.Class, best.Weight - errorOnlyCost}
	default:
		rated.weight = min(MaxWeight, rated.weight+1)
	}
	return rated
}
