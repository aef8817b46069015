// Package lineage opens a repository at a commit, chooses the paths that are
// worth mining, and finds where a fork left its parent.
package lineage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/internal/gitcmd"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// A Source is a repository at one commit, and the part of it that is in scope.
type Source struct {
	Dir   string // absolute, with links resolved
	Repo  *gitstore.Repo
	Pin   *gitstore.Commit
	Files []gitstore.Entry // all of the pinned tree, in scope or not
	Scope Scope
}

// OpenSource opens the repository at dir. The pin defaults to HEAD, and the
// paths to [DefaultScope].
func OpenSource(ctx context.Context, dir, pin string, paths []string) (*Source, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("open the repository: %w", err)
	}
	s := &Source{Dir: dir}
	if s.Repo, err = gitstore.Open(ctx, dir); err != nil {
		return nil, err
	}
	if err := s.pin(ctx, cmp.Or(pin, "HEAD"), paths); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Source) pin(ctx context.Context, revision string, paths []string) error {
	id, err := s.Repo.Resolve(ctx, revision)
	if err != nil {
		return err
	}
	reader := s.Repo.NewReader()
	if s.Pin, err = reader.Commit(id); err != nil {
		return fmt.Errorf("read the pinned commit: %w", err)
	}
	if s.Files, err = reader.Files(ctx, s.Pin.Tree, nil); err != nil {
		return fmt.Errorf("list the pinned tree: %w", err)
	}
	if len(paths) == 0 {
		s.Scope, err = DefaultScope(s.Files)
	} else {
		s.Scope, err = NewScope(paths)
	}
	return err
}

// Clone copies the repository at an https URL into a temporary folder, which
// remove deletes.
func Clone(ctx context.Context, url string, getenv func(string) string) (dir string, remove func(), err error) {
	temporary, err := os.MkdirTemp("", "docket-parent-")
	if err != nil {
		return "", nil, err
	}
	dir, remove = filepath.Join(temporary, "parent.git"), func() { _ = os.RemoveAll(temporary) }
	if err := gitcmd.Clone(ctx, url, dir, getenv); err != nil {
		remove()
		return "", nil, err
	}
	return dir, remove, nil
}

// A CommitRef names a commit in a row.
type CommitRef struct {
	ID      gitstore.ID `json:"commit"`
	Date    string      `json:"date"` // the author's, as YYYY-MM-DD
	Subject string      `json:"subject"`
}

// Unread is an object that could not be read, and was left out.
type Unread struct {
	Commit gitstore.ID `json:"commit"`
	Path   string      `json:"path,omitempty"` // "" if the commit's files could not be listed
	Reason string      `json:"reason"`
}

// RefOf names a commit for a row.
func RefOf(c *gitstore.Commit) CommitRef {
	return CommitRef{c.ID, c.Author.When.Format(time.DateOnly), c.Subject()}
}

// maxTreeBytes bounds one reading of a tree.
const maxTreeBytes = 2 << 30

// EachFile calls visit with the text of each regular file at the pin that is
// wanted, and returns those that cannot be read.
func (s *Source) EachFile(ctx context.Context, wanted func(path string) bool, visit func(path string, content []byte)) ([]Unread, error) {
	reader := s.Repo.NewReader()
	limit := gitstore.SearchLimit{File: gitstore.MaxObjectSize, Total: maxTreeBytes}
	files, err := limit.Select(ctx, s.Files, func(file gitstore.Entry) int64 { return reader.Size(file.ID) }, wanted)
	if err != nil {
		return nil, err
	}
	var unread []Unread
	for _, file := range files {
		switch content, err := reader.Text(file.ID); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case gitstore.Skippable(err):
			unread = append(unread, Unread{s.Pin.ID, file.Path, err.Error()})
		case err != nil:
			return nil, fmt.Errorf("read %q: %w", file.Path, err)
		default:
			visit(file.Path, content)
		}
	}
	return unread, nil
}

// Close releases the repository.
func (s *Source) Close() { _ = s.Repo.Close() } // it was only read

// A Scope is the [gitstore.Filter] for the paths that are mined.
type Scope struct {
	Paths []string `json:"paths"`
	// SourceOnly leaves out tests, examples, documentation, and vendored and
	// generated files.
	SourceOnly bool `json:"source_only"`

	spec *gitstore.Pathspec
}

// NewScope returns the scope of some pathspecs.
func NewScope(paths []string) (Scope, error) {
	spec, err := gitstore.ParsePathspec(paths...)
	return Scope{Paths: paths, spec: spec}, err
}

// DefaultScope returns the scope for a tree: Solana's programs/*.rs if there are
// such files, *.rs if it is mostly Rust, and else the source files of each
// language in it.
func DefaultScope(files []gitstore.Entry) (Scope, error) {
	count := map[symbols.Language]int{}
	total := 0
	// Pathspecs heed letter case, so an ending such as ".C" needs its own.
	capitals := map[string]bool{}
	for _, file := range files {
		lang := symbols.LanguageOf(file.Path)
		if lang == symbols.Rust && strings.HasPrefix(file.Path, "programs/") {
			return NewScope([]string{"programs/*.rs"})
		}
		if lang != symbols.Unknown && symbols.RoleOf(file.Path) == symbols.Source {
			count[lang]++
			total++
			if extension := path.Ext(file.Path); extension != strings.ToLower(extension) {
				capitals["*"+extension] = true
			}
		}
	}
	isCrate := slices.ContainsFunc(files, func(file gitstore.Entry) bool { return file.Path == "Cargo.toml" })
	if rust := count[symbols.Rust]; rust > total-rust || rust > 0 && isCrate {
		maps.DeleteFunc(capitals, func(spec string, _ bool) bool { return symbols.LanguageOf(spec) != symbols.Rust })
		return NewScope(append([]string{"*.rs"}, slices.Sorted(maps.Keys(capitals))...))
	}
	var paths []string
	for _, lang := range symbols.Languages() {
		if count[lang] == 0 && total > 0 {
			continue
		}
		for _, extension := range lang.Extensions() {
			paths = append(paths, "*"+extension)
		}
	}
	scope, err := NewScope(append(paths, slices.Sorted(maps.Keys(capitals))...))
	scope.SourceOnly = true
	return scope, err
}

// Match implements [gitstore.Filter].
func (s Scope) Match(path string) bool {
	return s.spec.Match(path) && (!s.SourceOnly || symbols.RoleOf(path) == symbols.Source)
}

// Descend implements [gitstore.Filter].
func (s Scope) Descend(dir string) bool {
	return s.spec.Descend(dir) && (!s.SourceOnly || symbols.RoleOf(dir+"/main") == symbols.Source)
}

func (s Scope) String() string {
	text := strings.Join(s.Paths, " ")
	if s.SourceOnly {
		text += " (without tests, examples, documentation, vendored and generated files)"
	}
	return text
}
