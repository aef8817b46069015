package config

// Notify is the section of that name.
type Notify struct{}
