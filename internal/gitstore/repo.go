package gitstore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/internal/gitcmd"
)

// A Repo is an open repository. It is safe for concurrent use. It sees the
// packs that existed when it was opened, so open it anew for each job.
type Repo struct {
	settings
	own     folder // holds HEAD
	common  folder // holds all else; differs from own in a linked work tree
	stores  []folder
	packs   []*pack
	shallow map[ID]bool
	// packedBytes scales the limits on work, which a real history needs more of
	// only if it is larger on disk.
	packedBytes int64
}

// Open opens the repository at dir, which is the top of a work tree or a git
// directory. The errors to branch on are [ErrNotRepository], [ErrPartialClone]
// and [ErrUnsafe].
func Open(ctx context.Context, dir string) (*Repo, error) {
	r := new(Repo)
	if err := r.open(ctx, dir); err != nil {
		return nil, errors.Join(fmt.Errorf("open repository %s: %w", dir, err), r.Close())
	}
	return r, nil
}

func (r *Repo) open(ctx context.Context, dir string) error {
	top, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if top, err = filepath.EvalSymlinks(top); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRepository, err)
	}
	gitDir, err := findGitDir(top)
	if err != nil {
		return err
	}
	if err := r.openFolders(gitDir); err != nil {
		return err
	}
	config, err := r.common.text("config", maxSmallFile)
	if err != nil {
		return err
	}
	if r.settings, err = parseConfig(config); err != nil {
		return err
	}
	if !gitcmd.Within(top, gitDir) && !r.belongsTo(top) {
		return fmt.Errorf("%w: .git leads to %q, which does not name this work tree; if you trust it, give that folder", ErrUnsafe, gitDir)
	}
	if r.partial {
		return ErrPartialClone
	}
	if err := r.readShallow(); err != nil {
		return err
	}
	return r.addStore(ctx, top, filepath.Join(r.common.path(), "objects"))
}

// findGitDir returns the real path of the git directory of the folder top.
func findGitDir(top string) (string, error) {
	gitDir, err := resolvePath(top, ".git")
	if err != nil {
		return top, nil // without a .git the folder may be bare
	}
	if info, err := os.Stat(gitDir); err != nil || info.IsDir() {
		return gitDir, err
	}
	work, err := openFolder(top)
	if err != nil {
		return "", err
	}
	defer work.Close()
	line, err := work.line(".git")
	if err != nil {
		return "", err
	}
	target, ok := strings.CutPrefix(line, "gitdir: ")
	if gitDir, err = resolvePath(top, target); !ok || err != nil {
		return "", fmt.Errorf("%w: the file .git names no git directory", ErrNotRepository)
	}
	return gitDir, nil
}

func (r *Repo) openFolders(gitDir string) (err error) {
	if r.own, err = openFolder(gitDir); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRepository, err)
	}
	head, err := r.own.line("HEAD")
	if err != nil {
		return err
	}
	if head == "" {
		return ErrNotRepository
	}
	common, err := r.own.line("commondir")
	if err != nil {
		return err
	}
	if common != "" {
		worktrees := filepath.Dir(gitDir)
		if filepath.Base(worktrees) != "worktrees" || !leadsTo(gitDir, common, filepath.Dir(worktrees)) {
			return fmt.Errorf("%w: commondir leads to another repository", ErrUnsafe)
		}
		gitDir = filepath.Dir(worktrees)
	}
	r.common, err = openFolder(gitDir)
	return err
}

// belongsTo reports whether the git directory names top as its work tree, as
// those of linked work trees and submodules do. A hostile folder can point at
// any repository on the machine, but cannot make that one point back.
func (r *Repo) belongsTo(top string) bool {
	back, err := r.own.line("gitdir")
	return err == nil && leadsTo(r.own.path(), back, filepath.Join(top, ".git")) ||
		leadsTo(r.own.path(), r.workTree, top)
}

func (r *Repo) readShallow() error {
	text, err := r.common.text("shallow", maxRefsFile)
	r.shallow = map[ID]bool{}
	for field := range strings.FieldsSeq(text) {
		id, err := ParseID(field)
		if err != nil {
			return corrupt("shallow: " + err.Error())
		}
		r.shallow[id] = true
	}
	return err
}

// addStore adds a folder of objects, and those that it borrows from. The first
// must lie in the repository. The others may lie anywhere, as with git: they
// lend no refs, so the repository reaches only objects whose ids it holds.
func (r *Repo) addStore(ctx context.Context, top, path string) error {
	path, err := filepath.EvalSymlinks(path)
	switch {
	case err != nil && len(r.stores) == 0:
		return ErrNotRepository
	case err != nil, slices.ContainsFunc(r.stores, func(f folder) bool { return f.path() == path }):
		return nil // like git, pass over an alternate that is gone
	case len(r.stores) == 0 && !gitcmd.Within(top, path) && !gitcmd.Within(r.common.path(), path):
		return fmt.Errorf("%w: its objects are a link to %q; if you trust it, make a whole copy with git clone --no-local", ErrUnsafe, path)
	case len(r.stores) > maxIndirection:
		return tooMany(maxIndirection, "alternates")
	}
	store, err := openFolder(path)
	if err != nil {
		return err
	}
	r.stores = append(r.stores, store)
	if err := r.addPacks(ctx, store); err != nil {
		return err
	}
	alternates, err := store.text("info/alternates", maxSmallFile)
	for line := range strings.Lines(alternates) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if !filepath.IsAbs(line) {
			line = filepath.Join(path, line)
		}
		if err := r.addStore(ctx, top, line); err != nil {
			return err
		}
	}
	return err
}

func (r *Repo) addPacks(ctx context.Context, store folder) error {
	entries, err := store.list("pack")
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".idx")
		if !ok || strings.HasPrefix(name, ".") {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		p, err := openPack(store, "pack/"+name, r.hashSize)
		if unlessAbsent(err) != nil {
			return fmt.Errorf("read %q: %w", name, err)
		}
		if err == nil {
			p.start = uint64(r.packedBytes) //nolint:gosec // a sum of lengths
			r.packs = append(r.packs, p)
			r.packedBytes += int64(len(p.data))
		}
	}
	return err
}

// Close releases the repository once no call on it or on its readers is running.
// What those calls returned stays valid.
func (r *Repo) Close() error {
	var errs []error
	for _, p := range r.packs {
		errs = append(errs, p.close())
	}
	for _, f := range append(r.stores, r.own, r.common) {
		if f.Root != nil {
			errs = append(errs, f.Close())
		}
	}
	r.packs, r.stores = nil, nil
	return errors.Join(errs...)
}

// Shallow reports whether the repository's history is cut short.
func (r *Repo) Shallow() bool { return len(r.shallow) > 0 }

// Remotes returns the configured remote URLs, in the order of the file.
func (r *Repo) Remotes() []Remote { return slices.Clone(r.remotes) }
