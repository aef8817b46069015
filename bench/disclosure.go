package main

import "github.com/spf13/cobra"

func disclosureCommands() []*cobra.Command { return nil }
