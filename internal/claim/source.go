package claim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/escape"
	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// A source reads the repository for one check. It keeps the first error and then
// finds nothing, so that the rules can be written without error paths; the check
// as a whole fails with that error.
type source struct {
	ctx    context.Context
	repo   *gitstore.Repo
	reader *gitstore.Reader
	hidden []string
	err    error
	// partial is set if something could not be read, so that absence proves nothing.
	partial bool
	// unread holds the cause for each such file, by path.
	unread map[string]error

	files      map[gitstore.Entry]*file
	filesBytes int
	listings   map[gitstore.ID]*listing
	// wanted are the names to look for, and held those of them in each content.
	wanted map[ident.Key]bool
	held   map[gitstore.ID][]ident.Key
}

const maxCachedBytes = 128 << 20

func newSource(ctx context.Context, repo *gitstore.Repo, hidden []string) *source {
	return &source{
		ctx: ctx, repo: repo, reader: repo.NewReader(), hidden: hidden, partial: repo.Shallow(), unread: map[string]error{},
		files: map[gitstore.Entry]*file{}, listings: map[gitstore.ID]*listing{}, wanted: map[ident.Key]bool{}, held: map[gitstore.ID][]ident.Key{},
	}
}

// ok reports whether a read succeeded and the check may go on.
func (s *source) ok(err error) bool {
	switch {
	case s.err != nil:
	case err == nil:
		s.err = s.ctx.Err()
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, gitstore.ErrUnknownRevision):
	case gitstore.Skippable(err):
		s.partial = true
	default:
		s.err = err
	}
	return err == nil && s.err == nil
}

// read is [source.ok] for the contents of a file.
func (s *source) read(entry gitstore.Entry, err error) bool {
	if gitstore.Skippable(err) {
		s.unread[entry.Path] = fmt.Errorf("%s was not read: %w", entry.Path, err)
	}
	return s.ok(err)
}

// firstUnread returns why a file was not read, or nil if all were.
func (s *source) firstUnread() error {
	if len(s.unread) == 0 {
		return nil
	}
	return s.unread[slices.Min(slices.Collect(maps.Keys(s.unread)))]
}

// file returns the regular file at a path in a tree, or nil.
func (s *source) file(tree gitstore.ID, name string) *file {
	entry, err := s.reader.Lookup(tree, name)
	if !s.ok(err) {
		return nil
	}
	entry.Path = name
	return s.open(entry)
}

func (s *source) open(entry gitstore.Entry) *file {
	if f, ok := s.files[entry]; ok || !entry.Mode.IsRegular() || s.hides(entry) {
		return f
	}
	data, err := s.reader.Text(entry.ID)
	if !s.read(entry, err) {
		return nil
	}
	if s.filesBytes += len(data); s.filesBytes > maxCachedBytes {
		clear(s.files)
		s.filesBytes = len(data)
	}
	s.files[entry] = &file{path: entry.Path, data: data}
	return s.files[entry]
}

// hides ignores letter case, as the file system that holds the folders may.
func (s *source) hides(entry gitstore.Entry) bool {
	return slices.ContainsFunc(s.hidden, func(folder string) bool {
		return len(entry.Path) > len(folder) && entry.Path[len(folder)] == '/' && strings.EqualFold(entry.Path[:len(folder)], folder)
	})
}

// A listing is the files of one tree.
type listing struct {
	entries []gitstore.Entry
	byName  map[string][]string
	// Shipped code settles most claims, and is the smaller part.
	shipped, others part
}

// A part is some of the files of a listing.
type part struct {
	entries []gitstore.Entry
	// holders lists those with each wanted name.
	holders map[ident.Key][]gitstore.Entry
}

func (s *source) list(tree gitstore.ID) *listing {
	if l, ok := s.listings[tree]; ok {
		return l
	}
	entries, err := s.reader.Files(s.ctx, tree, nil)
	s.ok(err)
	entries = slices.DeleteFunc(entries, s.hides)
	l := &listing{entries: entries, byName: map[string][]string{}}
	for _, entry := range entries {
		name := strings.ToLower(path.Base(entry.Path))
		l.byName[name] = append(l.byName[name], entry.Path)
		if isShippedCode(entry.Path) {
			l.shipped.entries = append(l.shipped.entries, entry)
		} else {
			l.others.entries = append(l.others.entries, entry)
		}
	}
	s.listings[tree] = l
	return l
}

// namesakes returns the paths that end in the same file name as cited.
func (l *listing) namesakes(cited string) []string {
	return l.byName[strings.ToLower(path.Base(cited))]
}

// holders returns the files of a tree that hold a wanted name in some spelling,
// shipped code first.
func (s *source) holders(tree gitstore.ID, name string) []gitstore.Entry {
	l := s.list(tree)
	return slices.Concat(s.holdersIn(&l.shipped, name), s.holdersIn(&l.others, name))
}

// holdersIn reads, on its first call for a part, the contents that no other tree had.
func (s *source) holdersIn(p *part, name string) []gitstore.Entry {
	if p.holders == nil {
		s.scan(p.entries)
		p.holders = map[ident.Key][]gitstore.Entry{}
		for _, entry := range p.entries {
			for _, k := range s.held[entry.ID] {
				p.holders[k] = append(p.holders[k], entry)
			}
		}
	}
	return p.holders[ident.KeyOf(name)]
}

func isShippedCode(name string) bool {
	return symbols.LanguageOf(name) != symbols.Unknown && symbols.RoleOf(name) == symbols.Source
}

func (s *source) scan(entries []gitstore.Entry) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry gitstore.Entry) bool {
		_, done := s.held[entry.ID]
		return done || !entry.Mode.IsRegular()
	})
	held, errs := make([][]ident.Key, len(entries)), make([]error, len(entries))
	var group errgroup.Group
	for worker, workers := 0, runtime.GOMAXPROCS(0); worker < workers; worker++ {
		group.Go(func() error {
			reader := s.repo.NewReader()
			for i := worker; i < len(entries) && s.ctx.Err() == nil; i += workers {
				var data []byte
				if data, errs[i] = reader.Text(entries[i].ID); symbols.IsText(entries[i].Path, data) {
					held[i] = s.wantedIn(data)
				}
			}
			return s.ctx.Err()
		})
	}
	s.ok(group.Wait())
	for i, entry := range entries {
		if s.held[entry.ID] = held[i]; errs[i] != nil && (isShippedCode(entry.Path) || !gitstore.Skippable(errs[i])) {
			s.read(entry, errs[i])
		}
	}
}

func (s *source) wantedIn(data []byte) []ident.Key {
	var found []ident.Key
	for _, word := range ident.All(data) {
		if len(word) < 3 {
			continue
		}
		if k := ident.KeyOf(word); s.wanted[k] && !slices.Contains(found, k) {
			found = append(found, k)
		}
	}
	return found
}

// A file is one version of a file, with what has been worked out about it.
type file struct {
	path string
	data []byte

	lines     [][]byte
	functions []symbols.Function
	parsed    bool
	// squeezed is the whole as [mention.AppendSqueezed] leaves it, and ends[i] where line i+1 ends in it.
	squeezed []byte
	ends     []int
	// legacy is set if it is not UTF-8. Only its ASCII is then known, and compared.
	legacy bool
}

func (f *file) allLines() [][]byte {
	if f.lines == nil {
		f.lines = slices.Collect(bytes.Lines(f.data))
	}
	return f.lines
}

// span returns the lines from first to last, as far as the file has them.
func (f *file) span(first, last int) [][]byte {
	lines := f.allLines()
	last = max(0, min(last, len(lines)))
	return lines[min(max(first-1, 0), last):last]
}

func (f *file) allFunctions() []symbols.Function {
	if !f.parsed {
		f.functions, f.parsed = symbols.Functions(symbols.LanguageOf(f.path), f.data), true
	}
	return f.functions
}

// definitions returns the functions of a name. There may be several, for
// different types or builds.
func (f *file) definitions(name string) []symbols.Function {
	if ident.LineWith(f.data, name) == 0 {
		return nil
	}
	var found []symbols.Function
	for _, function := range f.allFunctions() {
		if function.Name == name {
			found = append(found, function)
		}
	}
	return found
}

func (f *file) body(function symbols.Function) []byte {
	return bytes.Join(f.span(function.Start, function.End), nil)
}

func (f *file) functionAt(line int) string {
	function, _ := symbols.Enclosing(f.allFunctions(), line)
	return function.Name
}

// find returns the first line, from a given one on, at which a squeezed line
// starts, or 0.
func (f *file) find(squeezed string, from int) int {
	if f.ends == nil {
		f.squeezed, f.legacy = make([]byte, 0, len(f.data)), !utf8.Valid(f.data)
		for line := range bytes.Lines(f.data) {
			if f.legacy {
				line = asciiOf(line)
			}
			f.squeezed = mention.AppendSqueezed(f.squeezed, line)
			f.ends = append(f.ends, len(f.squeezed))
		}
	}
	offset := 0
	if from > 1 && from <= len(f.ends) {
		offset = f.ends[from-2]
	}
	wanted := f.spelling(squeezed)
	i := bytes.Index(f.squeezed[offset:], wanted)
	if i < 0 || len(wanted) == 0 {
		return 0
	}
	line, _ := slices.BinarySearch(f.ends, offset+i+1)
	return line + 1
}

// holdsOnce reports whether a squeezed line stands in just one place.
func (f *file) holdsOnce(squeezed string) bool {
	return f.find(squeezed, 1) > 0 && bytes.Count(f.squeezed, f.spelling(squeezed)) == 1
}

// spelling returns a squeezed line as it would stand in f.squeezed.
func (f *file) spelling(squeezed string) []byte {
	if f.legacy {
		return asciiOf([]byte(squeezed))
	}
	return []byte(squeezed)
}

// asciiOf drops apostrophes too, which squeezing may have made of curly ones.
func asciiOf(text []byte) []byte {
	return slices.DeleteFunc(bytes.Clone(text), func(c byte) bool { return c >= utf8.RuneSelf || c == '\'' })
}

// excerpt returns a line with its neighbours.
func (f *file) excerpt(line int) []cases.CodeLine {
	const around, widest = 2, 200
	var code []cases.CodeLine
	first := max(1, line-around)
	for i, text := range f.span(first, line+around) {
		clean := strings.ToValidUTF8(strings.TrimRight(string(text), " \t\r\n"), "\uFFFD")
		code = append(code, cases.CodeLine{Number: first + i, Text: escape.Truncate(clean, widest)})
	}
	return code
}
