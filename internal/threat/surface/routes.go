package surface

import (
	"cmp"
	"slices"
	"strings"

	"docket/internal/symbols"
)

// A mount is what the routes of a group share.
type mount struct {
	prefix string
	gate   gate
	// end is the index of the token that ends the group's closure.
	end int
}

// below returns the group that a call with some arguments opens in this one.
func (m mount) below(f *file, path string, args []span, end int) mount {
	return mount{m.prefix + path, m.gate.stricter(middleware(f, args[min(1, len(args)):], nil)), end}
}

// A gate is a check on who calls. The zero gate lets anyone in.
type gate struct {
	role  Role
	check *Check
}

// stricter returns the gate that lets fewer callers in, and g of two alike.
func (g gate) stricter(other gate) gate {
	if g.check == nil || other.role == Administrator && g.role != Administrator {
		return other
	}
	return g
}

// gateIn returns the strictest gate among the names of some middleware or decorators.
func gateIn(f *file, tokens span) gate {
	if tokens.has("False", "false") {
		return gate{}
	}
	var found gate
	for i := range tokens {
		name := tokens.word(i)
		if tokens[i].Kind != symbols.Word || tokens.is(i+1, ".") || says(name, "ign ignore optional no skip anonymous out limit bind form") {
			continue
		}
		switch {
		case says(name, "admin superuser staff") && !says(name, "route"):
			found = found.stricter(gate{Administrator, new(f.check(tokens[i : i+1]))})
		case says(name, "auth authenticate authenticated authorize authorized login_required require_login sign_in signed_in req_repo req_org jwt token permission required_scope secured roles_allowed guard"):
			found = found.stricter(gate{User, new(f.check(tokens[i : i+1]))})
		}
	}
	return found
}

// verbOf returns the HTTP method that a registering call or decorator names, ""
// for one that takes any, and whether the name is of that kind.
func verbOf(name string) (string, bool) {
	switch verb := strings.ToUpper(strings.TrimSuffix(strings.TrimPrefix(name, "add_"), "Mapping")); verb {
	case "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS":
		return verb, true
	case "ANY", "ALL", "HANDLE", "HANDLEFUNC", "ROUTE", "COMBO", "URL_RULE", "WEBSOCKET", "API_ROUTE":
		return "", true
	}
	return "", name == "RequestMapping"
}

// A router follows the groups of routes through one file.
type router struct {
	*Map
	file *file
	// nested holds the groups whose closures are open, and named those in variables.
	nested []mount
	named  map[string]mount
}

// findRoutes records the routes that a file registers by calls, with the prefixes
// and middleware of their groups.
func (m *Map) findRoutes(f *file) {
	t := f.tokens
	r := router{m, f, []mount{{end: len(t)}}, map[string]mount{}}
	for i := range t {
		for i > r.nested[len(r.nested)-1].end {
			r.nested = r.nested[:len(r.nested)-1]
		}
		// A variable of one function is not that of the next.
		if f.lang == symbols.Go && t[i].Is("func") && t[i].Offset > 0 && f.src[t[i].Offset-1] == '\n' {
			clear(r.named)
		}
		if t[i].Kind == symbols.Word && t.is(i+1, "(") && !t.is(i-3, "@") {
			r.call(i)
		}
	}
}

// call reads the call whose name is at an index.
func (r *router) call(i int) {
	f, t := r.file, r.file.tokens
	name, receiver := t.word(i), t.word(i-2)
	verb, registers := verbOf(name)
	django := (name == "path" || name == "re_path" || name == "url") && f.stem() == "urls"
	groups, uses := strings.EqualFold(name, "group") || name == "Route", strings.EqualFold(name, "use")
	if method := t.is(i-1, ".") || t.is(i-1, "::") || t.is(i-1, "->"); !django && (!method || !registers && !groups && !uses) {
		return
	}
	within, ok := r.named[receiver]
	if !ok {
		within = r.nested[len(r.nested)-1]
	}
	args := t.inside(i + 1).split(",")
	switch path, literal := t.literal(i + 2); {
	case uses && !literal:
		within.gate = within.gate.stricter(gateIn(f, t.inside(i+1)))
		r.named[receiver] = within
	case !literal || uses:
	case groups && (t.is(i-3, ":=") || t.is(i-3, "=")):
		r.named[t.word(i-4)] = within.below(f, path, args, 0)
	case groups:
		r.nested = append(r.nested, within.below(f, path, args, t.closing(i+1)))
	case len(args) < 2 || len(args[0]) > 1 && !isClosure(args[len(args)-1]):
	case django || looksRouted(path, within) && !says(receiver, "client axios http_client requests session"):
		r.route(f, strings.TrimSpace(verb+" "+within.prefix+path), args, within.gate)
	}
}

// looksRouted reports whether a literal is a route's path or pattern.
func looksRouted(path string, within mount) bool {
	return strings.HasPrefix(path, "/") || strings.Contains(path, " /") && path[0] >= 'A' && path[0] <= 'Z' || path == "" && within.prefix != ""
}

func isClosure(arg span) bool { return arg.has("func", "function", "=>", "lambda") }

// middleware returns the strictest gate among the arguments other than the handler.
func middleware(f *file, args []span, handler span) gate {
	var found gate
	for _, arg := range args {
		if !isClosure(arg) && (handler == nil || &arg[0] != &handler[0]) {
			found = found.stricter(gateIn(f, arg))
		}
	}
	return found
}

func (m *Map) route(f *file, name string, args []span, outer gate) {
	e := &Entry{Kind: Route, Name: name, At: f.place(args[0])}
	// Middleware comes before the handler in some routers, and after it in others.
	handler := args[len(args)-1]
	for _, arg := range slices.Backward(args[1:]) {
		if isClosure(arg) {
			handler, e.own = arg, []*function{f.closure(name, arg)}
			break
		}
		if fn := m.handlerIn(f, arg); fn != nil && (e.own == nil || takesRequest(fn) && !takesRequest(e.own[0])) {
			handler, e.own = arg, []*function{fn}
		}
	}
	served := f.lang != symbols.JavaScript || says(f.stem(), "route router server app") || len(e.own) > 0 && (takesRequest(e.own[0]) || handler.has("req", "ctx", "reply"))
	if !served || e.own == nil && handler[0].Kind != symbols.Word {
		return // more likely a client's request, or a look-up in a map
	}
	m.addService(e, outer.stricter(middleware(f, args[1:], handler)))
}

// handlerIn returns the last function that an argument names, or nil.
func (m *Map) handlerIn(f *file, arg span) *function {
	for i, token := range slices.Backward(arg) {
		if token.Kind != symbols.Word || arg.is(i+1, ".") {
			continue
		}
		qualifier := ""
		if arg.is(i-1, ".") || arg.is(i-1, "::") {
			qualifier = arg.word(i - 2)
		}
		if fn := m.code.resolve(f, nil, qualifier, arg.word(i)); fn != nil {
			return fn
		}
	}
	return nil
}

// decorators returns the decorators, annotations or attributes that stand on the
// lines above a token, without their signs.
func decorators(f *file, index int) []span {
	const maxTokens = 400
	t := f.tokens
	var found []span
	end, depth := t.lineStart(int(t[index].Line)), 0
	for i := end - 1; i >= max(0, end-maxTokens); i-- {
		depth += t[i].Nesting()
		if depth < 0 || i > 0 && t[i-1].Line == t[i].Line {
			continue
		}
		switch {
		case t.is(i, "@"):
			found = append(found, t[i+1:end])
		case t.is(i, "#", "["):
			found = append(found, t.inside(i+1))
		default:
			return found
		}
		end = i
	}
	return found
}

// A class is a class definition, with its decorators.
type class struct {
	name       string
	index      int
	decorators []span
}

func classesOf(f *file) []class {
	var classes []class
	for i := range f.tokens {
		if f.tokens.is(i, "class") && !f.tokens.is(i-1, ".") {
			classes = append(classes, class{f.tokens.word(i + 1), i, decorators(f, i)})
		}
	}
	return classes
}

// findDecorated records the routes and commands that a file declares by decorators.
func (m *Map) findDecorated(f *file) {
	classes := classesOf(f)
	for _, fn := range f.functions {
		var owner class
		for _, c := range classes {
			if c.index < fn.index && (f.lang != symbols.Python || fn.params.is(0, "self")) {
				owner = c
			}
		}
		own := decorators(f, fn.index)
		kind, name := declared(fn, own, owner)
		if kind == "" {
			continue
		}
		var found gate
		for _, decorator := range slices.Concat(own, owner.decorators) {
			found = found.stricter(gateIn(f, decorator))
		}
		m.addService(&Entry{Kind: kind, Name: name, At: fn.place(), own: []*function{fn}}, found)
	}
}

// declared returns the entry point that decorators make of a function, if any.
func declared(fn *function, own []span, owner class) (Kind, string) {
	qualified := strings.TrimPrefix(owner.name+"."+fn.Name, ".")
	for _, d := range own {
		open := d.find("(")
		if open < 0 {
			open = len(d)
		}
		name := d.word(open - 1)
		path, _ := d.literal(open + 1)
		switch verb, routes := verbOf(name); {
		case routes && (path == "" || path[0] == '/' || fn.file.lang != symbols.Python):
			return Route, strings.TrimSpace(verb + " " + cmp.Or(path, qualified))
		case name == "expose" || name == "api_view" || name == "view_config":
			return Route, qualified
		case name == "command":
			return Command, cmp.Or(path, fn.Name)
		}
	}
	exposed := slices.ContainsFunc(owner.decorators, func(d span) bool { return d.has("expose") }) || says(owner.name, "view handler resource")
	if verb, _ := verbOf(strings.TrimPrefix(fn.Name, "do_")); exposed && verb != "" && fn.file.lang == symbols.Python {
		return Route, qualified
	}
	return "", ""
}
