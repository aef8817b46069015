// Package fork tells which of a parent's fixes a fork lacks, and what the fork
// changed.
//
//	pair, err := fork.Open(ctx, fork.Options{Repo: "client", Parent: "https://github.com/acme/amm"})
//	defer pair.Close()
//	findings, err := pair.Check(ctx, fork.Choice{})
//
// A [Matcher] finds the code around a fix through moved files, renamed
// identifiers and reformatting, and asks whether it is nearer the old or the fixed
// form. A [Pair] adds what the two histories say. Every result is a lead to
// verify, never a verdict, and quotes outside text.
package fork

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/lineage"
)

// A Status says whether a fork has a fix.
type Status string

// The statuses.
const (
	Missing       Status = "missing"        // the code is there in its old form
	Unsure        Status = "unsure"         // the code is there, in neither form or in both
	Present       Status = "present"        // the fixed form is there, or the fork took the commit
	NotApplicable Status = "not-applicable" // the fork lacks the code
)

// Statuses lists them, most pressing first.
func Statuses() []Status { return []Status{Missing, Unsure, Present, NotApplicable} }

// Options name a fork and its parent. Each field that a flag sets is named after it.
type Options struct {
	Repo  string   // the top of a repository, a bare one, or a plain folder
	Pin   string   // "" is HEAD
	Paths []string // where to look in the fork; none is everywhere but tests and documentation

	// Parent is a repository or an https URL. Without one, the project is checked
	// against its own past.
	Parent      string
	ParentPin   string
	ParentPaths []string // none is [lineage.DefaultScope]
	Import      string   // the fork's commit that copied the parent's code in

	Guards *guard.Set          // nil is the built-in packs
	Getenv func(string) string // for a clone; nil is an empty environment
}

// A Pair is an open fork and its parent.
type Pair struct {
	Fork   *filetree.Tree
	Parent *lineage.Source
	// ForkPoint has no Point if nothing ties the two together.
	lineage.ForkPoint

	opts    Options
	scope   lineage.Scope // of the fork
	matcher *Matcher
	log     []*gitstore.Commit // of the fork
	unread  []string           // of the parent
	remove  func()
}

// Open opens both sides and finds where they parted. Input that makes no sense is
// a [cases.RefusedError]; any other error means that a side cannot be read.
func Open(ctx context.Context, opts Options) (*Pair, error) {
	if opts.Guards == nil {
		opts.Guards = guard.Builtin()
	}
	if opts.Getenv == nil {
		opts.Getenv = func(string) string { return "" }
	}
	if _, err := gitstore.ParsePathspec(slices.Concat(opts.Paths, opts.ParentPaths)...); err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	p := &Pair{opts: opts, remove: func() {}}
	for _, step := range []func(context.Context) error{p.openFork, p.openParent, p.findPoint} {
		if err := step(ctx); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

func (p *Pair) openFork(ctx context.Context) (err error) {
	if p.Fork, err = filetree.Open(ctx, p.opts.Repo, p.opts.Pin); err != nil {
		return fmt.Errorf("read the fork: %w", err)
	}
	if len(p.opts.Paths) == 0 {
		p.matcher = NewMatcher(p.Fork, nil)
		p.scope, err = lineage.DefaultScope(p.Fork.Files())
		return err
	}
	if p.scope, err = lineage.NewScope(p.opts.Paths); err != nil {
		return err
	}
	if !slices.ContainsFunc(p.Fork.Files(), func(file gitstore.Entry) bool { return p.scope.Match(file.Path) }) {
		return cases.Refuse("no file of the fork is in the paths %s", p.scope)
	}
	p.matcher = NewMatcher(p.Fork, p.scope)
	return nil
}

// IsURL reports whether a parent is one that [Open] would clone.
func IsURL(parent string) bool { return strings.HasPrefix(strings.ToLower(parent), "https://") }

// OwnPast reports whether the project is checked against itself.
func (p *Pair) OwnPast() bool { return p.opts.Parent == "" }

func (p *Pair) openParent(ctx context.Context) (err error) {
	dir, pin, paths := p.opts.Parent, p.opts.ParentPin, p.opts.ParentPaths
	switch {
	case p.OwnPast() && p.Fork.Repo == nil:
		return cases.Refuse("%s is a plain folder, and so has no past of its own: name a --parent", p.Fork.Dir)
	case p.OwnPast() && (pin != "" || len(paths) > 0 || p.opts.Import != ""):
		return cases.Refuse("--parent-pin, --parent-paths and --import need a --parent")
	case p.OwnPast():
		dir, pin, paths = p.Fork.Dir, p.Fork.Commit.ID.String(), p.opts.Paths
	case IsURL(dir):
		clone, remove, err := lineage.Clone(ctx, dir, p.opts.Getenv)
		if err != nil {
			return fmt.Errorf("clone the parent: %w", err)
		}
		dir, p.remove = clone, remove
	}
	if p.Parent, err = lineage.OpenSource(ctx, dir, pin, paths); err != nil {
		return fmt.Errorf("read the parent: %w", err)
	}
	return nil
}

func (p *Pair) findPoint(ctx context.Context) (err error) {
	if p.Fork.Repo == nil {
		if p.opts.Import != "" {
			return cases.Refuse("--import needs a repository, and %s is a plain folder", p.Fork.Dir)
		}
		return p.findPointByFiles(ctx)
	}
	var imported gitstore.ID
	if p.opts.Import != "" {
		if imported, err = p.Fork.Repo.Resolve(ctx, p.opts.Import); errors.Is(err, gitstore.ErrUnknownRevision) {
			return cases.Refuse("--import is not a commit of the fork: %w", err)
		} else if err != nil {
			return err
		}
	}
	if p.log, err = p.Fork.Repo.Log(ctx, []gitstore.ID{p.Fork.Commit.ID}, nil); err != nil || p.OwnPast() {
		return err
	}
	source := &lineage.Source{Dir: p.Fork.Dir, Repo: p.Fork.Repo, Pin: p.Fork.Commit, Files: p.Fork.Files(), Scope: p.scope}
	if p.ForkPoint, err = lineage.FindForkPoint(ctx, source, p.Parent, p.log, imported); err != nil || p.Point != nil {
		return err
	}
	return p.findPointByFiles(ctx)
}

// findPointByFiles looks for the fork's present files in the parent's history.
func (p *Pair) findPointByFiles(ctx context.Context) error {
	blobs := map[gitstore.ID]bool{}
	for _, file := range p.Fork.Files() {
		if !p.scope.Match(file.Path) {
			continue
		}
		if content, err := p.Fork.ReadFile(file.Path); err == nil && len(content) > 0 {
			blobs[blobID(content, p.Parent.Pin.ID)] = true
		}
	}
	log, err := p.Parent.Repo.Log(ctx, []gitstore.ID{p.Parent.Pin.ID}, nil)
	if err != nil {
		return err
	}
	newest, found, err := lineage.FirstToWrite(ctx, p.Parent, log, blobs)
	p.Method = fmt.Sprintf("no shared history; %d of the fork's %d files are in the parent's", found, len(blobs))
	if newest != nil {
		p.Point = new(lineage.RefOf(newest))
	}
	return err
}

// sharesHistory reports whether the fork holds commits of the parent.
func (p *Pair) sharesHistory() bool {
	return p.OwnPast() || p.Point != nil && p.Fork.Repo != nil && p.Imported.IsZero()
}

// Problems says, a line each, where the results so far are less than was asked for.
func (p *Pair) Problems() []string {
	problems := append(p.matcher.Unread(), p.unread...)
	if p.Parent.Repo.Shallow() {
		problems = append(problems, "the history is shallow, so older fixes are not seen")
	}
	return problems
}

// Close releases both sides, and deletes a clone.
func (p *Pair) Close() {
	if p.Fork != nil {
		_ = p.Fork.Close() // it was only read
	}
	if p.Parent != nil {
		p.Parent.Close()
	}
	p.remove()
}
