package surface

import (
	"cmp"
	"slices"

	"docket/internal/symbols"
)

// A rustStruct is a struct with named fields.
type rustStruct struct {
	name   string
	file   *file
	at     Place
	fields []field
	// state marks the layout of an account, as against a list of accounts.
	state bool
}

type field struct {
	name string
	file *file
	at   Place
	typ  span
	// constraints are the parts of its account attribute, without their errors.
	constraints []span
}

// An anchorScan holds the structs of all Anchor programs.
type anchorScan struct {
	*Map
	structs []*rustStruct
}

// findAnchor maps the programs that are written with Anchor.
func (m *Map) findAnchor() {
	scan := anchorScan{Map: m}
	files := m.code.in(symbols.Rust)
	for _, f := range files {
		scan.structs = append(scan.structs, readStructs(f)...)
	}
	for _, f := range files {
		if at := f.tokens.find("#", "[", "program", "]"); at >= 0 {
			scan.program(f, f.tokens[at:])
		}
	}
}

func readStructs(f *file) []*rustStruct {
	var structs []*rustStruct
	var state, accounts bool
	for i := 0; i < len(f.tokens); i++ {
		switch t := f.tokens; {
		case t.is(i, "#", "["):
			attribute := t.inside(i + 1)
			state = state || attribute.is(0, "account")
			accounts = accounts || attribute.is(0, "derive") && attribute.has("Accounts")
			i = t.closing(i + 1)
		case t.is(i, "struct") && (state || accounts):
			s := &rustStruct{name: t.word(i + 1), file: f, at: f.place(t[i:]), state: state}
			state, accounts = false, false
			if open := t[i:min(len(t), i+40)].find("{"); open >= 0 {
				s.fields, i = readFields(f, t.inside(i+open)), t.closing(i+open)
				structs = append(structs, s)
			}
		}
	}
	return structs
}

func readFields(f *file, body span) []field {
	var fields []field
	for _, part := range body.declarations() {
		fd := field{file: f}
		for part.is(0, "#", "[") {
			if attribute := part.inside(1); attribute.is(0, "account", "(") {
				for _, constraint := range attribute.inside(1).split(",") {
					if parts := constraint.split("@"); len(parts) > 0 {
						fd.constraints = append(fd.constraints, parts[0])
					}
				}
			}
			part = part[part.closing(1)+1:]
		}
		if colon := part.find(":"); colon > 0 {
			fd.name, fd.at, fd.typ = part.word(colon-1), f.place(part), part[colon+1:]
			fields = append(fields, fd)
		}
	}
	return fields
}

// constraint returns the first constraint that starts with one of some words.
func (fd field) constraint(words ...string) span {
	for _, c := range fd.constraints {
		if slices.Contains(words, c.word(0)) {
			return c
		}
	}
	return nil
}

func (fd field) signs() bool    { return fd.typ.has("Signer") || fd.constraint("signer") != nil }
func (fd field) writable() bool { return fd.constraint("mut", "init", "init_if_needed", "zero") != nil }
func (fd field) untyped() bool  { return fd.typ.has("UncheckedAccount", "AccountInfo") }

// lookup returns the struct of a name, from the same crate if it has one.
func (s anchorScan) lookup(from *file, name string) *rustStruct {
	var found *rustStruct
	for _, candidate := range s.structs {
		if candidate.name == name && (found == nil || candidate.file.project() == from.project() && found.file.project() != from.project()) {
			found = candidate
		}
	}
	return found
}

// flatten returns the accounts of a struct, with those of the structs in it.
func (s anchorScan) flatten(of *rustStruct, depth int) []field {
	var fields []field
	for _, fd := range of.fields {
		if inner := s.lookup(of.file, fd.typ.word(0)); inner != nil && !inner.state && depth > 0 {
			fields = append(fields, s.flatten(inner, depth-1)...)
		} else {
			fields = append(fields, fd)
		}
	}
	return fields
}

// program maps the module that tokens start with.
func (s anchorScan) program(f *file, tokens span) {
	open := tokens.find("{")
	if open < 0 {
		return
	}
	s.Programs = append(s.Programs, Check{f.place(tokens), tokens.word(open - 1)})
	fallback := s.stateAssets(f)
	first, last, before := int(tokens[open].Line), int(tokens[tokens.closing(open)].Line), len(s.Entries)
	seen := map[*rustStruct][]*Crossing{}
	for _, fn := range f.functions {
		if fn.Start >= first && fn.End <= last && fn.params.has("Context") {
			s.instruction(fn, fallback, seen)
		}
	}
	s.invocations(s.Entries[before:])
}

// instruction maps one handler. Instructions that share their accounts share the
// crossings of those, which seen holds.
func (s anchorScan) instruction(fn *function, fallback string, seen map[*rustStruct][]*Crossing) {
	e := &Entry{Kind: Instruction, Name: fn.Name, At: fn.place(), Group: fn.Name, Role: Anyone, own: []*function{fn}}
	params := fn.params.declarations()
	var accounts *rustStruct
	for i := range params[0] {
		accounts = cmp.Or(s.lookup(fn.file, params[0].word(i)), accounts)
	}
	for _, c := range fn.calls {
		callee := s.code.resolve(fn.file, fn, c.qualifier, c.name)
		if callee != nil && (c.args.has(params[0].word(0)) || c.qualifier == "accounts") {
			e.own = appendNew(e.own, callee)
		}
	}
	s.add(e)
	e.Asset = fallback
	if accounts != nil {
		fields := s.flatten(accounts, 2)
		e.accounts = accounts.name
		s.signer(e, fields)
		e.Asset = cmp.Or(s.accountAssets(fields), fallback)
		if _, ok := seen[accounts]; !ok {
			seen[accounts] = s.accountCrossings(e, fields)
			s.Crossings = append(s.Crossings, seen[accounts]...)
		}
		for _, crossing := range seen[accounts] {
			crossing.Entries = append(crossing.Entries, e)
		}
	}
	var arguments []string
	for _, param := range params[1:] {
		arguments = append(arguments, param.word(param.find(":")-1))
	}
	s.arguments(e, arguments)
	s.remainingAccounts(e)
}
