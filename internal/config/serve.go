package config

// Serve is the section of that name.
type Serve struct{}
