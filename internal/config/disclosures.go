package config

// Disclosures is the section of that name.
type Disclosures struct{}
