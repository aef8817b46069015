package fork

import (
	"slices"
	"strings"

	"docket/internal/rank"
)

// A Past holds the advisories of a project's own fixes, by subject. The revert of a
// fix quotes it, and so ranks as high; but when its old form is back, so is the fix.
type Past map[string][]string

// Add notes a fix.
func (p Past) Add(subject string, advisories []string) {
	p[subject] = append(p[subject], advisories...)
}

// Fixes is [Fixes] of some commits that follow the past, newest first, and adds them
// to it. It leaves out the revert of a fix, unless that names an advisory of its own.
func (p Past) Fixes(commits []*rank.Commit) []*rank.Commit {
	fixes, isFix := Fixes(commits), map[*rank.Commit]bool{}
	for _, c := range fixes {
		isFix[c] = true
	}
	for _, c := range slices.Backward(commits) {
		if isFix[c] = isFix[c] && !p.onlyReverts(c); isFix[c] {
			p.Add(c.Subject(), c.Named())
		}
	}
	return slices.DeleteFunc(fixes, func(c *rank.Commit) bool { return !isFix[c] })
}

func (p Past) onlyReverts(c *rank.Commit) bool {
	quoted, isRevert := strings.CutPrefix(c.Subject(), `Revert "`)
	advisories, ofFix := p[quoted[:max(strings.LastIndexByte(quoted, '"'), 0)]]
	return isRevert && ofFix && !slices.ContainsFunc(c.Named(), func(id string) bool { return !slices.Contains(advisories, id) })
}
