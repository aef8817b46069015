package surface

import (
	"cmp"
	"slices"
	"strings"

	"docket/internal/guard"
	"docket/internal/rank"
	"docket/internal/symbols"
)

// A sink is a kind of call that does harm with an argument of an attacker's choice.
type sink struct {
	what  string
	class rank.Class
	// calls are spelled "qualifier.name", "name" or "*.name".
	calls string
	// built limits it to calls whose argument is put together from parts.
	built bool
	// protection lists the words of the calls that make it safe.
	protection string
	asset      Asset
}

func sinks() []sink {
	process, _ := Exposed(rank.Injection)
	browser, _ := Exposed(rank.CrossSiteScripting)
	files, _ := Exposed(rank.PathTraversal)
	return []sink{
		{what: "a command is run", class: rank.Injection, asset: process, protection: "quote escape shellescape sanitize",
			calls: "exec.Command exec.CommandContext subprocess.Popen subprocess.run subprocess.call subprocess.check_output subprocess.check_call os.system os.popen " +
				"Command.new child_process.exec execSync spawn ProcessBuilder popen system execve execvp shell_exec proc_open eval"},
		{what: "a query is built from text", class: rank.Injection, built: true, protection: "quote escape sanitize placeholder",
			calls: "*.Query *.QueryRow *.QueryContext *.QueryRowContext *.Exec *.ExecContext *.Raw *.execute *.executeQuery *.query *.raw *.search_s",
			asset: Asset{Name: "the database", Class: Data, Holder: "the store that is queried", Worst: "all records are read or changed"}},
		{what: "a file is opened by a computed path", class: rank.PathTraversal, protection: "clean is_local realpath normpath basename secure_filename safe_join secure_join sanitize rel canonical",
			calls: "os.Open os.OpenFile os.Create os.ReadFile os.WriteFile os.Remove os.RemoveAll os.Rename http.ServeFile open fopen send_file serve_file os.remove shutil.rmtree " +
				"*.extractall fs.readFile fs.writeFile fs.createReadStream *.sendFile File.open File.create FileInputStream FileOutputStream file_get_contents",
			asset: files},
		{what: "a request goes to a computed address", class: rank.RequestForgery, protection: "validate is_private is_loopback allowed blocked safe",
			calls: "http.Get http.Post http.NewRequest http.NewRequestWithContext requests.get requests.post requests.request *.urlopen urlopen httpx.get httpx.post *.openConnection reqwest.get",
			asset: Asset{Name: "the internal network", Class: Data, Holder: "what the server can reach", Worst: "private services answer an outsider"}},
		{what: "objects are rebuilt from bytes", class: rank.Deserialization, asset: process, protection: "safe filter verify",
			calls: "pickle.loads pickle.load yaml.load marshal.loads *.readObject unserialize Marshal.load gob.NewDecoder"},
		{what: "text is marked as safe HTML", class: rank.CrossSiteScripting, asset: browser, protection: "escape sanitize bleach",
			calls: "template.HTML template.JS Markup mark_safe"},
		{what: "a browser is sent to a computed address", class: rank.RequestForgery, asset: browser, protection: "is_safe same_site validate is_local url_for",
			calls: "*.Redirect *.redirect redirect *.HTTPRedirect *.sendRedirect"},
		{what: "memory is copied by a computed length", class: rank.MemorySafety, asset: process, calls: "memcpy memmove strcpy strcat sprintf"},
	}
}

// outbound records the sinks that entry points reach, one crossing for each kind in a file.
func (m *Map) outbound(files []*file) {
	byCall := map[string]*sink{}
	for _, s := range sinks() {
		for name := range strings.FieldsSeq(s.calls) {
			byCall[name] = &s
		}
	}
	for _, f := range files {
		from := len(m.Crossings)
		for _, fn := range slices.Concat(f.functions, f.closures) {
			entries := slices.DeleteFunc(slices.Clone(m.reachers[fn]), func(e *Entry) bool { return e.Kind == Command })
			for _, c := range fn.calls {
				s := byCall[c.String()]
				if s == nil && c.qualifier != "" {
					s = byCall["*."+c.name]
				}
				if s == nil || len(entries) == 0 || !s.takes(c) {
					continue
				}
				at := Place{f.path, c.line}
				asset := s.asset
				asset.At = at
				m.join(from, &Crossing{Kind: Call, What: s.what, Names: []string{fn.Name + ": " + c.String()}, At: at,
					Checks: checks(s.protects(fn, c)), Class: s.class, Asset: m.hold(asset), Entries: slices.Clone(entries)})
			}
		}
	}
}

// takes reports whether a call's arguments can carry outside text.
func (s *sink) takes(c call) bool {
	if s.built {
		return c.args.has("Sprintf", "+", "%", "format") || len(c.args) > 0 && strings.HasPrefix(c.args.word(0), `f"`)
	}
	// An address that starts with a literal, or is made by the router, stays on its site.
	if s.class == rank.RequestForgery && (len(c.args) > 0 && c.args[0].Kind == symbols.String && len(c.args.split(",")) == 1 || c.args.has("url_for", "reverse")) {
		return false
	}
	return slices.ContainsFunc(c.args, func(t symbols.Token) bool { return t.Kind == symbols.Word })
}

// protects returns what a function does, up to a call, against the sink's weakness.
func (s *sink) protects(fn *function, at call) *Check {
	var helper *Check
	for _, c := range fn.calls {
		if helper == nil && c.line <= at.line && says(c.name, s.protection) {
			helper = &Check{Place{fn.file.path, c.line}, c.String()}
		}
	}
	return cmp.Or(firstGuard([]*function{fn}, func(g guard.Guard) bool {
		return g.Line <= at.line && rank.ClassOf(g.Class) == s.class && !strings.Contains(g.Text, "IsAbs")
	}), helper)
}
