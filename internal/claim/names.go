package claim

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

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
		if v, ok := c.checkBlamedCall(m); ok {
			return v
		}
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
	if c.couldOnlyBeOurs(m) {
		return c.refute(m, "given as a function of this project, but no commit ever held it")
	}
	if !style.owns(m.Name) || m.Member || c.NamesBinding && !ident.IsUpper(m.Name[0]) {
		return say(cases.ClaimUncheckable, "never in this repository; it may be another library's or the reporter's")
	}
	if known := style.meant(m.Name); known != "" {
		return say(cases.ClaimUncheckable, "never in this repository, but %s is", known)
	}
	// Variables, settings of a build and folders take the project's name too.
	constant := m.Name == strings.ToUpper(m.Name)
	variable := m.Kind == cases.NameClaim && slices.Contains(style.prefixes, ident.Prefix(m.Name)) && (constant || !ident.IsUpper(m.Name[0]))
	if variable && (!constant || !style.extendsSeries(m.Name) || c.Written[ident.KeyOf(m.Name)]) || !style.hasFamily(m.Name) {
		return say(cases.ClaimUncheckable, "never in this repository; it may be a variable or setting of the reporter's")
	}
	return c.refute(m, "named as this project names its own, but no commit ever held it")
}

// couldOnlyBeOurs reports whether a function without the project's prefix is still
// meant as its own: the report speaks of no other project, and the function is
// named like one of our modules, or is given as the flaw in a report on our files.
func (c *checker) couldOnlyBeOurs(m mention.Mention) bool {
	if m.Kind != cases.FunctionClaim || m.Member || c.Written[ident.KeyOf(m.Name)] || c.aboutOthers(m) || c.reachesOutside() {
		return false
	}
	style := c.houseStyle()
	ours := style.hasModule(m.Name) && (style.definesSeries(m.Name) || !c.borrowsFamily(m.Name)) || m.Accused && slices.ContainsFunc(c.Mentions, c.citesOurCode)
	return ours && !c.isLibraryName(m.Name) && style.meant(m.Name) == ""
}

// reachesOutside reports whether the report names another project or a binding, or
// cites a file that we lack, as nearly any real stack trace does.
func (c *checker) reachesOutside() bool {
	return c.NamesBinding || c.aboutOthers(mention.Mention{Projects: c.Projects}) || slices.ContainsFunc(c.Mentions, func(m mention.Mention) bool {
		return m.Path != "" && !reportersFile().MatchString(path.Base(m.Path)) && (c.isForeign(m) || len(c.list(c.subjects[0].Tree).namesakes(m.Path)) == 0)
	})
}

// borrowsFamily reports whether the project calls another library's functions
// of a name's prefix.
func (c *checker) borrowsFamily(name string) bool {
	prefix := ident.Prefix(name)
	return slices.ContainsFunc(c.list(c.subjects[0].Tree).shipped.entries, func(entry gitstore.Entry) bool {
		f := c.open(entry)
		return f != nil && !isHeader(f.path) && c.houseStyle().borrows(f, prefix)
	})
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
