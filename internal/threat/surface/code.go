package surface

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/symbols"
)

const (
	// MaxFileSize is the size of the largest source file that is read, in bytes.
	MaxFileSize = 2 << 20
	// MaxDepth is how many calls are followed from an entry point.
	MaxDepth = 3
	// maxReach bounds the functions that one entry point reaches.
	maxReach = 200
)

// code is the source in scope, with an index of its functions.
type code struct {
	files  []*file
	byPath map[string]*file
	byName map[string][]*function
	// callers holds, for each name, the functions that call it.
	callers map[string][]*function
}

type file struct {
	path      string
	lang      symbols.Language
	src       []byte
	tokens    span
	functions []*function
	// closures are the handlers that are written where they are registered.
	closures []*function
	guards   []guard.Guard
}

type function struct {
	symbols.Function
	file *file
	// index is that of its name among the file's tokens.
	index int
	// params lies between the parentheses, and body runs from there to the end.
	params, body span
	calls        []call
	callees      []*function
}

// A call is a name followed by arguments.
type call struct {
	qualifier, name string
	line            int
	args            span
}

func (c call) String() string { return strings.TrimPrefix(c.qualifier+"."+c.name, ".") }

func (m *Map) read(ctx context.Context, tree *filetree.Tree, scope gitstore.Filter, guards *guard.Set) error {
	var paths []string
	for _, entry := range tree.Files() {
		wanted := scope == nil && isShipped(entry.Path) || scope != nil && scope.Match(entry.Path)
		if wanted && symbols.LanguageOf(entry.Path) != symbols.Unknown {
			paths = append(paths, entry.Path)
		}
	}
	files, unread := make([]*file, len(paths)), make([]bool, len(paths))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() error {
			scanner := guards.NewScanner()
			for i := worker; i < len(paths) && ctx.Err() == nil; i += workers {
				src, err := tree.ReadText(paths[i])
				unread[i] = err != nil || len(src) > MaxFileSize || !(Place{Path: paths[i]}).Citable()
				if !unread[i] && symbols.RoleOfFile(paths[i], src) != symbols.Generated {
					files[i] = readFile(paths[i], src, scanner)
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	digest := sha256.New()
	m.code = &code{byPath: map[string]*file{}, byName: map[string][]*function{}, callers: map[string][]*function{}}
	for i, f := range files {
		if unread[i] {
			m.Unread = append(m.Unread, paths[i])
		} else if f != nil {
			fmt.Fprintf(digest, "%s\x00%d\x00", f.path, len(f.src))
			digest.Write(f.src)
			m.code.index(f)
		}
	}
	m.Files, m.Digest = len(m.code.files), fmt.Sprintf("%x", digest.Sum(nil))
	return nil
}

// isShipped reports whether a file is the project's own code, and no tool or stand-in.
func isShipped(name string) bool {
	return symbols.RoleOf(name) == symbols.Source && !strings.HasSuffix(name, ".s.sol") &&
		!slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return says(folder, "harness harnesses mock script") })
}

func readFile(name string, src []byte, scanner *guard.Scanner) *file {
	f := &file{path: name, lang: symbols.LanguageOf(name)}
	f.src = src[:symbols.InlineTests(f.lang, src)]
	f.tokens, f.guards = symbols.Tokens(f.lang, f.src), scanner.List(name, f.src)
	for _, found := range symbols.Functions(f.lang, f.src) {
		start, end := f.tokens.lineStart(found.Start), f.tokens.lineStart(found.End+1)
		at := f.tokens[start:end].find(found.Name)
		if at < 0 {
			continue
		}
		fn := &function{Function: found, file: f, index: start + at, body: f.tokens[start+at+1 : end]}
		if open := fn.body.find("("); open >= 0 {
			fn.params, fn.body = fn.body.inside(open), fn.body[fn.body.closing(open):]
		}
		fn.calls = fn.body.calls()
		f.functions = append(f.functions, fn)
	}
	return f
}

func (c *code) index(f *file) {
	c.files, c.byPath[f.path] = append(c.files, f), f
	for _, fn := range f.functions {
		c.byName[fn.Name] = append(c.byName[fn.Name], fn)
		for _, call := range fn.calls {
			if list := c.callers[call.name]; len(list) == 0 || list[len(list)-1] != fn {
				c.callers[call.name] = append(list, fn)
			}
		}
	}
}

// in returns the files of one language.
func (c *code) in(lang symbols.Language) []*file {
	return slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool { return f.lang != lang })
}

// resolve returns the function that a name means in a file, or nil if that is
// not clear. It never returns caller, which may be nil.
func (c *code) resolve(from *file, caller *function, qualifier, name string) *function {
	const maxNamesakes = 50
	candidates := c.byName[name]
	if len(candidates) > maxNamesakes {
		return nil
	}
	local := qualifier == "" || qualifier == "self" || qualifier == "Self" || qualifier == "this" || len(qualifier) == 1
	for _, fits := range []func(*file) bool{
		func(f *file) bool { return f == from && local },
		func(f *file) bool {
			return qualifier != "" && (f.stem() == qualifier || path.Base(f.dir()) == qualifier)
		},
		func(f *file) bool { return f.dir() == from.dir() && local },
		// A library's method often shares a one-word name with ours.
		func(f *file) bool { return f.project() == from.project() && (local || isCompound(name)) },
		func(f *file) bool { return f.stem() == name },
	} {
		var found []*function
		for _, fn := range candidates {
			if fn != caller && fn.file.lang == from.lang && fits(fn.file) {
				found = append(found, fn)
			}
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// isCompound reports whether a name has several words.
func isCompound(name string) bool {
	return name[1:] != strings.ToLower(name[1:]) || strings.Contains(name, "_")
}

func (c *code) calleesOf(fn *function) []*function {
	if fn.callees == nil {
		fn.callees = []*function{}
		for _, call := range fn.calls {
			if callee := c.resolve(fn.file, fn, call.qualifier, call.name); callee != nil {
				fn.callees = appendNew(fn.callees, callee)
			}
		}
	}
	return fn.callees
}

// reach returns some functions and what they call, nearest first.
func (c *code) reach(from []*function) []*function {
	reached, done := slices.Clone(from), 0
	for range MaxDepth {
		level := reached[done:]
		done = len(reached)
		for _, fn := range level {
			for _, callee := range c.calleesOf(fn) {
				if len(reached) < maxReach {
					reached = appendNew(reached, callee)
				}
			}
		}
	}
	return reached
}

func (f *file) dir() string  { return path.Dir(f.path) }
func (f *file) stem() string { return strings.TrimSuffix(path.Base(f.path), path.Ext(f.path)) }

// project returns the crate of a Rust file. Other languages have one project.
func (f *file) project() string {
	if crate, _, ok := strings.Cut(f.path, "/src/"); ok && f.lang == symbols.Rust {
		return crate
	}
	return ""
}

func (f *file) place(s span) Place { return Place{f.path, int(s[0].Line)} }

// check quotes some tokens, of which there is at least one.
func (f *file) check(s span) Check { return Check{f.place(s), f.text(s)} }

// text returns the source of some tokens on one line.
func (f *file) text(s span) string {
	var text strings.Builder
	for i := range s {
		if i > 0 && s[i].Offset > s[i-1].End() {
			text.WriteByte(' ')
		}
		text.Write(s[i].Text)
	}
	return text.String()
}

// closure records some tokens, of which there is at least one, as a handler without a name of its own.
func (f *file) closure(name string, body span) *function {
	lines := symbols.Function{Name: name, Start: int(body[0].Line), End: int(body[len(body)-1].Line)}
	fn := &function{Function: lines, file: f, body: body, calls: body.calls()}
	f.closures = append(f.closures, fn)
	return fn
}

func (fn *function) place() Place { return Place{fn.file.path, fn.Start} }

// firstGuard returns the first guard in some functions that is wanted, or nil.
func firstGuard(functions []*function, wanted func(guard.Guard) bool) *Check {
	for _, fn := range functions {
		first, _ := slices.BinarySearchFunc(fn.file.guards, fn.Start, func(g guard.Guard, line int) int { return g.Line - line })
		for _, g := range fn.file.guards[first:] {
			if g.Line > fn.End {
				break
			}
			if g.Class != guard.Routine && wanted(g) {
				return &Check{Place{g.Path, g.Line}, g.Text}
			}
		}
	}
	return nil
}

// tests reports whether a guard is a condition, as against a careful way to do
// something, or an error passed on.
func tests(g guard.Guard) bool {
	words := Identifiers(g.Text)
	return len(words) > 0 && says(words[0], "if unless require assert check validate verify ensure") && !strings.Contains(g.Text, "err != nil")
}

// naming wants a condition that has a name in it.
func naming(name string) func(guard.Guard) bool {
	return func(g guard.Guard) bool { return tests(g) && slices.Contains(Identifiers(g.Text), name) }
}

// ofClass wants a guard of one of some classes.
func ofClass(classes ...guard.Class) func(guard.Guard) bool {
	return func(g guard.Guard) bool {
		return slices.Contains(classes, g.Class) && !strings.Contains(g.Text, "err != nil")
	}
}

// checks returns a list that holds c, or none if c is nil.
func checks(c *Check) []Check {
	if c == nil {
		return nil
	}
	return []Check{*c}
}
