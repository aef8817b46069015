package rank

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/patch"
	"docket/internal/symbols"
)

const (
	// maxFixFiles is the most files in scope of a merge that is read, and of a
	// commit whose tests are. More are not one fix.
	maxFixFiles = 30
	// maxCompanions is how many tests, and how many changelogs, of one commit are read.
	maxCompanions = 3
)

// Options say what [Mine] reads. The zero value suits any repository.
type Options struct {
	// Scope chooses the files that count as the commit's own. Nil takes the
	// project's source code. Tests and changelogs are read in any case.
	Scope gitstore.Filter
	// KeepGenerated keeps a file in scope although its content says that a
	// program wrote it.
	KeepGenerated bool
	Guards        *guard.Set // nil is the built-in packs
	Workers       int        // 0 suits the machine; the result does not depend on it
}

// Mine reads and scores the commits of a log, and returns them in its order,
// which must be newest first. A commit is judged also by the others, so a short
// range gives somewhat other scores than the whole history.
func Mine(ctx context.Context, repo *gitstore.Repo, log []*gitstore.Commit, opts Options) ([]*Commit, error) {
	return MineFrom(ctx, repo, gitstore.Listed(log), opts)
}

// MineFrom is [Mine] for a log that may still be being read.
func MineFrom(ctx context.Context, repo *gitstore.Repo, log gitstore.Commits, opts Options) ([]*Commit, error) {
	if opts.Scope == nil {
		opts.Scope = sourceCode{}
	}
	if opts.Guards == nil {
		opts.Guards = guard.Builtin()
	}
	sets, commits, err := gitstore.Compare(ctx, repo, log, opts.Workers, opts.newLister)
	if err != nil {
		return nil, err
	}
	m := miner{opts, commits}
	scans, err := gitstore.MapEdits(ctx, repo, sets, opts.Workers, m.newScanner)
	if err != nil {
		return nil, err
	}
	m.each(func() func(int) {
		r := newReader()
		return func(i int) {
			m.commits[i].gather(r, sets[i], scans[i])
			scans[i] = nil
		}
	})
	relate(m.commits)
	m.each(func() func(int) {
		var list featureList
		return func(i int) { m.commits[i].score(&list) }
	})
	return m.commits, ctx.Err()
}

type miner struct {
	Options
	commits []*Commit
}

// newLister returns a function that lists the files to read for a commit.
func (o Options) newLister(comparer gitstore.Comparer) gitstore.Lister[*Commit] {
	ofPlain := comparer(gitstore.ChangeOptions{Filter: o.Scope, Renames: true})
	ofMerge := comparer(gitstore.ChangeOptions{Filter: o.Scope, Merges: true})
	ofRest := comparer(gitstore.ChangeOptions{Filter: outside{o.Scope}, Merges: true})
	return func(commit *gitstore.Commit) ([]gitstore.Change, *Commit, error) {
		c, compare := &Commit{Commit: commit}, ofPlain
		if c.IsMerge() {
			compare = ofMerge
		}
		changes, err := compare(commit)
		switch {
		case err != nil && !gitstore.Skippable(err), c.IsMerge() && len(changes) == 0:
			return nil, c, err
		case c.IsMerge() && len(changes) > maxFixFiles:
			c.evidence.files[codePart] = len(changes)
			return nil, c, nil
		}
		others, othersErr := ofRest(commit)
		if othersErr != nil && !gitstore.Skippable(othersErr) {
			return nil, c, othersErr
		}
		return c.appendCompanions(changes, others), c, err
	}
}

// appendCompanions adds the tests and changelogs that are worth reading to the
// changes in scope, and only counts the other files.
func (c *Commit) appendCompanions(inScope, others []gitstore.Change) []gitstore.Change {
	var room [partCount]int
	room[changelogPart] = maxCompanions
	if n := len(inScope); n > 0 && n <= maxFixFiles {
		room[testPart] = maxCompanions
	}
	for _, change := range others {
		switch p := partOf(change.Path()); {
		case room[p] > 0 && !change.Deleted():
			room[p]--
			inScope = append(inScope, change)
		case p == codePart:
			c.evidence.files[otherPart]++
		default:
			c.evidence.files[p]++
		}
	}
	return inScope
}

// A scan is what the pass made of one changed file.
type scan struct {
	change   guard.FileChange
	evidence *evidence
	inScope  bool
	err      error
}

func (m miner) newScanner() func(gitstore.Edit) scan {
	scanner, r := m.Guards.NewScanner(), newReader()
	var differ patch.Differ
	// The edits of one path arrive together.
	var path string
	var p part
	var inScope bool
	return func(edit gitstore.Edit) scan {
		if edit.Change.Path() != path {
			path = edit.Change.Path()
			p, inScope = partOf(path), m.Scope.Match(path)
			if inScope && p == otherPart && symbols.RoleOf(path) == symbols.Source {
				p = codePart
			}
		}
		switch {
		case edit.Err != nil:
			return scan{inScope: inScope, err: edit.Err}
		case !inScope:
			return scan{evidence: r.readFile(p, diff{path, edit.Old, edit.New, differ.Diff(edit.Old, edit.New)}, nil)}
		case !m.KeepGenerated && isGenerated(path, edit):
			return scan{}
		case len(edit.Commit.Parents) == 0: // a root fixes nothing, and may hold a whole project
			return scan{guard.FileChange{Path: path, Added: bytes.Count(edit.New, []byte("\n"))}, r.readFile(p, diff{path: path}, nil), true, nil}
		}
		change := scanner.Compare(path, edit.Old, edit.New)
		return scan{change, r.readFile(p, diff{path, edit.Old, edit.New, scanner.Edits()}, change.Functions), true, nil}
	}
}

// isGenerated wants both sides to say so, or one added notice would hide a change.
func isGenerated(path string, edit gitstore.Edit) bool {
	says := func(content []byte) bool {
		return len(content) == 0 || symbols.RoleOfFile(path, content) == symbols.Generated
	}
	return len(edit.Old)+len(edit.New) > 0 && says(edit.Old) && says(edit.New)
}

// gather joins the scans of a commit's files, and reads its message.
func (c *Commit) gather(r reader, set gitstore.Changeset, scans []scan) {
	if set.Err != nil {
		c.Unread = []Unread{{Err: set.Err}}
	}
	changes := make([]guard.FileChange, 0, len(scans))
	c.Files = slices.Grow(c.Files, len(scans))
	for i, s := range scans {
		if s.evidence != nil {
			c.evidence.add(s.evidence)
		}
		if !s.inScope {
			continue
		}
		if s.err != nil {
			c.Unread = append(c.Unread, Unread{set.Changes[i].Path(), s.err})
		}
		changes = append(changes, s.change)
		c.Files = append(c.Files, File{set.Changes[i], s.change.Added, s.change.Removed, s.change.Functions})
	}
	c.Rows = guard.Net(changes...)
	c.setting.prose = r.readMessage(&c.evidence, c.Message)
	for ch, terms := range c.evidence.words {
		c.evidence.words[ch] = sortedSet(terms)
	}
}

// each calls a worker with the index of each commit, on all cores.
func (m miner) each(newWorker func() func(int)) {
	const run = 64 // neighbors lie together in memory
	workers := cmp.Or(m.Workers, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for first := range workers {
		group.Go(func() {
			work := newWorker()
			for start := first * run; start < len(m.commits); start += workers * run {
				for i := start; i < min(start+run, len(m.commits)); i++ {
					work(i)
				}
			}
		})
	}
	group.Wait()
}

// sourceCode is the filter for a project's own shipped code.
type sourceCode struct{}

func (sourceCode) Match(path string) bool  { return partOf(path) == codePart }
func (sourceCode) Descend(dir string) bool { return symbols.RoleOf(dir+"/main") == symbols.Source }

// outside is the filter for the project's own files that are not in scope.
type outside struct{ scope gitstore.Filter }

func (o outside) Match(path string) bool { return !o.scope.Match(path) }
func (outside) Descend(dir string) bool  { return symbols.RoleOf(dir+"/main") != symbols.Vendored }
