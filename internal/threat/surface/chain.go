package surface

import (
	"slices"
	"strings"

	"docket/internal/guard"
	"docket/internal/rank"
)

// arguments records which of an on-chain entry point's arguments a guard names.
func (m *Map) arguments(e *Entry, names []string) {
	checked := &Crossing{What: "arguments that a guard names", Class: rank.Validation}
	free := &Crossing{What: "arguments that no guard names", Class: rank.Validation}
	for _, name := range names {
		if name == "" || strings.HasPrefix(name, "_") && e.Kind == Instruction {
			continue
		}
		if check := m.guardOn(e, name); check != nil {
			checked.Names, checked.Checks = append(checked.Names, name), appendNew(checked.Checks, *check)
		} else {
			free.Names = append(free.Names, name)
		}
	}
	for _, c := range []*Crossing{checked, free} {
		if len(c.Names) > 0 {
			c.Kind, c.At, c.Asset, c.Entries = Input, e.At, e.Asset, []*Entry{e}
			m.Crossings = append(m.Crossings, c)
		}
	}
}

// guardOn returns a guard on an argument: one that names it, or a variable that
// was made from it, or the parameter as which it is passed on.
func (m *Map) guardOn(e *Entry, name string) *Check {
	if check := firstGuard(e.own, naming(name)); check != nil {
		return check
	}
	for _, fn := range e.own {
		for _, statement := range fn.body.inside(max(fn.body.find("{"), 0)).split(";") {
			if statement.is(0, "let") && statement.is(2, "=") && statement.has(name) {
				if check := firstGuard([]*function{fn}, naming(statement.word(1))); check != nil {
					return check
				}
			}
		}
		for _, c := range fn.calls {
			if check := m.guardInCallee(fn, c, name); check != nil {
				return check
			}
		}
	}
	return nil
}

func (m *Map) guardInCallee(caller *function, c call, name string) *Check {
	position := slices.IndexFunc(c.args.split(","), func(arg span) bool { return len(arg) == 1 && arg.is(0, name) })
	callee := m.code.resolve(caller.file, caller, c.qualifier, c.name)
	if position < 0 || callee == nil {
		return nil
	}
	params := slices.DeleteFunc(callee.params.declarations(), func(param span) bool { return param.has("self") })
	if position >= len(params) {
		return nil
	}
	return firstGuard([]*function{callee}, naming(parameterName(params[position])))
}

// parameterName returns the name in "name: Type" or in "Type name".
func parameterName(param span) string {
	if colon := param.find(":"); colon > 0 {
		return param.word(colon - 1)
	}
	if len(param) < 2 || param.is(len(param)-1, "memory") || param.is(len(param)-1, "calldata") {
		return ""
	}
	return param.word(len(param) - 1)
}

// remainingAccounts records the accounts that an instruction takes past its struct.
func (m *Map) remainingAccounts(e *Entry) {
	for _, fn := range e.own {
		if at := fn.body.find("remaining_accounts"); at >= 0 {
			onAccounts := func(g guard.Guard) bool { return naming("remaining_accounts")(g) && g.Class != guard.Bounds }
			m.Crossings = append(m.Crossings, &Crossing{
				Kind: Account, What: "accounts that Anchor does not check", Names: []string{"remaining_accounts"}, At: fn.file.place(fn.body[at:]),
				Checks: checks(firstGuard(e.own, onAccounts)), Class: rank.Authorization, Asset: e.Asset, Entries: []*Entry{e},
			})
			return
		}
	}
}

// invocations records the calls to other programs that some instructions reach.
func (s anchorScan) invocations(entries []*Entry) {
	seen := map[*function]bool{}
	for _, e := range entries {
		for _, fn := range e.reach {
			if seen[fn] {
				continue
			}
			seen[fn] = true
			s.noteOracle(fn)
			i := slices.IndexFunc(fn.calls, func(c call) bool {
				return c.qualifier == "CpiContext" || c.name == "invoke" || strings.HasPrefix(c.name, "invoke_signed")
			})
			if i < 0 {
				continue
			}
			crossing := &Crossing{Kind: Call, What: "call to another program", Names: []string{fn.Name},
				At: Place{fn.file.path, fn.calls[i].line}, Class: rank.Economic, Asset: e.Asset, Entries: s.reachers[fn]}
			if fn.body.has("new_with_signer", "invoke_signed", "with_signer") {
				crossing.What = "call to another program, signed by a PDA"
			}
			crossing.Checks = s.programChecks(fn.file, crossing.Entries)
			s.Crossings = append(s.Crossings, crossing)
		}
	}
}

// programChecks returns what fixes the programs that some instructions can call,
// or nothing if one of them takes a program of the caller's choice.
func (s anchorScan) programChecks(from *file, entries []*Entry) []Check {
	var found []Check
	for _, e := range entries {
		accounts := s.lookup(from, e.accounts)
		if accounts == nil {
			return nil
		}
		fields := s.flatten(accounts, 2)
		for _, fd := range fields {
			switch {
			case fd.typ.has("Program", "Interface"):
				if text := fd.file.text(fd.typ); !slices.ContainsFunc(found, func(c Check) bool { return c.Text == text }) {
					found = append(found, Check{fd.at, text})
				}
			case says(fd.name, "program") && fd.untyped():
				tie := tieOf(fd, fields, e)
				if tie == nil {
					return nil
				}
				found = appendNew(found, *tie)
			}
		}
	}
	return found
}

// noteOracle records where a function reads a price from outside.
func (m *Map) noteOracle(fn *function) {
	const readers = "pyth switchboard chainlink latest_round_data latest_answer load_price_feed get_price_no_older_than get_price_unchecked get_underlying_price"
	for _, c := range fn.calls {
		if says(c.name, readers) || says(c.qualifier, readers) {
			m.Oracles = appendNew(m.Oracles, Check{Place{fn.file.path, c.line}, c.String()})
			return
		}
	}
}
