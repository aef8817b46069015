package cases

// Disclosure holds what is particular to a report that we sent.
type Disclosure struct{}
