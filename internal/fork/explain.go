package fork

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"docket/internal/guard"
	"docket/internal/symbols"
)

// changes explains each edit: by a guard, as a constant, or as part of a function.
func (f *filePair) changes(rows []guard.Row) (changes []Change) {
	explained := make([]bool, len(f.edits))
	for _, row := range rows {
		if i, ok := f.editOf(row); ok && row.Direction != guard.Renamed && row.Class != guard.Routine {
			changes, explained[i] = append(changes, f.guardChange(row, f.edits[i])), true
		}
	}
	byFunction := map[string]int{}
	for i, e := range f.edits {
		if explained[i] {
			continue
		}
		change := Change{Kind: CodeChanged, Parent: new(f.parent.place(e.old)), Fork: new(f.fork.place(e.new)), weight: e.size()}
		function := cmp.Or(change.Fork.Function, change.Parent.Function)
		if f.isConstant(e, function) {
			change.Kind, change.Summary = ConstantChanged, fmt.Sprintf("%s became %s", f.parent.excerpt(e.old), f.fork.excerpt(e.new))
			change.weight = int(f.parent.symbols[e.old.start].kind()) // numbers first
			changes = append(changes, change)
			continue
		}
		at, seen := byFunction[function]
		if !seen {
			at, byFunction[function] = len(changes), len(changes)
			changes = append(changes, change)
		} else {
			changes[at].weight += e.size()
		}
		changes[at].Summary = fmt.Sprintf("about %d tokens differ in %s", changes[at].weight, cmp.Or(function, "the code outside functions"))
	}
	return changes
}

// editOf returns the edit that lies in a guard's lines. Without one, the guard was
// only laid out anew.
func (f *filePair) editOf(row guard.Row) (int, bool) {
	find := func(c *code, g *guard.Guard, side func(edit) span) int {
		start := c.tokenOnLine(g.Line)
		end := start + len(parse(c.path, []byte(g.Text)).symbols)
		return slices.IndexFunc(f.edits, func(e edit) bool { return side(e).start <= end && side(e).end >= start })
	}
	i := find(f.fork, &row.Guard, func(e edit) span { return e.new })
	if row.Kind == guard.Removed {
		i = find(f.parent, &row.Guard, func(e edit) span { return e.old })
	}
	return i, i >= 0
}

func (f *filePair) guardChange(row guard.Row, e edit) Change {
	change := Change{Parent: new(f.parent.place(e.old)), Fork: new(f.fork.place(e.new)), weight: row.Score}
	switch row.Kind {
	case guard.Removed:
		change.Kind, change.Summary = GuardDropped, fmt.Sprintf("%s check dropped: %s", row.Class, row.Text)
		change.Parent = new(f.parent.placeOf(row.Guard))
	case guard.Added:
		change.Kind, change.Summary = GuardAdded, fmt.Sprintf("%s check added", row.Class)
		change.Fork = new(f.fork.placeOf(row.Guard))
	default:
		change.Kind, change.Summary = GuardChanged, fmt.Sprintf("%s check %s; it was: %s", row.Class, row.Direction, row.Before.Text)
		change.Fork = new(f.fork.placeOf(row.Guard))
		if row.Direction == guard.Loosened || row.Direction == guard.Flipped {
			change.weight += 100
		}
	}
	return change
}

func (c *code) placeOf(g guard.Guard) Place {
	start := c.tokenOnLine(g.Line)
	return c.place(span{start, start + len(parse(c.path, []byte(g.Text)).symbols)}.widen(0, len(c.spans)))
}

// isConstant reports whether an edit changes nothing but numbers, truth values,
// and strings that are no message.
func (f *filePair) isConstant(e edit, function string) bool {
	values := func(c *code, tokens span) (n int) {
		for i := tokens.start; i < tokens.end; i++ {
			text := c.spelling(i)
			switch kind := c.symbols[i].kind(); {
			case kind == numberKind, bytes.EqualFold(text, []byte("true")), bytes.EqualFold(text, []byte("false")),
				kind == stringKind && !isImport(c, i) && (function == "" || !bytes.ContainsRune(text, ' ')):
				n++
			case kind != operatorKind:
				return 0
			}
		}
		return n
	}
	return symbols.LanguageOf(f.fork.path) != symbols.Unknown && values(f.parent, e.old) > 0 && values(f.fork, e.new) > 0
}
