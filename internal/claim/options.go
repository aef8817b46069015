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
)

// optionSpellings returns the names under which code may know an option.
func optionSpellings(option string) []string {
	name, _, _ := strings.Cut(strings.TrimPrefix(option, "--"), ".")
	spellings := []string{name}
	if first, rest, _ := strings.Cut(name, "-"); ident.Among(first, "no expand enable disable with without") && rest != "" {
		spellings = append(spellings, rest)
	}
	return spellings
}

func (c *checker) checkOption(m mention.Mention) verdict {
	if m.Owner != "" && !c.isOurs(m.Owner) || m.Owner == "" && c.isOthersOption(m.Name) {
		return verdict{}
	}
	if mention.IsShortOption(m.Name) {
		return c.checkShortOption(m)
	}
	spellings := optionSpellings(m.Name)
	for _, name := range spellings {
		if s, ok := c.search(c.subjects, c.shipping(name), occurrence(`"`+name+`"`)); ok {
			return s.say(cases.ClaimConfirmed, "at %s", s)
		}
		for _, find := range []probe{occurrence(m.Name), occurrence("--" + name)} {
			if s, ok := c.search(c.subjects, c.holding(name), find); ok {
				return s.say(cases.ClaimConfirmed, "at %s", s)
			}
		}
	}
	name := spellings[len(spellings)-1]
	if len(name) < 6 || c.Coined[ident.KeyOf(name)] {
		return say(cases.ClaimUncheckable, "not found as an option in %s", c.subjects[0].name)
	}
	if s, ok := c.search(c.subjects, c.holding(name), spelling(name)); ok {
		return say(cases.ClaimUncheckable, "not found as an option, but %s is at %s", spelledIn(s.file, name), s)
	}
	for _, name := range spellings {
		if s, ok := c.lastSeen(name); ok {
			m.Firm = false
			return c.elsewhen(m, s)
		}
	}
	if known := c.houseStyle().meant(name); known != "" {
		return say(cases.ClaimUncheckable, "never in this repository, but %s is", known)
	}
	if m.Owner == "" && (c.aboutOthers(m) || !c.namesUs(m.Sentence)) {
		return say(cases.ClaimUncheckable, "never in this repository; it may be another program's")
	}
	return c.refute(m, "no commit ever held an option of this name")
}

// isOthersOption reports whether the report gives an option to another program.
func (c *checker) isOthersOption(option string) bool {
	return slices.ContainsFunc(c.Mentions, func(m mention.Mention) bool {
		return m.Name == option && m.Owner != "" && ident.IsLower(m.Owner[0]) && !c.isOurs(m.Owner)
	})
}

// checkShortOption looks for a letter in the program's help. It is too little to
// trace through history, so one that is not there makes no claim.
func (c *checker) checkShortOption(m mention.Mention) verdict {
	helpFiles := func(tree gitstore.ID) (paths []string) {
		for _, entry := range c.list(tree).entries {
			if name := path.Base(entry.Path); (strings.Contains(name, "help") || strings.Contains(name, "usage")) && isShippedCode(entry.Path) {
				paths = append(paths, entry.Path)
			}
		}
		return paths
	}
	s, ok := c.search(c.subjects, helpFiles, func(f *file) (spot, bool) {
		before, _, ok := bytes.Cut(f.data, []byte(m.Name+", --"))
		return spot{line: 1 + bytes.Count(before, []byte("\n"))}, ok
	})
	if !ok {
		return verdict{}
	}
	return s.say(cases.ClaimConfirmed, "at %s", s)
}

// namesUs reports whether a sentence has the project's name in it.
func (c *checker) namesUs(sentence string) bool {
	for _, word := range ident.All([]byte(sentence)) {
		if c.isOurs(string(word)) {
			return true
		}
	}
	return false
}
