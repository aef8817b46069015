package gitcmd

import (
	"os/exec"
	"path/filepath"
	"slices"
)

// FindProgram looks for a program in the folders of searchPath, as a shell
// would. It skips those that a hostile checkout could fill: relative ones, and
// those inside the checkout that holds dir or the current folder.
func FindProgram(name, searchPath, dir string) (string, bool) {
	var checkouts []string
	for _, start := range []string{dir, "."} {
		if start, err := realPath(start); err == nil {
			if top, ok := TopLevel(start); ok {
				checkouts = append(checkouts, top)
			}
		}
	}
	for _, folder := range filepath.SplitList(searchPath) {
		program, err := exec.LookPath(filepath.Join(folder, name))
		if err != nil || !filepath.IsAbs(folder) {
			continue
		}
		resolved, err := realPath(folder)
		if err == nil && !slices.ContainsFunc(checkouts, func(top string) bool { return Within(top, folder) || Within(top, resolved) }) {
			return program, true
		}
	}
	return "", false
}

// Within reports whether name is folder or lies below it. It goes by the names
// alone, so resolve their links first.
func Within(folder, name string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}
