package cli

import (
	"github.com/spf13/cobra"

	"docket/internal/desk"
)

func (a *app) approveCommand() *cobra.Command { return nil }

func (a *app) overrideCommand() *cobra.Command { return nil }

func (a *app) rejectCommand() *cobra.Command { return nil }

func (a *app) replyCommand() *cobra.Command { return nil }

func (a *app) printIssue(*desk.File) {}
