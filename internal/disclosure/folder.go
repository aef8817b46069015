package disclosure

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"docket/internal/privatefs"
	"docket/internal/textfile"
	"docket/internal/yamlfile"
)

// resolvedFolder is where finished disclosures move, inside the folder.
const resolvedFolder = "resolved"

// A Place says where a workspace keeps its disclosures. Its paths are absolute.
type Place struct {
	Workspace string
	// Confined keeps links from leading out of the workspace.
	Confined bool
	Folder   string
	// Logs is the folder of the daily logs, or "" for none.
	Logs string
}

// Exists reports whether there is a folder of disclosures.
func (p Place) Exists() bool {
	info, err := os.Stat(p.Folder)
	return err == nil && info.IsDir()
}

// open opens one of the place's folders, which nothing inside can then lead out of.
func (p Place) open(dir string, create bool) (*os.Root, error) {
	if !p.Confined {
		if create {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return nil, err
			}
		}
		return os.OpenRoot(dir)
	}
	workspace, err := os.OpenRoot(p.Workspace)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	if create {
		_ = workspace.MkdirAll(p.Relative(dir), 0o700) // opening it says what is wrong
	}
	root, err := workspace.OpenRoot(p.Relative(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf(`%w: a link that leads out of the workspace is followed only after "docket trust"`, err)
	}
	return root, err
}

// Relative shortens a path that lies in the workspace.
func (p Place) Relative(name string) string {
	if relative, err := filepath.Rel(p.Workspace, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return name
}

// A folder is the open folder of disclosures.
type folder struct {
	*os.Root
	// shown is its path in messages.
	shown string
	zone  *time.Location
}

// openFolder opens the folder. One that it creates ignores itself in git; one that is
// there stays as its owner keeps it, since a CI job commits it.
func (t *Tracker) openFolder(create bool) (*folder, error) {
	create = create && !t.Place.Exists()
	root, err := t.Place.open(t.Place.Folder, create)
	if err != nil {
		return nil, err
	}
	if create {
		if err := privatefs.MakeDir(t.Place.Folder); err != nil {
			return nil, errors.Join(err, root.Close())
		}
	}
	return &folder{root, t.Place.Relative(t.Place.Folder), t.Zone}, nil
}

// A listing is what a folder holds.
type listing struct {
	entries []*entry
	// broken holds, by file, why it cannot be read; others names the Markdown files
	// that are no disclosures.
	broken map[string]error
	others []string
}

// list reads the Markdown files of the folder itself, ".", or of resolvedFolder.
func (f *folder) list(dir string) (listing, error) {
	l := listing{broken: map[string]error{}}
	files, err := fs.ReadDir(f.FS(), dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	files = slices.DeleteFunc(files, func(file fs.DirEntry) bool { return file.IsDir() || !isMarkdown(file.Name()) })
	entries := make([]*entry, len(files))
	errs := sideBySide(len(files), func(i int) (err error) {
		entries[i], err = f.entry(path.Join(dir, files[i].Name()))
		return err
	})
	for i, err := range errs {
		switch name := path.Join(dir, files[i].Name()); {
		case err == nil:
			l.entries = append(l.entries, entries[i])
		case errors.Is(err, errNoFrontmatter) || errors.Is(err, errOther):
			l.others = append(l.others, name)
		default:
			l.broken[name] = err
		}
	}
	return l, nil
}

// sideBySide works on many files at once, and returns the error of each.
func sideBySide(files int, work func(file int) error) []error {
	const workers = 16 // more than cores, since a write mostly waits for the disk
	errs := make([]error, files)
	var group sync.WaitGroup
	for worker := range min(workers, files) {
		group.Go(func() {
			for file := worker; file < files; file += workers {
				errs[file] = work(file)
			}
		})
	}
	group.Wait()
	return errs
}

func isMarkdown(name string) bool {
	return !strings.HasPrefix(name, ".") && strings.EqualFold(path.Ext(name), ".md")
}

func (f *folder) entry(name string) (*entry, error) {
	doc, _, err := f.read(name)
	if err != nil {
		return nil, err
	}
	return readEntry(name, doc, f.zone)
}

func (f *folder) read(name string) (*document, fs.FileMode, error) {
	shown := filepath.Join(f.shown, name)
	info, err := f.Lstat(name)
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("%s: %w", shown, err)
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s: not a regular file, and links are not followed: put the file itself there", shown)
	case info.Size() > yamlfile.MaxSize:
		return nil, 0, fmt.Errorf("%s: larger than the limit of 1 MiB", shown)
	}
	data, err := f.ReadFile(name)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", shown, err)
	}
	doc, err := parseDocument(shown, data)
	return doc, info.Mode().Perm(), err
}

// An assignment gives a key of the frontmatter a value, or with "" removes it.
type assignment struct{ key, value string }

// edit reads the file afresh, since a person may have saved it during the check, and
// replaces it in one step.
func (f *folder) edit(name string, assignments []assignment) error {
	doc, mode, err := f.read(name)
	if err != nil {
		return err
	}
	return f.write(name, doc, mode, assignments)
}

func (f *folder) write(name string, doc *document, mode fs.FileMode, assignments []assignment) error {
	for _, a := range assignments {
		if err := doc.set(a.key, a.value); err != nil {
			return err
		}
	}
	err := renameio.WriteFile(name, doc.bytes(), mode, renameio.WithRoot(f.Root), renameio.WithStaticPermissions(mode))
	if err != nil {
		return fmt.Errorf("write %s: %w", doc.name, err)
	}
	return nil
}

// vacant returns name, or if a file has it, the first of name-2, name-3… that none has.
func (f *folder) vacant(name string) (string, error) {
	extension := path.Ext(name)
	for n, candidate := 2, name; ; n++ {
		if _, err := f.Lstat(candidate); errors.Is(err, fs.ErrNotExist) {
			return candidate, nil
		} else if err != nil {
			return "", err
		}
		candidate = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
	}
}

// create writes a new file beside any that has its name, and returns the name it got.
func (f *folder) create(name string, content []byte, assignments []assignment) (string, error) {
	name, err := f.vacant(name)
	if err != nil {
		return "", err
	}
	doc, err := parseDocument(filepath.Join(f.shown, name), content)
	if err != nil {
		return "", err
	}
	return name, f.write(name, doc, 0o600, assignments)
}

// archive moves a file to resolvedFolder, beside any that has its name there.
func (f *folder) archive(name string) error {
	err := f.MkdirAll(resolvedFolder, 0o700)
	var target string
	if err == nil {
		target, err = f.vacant(path.Join(resolvedFolder, name))
	}
	if err == nil {
		err = f.Rename(name, target)
	}
	if err != nil {
		return fmt.Errorf("move %s to %s/: %w", filepath.Join(f.shown, name), resolvedFolder, err)
	}
	return nil
}

// readSmall reads a regular file of the workspace, within its confinement.
func (p Place) readSmall(name string) ([]byte, error) {
	root, err := p.open(p.Workspace, false)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return textfile.ReadIn(root, name, yamlfile.MaxSize)
}
