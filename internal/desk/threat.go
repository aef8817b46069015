package desk

import "docket/internal/desk/threatmodel"

// ThreatModel returns the model of the workspace's latest audit, or nil if there
// is none. It is confidential, so a person who sees only public text gets nil.
func (d *Desk) ThreatModel(who Person) (*threatmodel.Model, error) {
	if who.PublicOnly {
		return nil, nil
	}
	return threatmodel.Latest(d.workspace.Root)
}
