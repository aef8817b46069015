package feed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
)

var errNoFeedFiles = errors.New("holds no feed file: docket reads JSON, JSON Lines and EPSS CSV, plain or packed with gzip or zip")

// A reader walks files, folders and archives, and queues what they hold.
type reader struct {
	config
	out *queue
	// met counts the files that were taken for feeds, sound or not.
	met int

	// These serve one file after another: a folder may hold 300,000.
	packed, text  *bufio.Reader
	gzip          gzip.Reader
	chunk, window []byte
}

func newReader(c config, out *queue) *reader {
	const diskRead = 32 << 10
	return &reader{config: c, out: out, packed: bufio.NewReaderSize(nil, diskRead), text: bufio.NewReaderSize(nil, headSize)}
}

// path reads the file or folder that the caller named.
func (r *reader) path(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return withoutPath(err)
	}
	defer f.Close()
	// Closing interrupts a read that waits on a pipe.
	defer context.AfterFunc(r.out.ctx, func() { _ = f.Close() })()

	info, err := f.Stat()
	switch {
	case err != nil:
		return withoutPath(err)
	case info.IsDir():
		return r.folder(name)
	case !info.Mode().IsRegular():
		return r.stream(name, f)
	}
	r.out.total = info.Size()
	return r.file(source{name: name}, f, info.Size())
}

// file reads a regular file, which may be a zip archive.
func (r *reader) file(src source, f *os.File, size int64) error {
	start := r.out.done
	defer func() { r.out.done = start + size }()

	var magic [len(zipMagic)]byte
	if _, err := f.ReadAt(magic[:], 0); err == nil && string(magic[:]) == zipMagic {
		if !src.doubtful {
			r.archive(src.name, f, size)
		}
		return nil
	}
	return r.metered(src, f)
}

// A member is a file in a folder, or the fault that hides some.
type member struct {
	path string
	size int64
	err  error
}

func (r *reader) folder(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return withoutPath(err)
	}
	defer root.Close()
	members, err := listFolder(r.out.ctx, root)
	if err != nil {
		return err
	}
	for _, m := range members {
		r.out.total += m.size
	}
	for _, m := range members {
		if err := r.out.ctx.Err(); err != nil {
			return err
		}
		src := memberSource(filepath.Join(dir, filepath.FromSlash(m.path)))
		if err := r.member(src, root, m); err != nil {
			r.met++
			r.out.problem(place{file: src.name}, "", withoutPath(err))
		}
	}
	if r.met == 0 {
		r.out.problem(place{file: dir}, "", errNoFeedFiles)
	}
	return nil
}

func (r *reader) member(src source, root *os.Root, m member) error {
	if m.err != nil {
		return m.err
	}
	f, err := root.Open(m.path)
	if err != nil {
		r.out.done += m.size
		return err
	}
	defer f.Close()
	return r.file(src, f, m.size)
}

// listFolder lists the regular files below root by name. A link counts if it
// leads to a file inside root; folders inside are reached by their own names.
func listFolder(ctx context.Context, root *os.Root) ([]member, error) {
	var members []member
	err := fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			members = append(members, member{path: name, err: err})
		case name != "." && ignored(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			if info, err := followLink(root, name, entry); err != nil {
				members = append(members, member{path: name, err: err})
			} else if info.Mode().IsRegular() {
				members = append(members, member{path: name, size: info.Size()})
			}
		}
		return ctx.Err()
	})
	return members, err
}

func followLink(root *os.Root, name string, entry fs.DirEntry) (fs.FileInfo, error) {
	if entry.Type() != fs.ModeSymlink {
		return entry.Info()
	}
	info, err := root.Stat(name)
	if err != nil {
		return nil, errors.New("the link is not followed: only a relative link to a file inside the folder is")
	}
	return info, nil
}

// archive reads the files of a zip by name. They share one allowance, so that
// many small bombs count as one large one.
func (r *reader) archive(name string, f *os.File, size int64) {
	archive, err := zip.NewReader(f, size)
	if archive == nil {
		r.met++
		r.out.problem(place{file: name}, "", fmt.Errorf("the archive is damaged or cut off: %w", err))
		return
	}
	slices.SortStableFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })

	start, metBefore := r.out.done, r.met
	g := &gauge{left: r.maxUnpacked(size)}
	for i, entry := range archive.File {
		if r.out.ctx.Err() != nil || g.left < 0 {
			return
		}
		g.done = start + size*int64(i)/int64(len(archive.File))
		if entry.Mode().IsRegular() && !slices.ContainsFunc(strings.Split(path.Clean(entry.Name), "/"), ignored) {
			r.archived(memberSource(name+"/"+entry.Name), entry, g)
		}
	}
	if r.met == metBefore {
		r.met++
		r.out.problem(place{file: name}, "", errNoFeedFiles)
	}
}

func (r *reader) archived(src source, entry *zip.File, g *gauge) {
	content, err := entry.Open()
	if err != nil {
		r.met++
		r.out.problem(place{file: src.name}, "", err)
		return
	}
	defer content.Close()
	r.content(src, content, g)
}

// ignored reports whether a file or folder of that name holds no records: it is
// hidden, macOS added it, or it is a change list of the CVE List.
func ignored(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "delta.json" || name == "deltaLog.json"
}

func memberSource(name string) source {
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".jsonl", ".ndjson", ".gz", ".zip":
		return source{name: name}
	}
	return source{name: name, doubtful: true}
}

// withoutPath drops the path from an error whose context names it already.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
