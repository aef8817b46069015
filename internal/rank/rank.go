// Package rank tells which commits are likely to have fixed a vulnerability,
// announced or not, and says why.
//
//	log, err := repo.Log(ctx, []gitstore.ID{pin}, nil) // or exclude what was seen
//	commits, err := rank.Mine(ctx, repo, log, rank.Options{})
//	for _, fix := range rank.Likely(commits) {
//		fmt.Println(fix.ID, fix.Score, fix.Class(), fix.Reasons())
//	}
//
// [Mine] alone reads the repository. The rest is a pure judge: it turns a commit
// into named features, and a score is the sum of their weights, so that each
// score can be taken apart into reasons. A score is a lead, never a verdict.
package rank

import (
	"cmp"
	"slices"

	"docket/internal/gitstore"
	"docket/internal/guard"
)

// LikelyScore is the least score of a likely fix. In a usual project about one
// commit in 25 reaches it.
const LikelyScore = 50

// A Commit is a commit with what it changed in scope, and how much it looks like
// a security fix. A merge is compared with its first parent.
type Commit struct {
	*gitstore.Commit
	// Files are the changed files in scope. A merge of very many lists none.
	Files []File
	// Rows are the guards that it added, removed or changed, best first. A
	// commit without parents has none.
	Rows   []guard.Row
	Unread []Unread

	// Score runs from 0 to 100. It orders commits, and is not a probability.
	Score float64
	// Ties are the advisories that [Tie] found for it.
	Ties []AdvisoryTie

	evidence evidence
	setting  setting
}

// A File is one changed file.
type File struct {
	gitstore.Change
	Added, Removed int      // lines
	Functions      []string // in which lines changed, sorted
}

// Unread is an object that could not be read, and was left out.
type Unread struct {
	Path string // "" if the commit's files could not be listed
	Err  error
}

// IsMerge reports whether the commit has several parents.
func (c *Commit) IsMerge() bool { return len(c.Parents) > 1 }

// Size returns the lines that the commit added and removed in scope.
func (c *Commit) Size() (lines int) {
	for _, file := range c.Files {
		lines += file.Added + file.Removed
	}
	return lines
}

// Paths returns the paths of the commit's files.
func (c *Commit) Paths() []string {
	paths := make([]string, len(c.Files))
	for i, file := range c.Files {
		paths[i] = file.Path()
	}
	return paths
}

// Functions returns the functions that the commit changed, each once, sorted.
func (c *Commit) Functions() []string {
	var names []string
	for _, file := range c.Files {
		names = append(names, file.Functions...)
	}
	return sortedSet(names)
}

// Ranked returns the commits, likeliest fix first. Equals keep their order.
func Ranked(commits []*Commit) []*Commit {
	ranked := slices.Clone(commits)
	slices.SortStableFunc(ranked, func(a, b *Commit) int { return cmp.Compare(b.Score, a.Score) })
	return ranked
}

// Likely returns the commits that changed a file in scope and score at least
// [LikelyScore], likeliest first. It leaves out a merge that only brings in the
// change of another of them.
func Likely(commits []*Commit) []*Commit {
	likely := map[gitstore.ID]bool{}
	var fixes []*Commit
	for _, c := range commits {
		if c.Score >= LikelyScore && len(c.Files) > 0 {
			likely[c.ID] = true
			fixes = append(fixes, c)
		}
	}
	return Ranked(slices.DeleteFunc(fixes, func(c *Commit) bool {
		return c.IsMerge() && likely[c.Parents[1]] && len(c.Ties) == 0
	}))
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
