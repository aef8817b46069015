package cli

import (
	"github.com/spf13/cobra"

	"docket/internal/desk"
)

func (a *app) disclosuresCommand() *cobra.Command { return nil }

func (a *app) printDisclosure(*desk.File) {}
