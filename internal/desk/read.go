package desk

import (
	"context"
	"slices"

	"docket/internal/cases"
	"docket/internal/ledger"
)

// A sighting is the suggestion that a person last read on a case. It stands in
// for [Person.Saw] at a door that remembers nothing between two commands.
type sighting struct {
	Effects []cases.EffectID `json:"effects"`
	// Logged is how long the case's log was.
	Logged int `json:"logged"`
}

const sightings ledger.Topic[sighting] = "sighting"

func sightingName(who Person, file *File) string {
	return file.ID.String() + " " + string(who.Name)
}

func proposedIDs(file *File) []cases.EffectID {
	var ids []cases.EffectID
	for _, e := range proposed(file.Effects) {
		ids = append(ids, e.ID)
	}
	return ids
}

// Read is [Desk.Show], and remembers which suggestion the person was given, so
// that their approval cannot send one that has replaced it.
func (d *Desk) Read(ctx context.Context, who Person, name string) (*File, error) {
	file, err := d.Show(ctx, who, name)
	if err != nil {
		return nil, err
	}
	ids := proposedIDs(file)
	if len(ids) == 0 {
		return file, nil
	}
	return file, d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		return sightings.Put(ctx, tx, sightingName(who, file), sighting{Effects: ids, Logged: len(file.Log)})
	})
}

// CheckRead refuses a suggestion that has replaced the one which the person read
// and has not answered. Someone who has read none takes it as it is.
func (d *Desk) CheckRead(ctx context.Context, who Person, file *File) error {
	if _, inFront := who.Saw[file.ID]; inFront {
		return nil
	}
	seen, err := sightings.Get(ctx, d.ledger.Reader, sightingName(who, file))
	if err != nil || len(seen.Effects) == 0 {
		return err
	}
	unread := func(id cases.EffectID) bool { return !slices.Contains(seen.Effects, id) }
	if !slices.ContainsFunc(proposedIDs(file), unread) {
		return nil
	}
	why := ""
	for _, event := range file.Log[min(seen.Logged, len(file.Log)):] {
		switch event.Type {
		case cases.EventApproved, cases.EventRejected, cases.EventOverridden, cases.EventReplied, cases.EventDecided:
			if event.Actor == who.Name {
				return nil
			}
		case cases.EventChanged:
			why = " (" + event.Text + ")"
		default:
		}
	}
	return cases.Refuse("%s has changed since you read it%s, and has a new suggestion. Nothing was sent; \"docket show %s\" has it",
		file.Label(), why, file.ID)
}
