package desk

import (
	"slices"

	"docket/internal/cases"
)

// CanReply reports whether [Desk.Reply] has somewhere to post for a case.
func (d *Desk) CanReply(c *cases.Case) bool {
	_, ok := d.repliers()[c.Kind]
	switch {
	case c.Report != nil:
		return ok && c.Report.OnGitHub()
	case c.Disclosure != nil:
		return ok && c.Disclosure.GHSA != ""
	}
	return ok
}

// Overrides lists the classes that [Desk.Override] takes for the case.
func (f *File) Overrides() []cases.Class {
	return slices.DeleteFunc(cases.Classes(), func(class cases.Class) bool { return !triaged(f.Case) || !class.Fits(f.Kind) })
}

// Proposed lists the effects that [Desk.Approve] would send.
func (f *File) Proposed() []*cases.Effect { return proposed(f.Effects) }
