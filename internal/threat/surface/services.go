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
	for _, f := range files {
		m.findRoutes(f)
		m.findDecorated(f)
		m.findCommands(f)
	}
	taken := map[*function]bool{}
	for _, e := range m.Entries {
		for _, fn := range e.own {
			taken[fn] = true
		}
	}
	// The parsers of a service are reached through its routes, or in its users' browsers.
	serves := len(m.Entries) > before && slices.ContainsFunc(m.Entries, func(e *Entry) bool { return e.Kind == Route })
	for _, f := range files {
		for _, fn := range f.functions {
			if kind := kindOf(fn); kind != "" && !taken[fn] && (kind != Parser || !serves || m.sameLanguageAsRoutes(f)) {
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

func (m *Map) sameLanguageAsRoutes(f *file) bool {
	return slices.ContainsFunc(m.Entries, func(e *Entry) bool { return e.Kind == Route && symbols.LanguageOf(e.At.Path) == f.lang })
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
	case len(fn.params) > 1 && fn.End-fn.Start >= 8 && says(fn.Name, "parse decode unmarshal deserialize unpack untar unzip"):
		return Parser
	}
	return ""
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
		return len(params) == 2 && p.has("ResponseWriter") && p.has("Request") || len(params) == 1 && p.has("gin", "echo", "fiber") && p.has("Context", "Ctx")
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
			lines := symbols.Function{Name: name, Start: int(t[i].Line), End: int(body[len(body)-1].Line)}
			own := &function{Function: lines, file: f, body: body, calls: body.calls()}
			m.addService(&Entry{Kind: Command, Name: name, At: own.place(), own: []*function{own}}, gate{})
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
	for _, c := range fn.calls {
		if says(c.name, asks) || says(c.name, "check require ensure") && says(c.name, "access permission auth admin") {
			return gate{User, &Check{Place{fn.file.path, c.line}, c.String()}}
		}
	}
	if check := firstGuard([]*function{fn}, ofClass(guard.Access)); check != nil {
		return gate{User, check}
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

// Process is the asset that every service and library has.
const Process = "the running process"

// serviceAssets records the types that hold secrets or rights, and gives each
// entry point the one that it names, or else the process.
func (m *Map) serviceAssets(files []*file, entries []*Entry) {
	const maxTypes = 12
	var found []Asset
	for _, f := range files {
		found = append(found, sensitiveTypes(f)...)
	}
	users := map[string][]*Entry{}
	for _, e := range entries {
		for _, a := range found {
			if slices.ContainsFunc(e.own, func(fn *function) bool { return fn.body.has(a.Name) }) {
				users[a.Name] = appendNew(users[a.Name], e)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Asset) int { return len(users[b.Name]) - len(users[a.Name]) })
	for _, a := range slices.Backward(found[:min(len(found), maxTypes)]) {
		for _, e := range users[a.Name] {
			if e.Asset == "" || says(path.Base(e.Group), Snake(a.Name)) {
				e.Asset = a.Name
			}
		}
	}
	for _, a := range found[:min(len(found), maxTypes)] {
		m.hold(a)
	}
	for _, e := range entries {
		switch {
		case e.Asset != "":
		case e.Kind == Route || e.Kind == Handler:
			e.Asset = m.hold(Asset{Name: "the data that is served", Class: Data, Holder: "whatever the handlers read and write", At: e.At,
				Worst: "one user reads or changes what belongs to another"})
		default:
			e.Asset = m.hold(Asset{Name: Process, Class: Authority, Holder: "its memory, time and rights", At: e.At,
				Worst: "it stops, or runs an attacker's code"})
		}
	}
}

// sensitiveTypes returns the structs and classes of a file that store secrets or rights.
func sensitiveTypes(f *file) []Asset {
	const secrets = "password passwd secret private_key api_key access_token refresh_token token_hash hash_token session_id credential mfa otp is_admin role permission"
	const maxAttributes = 600 // tokens
	var assets []Asset
	t := f.tokens
	for i := range t {
		name, body := t.word(i+1), span(nil)
		switch {
		case t.is(i, "type") && t.is(i+2, "struct", "{"):
			body = t.inside(i + 3)
		case (t.is(i, "struct") || t.is(i, "class")) && t.is(i+2, "{"):
			body = t.inside(i + 2)
		case t.is(i, "class") && f.lang == symbols.Python:
			// Its attributes come before its methods.
			body = t[min(len(t), i+2):min(len(t), i+maxAttributes)]
			if end := slices.IndexFunc(body, func(t symbols.Token) bool { return t.Is("def") || t.Is("class") }); end >= 0 {
				body = body[:end]
			}
		}
		if len(body) == 0 || says(name, "request response form find update create delete option param error test arg payload input result") {
			continue
		}
		var fields []string
		for j := range body {
			if (j == 0 || body[j-1].Line != body[j].Line || body.is(j+1, ";") || body.is(j+1, ":")) && body[j].Kind == symbols.Word && says(body.word(j), secrets) {
				fields = appendNew(fields, body.word(j))
			}
		}
		if len(fields) > 0 {
			assets = append(assets, Asset{Name: name, Class: Authority, Holder: "record with secrets or rights", Detail: strings.Join(fields, ", "),
				At: f.place(t[i:]), Worst: "an attacker acts under another identity or role"})
		}
	}
	return assets
}
