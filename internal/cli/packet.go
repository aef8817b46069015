package cli

import (
	"github.com/spf13/cobra"

	"docket/internal/desk"
)

func (a *app) packetCommand() *cobra.Command { return nil }

func (a *app) printFinding(*desk.File) {}
