package surface

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"docket/internal/guard"
	"docket/internal/rank"
	"docket/internal/symbols"
)

// findServices maps the code that is neither an Anchor program nor a contract.
func (m *Map) findServices() {
	before := len(m.Entries)
	files := slices.DeleteFunc(slices.Clone(m.code.files), func(f *file) bool {
		return f.lang == symbols.Solidity || slices.ContainsFunc(m.Programs, func(p Check) bool {
			return f.lang == symbols.Rust && m.code.byPath[p.Path].project() == f.project()
		})
	})
	m.ClientsSkipped = before > 0 && len(files) > 0 && len(files) <= 2*(len(m.code.files)-len(files))
	for _, f := range files {
		m.findRoutes(f)
		m.findDecorated(f)
		if !m.ClientsSkipped {
			m.findCommands(f)
		}
	}
	taken := map[*function]bool{}
	for _, e := range m.Entries {
		for _, fn := range e.own {
			taken[fn] = true
		}
	}
	// Beside a service, the parsers in another language run in its users' browsers.
	serving := map[symbols.Language]bool{}
	for _, e := range m.Entries {
		if e.Kind == Route {
			serving[symbols.LanguageOf(e.At.Path)] = true
		}
	}
	for _, f := range files {
		for _, fn := range f.functions {
			kind := kindOf(fn)
			local := kind == Parser || kind == Command
			if kind != "" && !taken[fn] && (!local || !m.ClientsSkipped && (len(serving) == 0 || serving[f.lang])) {
				m.addService(&Entry{Kind: kind, Name: fn.Name, At: fn.place(), own: []*function{fn}}, gate{})
			}
		}
	}
	if entries := m.Entries[before:]; len(entries) > 0 {
		m.serviceAssets(files, entries)
		m.inbound(entries)
		m.outbound(files)
	}
}

// kindOf returns the kind of entry point that a function's signature makes it, if any.
func kindOf(fn *function) Kind {
	lang := fn.file.lang
	private := strings.HasPrefix(fn.Name, "_") || lang == symbols.Go && !unicode.IsUpper(rune(fn.Name[0])) ||
		fn.file.tokens[fn.file.tokens.lineStart(fn.Start):fn.index].has("private") ||
		lang == symbols.C && fn.file.tokens[fn.file.tokens.lineStart(fn.Start):fn.index].has("static")
	verb, _, _ := strings.Cut(Snake(fn.Name), "_")
	switch {
	case fn.Name == "main":
		return Command
	case lang == symbols.Rust && verb == "process" && fn.params.find("[", "AccountInfo") >= 0:
		return Instruction
	case private:
		return ""
	case takesRequest(fn), lang == symbols.C && strings.HasSuffix(fn.Name, "Command") && len(fn.params.split(",")) == 1:
		return Handler
	case takesInput(fn) && (fn.End-fn.Start >= leastParserLines || says(fn.file.stem(), "parser")) && says(fn.Name, "parse decode unmarshal deserialize unpack untar unzip"):
		return Parser
	}
	return ""
}

// leastParserLines is the length below which a parser only passes its input on.
const leastParserLines = 8

func takesInput(fn *function) bool {
	return len(fn.params) > 1 || len(fn.params) == 1 && !fn.params.has("self", "void")
}

// takesRequest reports whether a function has the signature of a request's handler.
func takesRequest(fn *function) bool {
	p := fn.params
	params := p.split(",")
	switch fn.file.lang {
	case symbols.Go:
		if len(params) == 2 && p.has("Context") && params[1].has("*") && params[1].has(".") {
			return strings.HasSuffix(params[1].word(len(params[1])-1), "Request") && fn.body.find("(", "*") == 1 && !p.has("http", "connect")
		}
		if len(params) == 1 && p.has("Context", "Ctx") {
			return p.has("gin") && fn.body.is(1, "{") || p.has("echo", "fiber") && fn.body.is(1, "error")
		}
		return len(params) == 2 && p.has("ResponseWriter") && p.has("Request") && fn.body.is(1, "{")
	case symbols.Java:
		return p.has("HttpServletRequest") && (strings.HasPrefix(fn.Name, "do") || fn.Name == "service")
	case symbols.Python:
		return p.is(0, "request") && (says(fn.file.stem(), "view handler") || says(path.Base(fn.file.dir()), "view handler"))
	case symbols.JavaScript:
		return p.is(0, "req") && (len(params) == 2 && p.has("res") || strings.HasPrefix(fn.Name, "handle"))
	case symbols.Ruby, symbols.PHP:
		return says(fn.file.stem(), "controller") && !says(fn.Name, "params construct initialize set")
	default:
		return false
	}
}

// findCommands records the subcommands that a file defines.
func (m *Map) findCommands(f *file) {
	t := f.tokens
	for i := range t {
		var name string
		var body span
		switch {
		case t.is(i, "Command", "{") && f.lang == symbols.Go:
			body = t.inside(i + 1)
			if at := max(body.find("Use", ":"), body[:min(2, len(body))].find("Name", ":")); at >= 0 {
				name, _ = body.literal(at + 2)
			}
		case t.is(i, ".", "add_parser", "("), t.is(i, ".", "command", "(") && f.lang == symbols.JavaScript:
			name, _ = t.literal(i + 3)
			body = t.inside(i + 2)
		}
		if name, _, _ = strings.Cut(name, " "); name != "" && len(body) > 0 {
			m.addService(&Entry{Kind: Command, Name: name, At: f.place(t[i:]), own: []*function{f.closure(name, body)}}, gate{})
		}
	}
}

// addService records an entry point behind a gate, to which its own code may add.
func (m *Map) addService(e *Entry, outer gate) {
	e.Group = e.At.Path
	if len(e.own) > 0 {
		e.Group = e.own[0].file.path
	}
	m.add(e)
	switch e.Kind {
	case Command:
		e.Role = Operator
	case Parser:
		e.Role = Supplier
	case Instruction:
		e.Group, e.Role = e.Name, Anyone
		if e.Gate = firstGuard(e.own, ofClass(guard.Signer)); e.Gate != nil {
			e.Role = Depositor
		}
	default:
		found := outer
		if found.check == nil && len(e.own) > 0 {
			found = callerCheck(e.own[0])
		}
		e.Role, e.Gate = cmp.Or(found.role, Anyone), found.check
	}
}

// callerCheck returns the first place where a handler asks who is calling. That
// shows a session is consulted; which role it demands is for a reader to say.
func callerCheck(fn *function) gate {
	const asks = "current_user currentuser authenticate authorize is_authenticated is_admin is_super_user is_logged check_permission " +
		"has_permission check_access require_user require_admin get_user_id auth_from_claims can_read can_write enforce"
	if says(fn.Name, "sign_in signin login log_in sign_up signup") {
		return gate{} // it is what makes a caller known
	}
	for i := range fn.body {
		if fn.body[i].Kind != symbols.Word {
			continue
		}
		name := fn.body.word(i)
		if says(name, asks) || fn.body.is(i+1, "(") && says(name, "check require ensure") && says(name, "access permission auth admin") && !says(name, "public") {
			return gate{User, new(fn.file.check(fn.body[i : i+1]))}
		}
	}
	return gate{}
}

// inbound records, for each group, the input that reaches it with a check and without.
func (m *Map) inbound(entries []*Entry) {
	byGroup := map[string][]*Entry{}
	for _, e := range entries {
		byGroup[e.Group] = append(byGroup[e.Group], e)
	}
	for _, group := range Groups(entries) {
		from := len(m.Crossings)
		for _, e := range byGroup[group] {
			c := &Crossing{Kind: Input, Names: []string{e.Name}, At: e.At, Asset: e.Asset, Entries: []*Entry{e}}
			switch e.Kind {
			case Command:
				continue // the operator is on the trusted side
			case Parser:
				c.What, c.Class = "bytes or text to parse", rank.DenialOfService
				if symbols.LanguageOf(e.At.Path) == symbols.C {
					c.Class = rank.MemorySafety
				}
				c.Checks = checks(firstGuard(e.own, ofClass(guard.Bounds, guard.Limit, guard.Validation, guard.Overflow)))
			default:
				c.What, c.Class, c.Checks = "requests, and the identity of who sends them", rank.Authorization, checks(e.Gate)
			}
			m.join(from, c)
		}
	}
}
