package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/gitcmd"
)

// resolve returns where a name leads, links followed, relative to the workspace.
// What lies outside is refused as what is missing is, so that neither is revealed.
func (s *server) resolve(who desk.Person, name string) (string, error) {
	root, path := s.workspace.Root, name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	// Before the file is looked for, since a private folder's names are confidential too.
	if err := s.admit(who, filepath.Clean(path)); err != nil {
		return "", err
	}
	path, err := filepath.EvalSymlinks(path)
	var local string
	if err == nil {
		local, err = filepath.Rel(root, path)
	}
	if err != nil || !filepath.IsLocal(local) {
		return "", cases.Refuse("the workspace has no %q; a path must stay inside it, links included", name)
	}
	return local, s.admit(who, path)
}

// admit refuses a path in a private folder to an agent without the clearance.
func (s *server) admit(who desk.Person, path string) error {
	if slices.ContainsFunc(desk.PrivateFolders(s.workspace), func(folder string) bool { return holds(folder, path) }) {
		return who.RequireConfidential()
	}
	return nil
}

// holds compares files and not their names, which may differ in letter case.
func holds(folder, path string) bool {
	wanted, err := os.Stat(folder)
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, wanted) {
			return true
		}
	}
	return false
}

// openFile opens a plain file of the workspace.
func (s *server) openFile(who desk.Person, name string) (*os.File, error) {
	local, err := s.resolve(who, name)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(s.workspace.Root) // holds even if a link is swapped in now
	if err != nil {
		return nil, fmt.Errorf("open the workspace: %w", err)
	}
	defer root.Close()
	if info, err := root.Stat(local); err != nil || !info.Mode().IsRegular() {
		return nil, cases.Refuse("%q is not a plain file", name)
	}
	return root.Open(local)
}

// repository returns the folder of a repository in the workspace, or without a
// name, of the workspace's own.
func (s *server) repository(who desk.Person, name string) (string, error) {
	if name != "" {
		local, err := s.resolve(who, name)
		return filepath.Join(s.workspace.Root, local), err
	}
	top, ok := gitcmd.TopLevel(s.workspace.Root)
	if !ok {
		return "", cases.Refuse("%w: name a repository inside it with repo", desk.ErrNoRepository)
	}
	return top, nil
}
