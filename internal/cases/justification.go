package cases

import (
	"slices"
	"strings"
	"time"
)

// EventJustified records or withdraws a [Justification].
const EventJustified EventType = "justified"

// A Ground is one of OpenVEX's reasons why a product is not affected by a flaw.
type Ground string

// Grounds lists them, as OpenVEX spells them.
func Grounds() []Ground {
	return []Ground{
		"component_not_present",
		"vulnerable_code_not_present",
		"vulnerable_code_not_in_execute_path",
		"vulnerable_code_cannot_be_controlled_by_adversary",
		"inline_mitigations_already_exist",
	}
}

// GroundHelp lists the grounds for a person.
func GroundHelp() string {
	var lines []string
	for _, ground := range Grounds() {
		lines = append(lines, "  "+string(ground))
	}
	return strings.Join(lines, "\n")
}

// ParseGround reads a ground in any letter case, with any marks between its words.
func ParseGround(text string) (Ground, error) {
	ground := Ground(strings.Join(Words(text), "_"))
	if !slices.Contains(Grounds(), ground) {
		return "", Refuse("%.60q is not a justification; use one of:\n%s", text, GroundHelp())
	}
	return ground, nil
}

// A Justification is a person's word that the project is not affected. It is
// part of a [Decision], and so lapses when the case is reopened or decided anew.
type Justification struct {
	Ground Ground `json:"ground"`
	// Impact explains the ground, and is written to be published.
	Impact string    `json:"impact,omitempty"`
	By     Actor     `json:"by"`
	At     time.Time `json:"at"`
}

func (j *Justification) String() string {
	return strings.TrimSuffix(string(j.Ground)+": "+j.Impact, ": ")
}

// Attestable reports whether the case is about a flaw that the project itself may
// have, as opposed to one that we reported to others, a guess or a piece of work.
func (c *Case) Attestable() bool {
	return c.Kind == KindCVE || c.Kind == KindFinding || c.Kind == KindReport
}

// Justifiable reports whether the case's decision can have a justification, which
// only one that dismisses the flaw can.
func (c *Case) Justifiable() bool {
	d := c.Decision
	return c.Attestable() && d != nil && (d.Disposition.Outcome == OutOfScope || d.Disposition.Outcome == Invalid)
}

// Justify adds a justification to the case's decision, or with nil withdraws it.
func (c *Case) Justify(j *Justification, by Actor) (Event, error) {
	if !c.Attestable() {
		return Event{}, Refuse("%s is no CVE, finding or received report, so no VEX statement is about it", c.Label())
	}
	if !c.Justifiable() {
		return Event{}, Refuse("%s is not decided as out of scope or invalid: decide that first", c.Label())
	}
	decision := *c.Decision
	decision.Justification, c.Decision = j, &decision
	if j == nil {
		return Event{Actor: by, Type: EventJustified, Text: "no longer"}, nil
	}
	return Event{Actor: by, Type: EventJustified, Text: "not affected, " + j.String()}, nil
}
