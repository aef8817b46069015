package fork

import (
	"cmp"
	"context"
	"slices"

	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/lineage"
)

// A ChangeKind says what a fork did to its parent's code.
type ChangeKind string

// The kinds of change.
const (
	GuardDropped    ChangeKind = "guard-dropped"
	ConstantChanged ChangeKind = "constant-changed"
	GuardChanged    ChangeKind = "guard-changed"
	CodeChanged     ChangeKind = "code-changed"
	GuardAdded      ChangeKind = "guard-added"
	FileAdded       ChangeKind = "file-added"
	FileRemoved     ChangeKind = "file-removed"
)

// ChangeKinds lists them in the order of a list of changes.
func ChangeKinds() []ChangeKind {
	return []ChangeKind{GuardDropped, ConstantChanged, GuardChanged, CodeChanged, GuardAdded, FileAdded, FileRemoved}
}

// A Change is one difference between a fork and the code that it took over.
type Change struct {
	Kind    ChangeKind `json:"kind"`
	Summary string     `json:"summary"`
	// Parent is nil for an added file, and Fork for a removed one.
	Parent *Place `json:"parent,omitzero"`
	Fork   *Place `json:"fork,omitzero"`

	weight int // orders changes of one kind
}

// Base returns the parent's commit that [Pair.Changes] compares with: the fork
// point, or the parent's pin if that was given and no history is shared, or if
// there is no fork point.
func (p *Pair) Base() gitstore.ID {
	if p.Point == nil || p.opts.ParentPin != "" && !p.sharesHistory() && p.opts.Import == "" {
		return p.Parent.Pin.ID
	}
	return p.Point.ID
}

// Changes lists what the fork changed, apart from moves, renames and formatting.
func (p *Pair) Changes(ctx context.Context) ([]Change, error) {
	tree, err := filetree.At(ctx, p.Parent.Repo, p.Base())
	if err != nil {
		return nil, err
	}
	scope := p.Parent.Scope
	if len(p.opts.ParentPaths) == 0 {
		if scope, err = lineage.DefaultScope(tree.Files()); err != nil {
			return nil, err
		}
	}
	c := comparison{Pair: p, base: NewMatcher(tree, scope)}
	files, err := c.pairFiles(ctx)
	if err != nil {
		return nil, err
	}
	if err := inParallel(ctx, len(files), func(i int) error {
		files[i].compare(p.opts.Guards)
		return nil
	}); err != nil {
		return nil, err
	}
	changes := c.gather(files)
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(slices.Index(ChangeKinds(), a.Kind)-slices.Index(ChangeKinds(), b.Kind), b.weight-a.weight)
	})
	p.unread = c.base.Unread()
	return changes, nil
}

type comparison struct {
	*Pair
	base *Matcher
}

// A filePair is a file of the fork and the parent's file that it came from, either
// of which may be nil.
type filePair struct {
	parent, fork *code

	edits  []edit
	guards guard.FileChange
}

// pairFiles pairs files by path, and what is left by content. It leaves out those
// that are the same.
func (c comparison) pairFiles(ctx context.Context) ([]*filePair, error) {
	var pairs []*filePair
	used := map[string]bool{}
	for _, file := range c.Fork.Files() {
		original, atHome := c.base.tree.Lookup(file.Path)
		atHome = atHome && c.base.wanted(file.Path)
		if used[file.Path] = atHome; atHome && original.ID == file.ID || !atHome && !c.scope.Match(file.Path) {
			continue
		}
		if own := c.matcher.read(file.Path); own != nil && isShipped(file.Path) && isSource(file.Path, own.content) {
			pairs = append(pairs, &filePair{parent: c.base.read(file.Path), fork: own})
		}
	}
	for _, pair := range pairs {
		if pair.parent != nil {
			continue
		}
		var err error
		if pair.parent, err = c.originOf(ctx, pair.fork, used); err != nil {
			return nil, err
		}
		if pair.parent != nil {
			used[pair.parent.path] = true
		}
	}
	for _, file := range c.base.tree.Files() {
		if !used[file.Path] && c.matcher.wanted(file.Path) {
			if original := c.base.read(file.Path); original != nil {
				pairs = append(pairs, &filePair{parent: original})
			}
		}
	}
	return pairs, nil
}

// originOf returns the unused file of the parent that a file was moved from, or nil.
func (c comparison) originOf(ctx context.Context, moved *code, used map[string]bool) (origin *code, err error) {
	candidates, err := c.base.similar(ctx, moved.path, maxCandidates, moved.symbols)
	best := minKinship
	for _, name := range candidates {
		if original := c.base.file(name); original != nil && !used[name] {
			if share := kinship(original, moved); share > best {
				best, origin = share, original
			}
		}
	}
	return origin, err
}

// minKinship is the least share of tokens that a moved file keeps.
const minKinship = 0.5

func kinship(original, copied *code) float64 {
	kept := len(original.symbols)
	for _, e := range diff(original.symbols, withOriginalNames(original, copied).symbols, anchorRun) {
		kept -= e.old.len()
	}
	return 2 * float64(kept) / float64(max(1, len(original.symbols)+len(copied.symbols)))
}

// withOriginalNames undoes the renames in a copy, keeping its lines and tokens.
func withOriginalNames(original, copied *code) *code {
	ours, theirs := mask(original.symbols, copied.words.has), mask(copied.symbols, original.words.has)
	renames := learnRenames(original, copied, []span{{0, len(ours)}}, ours, theirs)
	spellings, spelled := map[symbol][]byte{}, map[string]bool{}
	for i, s := range original.symbols {
		if s.kind() == wordKind {
			spellings[s], spelled[string(original.spelling(i))] = original.spelling(i), true
		}
	}
	restored := &code{path: copied.path, symbols: slices.Clone(copied.symbols)}
	from := 0
	for i, s := range copied.symbols {
		name, renamed := renames[s]
		if !renamed {
			name = s
		}
		if spelling := spellings[name]; spelling != nil && (renamed || !spelled[string(copied.spelling(i))]) {
			restored.symbols[i] = name
			restored.content = append(append(restored.content, copied.content[from:copied.spans[i].start]...), spelling...)
			from = copied.spans[i].end
		}
	}
	restored.content = append(restored.content, copied.content[from:]...)
	return restored
}

// changeGap keeps a constant apart from an edit a few tokens away.
const changeGap = 3

func (f *filePair) compare(rules *guard.Set) {
	scanner := rules.NewScanner()
	switch {
	case f.parent == nil:
		f.guards = scanner.Compare(f.fork.path, nil, f.fork.content)
	case f.fork == nil:
		f.guards = scanner.Compare(f.parent.path, f.parent.content, nil)
	default:
		restored := withOriginalNames(f.parent, f.fork)
		if f.edits = diff(f.parent.symbols, restored.symbols, changeGap); len(f.edits) > 0 {
			f.guards = scanner.Compare(f.fork.path, f.parent.content, restored.content)
		}
	}
}

// gather nets the guards over all files, so that one that moved makes no change.
func (c comparison) gather(files []*filePair) (changes []Change) {
	guards := make([]guard.FileChange, len(files))
	for i, f := range files {
		guards[i] = f.guards
	}
	rows := map[string][]guard.Row{}
	for _, row := range guard.Net(guards...) {
		rows[row.Path] = append(rows[row.Path], row)
	}
	for _, f := range files {
		switch {
		case f.parent == nil:
			changes = append(changes, Change{Kind: FileAdded, Summary: "a file that the parent lacks", Fork: &Place{Path: f.fork.path, Line: 1}, weight: len(f.fork.symbols)})
		case f.fork == nil:
			changes = append(changes, Change{Kind: FileRemoved, Summary: "a file that the fork lacks", Parent: &Place{Path: f.parent.path, Line: 1}, weight: len(f.parent.symbols)})
		default:
			changes = append(changes, f.changes(rows[f.fork.path])...)
		}
	}
	return changes
}
