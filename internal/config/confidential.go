package config

import "docket/internal/cases"

// Confidential says where the text of confidential cases may go. By default it
// goes nowhere.
type Confidential struct {
	Allow cases.Clearance `yaml:"allow"`
}

// isReserved reports whether a name is that of a built-in destination or a runner.
// A channel or handler that took it would share its clearance.
func isReserved(name string) bool { return cases.Destination(name).BuiltIn() || isRunner(name) }
