package claim

import (
	"bytes"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/symbols"
)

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

// anyCall probes for a call anywhere in a file, by its own name or a wrapper's.
func anyCall(callee string) probe {
	return func(f *file) (spot, bool) { return spot{}, bytes.Contains(bytes.ToLower(f.data), []byte(callee)) }
}

// lately reports whether a probe finds something in a file, in any revision that
// the reporter is likely to have read.
func (c *checker) lately(path string, find probe) bool {
	if _, ok := c.search(c.subjects, fixedPaths([]string{path}), find); ok {
		return true
	}
	recent := slices.DeleteFunc(c.otherRevisions(), func(r revision) bool {
		return c.subjects[0].date().Sub(r.date()) > staleAfter && (c.oldestNamed.IsZero() || c.longGone(r.date()))
	})
	_, ok := c.search(slices.Concat(c.subjects, c.nearby, recent), pathsOf(c.everCalled(path)), find)
	return ok
}

// checkBlamedCall contradicts a report that blames strcpy or the like without
// saying just where, if none of the code that it names makes the call.
func (c *checker) checkBlamedCall(m mention.Mention) (verdict, bool) {
	if !m.Firm || !m.Accused || c.aboutOthers(m) {
		return verdict{}, false
	}
	places := c.namedCode()
	if len(places) == 0 || slices.ContainsFunc(places, func(s spot) bool { return c.mayCall(s, m.Name) }) {
		return verdict{}, false
	}
	first := places[0]
	return c.refute(m, "no code that the report names calls %s(), in %s or in any release near it", m.Name, first.at.name).beside(first), true
}

// namedCode returns the files and functions of ours that a report names, or none if
// its flaw may lie elsewhere: in another project, or wherever a stack trace leads.
func (c *checker) namedCode() []spot {
	if c.reachesOutside() {
		return nil
	}
	var places []spot
	for _, m := range c.Mentions {
		if m.Kind == cases.FrameClaim {
			return nil
		}
		if m.Kind == cases.FunctionClaim || m.Kind == cases.NameClaim {
			if s, ok := c.home(m.Name); ok && !ident.Among(m.Name, mention.LibraryCalls) {
				places = append(places, s)
			}
		}
		where, find := c.matching(m.Path), probe(anyFile)
		if m.Kind == cases.QuoteClaim && m.Path == "" {
			where, find = c.likelyFiles(m), quoted(m, partly)
		}
		if s, ok := c.search(c.subjects, where, find); ok {
			places = append(places, s)
		}
	}
	// Other languages have functions of these names that are safe.
	if !slices.ContainsFunc(places, func(s spot) bool { return symbols.LanguageOf(s.file.path) == symbols.C && !isHeader(s.file.path) }) {
		return nil
	}
	return places
}

// mayCall reports whether the file at a spot makes a call, or the code there uses
// a function that does.
func (c *checker) mayCall(s spot, callee string) bool {
	code := s.file.data
	if s.last > 0 {
		code = bytes.Join(s.file.span(s.line, s.last), nil)
	}
	_, helped := c.search(c.subjects[:1], c.shipping(callee), func(f *file) (spot, bool) {
		for line := range ident.LinesWith(f.data, callee) {
			if ident.LineWith(code, f.functionAt(line)) > 0 {
				return spot{}, true
			}
		}
		return spot{}, false
	})
	return helped || c.lately(s.file.path, anyCall(callee))
}

// checkQuotedCalls contradicts a quote that puts strcpy or the like in a file, or
// in a function if one is given, that does not call it, or never on that buffer.
// A retelling drops and renames things, but adds no such call.
func (c *checker) checkQuotedCalls(m mention.Mention, home spot, function string) (verdict, bool) {
	if !m.Firm || m.Path == "" && !m.Accused || !isExact(m, home.file) {
		return verdict{}, false
	}
	for _, name := range m.QuotedNames() {
		if !ident.Among(name, mention.UnboundedCalls) || !strings.Contains(m.Code, name+"(") {
			continue
		}
		if !c.lately(home.file.path, anyCall(name)) {
			return c.refute(m, "%s does not call %s(), in %s or in any release near it", home.file.path, name, home.at.name).beside(home), true
		}
		if function != "" && !c.lately(home.file.path, callBelow(function, name)) {
			return c.refute(m, "%s() does not call %s(), in %s or in any release near it", function, name, home.at.name).beside(home), true
		}
		if target := targetOf(m.Code, name); target != "" && m.Path != "" && !m.Shortened && !c.lately(home.file.path, callWith(name, target)) {
			return c.refute(m, "no %s() in %s writes to %s, in %s or in any release near it", name, home.file.path, target, home.at.name).beside(home), true
		}
	}
	return verdict{}, false
}

// targetOf returns the last name in the first argument of a quoted call, unless it
// is one that writers use for any buffer.
func targetOf(code, callee string) (target string) {
	if !ident.Among(callee, "strcpy strcat sprintf") {
		return ""
	}
	_, arguments, _ := strings.Cut(code, callee+"(")
	first, _, _ := strings.Cut(arguments, ",")
	if strings.ContainsAny(first, "+[(\n") {
		return ""
	}
	for _, word := range ident.All([]byte(first)) {
		target = string(word)
	}
	if len(target) < 3 || ident.Among(target, "dst dest destination buf buffer target out") {
		return ""
	}
	return target
}

// callWith probes for a statement that has both a call and a name.
func callWith(callee, name string) probe {
	return func(f *file) (spot, bool) {
		for statement := range bytes.SplitSeq(f.data, []byte(";")) {
			if ident.LineWith(statement, name) > 0 && bytes.Contains(bytes.ToLower(statement), []byte(callee)) {
				return spot{}, true
			}
		}
		return spot{}, false
	}
}
