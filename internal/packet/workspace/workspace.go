// Package workspace reads a findings workspace: the findings of the current pass
// of a review, the archives of earlier passes, and the review's state.
//
// Real workspaces break their schema, so it reads leniently and says what was
// odd. It follows no link that leads out of the workspace.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/textfile"
)

// MaxFileSize is the most bytes that one file may have.
const MaxFileSize = 16 << 20

// The layout of a workspace.
const (
	// DefaultName is the folder that a workspace is looked for in.
	DefaultName  = "workspace"
	ActiveFolder = "findings"
	archive      = "archive"
	stateFile    = ".mantis_state.json"
	attemptsFile = "archive/.repro_attempts.json"
)

// ErrNone reports a folder that is no findings workspace.
var ErrNone = errors.New("no findings workspace")

// A Workspace is an open findings workspace.
type Workspace struct {
	State State
	// Folders lists the current pass, then the archives from the newest down.
	Folders []Folder
	// Remarks is about the files that hold no findings.
	Remarks []Remark

	root     *os.Root
	attempts map[string]attempts
}

// A Folder holds the findings of one pass.
type Folder struct {
	Path string
	Pass int
}

// Active reports whether the folder is that of the current pass.
func (f Folder) Active() bool { return f.Path == ActiveFolder }

// A Remark says what was odd about a file, or why it could not be read.
type Remark struct {
	File, Text string
	Unreadable bool
}

// Open opens the workspace in the folder name, which must stay inside base.
func Open(base, name string) (*Workspace, error) {
	if info, err := os.Stat(base); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, ErrNone
	}
	outer, err := os.OpenRoot(base)
	if err != nil {
		return nil, err
	}
	defer outer.Close()
	if info, err := outer.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, ErrNone
	}
	root, err := outer.OpenRoot(name)
	if err != nil {
		return nil, fmt.Errorf("open the findings workspace: %w", err)
	}
	w := &Workspace{root: root}
	archives := w.archives()
	if len(archives) == 0 && !w.has(ActiveFolder) && !w.has(stateFile) {
		return nil, errors.Join(ErrNone, root.Close())
	}
	w.readState(archives)
	w.readAttempts()
	w.Folders = append([]Folder{{ActiveFolder, w.State.Pass}}, archives...)
	return w, nil
}

// Close releases the workspace.
func (w *Workspace) Close() error { return w.root.Close() }

func (w *Workspace) has(name string) bool {
	_, err := w.root.Lstat(name)
	return err == nil
}

func (w *Workspace) archives() []Folder {
	entries, err := list(w.root, archive)
	if err != nil {
		w.Remarks = append(w.Remarks, unreadable(archive, err))
	}
	var folders []Folder
	for _, entry := range entries {
		name := path.Join(archive, entry.Name())
		if pass, ok := passOf(entry.Name()); ok {
			folders = append(folders, Folder{name, pass})
		} else if entry.IsDir() && strings.Contains(strings.ToLower(entry.Name()), "findings") {
			w.Remarks = append(w.Remarks, Remark{File: name, Text: "not read: an archive is named findings_pass_N"})
		}
	}
	slices.SortStableFunc(folders, func(a, b Folder) int { return cmp.Compare(b.Pass, a.Pass) })
	return folders
}

func passOf(folder string) (int, bool) {
	digits, ok := strings.CutPrefix(folder, "findings_pass_")
	if legacy, isLoop := strings.CutPrefix(folder, "loop"); isLoop {
		digits, ok = strings.CutSuffix(legacy, "_findings")
	}
	pass, err := strconv.ParseUint(digits, 10, 30)
	return int(pass), ok && err == nil
}

// A Batch is what one folder holds.
type Batch struct {
	// Findings are in the order of their file names.
	Findings []*cases.Finding
	Remarks  []Remark
	// Files counts the files that were tried, and Others those among them that are
	// readable but no findings.
	Files, Others int
}

// Read reads the findings in a folder. A file or folder that cannot be read is a
// remark: the only error is the context's.
func (w *Workspace) Read(ctx context.Context, folder string) (Batch, error) {
	entries, err := list(w.root, folder)
	var dir *os.Root
	if len(entries) > 0 {
		dir, err = w.root.OpenRoot(folder)
	}
	if err != nil {
		return Batch{Remarks: []Remark{unreadable(folder, err)}}, nil
	}
	if dir == nil {
		return Batch{}, nil
	}
	defer dir.Close()

	readings := make([]reading, len(entries))
	workers := runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			for i := worker; i < len(entries) && ctx.Err() == nil; i += workers {
				readings[i] = w.readEntry(dir, folder, entries[i])
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Batch{}, err
	}
	var batch Batch
	for _, r := range readings {
		batch.add(r)
	}
	return batch, nil
}

// A reading is what came of one entry of a folder. It is zero for a hidden one.
type reading struct {
	file     string
	finding  *cases.Finding
	oddities []string
	err      error
}

func (b *Batch) add(r reading) {
	for _, oddity := range r.oddities {
		b.Remarks = append(b.Remarks, Remark{File: r.file, Text: oddity})
	}
	switch {
	case r.file == "":
		return
	case r.err != nil:
		b.Remarks = append(b.Remarks, unreadable(r.file, r.err))
	case r.finding != nil:
		b.Findings = append(b.Findings, r.finding)
	default:
		b.Others++
	}
	b.Files++
}

func (w *Workspace) readEntry(dir *os.Root, folder string, entry fs.DirEntry) reading {
	name := entry.Name()
	if name[0] == '.' || name == "kb" {
		return reading{}
	}
	r := reading{file: escape.UTF8(folder + "/" + name)}
	var decode func([]byte, *record) error
	switch strings.ToLower(path.Ext(name)) {
	case ".json":
		decode = decodeJSON
	case ".md", ".markdown":
		decode = decodeMarkdown
	default:
		r.oddities = []string{"not read: a finding is a .json or .md file, directly in its folder"}
		return r
	}
	if entry.Type()&fs.ModeSymlink != 0 {
		// It may lead to another folder of the workspace.
		dir, name = w.root, folder+"/"+name
	}
	var raw record
	data, err := readFile(dir, name)
	if err == nil {
		err = decode(data, &raw)
	}
	switch {
	case errors.Is(err, errNoFrontmatter):
		r.oddities = []string{"not a finding: it has no frontmatter"}
	case err != nil:
		r.err = err
	default:
		r.finding, r.oddities = raw.finding(r.file, w.State.root)
		r.finding.Attempts = w.attemptsAt(r.finding)
	}
	return r
}

// open does not wait on a pipe, as a plain open would.
func open(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// list returns a folder's entries by name, and none if it is not there.
func list(root *os.Root, folder string) ([]fs.DirEntry, error) {
	dir, err := open(root, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func readFile(root *os.Root, name string) ([]byte, error) {
	data, err := textfile.ReadIn(root, name, MaxFileSize)
	return textfile.Decode(data), err
}

func unreadable(file string, err error) Remark {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Remark{File: file, Text: err.Error(), Unreadable: true}
}
