package config

// LLM is the section of that name.
type LLM struct{}
