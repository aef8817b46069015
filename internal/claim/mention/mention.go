// Package mention reads what a vulnerability report says about code: files, lines,
// functions, stack frames, options, versions, commits and quotes. It sees no
// repository, so it notes with each mention the signs that it is a guess, the
// reporter's own code or another project's, and leaves the verdict to its caller.
//
// Prose is read in English, by patterns, in time that is linear in the text.
package mention

import (
	"fmt"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
)

// A Mention is something that a report says, before anyone has looked at the
// repository. It may turn out to be about another project.
type Mention struct {
	Kind cases.ClaimKind
	// Name is a function or other name, an option, a version or a commit.
	Name string
	// Other is the function that a call goes to, or the far end of a range.
	Other      string
	Path       string
	Line, Last int
	// Quote holds the telling lines of quoted code, as [TellingPart] leaves them.
	Quote []string
	// Code is that code as it was written.
	Code string
	// Owner is what the report says that it belongs to: the program before an
	// option, the product before a version, or the repository in a link.
	Owner string
	// Revision is set if the report saw the flaw there: it is the one in a link, or
	// the version or commit itself.
	Revision string
	// Projects are the other projects that its paragraph may be about.
	Projects []string
	// Sentence is the prose that it stands in.
	Sentence string
	// Beside is the one file that a function's sentence cites, or that the report
	// cites above a quote, if it is not plainly said to be in it.
	Beside string
	// Accused is set for a quote or a function that is given as the vulnerable code.
	Accused bool
	// Shortened is set for a quote that the report calls simplified.
	Shortened bool
	// Firm is set if the report states it as a fact about the present code.
	Firm bool
	// Member is set for a name that was written after its class or package.
	Member bool
}

// String words the claim.
func (m Mention) String() string {
	place := m.Path
	if m.Line > 0 {
		place += ":" + strconv.Itoa(m.Line)
	}
	if m.Last > m.Line {
		place += "-" + strconv.Itoa(m.Last)
	}
	what := m.Name
	switch m.Kind {
	case cases.FunctionClaim, cases.FrameClaim:
		if what != "" {
			what += "()"
		}
	case cases.CallClaim:
		what = fmt.Sprintf("%s() calls %s()", m.Name, m.Other)
	case cases.QuoteClaim:
		what = `"` + escape.Truncate(strings.Join(strings.Fields(m.Code), " "), 60) + `"`
	case cases.VersionClaim:
		what = strings.TrimSuffix(m.Name+" to "+m.Other, " to ")
	default:
	}
	if what != "" && place != "" {
		return what + " in " + place
	}
	return what + place
}
