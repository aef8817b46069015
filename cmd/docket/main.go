// Docket is a security triage desk: it puts CVEs, reports, issues and findings
// in one inbox with their evidence, and records what people decide.
//
// Run "docket help" for its commands. The manual is in the docs folder.
package main

import (
	"os"

	"docket/internal/cli"
)

func main() { os.Exit(cli.Main()) }
