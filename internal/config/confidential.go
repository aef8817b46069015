package config

import "docket/internal/cases"

// Confidential says where the text of confidential cases may go. By default it
// goes nowhere.
type Confidential struct {
	Allow cases.Clearance `yaml:"allow"`
}
