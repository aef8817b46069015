package config

import "errors"

// DefaultRetryCap is the number of attempts after which a review stops trying to
// reproduce a finding.
const DefaultRetryCap = 2

// Findings says where the findings workspace is, and how its packet is made.
type Findings struct {
	// Workspace is empty for the folder "workspace" in the root.
	Workspace string `yaml:"workspace"`
	RetryCap  int    `yaml:"retry_cap"`
	Redact    Redact `yaml:"redact"`
}

// Redact lists the text to take out of a packet that no pattern would find.
type Redact struct {
	Names    []string `yaml:"names"`
	Hosts    []string `yaml:"hosts"`
	Payloads []string `yaml:"payloads"`
}

func (f *Findings) complete(src *source) (err error) {
	if f.RetryCap < 0 {
		return src.fault("findings.retry_cap", errors.New("want a number of attempts, such as 2"))
	}
	if f.RetryCap == 0 {
		f.RetryCap = DefaultRetryCap
	}
	if f.Workspace != "" {
		f.Workspace, err = src.file("findings.workspace", f.Workspace)
	}
	return err
}
