package config

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"docket/internal/gitcmd"
	"docket/internal/privatefs"
)

// FileName is the configuration file that a workspace is found by.
const FileName = "docket.yml"

// Options say where to look for a workspace.
type Options struct {
	Dir    string              // -C; "" is the current folder
	File   string              // --config, relative to Dir; "" falls back on DOCKET_CONFIG
	Getenv func(string) string // nil is an empty environment
}

func (o Options) getenv(name string) string {
	if o.Getenv == nil {
		return ""
	}
	return o.Getenv(name)
}

// A Workspace is a folder that docket works in, and its settings.
type Workspace struct {
	Root    string // absolute, with links resolved
	File    string // absolute; "" without a configuration
	Found   bool   // File was discovered rather than named
	Trusted bool   // it may send effects; see [Workspace.RequireTrust]
	Config
	Env Env

	sensitive  []Setting
	lapsed     bool   // it was trusted, with other sensitive settings
	searchPath string // PATH
}

// Load finds the workspace and reads its settings. It creates nothing. A
// sensitive setting that is not trusted is an error that wraps [ErrUntrusted].
func Load(ctx context.Context, opts Options) (*Workspace, error) {
	w, err := open(opts)
	if err != nil {
		return nil, err
	}
	if w.File != "" && !w.Found {
		return w.readTrusted(opts)
	}
	granted, err := w.readGrant(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := w.read(opts, granted.check); err != nil {
		return nil, err
	}
	w.Trusted = granted.covers(w.sensitive)
	w.lapsed = granted != nil && !w.Trusted
	return w, nil
}

// open returns the workspace with all but its configuration and its trust.
func open(opts Options) (*Workspace, error) {
	root, file, err := Locate(opts)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: root, File: file, searchPath: opts.getenv("PATH")}
	if opts.namedFile() == "" {
		if w.Found = exists(file); !w.Found {
			w.File = ""
		}
	}
	if misnamed := filepath.Join(root, "docket.yaml"); w.File == "" && exists(misnamed) {
		return nil, fmt.Errorf("%s would be ignored: rename it to %s", misnamed, FileName)
	}
	w.Env, err = readEnv(opts.getenv)
	return w, err
}

func (o Options) namedFile() string { return cmp.Or(o.File, o.getenv("DOCKET_CONFIG")) }

// Locate returns the root of the workspace and the path that its configuration
// has or would have, without reading it.
func Locate(opts Options) (root, file string, err error) {
	dir, err := filepath.Abs(opts.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", "", fmt.Errorf("open the workspace: %w", err)
	}
	if !privatefs.IsDir(dir) {
		return "", "", fmt.Errorf("open the workspace: %s is not a folder", dir)
	}
	named := opts.namedFile()
	if named == "" {
		root = findRoot(dir)
		return root, filepath.Join(root, FileName), nil
	}
	named = absolute(dir, named)
	folder, err := resolve(filepath.Dir(named))
	return dir, filepath.Join(folder, filepath.Base(named)), err
}

// findRoot never leaves a checkout, and outside one does not look up at all,
// so that a file in a shared folder such as /tmp captures nobody.
func findRoot(dir string) string {
	top, inGit := gitcmd.TopLevel(dir)
	for inGit && dir != top && !exists(filepath.Join(dir, FileName)) && !exists(filepath.Join(dir, stateFolder)) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// folder is what the relative paths of the configuration start from.
func (w *Workspace) folder() string {
	if w.File == "" {
		return w.Root
	}
	return filepath.Dir(w.File)
}
