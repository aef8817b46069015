package guard

import (
	"slices"
	"strconv"
	"strings"
)

// compare tells how a guard changed, and rates the clauses that differ.
func compare(before, after *sighting) (Direction, rating) {
	dropped, gained := without(before.clauses, after.clauses), without(after.clauses, before.clauses)
	var subject rating
	for _, c := range slices.Concat(dropped, gained) {
		if c.weight > subject.weight {
			subject = c.rating
		}
	}
	switch {
	case before.sense == present || after.sense == present:
	case before.sense != after.sense:
		if len(dropped)+len(gained) == 0 && !before.mayExit && !after.mayExit {
			return compareSenses(before.sense, after.sense), subject
		}
		return Rewritten, subject
	default:
		if e := effectOf(before.clauses, after.clauses, dropped, gained); e != unknown {
			return e.on(max(before.polarity, after.polarity)), subject
		}
	}
	if outline(before.Key) == outline(after.Key) {
		return Renamed, subject
	}
	return Rewritten, subject
}

// compareSenses judges a guard whose condition stayed.
func compareSenses(before, after sense) Direction {
	switch {
	case before != gates && after != gates:
		return Flipped
	case after == gates:
		return Loosened
	}
	return Tightened
}

// An effect is what a change does to how often a condition holds.
type effect uint8

const (
	unknown effect = iota
	holdsMore
	holdsLess
	opposite
	laxer    // an exact comparison became one that converts types
	stricter // the reverse
)

func (e effect) on(p polarity) Direction {
	switch {
	case e == opposite:
		return Flipped
	case e == laxer, e == holdsMore && p == passes, e == holdsLess && p == stops:
		return Loosened
	case e != stricter && p == unclear:
		return Rewritten
	}
	return Tightened
}

func pick(more bool) effect {
	if more {
		return holdsMore
	}
	return holdsLess
}

func effectOf(before, after, dropped, gained []clause) effect {
	oldJoiner, newJoiner := joinerOf(before), joinerOf(after)
	switch {
	case len(dropped) == 1 && len(gained) == 1 && oldJoiner == newJoiner:
		return clauseEffect(dropped[0], gained[0])
	case oldJoiner == mixed || newJoiner == mixed:
	case len(dropped)+len(gained) == 0 && oldJoiner != newJoiner:
		return pick(newJoiner == "||")
	case len(dropped) == 0 && len(gained) > 0 && (oldJoiner == "" || oldJoiner == newJoiner):
		return pick(newJoiner == "||")
	case len(gained) == 0 && len(dropped) > 0 && (newJoiner == "" || oldJoiner == newJoiner):
		return pick(oldJoiner == "&&")
	}
	return unknown
}

const mixed = "&& ||"

// joinerOf returns the one operator between the clauses, "" or mixed.
func joinerOf(clauses []clause) string {
	last := clauses[len(clauses)-1].joiner
	if slices.ContainsFunc(clauses[1:], func(c clause) bool { return c.joiner != last }) {
		return mixed
	}
	return last
}

func clauseEffect(a, b clause) effect {
	sameSides := a.left == b.left && a.right == b.right
	switch {
	case a.op == "" && b.op == "" && (a.left == "! "+b.left || b.left == "! "+a.left):
		return opposite
	case a.op == "" || b.op == "":
	case isOrder(a.op) && isOrder(b.op):
		return orderEffect(a, b)
	case isOrder(a.op) || isOrder(b.op):
		if sameSides || a.left == b.right && a.right == b.left {
			return orderAgainstEquality(a.op, b.op)
		}
	case sameSides && a.op[0] != b.op[0]:
		return opposite
	case sameSides && len(a.op) > len(b.op):
		return laxer
	case sameSides:
		return stricter
	}
	return unknown
}

// orderAgainstEquality knows that == implies <=, and that < implies !=.
func orderAgainstEquality(before, after string) effect {
	switch before[:min(2, len(before))] + " " + after[:min(2, len(after))] {
	case "== <=", "< !=":
		return holdsMore
	case "<= ==", "!= <":
		return holdsLess
	}
	return unknown
}

// orderEffect compares two clauses of the form x + m < y + n.
func orderEffect(a, b clause) effect {
	aLeft, aRight, aSlack := a.sides()
	bLeft, bRight, bSlack := b.sides()
	switch {
	case aLeft == bLeft && aRight == bRight && aSlack != bSlack:
		return pick(bSlack > aSlack)
	case aLeft == bRight && aRight == bLeft && aLeft != aRight:
		return opposite
	}
	return unknown
}

// sides returns x, y and the slack s for which the clause says x < y + s of integers.
func (c clause) sides() (left, right string, slack int64) {
	left, m := splitOffset(c.left)
	right, n := splitOffset(c.right)
	if c.op == "<=" {
		n++
	}
	return left, right, n - m
}

// splitOffset takes a number, or one added or subtracted last, off a side.
func splitOffset(side string) (rest string, offset int64) {
	text := strings.TrimSuffix(side, " ")
	cut := strings.LastIndexByte(text, ' ') + 1
	n, err := strconv.ParseInt(strings.TrimRight(text[cut:], "uUlL"), 0, 62)
	if err != nil {
		return side, 0
	}
	if rest, ok := strings.CutSuffix(text[:cut], "- "); ok {
		return rest, -n
	}
	if rest, ok := strings.CutSuffix(text[:cut], "+ "); ok || cut == 0 {
		return rest, n
	}
	return side, 0
}

// without returns the clauses of a that b lacks.
func without(a, b []clause) []clause {
	return slices.DeleteFunc(slices.Clone(a), func(c clause) bool {
		return slices.ContainsFunc(b, func(d clause) bool { return c.left == d.left && c.op == d.op && c.right == d.right })
	})
}

// outline returns a key with each chain of names reduced to one mark.
func outline(key string) string {
	var out []byte
	for token := range strings.FieldsSeq(key) {
		isName := (token[0]|0x20)-'a' < 26 || token[0] == '_' || token[0] == '$'
		switch {
		case token == ".", token == "->", token == "::", token == "&":
		case !isName:
			out = append(out, token...)
		case len(out) == 0 || out[len(out)-1] != 0:
			out = append(out, 0)
		}
	}
	return string(out)
}
