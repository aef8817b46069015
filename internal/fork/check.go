package fork

import (
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // git names blobs by it
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/lineage"
	"docket/internal/rank"
	"docket/internal/symbols"
	"docket/internal/textfile"
)

// A Finding is the standing of one fix in a fork.
type Finding struct {
	lineage.CommitRef
	Match
	// Undone marks a missing fix that the fork once had.
	Undone bool `json:"undone,omitzero"`
	// TakenBy is the fork's commit that is the fix, or says that it brings it.
	TakenBy gitstore.ID `json:"taken_by,omitzero"`

	Score      float64    `json:"score"`
	Class      rank.Class `json:"class"`
	Advisories []string   `json:"advisories,omitempty"`
}

// Likely reports whether the commit looks like a security fix, or names an advisory.
func (f *Finding) Likely() bool { return f.Score >= rank.LikelyScore || len(f.Advisories) > 0 }

// A Choice says which of the parent's commits to check. The zero value takes its
// likely fixes, those that name an advisory, and the best others that add a guard.
type Choice struct {
	// Commits replaces that choice by some revisions of the parent.
	Commits []string
	// Advisories make known fixes of the commits that they refer to.
	Advisories []rank.Advisory
	// After is a commit whose ancestry an earlier check has ranked. The fixes among
	// the later commits are then checked as well as Commits.
	After gitstore.ID
}

// Check returns a finding for each chosen commit: in the order given, or else the
// missing ones first and the likeliest fixes first among equals.
func (p *Pair) Check(ctx context.Context, choice Choice) ([]Finding, error) {
	fixes, err := p.choose(ctx, choice)
	if err != nil {
		return nil, err
	}
	c := checker{Pair: p, trail: newTrail(p), byHand: len(choice.Commits) > 0 && choice.After.IsZero()}
	c.parentNow = sync.OnceValues(func() (*Matcher, error) {
		tree, err := filetree.At(ctx, p.Parent.Repo, p.Parent.Pin.ID)
		return NewMatcher(tree, nil), err
	})
	findings := make([]Finding, len(fixes))
	if err := inParallel(ctx, len(fixes), func(i int) (err error) {
		findings[i], err = c.check(ctx, fixes[i])
		return err
	}); err != nil {
		return nil, err
	}
	if !c.byHand {
		Sort(findings)
	}
	return findings, nil
}

// Sort orders findings by status, and then the likeliest fix first.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(Statuses(), a.Status)-slices.Index(Statuses(), b.Status), cmp.Compare(b.Score, a.Score))
	})
}

func (p *Pair) choose(ctx context.Context, choice Choice) ([]*rank.Commit, error) {
	named, err := p.resolve(ctx, choice.Commits)
	if err != nil {
		return nil, err
	}
	fixes, err := p.mine(ctx, named, choice.Advisories)
	if err != nil || len(named) > 0 && choice.After.IsZero() {
		return fixes, err
	}
	log, err := p.parentLog(ctx, choice.After)
	if err != nil {
		return nil, err
	}
	commits, err := p.mine(ctx, log, choice.Advisories)
	if p.OwnPast() {
		return slices.Concat(fixes, Past{}.Fixes(commits)), err
	}
	likely := Fixes(commits)
	return slices.Concat(fixes, likely, p.hardenings(commits, likely)), err
}

// parentLog returns the ancestry of the parent's pin, without that of a commit unless it is zero.
func (p *Pair) parentLog(ctx context.Context, after gitstore.ID) ([]*gitstore.Commit, error) {
	var seen []gitstore.ID
	if !after.IsZero() {
		seen = append(seen, after)
	} else if p.OwnPast() {
		return p.log, nil
	}
	return p.Parent.Repo.Log(ctx, []gitstore.ID{p.Parent.Pin.ID}, seen)
}

// minHardenings is the least number of a parent's lesser commits that are checked.
const minHardenings = 10

// hardenings returns the best of the other commits since the fork point that added
// or tightened a guard, one for each twenty. A quiet fix may score low, and an
// auditor loses little by one row too many.
func (p *Pair) hardenings(commits, chosen []*rank.Commit) (best []*rank.Commit) {
	skip := map[gitstore.ID]bool{}
	for _, c := range chosen {
		skip[c.ID] = true
	}
	for _, c := range p.log {
		skip[c.ID] = true
	}
	since := slices.DeleteFunc(rank.Ranked(commits), func(c *rank.Commit) bool { return skip[c.ID] || c.IsMerge() })
	for _, c := range since {
		if len(best) < max(minHardenings, len(since)/20) && slices.ContainsFunc(c.Rows, func(row guard.Row) bool {
			return row.Class != guard.Routine && (row.Kind == guard.Added || row.Direction == guard.Tightened)
		}) {
			best = append(best, c)
		}
	}
	return best
}

// Fixes returns the likely fixes among some commits, and then the other commits
// that change code and name an advisory.
func Fixes(commits []*rank.Commit) []*rank.Commit {
	fixes := rank.Likely(commits)
	for _, c := range commits {
		if c.Score < rank.LikelyScore && len(c.Files) > 0 && !c.IsMerge() && len(c.Named()) > 0 {
			fixes = append(fixes, c)
		}
	}
	return slices.DeleteFunc(fixes, func(c *rank.Commit) bool { return len(c.Parents) == 0 })
}

func (p *Pair) resolve(ctx context.Context, revisions []string) ([]*gitstore.Commit, error) {
	var commits []*gitstore.Commit
	reader, seen := p.Parent.Repo.NewReader(), map[gitstore.ID]bool{}
	for _, revision := range revisions {
		id, err := p.Parent.Repo.Resolve(ctx, revision)
		if errors.Is(err, gitstore.ErrUnknownRevision) {
			return nil, cases.Refuse("--commit is not a commit of the parent: %w", err)
		} else if err != nil {
			return nil, err
		}
		commit, err := reader.Commit(id)
		if err != nil {
			return nil, err
		}
		if !seen[id] {
			commits, seen[id] = append(commits, commit), true
		}
	}
	return commits, nil
}

func (p *Pair) mine(ctx context.Context, log []*gitstore.Commit, advisories []rank.Advisory) ([]*rank.Commit, error) {
	if len(log) == 0 {
		return nil, nil
	}
	commits, err := rank.Mine(ctx, p.Parent.Repo, log, rank.Options{Scope: p.Parent.Scope, KeepGenerated: !p.Parent.Scope.SourceOnly, Guards: p.opts.Guards})
	rank.Tie(commits, advisories, p.Parent.Repo.Remotes())
	return commits, err
}

// A checker joins what the code says of a fix with what the histories say.
type checker struct {
	*Pair
	trail     *trail
	byHand    bool
	parentNow func() (*Matcher, error)
}

func (c *checker) check(ctx context.Context, fix *rank.Commit) (Finding, error) {
	f := Finding{CommitRef: lineage.RefOf(fix.Commit), Score: math.Round(10*fix.Score) / 10, Class: fix.Class(), Advisories: fix.Named()}
	taken := c.trail.find(fix)
	f.TakenBy = taken.commit
	files, err := c.read(ctx, fix)
	var parsed parsedFix
	switch {
	case gitstore.Skippable(err):
		f.Match = Match{Status: Unsure, Reasons: []string{"its change cannot be read: " + err.Error()}}
	case err != nil:
		return f, fmt.Errorf("read commit %s: %w", fix.ID.Short(), err)
	default:
		parsed = parseFix(files)
		if f.Match, err = c.matcher.match(ctx, parsed); err != nil {
			return f, err
		}
	}
	f.weigh(taken)
	if f.Status != Missing || c.OwnPast() {
		return f, nil
	}
	return f, c.doubt(ctx, &f, parsed)
}

// weigh adds what the fork's history says. Code in plainly its old form outweighs it.
func (f *Finding) weigh(taken taking) {
	switch {
	case taken.reason == "":
		return
	case f.Plain:
		f.Undone = taken.certain
		taken.reason += ", but the old form is there now"
	case taken.certain:
		f.Status = Present
	case f.Status == Missing:
		f.Status = Unsure
	default:
		f.Status = Present
	}
	f.Reasons = slices.Insert(f.Reasons, 0, taken.reason)
}

// doubt asks whether the parent itself has gone back to the old form.
func (c *checker) doubt(ctx context.Context, f *Finding, fix parsedFix) error {
	if c.Parent.Pin.ID == f.ID || c.byHand && !f.Undone {
		return nil
	}
	parent, err := c.parentNow()
	if err != nil {
		return err
	}
	now, err := parent.match(ctx, fix)
	if now.Status == Missing {
		f.Status, f.Undone = Unsure, false
		f.Reasons = append(f.Reasons, fmt.Sprintf("the parent too has the old form now, at %s", now.Sites[0].Fork))
	}
	return err
}

// read takes the fix's files in scope. If it has none and the scope is only the
// default, it takes any text that the project ships, such as a template.
func (c *checker) read(ctx context.Context, fix *rank.Commit) ([]File, error) {
	files, err := ReadFix(ctx, c.Parent.Repo, fix.Commit, c.Parent.Scope)
	if err != nil || len(c.opts.ParentPaths) > 0 || c.OwnPast() && len(c.opts.Paths) > 0 || len(files) > 0 {
		return files, err
	}
	return ReadFix(ctx, c.Parent.Repo, fix.Commit, nil)
}

// maxFixFiles is the number of a commit's files that are read.
const maxFixFiles = 100

// ReadFix returns the text files that a commit changed against its first parent,
// apart from tests and documentation. A nil filter takes every path.
func ReadFix(ctx context.Context, repo *gitstore.Repo, commit *gitstore.Commit, filter gitstore.Filter) ([]File, error) {
	sets, err := repo.Changes(ctx, []*gitstore.Commit{commit}, gitstore.ChangeOptions{Filter: filter, Renames: true, Merges: true, Workers: 1})
	if err != nil {
		return nil, err
	}
	var files []File
	reader := repo.NewReader()
	for _, change := range sets[0].Changes {
		if len(files) == maxFixFiles || !isShipped(change.Path()) {
			continue
		}
		switch f, err := readChange(reader, change); {
		case errors.Is(err, textfile.ErrUnmarked) && symbols.LanguageOf(f.Path) == symbols.Unknown:
			// Like any binary file, it is no part of the fix.
		case err != nil:
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		case isSource(f.Path, f.Before) && isSource(f.Path, f.After):
			files = append(files, f)
		}
	}
	return files, sets[0].Err
}

func readChange(reader *gitstore.Reader, change gitstore.Change) (f File, err error) {
	f = File{Path: change.Path(), OldPath: change.Old.Path}
	if change.Old.Mode.IsRegular() {
		f.Before, err = reader.Text(change.Old.ID)
	}
	if change.New.Mode.IsRegular() && err == nil {
		f.After, err = reader.Text(change.New.ID)
	}
	return f, err
}

func isSource(path string, content []byte) bool {
	return len(content) <= maxFileSize && symbols.IsText(path, content) && symbols.RoleOfFile(path, content) != symbols.Generated
}

// blobID returns the name that git gives to some content, in a repository whose
// ids are like the given one.
func blobID(content []byte, like gitstore.ID) gitstore.ID {
	hash := sha256.New()
	if len(like.String()) == 2*sha1.Size {
		hash = sha1.New() //nolint:gosec // see the import
	}
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	id, _ := gitstore.ParseID(hex.EncodeToString(hash.Sum(nil))) // either length parses
	return id
}
