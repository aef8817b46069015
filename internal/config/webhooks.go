package config

// Webhooks is the section of that name.
type Webhooks struct{}
