// Manuals writes docket's man pages and shell completions into a folder, for a
// release to pack. It is a program of its own so that docket does not link a
// Markdown renderer for them.
//
// Usage:
//
//	go run ./packaging/manuals DIR
//
// SOURCE_DATE_EPOCH sets the date of the pages.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"docket/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: manuals DIR")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "manuals:", err)
		os.Exit(1)
	}
}

// write replaces dir/man and dir/completions, so that no page outlives its command.
func write(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	for _, folder := range []string{man, completions} {
		if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o755)); err != nil {
			return err
		}
	}
	root := cli.Tree()
	return errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "docket.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_docket")),
		root.GenFishCompletionFile(filepath.Join(completions, "docket.fish"), true),
		writePages(root, man),
	)
}
