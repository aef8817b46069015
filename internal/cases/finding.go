package cases

// Finding holds what is particular to a finding.
type Finding struct{}
