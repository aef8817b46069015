package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// writePages writes a compressed page for a command, and for each one under it.
func writePages(cmd *cobra.Command, dir string) error {
	name := strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".1.gz"
	page, err := compressedPage(cmd)
	if err != nil {
		return fmt.Errorf("render %s: %w", name, err)
	}
	if err := os.WriteFile(filepath.Join(dir, name), page, 0o644); err != nil {
		return err
	}
	for _, child := range cmd.Commands() {
		if !child.IsAvailableCommand() {
			continue
		}
		if err := writePages(child, dir); err != nil {
			return err
		}
	}
	return nil
}

func compressedPage(cmd *cobra.Command) ([]byte, error) {
	// The renderer reads help text as Markdown, which would lose its columns,
	// asterisks and angle brackets. A fence keeps it as --help shows it.
	if cmd.Long != "" {
		cmd.Long = "```\n" + cmd.Long + "\n```"
	}
	cmd.DisableAutoGenTag = true

	var page bytes.Buffer
	compressor := gzip.NewWriter(&page)
	if err := doc.GenMan(cmd, &doc.GenManHeader{Section: "1", Source: "docket", Manual: "docket manual"}, compressor); err != nil {
		return nil, err
	}
	err := compressor.Close()
	return page.Bytes(), err
}
