package main

import "github.com/spf13/cobra"

func webhookCommands() []*cobra.Command { return nil }
