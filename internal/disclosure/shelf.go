package disclosure

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"docket/internal/vuln"
)

// A sheet is a Markdown file that has been read. Its YAML costs far more than that, and
// is parsed on demand, so that work on one report can pass over the others.
type sheet struct {
	name  string
	entry func() (*entry, error)
	// words is lower-case text that holds the entry's GHSA id and repository, if it has them.
	words string
}

func newSheet(name string, doc *document, zone *time.Location) *sheet {
	s := &sheet{name: name, entry: sync.OnceValues(func() (*entry, error) {
		if err := doc.index(); err != nil {
			return nil, err
		}
		return readEntry(name, doc, zone)
	})}
	if frontmatter := strings.Join(doc.lines, ""); !strings.ContainsFunc(frontmatter, disguises) {
		s.words = strings.ToLower(frontmatter)
	} else if e, err := s.entry(); err == nil {
		s.words = strings.ToLower(e.ghsa + " " + e.repo.String())
	}
	return s
}

// disguises reports whether a character can make a name read otherwise than it is
// typed: it starts an escape in YAML or in an address, or the parser may drop it.
func disguises(r rune) bool {
	return r == '\\' || r == '%' || (unicode.IsControl(r) && r != '\n' && r != '\r')
}

// idsIn returns all that may be a GHSA id in lower-case text.
func idsIn(text string) (ids []string) {
	const prefix, length = "ghsa-", len("ghsa-2345-6789-cfgh")
	for {
		at := strings.Index(text, prefix)
		if at < 0 || len(text)-at < length {
			return ids
		}
		ids, text = append(ids, vuln.CanonicalID(text[at:at+length])), text[at+len(prefix):]
	}
}

// A shelf is the sheets of a folder, in the order of their names.
type shelf []*sheet

// shelf reads the Markdown files of the folder itself, ".", or of resolvedFolder.
func (f *folder) shelf(dir string) (shelf, error) {
	files, err := fs.ReadDir(f.FS(), dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool { return file.IsDir() || !isMarkdown(file.Name()) })
	sheets := make(shelf, len(files))
	sideBySide(len(files), runtime.GOMAXPROCS(0), func(i int) {
		name := path.Join(dir, files[i].Name())
		if doc, _, err := f.read(name); err != nil {
			sheets[i] = &sheet{name: name, entry: func() (*entry, error) { return nil, err }}
		} else {
			sheets[i] = newSheet(name, doc, f.zone)
		}
	})
	return sheets, nil
}

// wholeShelf includes the resolved files, after the others.
func (f *folder) wholeShelf() (shelf, error) {
	inFlight, err := f.shelf(".")
	resolved, resolvedErr := f.shelf(resolvedFolder)
	return slices.Concat(inFlight, resolved), errors.Join(err, resolvedErr)
}

func isMarkdown(name string) bool {
	return !strings.HasPrefix(name, ".") && strings.EqualFold(path.Ext(name), ".md")
}

func (sheets shelf) where(keep func(*sheet) bool) shelf {
	return slices.DeleteFunc(slices.Clone(sheets), func(s *sheet) bool { return !keep(s) })
}

// A catalog holds sheets under each GHSA id that they mention.
type catalog map[string]shelf

func (sheets shelf) catalog() catalog {
	c := make(catalog, len(sheets))
	for _, s := range sheets {
		for _, id := range idsIn(s.words) {
			c[id] = append(c[id], s)
		}
	}
	return c
}

// tracking names the files that track an advisory, in their order. One may repeat.
func (c catalog) tracking(ghsa string) (files []string) {
	for _, s := range c[ghsa] {
		if e, err := s.entry(); err == nil && e.ghsa == ghsa {
			files = append(files, s.name)
		}
	}
	return files
}

// A listing is what the sheets of a shelf say.
type listing struct {
	entries []*entry
	// broken holds, by file, why it cannot be read; others names the Markdown files
	// that are no disclosures.
	broken map[string]error
	others []string
}

func (sheets shelf) list() listing {
	sideBySide(len(sheets), runtime.GOMAXPROCS(0), func(i int) { _, _ = sheets[i].entry() }) // each keeps its result
	l := listing{broken: map[string]error{}}
	for _, s := range sheets {
		switch e, err := s.entry(); {
		case err == nil:
			l.entries = append(l.entries, e)
		case errors.Is(err, errNoFrontmatter) || errors.Is(err, errOther):
			l.others = append(l.others, s.name)
		default:
			l.broken[s.name] = err
		}
	}
	return l
}

// sideBySide does the tasks from 0 to count, shared out among some workers.
func sideBySide(count, workers int, do func(task int)) {
	var group sync.WaitGroup
	for worker := range min(workers, count) {
		group.Go(func() {
			for task := worker; task < count; task += workers {
				do(task)
			}
		})
	}
	group.Wait()
}
