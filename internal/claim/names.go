package claim

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// A style is how the project names things.
type style struct {
	// prefixes are those that mark a name as the project's own.
	prefixes []string
	// vocabulary holds the traceable names in its shipped code, sorted.
	vocabulary []string
	// defined counts its C functions by their prefix.
	defined map[string]int
	// functions holds their names.
	functions map[string]bool
}

// commonPrefixes start names in any project.
const commonPrefixes = "get set is has add new test parse read write create make check init do on to from handle process load update validate with try as into find build run"

// houseStyle reads the shipped code at the subject.
func (c *checker) houseStyle() *style {
	if c.style != nil {
		return c.style
	}
	vocabulary, functions, defined, total := map[string]bool{}, map[string]bool{}, map[string]int{}, 0
	for _, f := range c.parseShipped(c.subjects[0].Tree) {
		for at, word := range ident.All(f.data) {
			if ident.Traceable(f.data, at, word) && !vocabulary[string(word)] {
				vocabulary[string(word)] = true
			}
		}
		// Only C has no other way to mark a name as its own.
		if symbols.LanguageOf(f.path) == symbols.C {
			for _, function := range f.allFunctions() {
				defined[ident.Prefix(function.Name)]++
				functions[function.Name] = true
				total++
			}
		}
	}
	c.style = &style{vocabulary: slices.Sorted(maps.Keys(vocabulary)), defined: defined, functions: functions}
	for prefix, n := range defined {
		dominant := n >= 3 && n*8 >= total && len(prefix) > 1 && !ident.Among(prefix, commonPrefixes)
		if dominant || c.isOurs(prefix) {
			c.style.prefixes = append(c.style.prefixes, prefix)
		}
	}
	return c.style
}

// parseShipped returns the shipped code of a tree, with its C parsed on all cores.
func (s *source) parseShipped(tree gitstore.ID) []*file {
	var (
		files   []*file
		parsing sync.WaitGroup
	)
	for _, entry := range s.list(tree).shipped.entries {
		if f := s.open(entry); f != nil {
			if files = append(files, f); symbols.LanguageOf(f.path) == symbols.C {
				parsing.Go(func() { f.allFunctions() })
			}
		}
	}
	parsing.Wait()
	return files
}

// owns reports whether a name is written as only this project would: with its
// prefix, or as one of a family of constants such as PREFIXOPT_.
func (s *style) owns(name string) bool {
	first := ident.Prefix(name)
	return slices.Contains(s.prefixes, first) ||
		slices.ContainsFunc(s.prefixes, func(prefix string) bool { return strings.HasPrefix(first, prefix) }) && s.hasFamily(name)
}

// hasFamily reports whether several names start as this one does.
func (s *style) hasFamily(name string) bool {
	const several = 2
	start := name[:strings.IndexByte(name, '_')+1]
	i, _ := slices.BinarySearch(s.vocabulary, start)
	return i+several <= len(s.vocabulary) && strings.HasPrefix(s.vocabulary[i+several-1], start)
}

// borrows reports whether a file calls another library's functions of a prefix.
func (s *style) borrows(f *file, prefix string) bool {
	for at, word := range ident.All(f.data) {
		if bytes.HasPrefix(f.data[at+len(word):], []byte("(")) && ident.IsLower(word[0]) && ident.Prefix(string(word)) == prefix && !s.functions[string(word)] {
			return true
		}
	}
	return false
}

// meant returns the real name that a writer may have meant: one that differs by
// a slip, or only by the project's prefix.
func (s *style) meant(name string) string {
	bare := func(name string) string {
		if _, rest, _ := strings.Cut(name, "_"); s.owns(name) && ident.Compound(rest) {
			return rest
		}
		return name
	}
	want := bare(name)
	for _, known := range s.vocabulary {
		if ident.IsSlip(name, known) || strings.HasSuffix(known, want) && bare(known) == want {
			return known
		}
	}
	return ""
}

// holding locates the files that hold a name.
func (c *checker) holding(name string) locator {
	return func(tree gitstore.ID) []string { return firstPaths(c.holders(tree, name)) }
}

// shipping locates the shipped code that holds a name.
func (c *checker) shipping(name string) locator {
	return func(tree gitstore.ID) []string { return firstPaths(c.holdersIn(&c.list(tree).shipped, name)) }
}

func firstPaths(entries []gitstore.Entry) []string {
	const most = 400
	var paths []string
	for _, entry := range entries[:min(len(entries), most)] {
		paths = append(paths, entry.Path)
	}
	return paths
}

// home returns where the subject's shipped code defines a name.
func (c *checker) home(name string) (spot, bool) {
	return c.search(c.subjects, c.shipping(name), definition(name))
}

// definition probes for a function or macro of a name.
func definition(name string) probe {
	return func(f *file) (spot, bool) {
		if found := f.definitions(name); len(found) > 0 {
			return spot{line: found[0].Start, last: found[0].End}, true
		}
		// A macro in lower case that takes no arguments only renames something.
		line := ident.LineWith(f.data, "define "+name)
		return spot{line: line}, line > 0 && (name == strings.ToUpper(name) || bytes.Contains(f.data, []byte("define "+name+"(")))
	}
}

// shipped narrows a probe to the project's own code.
func shipped(find probe) probe {
	return func(f *file) (spot, bool) {
		if !isShippedCode(f.path) {
			return spot{}, false
		}
		return find(f)
	}
}

func occurrence(name string) probe {
	return func(f *file) (spot, bool) {
		line := ident.LineWith(f.data, name)
		return spot{line: line}, line > 0
	}
}

// checkName checks a name that the report does not place in a file.
func (c *checker) checkName(m mention.Mention) verdict {
	if ident.Among(m.Name, mention.LibraryCalls) {
		return say(cases.ClaimUncheckable, "a function of the system, or the reporter's own")
	}
	where := c.holding(m.Name)
	if s, ok := c.home(m.Name); ok {
		return s.say(cases.ClaimConfirmed, "defined at %s", s)
	}
	if c.Coined[ident.KeyOf(m.Name)] && !c.inShippedCode(m.Name) {
		return say(cases.ClaimUncheckable, "from the reporter's own code")
	}
	if s, ok := c.search(c.subjects, where, definition(m.Name)); ok && ident.Compound(m.Name) {
		return s.say(cases.ClaimConfirmed, "defined at %s", s)
	}
	if s, ok := c.search(c.subjects, where, occurrence(m.Name)); ok {
		if m.Kind == cases.FunctionClaim && !c.isOurs(ident.Prefix(m.Name)) && symbols.LanguageOf(s.file.path) != symbols.Unknown {
			return say(cases.ClaimUncheckable, "used at %s, but defined outside the project or by a macro", s)
		}
		return s.say(cases.ClaimConfirmed, "at %s", s)
	}
	if !ident.Compound(m.Name) {
		return say(cases.ClaimUncheckable, "not in %s, and too plain a name to trace", c.subjects[0].name)
	}
	if s, ok := c.search(c.subjects, where, spelling(m.Name)); ok {
		return s.say(cases.ClaimMoved, "spelled %s, at %s", spelledIn(s.file, m.Name), s)
	}
	return c.checkAbsentName(m)
}

func (c *checker) inShippedCode(name string) bool {
	_, ok := c.search(c.subjects, c.shipping(name), occurrence(name))
	return ok
}

// checkAbsentName checks a compound name that the subject lacks.
func (c *checker) checkAbsentName(m mention.Mention) verdict {
	style := c.houseStyle()
	if c.Written[ident.KeyOf(m.Name)] && !style.owns(m.Name) {
		return say(cases.ClaimUncheckable, "from the reporter's own code")
	}
	if s, ok := c.lastSeen(m.Name); ok {
		// A name alone may be cited for what it once was.
		m.Firm = false
		return c.elsewhen(m, s)
	}
	if home, ok := c.impliedHome(m); ok {
		return c.refute(m, "neither %s nor any other file ever held it", home.file.path).beside(home)
	}
	if !style.owns(m.Name) || m.Member || c.NamesBinding && !ident.IsUpper(m.Name[0]) {
		return say(cases.ClaimUncheckable, "never in this repository; it may be another library's or the reporter's")
	}
	if known := style.meant(m.Name); known != "" {
		return say(cases.ClaimUncheckable, "never in this repository, but %s is", known)
	}
	// Variables, settings of a build and folders take the project's name too.
	constant := m.Name == strings.ToUpper(m.Name)
	if m.Kind == cases.NameClaim && slices.Contains(style.prefixes, ident.Prefix(m.Name)) && (constant || !ident.IsUpper(m.Name[0])) || !style.hasFamily(m.Name) {
		return say(cases.ClaimUncheckable, "never in this repository; it may be a variable or setting of the reporter's")
	}
	return c.refute(m, "named as this project names its own, but no commit ever held it")
}

// impliedHome returns the file of ours beside which the report names a function
// that could be nobody else's.
func (c *checker) impliedHome(m mention.Mention) (spot, bool) {
	if m.Beside == "" || !strings.Contains(m.Sentence, "function") || m.Member || c.aboutOthers(m) || c.Written[ident.KeyOf(m.Name)] {
		return spot{}, false
	}
	m.Path = m.Beside
	home, ok := c.search(c.subjects, c.matching(m.Path), anyFile)
	style := c.houseStyle()
	return home, ok && style.defined[ident.Prefix(m.Name)] > 0 && ident.Prefix(m.Name) != "" && !style.borrows(home.file, ident.Prefix(m.Name)) &&
		c.surelyOurs(m, home.file.path) && style.meant(m.Name) == "" && c.excuse(m, home.file, false) == ""
}

// lastSeen returns where a compound name last stood, in shipped code if ever there.
func (c *checker) lastSeen(name string) (spot, bool) {
	traces := c.history().traces(name)
	if i := slices.IndexFunc(traces, func(t trace) bool { return isShippedCode(t.path) }); i > 0 {
		traces = traces[i:]
	}
	for _, t := range traces {
		if s, ok := c.traced(t, spelling(name)); ok {
			return s, true
		}
	}
	return spot{}, false
}

// checkCall checks that one function calls another.
func (c *checker) checkCall(m mention.Mention) verdict {
	where := c.holding(m.Name)
	if _, ok := c.home(m.Name); ok {
		where = c.shipping(m.Name)
	}
	caller, ok := c.search(c.subjects, where, definition(m.Name))
	if !ok || len(caller.file.definitions(m.Name)) == 0 {
		return verdict{} // the function itself is claimed too
	}
	if s, ok := c.search(c.subjects, where, callIn(m.Name, m.Other)); ok {
		return s.say(cases.ClaimConfirmed, "at %s", s)
	}
	// Most calls can be made through pointers and other functions.
	if !ident.Among(m.Other, mention.UnboundedCalls+" gets") {
		return caller.say(cases.ClaimUncheckable, "%s() makes no such call itself in %s; it may be indirect", m.Name, caller.at.name)
	}
	if s, ok := c.search(c.subjects, where, callBelow(m.Name, m.Other)); ok {
		return s.say(cases.ClaimMoved, "not in %s() itself, but through a wrapper or helper at %s", m.Name, s)
	}
	paths := []string{caller.file.path}
	for _, t := range c.history().traces(m.Name) {
		if isShippedCode(t.path) && len(paths) < maxPaths {
			paths = append(paths, t.path)
		}
	}
	if s, ok := c.search(slices.Concat(c.nearby, c.otherRevisions()), fixedPaths(paths), callIn(m.Name, m.Other)); ok {
		return c.elsewhen(m, s)
	}
	return c.refute(m, "%s() does not call %s() in %s, or in any release", m.Name, m.Other, caller.at.name).beside(caller)
}

// callIn probes for a call in the body of a function.
func callIn(caller, callee string) probe {
	return func(f *file) (spot, bool) {
		if ident.LineWith(f.data, callee) == 0 {
			return spot{}, false
		}
		for _, function := range f.definitions(caller) {
			if line := ident.LineWith(f.body(function), callee); line > 0 {
				return spot{line: function.Start + line - 1, exact: true}, true
			}
		}
		return spot{}, false
	}
}

// callBelow probes for a call that a function makes by a longer name, or through
// another function of its file.
func callBelow(caller, callee string) probe {
	return func(f *file) (spot, bool) {
		for _, function := range f.definitions(caller) {
			body := f.body(function)
			for _, helper := range f.allFunctions() {
				if ident.LineWith(body, helper.Name) == 0 {
					continue
				}
				if before, _, ok := bytes.Cut(bytes.ToLower(f.body(helper)), []byte(callee)); ok {
					return spot{line: helper.Start + bytes.Count(before, []byte("\n"))}, true
				}
			}
		}
		return spot{}, false
	}
}
