package config

// History is the section of that name.
type History struct{}
