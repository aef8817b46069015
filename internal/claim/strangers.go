package claim

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/symbols"
)

// checkStranger checks a name that the cited file, which is here, does not hold.
func (c *checker) checkStranger(m mention.Mention, here spot) verdict {
	if s, ok := spelling(m.Name)(here.file); ok {
		s.at, s.file = here.at, here.file
		return s.say(cases.ClaimMoved, "spelled %s, at %s", spelledIn(s.file, m.Name), s)
	}
	home, defined := c.home(m.Name)
	defined = defined && !ident.Among(m.Name, mention.LibraryCalls)
	if !defined && madeAt(here.file, m.Line, m.Name) {
		here.line = m.Line
		return here.say(cases.ClaimUncheckable, "not written in %s, but a macro there may make it", here)
	}
	if s, ok := c.everHeld(m); ok {
		if defined { // the code is real, and only its address is old
			return home.say(cases.ClaimMoved, "at %s in %s; it was in %s in %s", home, home.at.name, s.file.path, s.at.name)
		}
		m.Firm = m.Firm && !pastesNames(here.file, m.Name)
		return c.elsewhen(m, s)
	}
	if defined && callsInto(home, here.file) {
		return home.say(cases.ClaimMoved, "defined at %s, from where it calls into %s", home, here.file.path)
	}
	if excuse := c.excuse(m, here.file, defined); excuse != "" {
		if defined {
			return home.say(cases.ClaimMoved, "defined at %s, not in %s", home, here.file.path)
		}
		return here.say(cases.ClaimUncheckable, "not in %s; %s", here.file.path, excuse)
	}
	switch {
	case defined:
		return c.refute(m, "%s never held it; it is defined at %s", here.file.path, home).beside(home)
	case ident.Compound(m.Name) && len(c.history().traces(m.Name)) == 0:
		return c.refute(m, "neither %s nor any other file ever held it", here.file.path).beside(here)
	}
	return c.refute(m, "no release of %s ever held it", here.file.path).beside(here)
}

// callsInto reports whether the function at a spot calls one of another file,
// so that a compiler or a writer may have put it there.
func callsInto(caller spot, f *file) bool {
	body := bytes.Join(caller.file.span(caller.line, caller.last), nil)
	return slices.ContainsFunc(f.allFunctions(), func(function symbols.Function) bool {
		return ident.Compound(function.Name) && ident.LineWith(body, function.Name) > 0
	})
}

// everHeld returns where a file of the cited name last held the mention's name.
func (c *checker) everHeld(m mention.Mention) (spot, bool) {
	if !ident.Compound(m.Name) {
		return c.search(slices.Concat(c.nearby, c.otherRevisions()), pathsOf(c.everCalled(m.Path)), occurrence(m.Name))
	}
	for _, t := range c.history().traces(m.Name) {
		if strings.EqualFold(path.Base(t.path), path.Base(m.Path)) {
			if s, ok := c.traced(t, spelling(m.Name)); ok {
				return s, true
			}
		}
	}
	return spot{}, false
}

// excuse says how a report can rightly put a name in a file that never held it,
// or returns "".
func (c *checker) excuse(m mention.Mention, f *file, defined bool) string {
	name := strings.ToLower(m.Name)
	switch {
	case m.Kind == cases.NameClaim && (m.Name == strings.ToUpper(m.Name) || !defined && !c.houseStyle().owns(m.Name)) && !c.isMadeUp(m):
		return "the report may mean only that the file deals with it"
	case c.Written[ident.KeyOf(m.Name)] && !defined && !c.houseStyle().owns(m.Name):
		return "it is in the reporter's own code"
	case !ident.Compound(m.Name) && !ident.Among(m.Name, mention.UnboundedCalls) && (!defined || len(m.Name) < minUnusual):
		return "the name is too plain to trace"
	case bytes.Contains(bytes.ToLower(f.data), []byte(name)):
		return "it is part of a longer name there"
	case !defined && c.houseStyle().owns(m.Name) && len(f.definitions(m.Name[strings.IndexByte(m.Name, '_')+1:])) > 0:
		return "the file has it without the prefix"
	case m.Kind == cases.FrameClaim && !defined && c.isLibraryName(m.Name) && !c.houseStyle().owns(path.Base(f.path)):
		return "it may be another library's, in a file of the same name"
	case !isExact(m, f) || defined && isHeader(f.path) || pastesNames(f, m.Name):
		return "the name may be generated or inlined"
	case m.Member && defined:
		return "it may be inherited"
	case defined:
		return ""
	}
	if ident.Compound(m.Name) && !c.houseStyle().owns(m.Name) && len(c.holders(c.subjects[0].Tree, m.Name)) > 0 {
		return "the project uses it elsewhere, and may reach it from there"
	}
	if known := c.houseStyle().meant(m.Name); known != "" && ident.LineWith(f.data, known) > 0 {
		return "it may be a slip for " + known
	}
	return ""
}

// isMadeUp reports whether a name that no commit held is given as the project's:
// by its prefix, or as a member of a class at a certain line.
func (c *checker) isMadeUp(m mention.Mention) bool {
	return (c.houseStyle().owns(m.Name) || m.Member && m.Line > 0) && ident.Compound(m.Name) &&
		!c.Written[ident.KeyOf(m.Name)] && len(c.history().traces(m.Name)) == 0 && c.houseStyle().meant(m.Name) == ""
}

// isLibraryName reports whether a name starts as those of another library do.
func (c *checker) isLibraryName(name string) bool {
	prefix, style := ident.Prefix(name), c.houseStyle()
	return !style.owns(name) && prefix != "" &&
		(name[0] == '_' || mention.NamesProject(prefix) || len(style.defined) > 0 && style.defined[prefix] == 0 && style.hasFamily(name))
}
