package config

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"docket/internal/gitcmd"
)

// Program returns the absolute path of a program that the configuration names.
// A bare name is looked up on PATH. A path starts from the configuration's
// folder and must stay inside it, with links resolved. An untrusted workspace
// gets no program, and a URL is never one.
func (w *Workspace) Program(name string) (string, error) {
	path, err := w.program(name)
	if err != nil {
		return "", fmt.Errorf("program %q: %w", name, err)
	}
	return path, nil
}

func (w *Workspace) program(name string) (string, error) {
	if err := w.RequireTrust(); err != nil {
		return "", err
	}
	if scheme, _, ok := strings.Cut(name[len(filepath.VolumeName(name)):], ":"); ok && isName(scheme, "+-.") {
		return "", errors.New("a URL is refused: name a program on PATH, or a file beside the configuration")
	}
	if !strings.Contains(filepath.ToSlash(name), "/") {
		return w.lookPath(name)
	}
	path, err := resolve(absolute(w.folder(), name))
	if err != nil {
		return "", err
	}
	if !gitcmd.Within(w.folder(), path) {
		return "", fmt.Errorf("leads out of %s: move it inside, or put it on PATH and give its bare name", w.folder())
	}
	return exec.LookPath(path)
}

// lookPath skips the relative folders on PATH, which a checkout could fill.
func (w *Workspace) lookPath(name string) (string, error) {
	for _, folder := range filepath.SplitList(w.searchPath) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", errors.New("not found on PATH: for a file beside the configuration, start with ./")
}
