package fork

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// Limits on what is searched, in bytes.
const (
	maxFileSize = 4 << 20
	maxTreeSize = 1 << 30
)

// A Matcher looks for fixes in one tree. It reads only the files that it needs,
// and is safe for concurrent use.
type Matcher struct {
	// StayHome, if set before the first match, looks in other files only for the
	// code of a file that is gone, which is several times faster.
	StayHome bool

	tree   *filetree.Tree
	wanted func(path string) bool

	mu      sync.Mutex
	parsed  map[string]*code
	unread  map[string]error
	indexes map[symbols.Language]func() (*index, error)
}

// NewMatcher returns a matcher for the files of a tree that a filter takes. A nil
// filter takes all but tests and documentation, since a fork may keep its
// parent's code anywhere, even among what it vendors.
func NewMatcher(tree *filetree.Tree, filter gitstore.Filter) *Matcher {
	m := &Matcher{tree: tree, wanted: isShipped, parsed: map[string]*code{}, unread: map[string]error{}, indexes: map[symbols.Language]func() (*index, error){}}
	if filter != nil {
		m.wanted = filter.Match
	}
	return m
}

func isShipped(path string) bool {
	role := symbols.RoleOf(path)
	return role != symbols.Test && role != symbols.Documentation
}

// Unread names the files that were needed and could not be read, with the cause.
func (m *Matcher) Unread() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(m.unread)) {
		lines = append(lines, fmt.Sprintf("%s was not read: %v", path, m.unread[path]))
	}
	return lines
}

func (m *Matcher) isUnread(path string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.unread[path] != nil
}

var errTooLarge = fmt.Errorf("it is above %d MiB", maxFileSize>>20)

// read returns nil for a file that is absent, unwanted or unreadable.
func (m *Matcher) read(path string) *code {
	if !m.wanted(path) {
		return nil
	}
	content, err := m.tree.ReadText(path)
	if len(content) > maxFileSize {
		err = errTooLarge
	}
	if err == nil {
		return parse(path, content)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.unread[path] = err
	}
	return nil
}

// maxParsed is the number of files that a matcher keeps.
const maxParsed = 1024

// file is read with a cache.
func (m *Matcher) file(path string) *code {
	m.mu.Lock()
	c, ok := m.parsed[path]
	m.mu.Unlock()
	if ok {
		return c
	}
	c = m.read(path)
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.parsed) == maxParsed {
		clear(m.parsed)
	}
	m.parsed[path] = c
	return c
}

// similar returns the paths of up to n files in the language of a file that are
// likeliest to hold some runs of tokens.
func (m *Matcher) similar(ctx context.Context, like string, n int, sequences ...[]symbol) ([]string, error) {
	lang := symbols.LanguageOf(like)
	if lang == symbols.Unknown {
		return m.namesakes(like, n), nil
	}
	m.mu.Lock()
	if m.indexes[lang] == nil {
		m.indexes[lang] = sync.OnceValues(func() (*index, error) { return m.buildIndex(ctx, lang) })
	}
	build := m.indexes[lang]
	m.mu.Unlock()
	x, err := build()
	if err != nil {
		return nil, err
	}
	return x.search(like, n, sequences), nil
}

func (m *Matcher) namesakes(like string, n int) (paths []string) {
	for _, file := range m.tree.Files() {
		if len(paths) < n && path.Base(file.Path) == path.Base(like) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// An index leads from fingerprints to the files that have them.
type index struct {
	paths []string
	// postings hold a fingerprint above the number of a file, sorted.
	postings []uint64
}

const (
	shapeRun = 16 // the length of a run that is told by its shape alone
	sampling = 4  // one run in so many is a fingerprint
)

// fingerprints samples short runs as they are spelled, and long runs by their
// shape, which outlasts any renaming.
func fingerprints(sequence []symbol) []gram {
	shape := mask(sequence, func(symbol) bool { return false })
	prints := slices.DeleteFunc(append(grams(sequence, anchorRun), grams(shape, shapeRun)...), func(g gram) bool { return g>>8%sampling != 0 })
	slices.Sort(prints)
	return slices.Compact(prints)
}

func (m *Matcher) buildIndex(ctx context.Context, lang symbols.Language) (*index, error) {
	limit := gitstore.SearchLimit{File: maxFileSize, Total: maxTreeSize}
	files, err := limit.Select(ctx, m.tree.Files(), m.tree.Size, func(path string) bool { return symbols.LanguageOf(path) == lang && m.wanted(path) })
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w; narrow them with --paths", err))
	}
	x := &index{}
	for _, file := range files {
		x.paths = append(x.paths, file.Path)
	}
	var mu sync.Mutex
	err = inParallel(ctx, len(x.paths), func(i int) error {
		c := m.read(x.paths[i])
		if c == nil {
			return nil
		}
		prints := fingerprints(c.symbols)
		mu.Lock()
		defer mu.Unlock()
		for _, g := range prints {
			x.postings = append(x.postings, uint64(g)<<32|uint64(i)) //nolint:gosec // an index is not negative
		}
		return nil
	})
	slices.Sort(x.postings)
	return x, err
}

func (x *index) search(like string, n int, sequences [][]symbol) []string {
	votes := map[string]float64{}
	for _, sequence := range sequences {
		for _, g := range fingerprints(sequence) {
			start, _ := slices.BinarySearch(x.postings, uint64(g)<<32)
			end, _ := slices.BinarySearch(x.postings, uint64(g)<<32|(1<<32-1))
			if end-start > maxRepeats {
				continue
			}
			for _, posting := range x.postings[start:end] {
				votes[x.paths[posting&(1<<32-1)]] += 1 / float64(end-start)
			}
		}
	}
	most := 0.0
	for file := range votes {
		if path.Base(file) == path.Base(like) {
			votes[file] *= 2
		}
		most = max(most, votes[file])
	}
	maps.DeleteFunc(votes, func(_ string, vote float64) bool { return vote < most/3 })
	paths := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return cmp.Or(cmp.Compare(votes[b], votes[a]), cmp.Compare(a, b)) })
	return paths[:min(n, len(paths))]
}

// inParallel calls work for each number below n, on every core.
func inParallel(ctx context.Context, n int, work func(int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return work(i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
