package config

// Intake is the section of that name.
type Intake struct{}
