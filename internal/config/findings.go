package config

// Findings is the section of that name.
type Findings struct{}
