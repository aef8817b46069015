// Package threat drafts a threat model from the surface of some code and from the
// evidence of what went wrong in it before. It uses no language model, gives no
// verdict and no severity, and writes UNKNOWN for what it cannot tell.
//
// [Draft] is pure: equal [Material] gives an equal document. [Questions] and
// [Answer] hold the interview on what a draft left open.
package threat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/internal/escape"
	"docket/internal/rank"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// File is the name of a threat model.
const File = "threat-model.md"

// A Mode says how a model came about.
type Mode string

// The modes.
const (
	Auto               Mode = "auto"
	Interactive        Mode = "interactive"
	Bootstrap          Mode = "bootstrap"
	BootstrapInterview Mode = "bootstrap → interview"
)

// ModeOf returns the mode of a run that starts from history or not, and that has
// a member of the team to ask or not.
func ModeOf(triggered, team bool) Mode {
	switch {
	case triggered && team:
		return BootstrapInterview
	case triggered:
		return Bootstrap
	case team:
		return Interactive
	}
	return Auto
}

// Material is all that a draft is made from. Its texts may be outside text.
type Material struct {
	Name, Audit, Source string
	// Commit is "" for a plain folder.
	Commit   string
	Mode     Mode
	Triggers []string

	Surface  *surface.Map
	Evidence []Evidence
	// Inherited is set for a fork.
	Inherited *Inherited
	Designs   []Design
	Inputs    []Input
	// Cap is the most rows of each long list.
	Cap int
}

// Evidence is one sign that something went wrong before.
type Evidence struct {
	// ID is how it is cited, and Aliases are the advisories that name the same.
	ID      string
	Aliases []string
	// Remark says what kind of sign it is, in our own words.
	Remark string
	// Subject is that of a commit.
	Subject string
	Class   rank.Class
	// Sites are where it points, most telling first.
	Sites []Site
	// Changed names every function that a commit changed, at its sites or not.
	Changed []string
	// Leads are lines of the target that are known to have its shape.
	Leads []Lead
	// Weight orders the review, from 0 to 100. It is no severity.
	Weight float64
}

// A Site is a file, and the functions in it that matter.
type Site struct {
	Path      string
	Functions []string
	// MovedTo is the path that a later commit gave the file, or "".
	MovedTo string
}

// A Lead is a place to look, with the reason as Markdown.
type Lead struct {
	surface.Place
	Why string
}

// Inherited says what is known of the code that a fork took over.
type Inherited struct {
	// Parent is "" if the code only speaks of one, as it does at Sign.
	Parent string
	Sign   *surface.Place
	// Point is the parent's commit at which the two parted, if that was found.
	Point string
	// Checked is set if the parent was read. The counts are of the fixes that were checked.
	Checked                  bool
	Missing, Unsure, Present int
}

// An Input is a row of the last section. Kind and Via are our own words.
type Input struct {
	Name, Kind, Reference, SHA256, Via, Status string
}

// Draft writes a threat model, and seals it. Its ids continue those of an earlier
// model, which may be nil.
func Draft(m Material, earlier *document.Document) *document.Document {
	d := drafter{Material: m, doc: &document.Document{}, ids: document.NewRegister(earlier), assets: slices.Clone(m.Surface.Assets)}
	d.actors = d.findActors()
	d.crossings = d.chooseCrossings()
	goals := d.findGoals()
	d.writeHeader()
	d.writeAssets()
	d.writeActors()
	d.writeBoundaries()
	d.writeGoals(goals)
	d.writeNotes()
	d.writeInputs()
	d.doc.Seal()
	return d.doc
}

type drafter struct {
	Material
	doc       *document.Document
	ids       *document.Register
	assets    []surface.Asset
	actors    []*actor
	crossings []crossing
	// unmapped is the evidence that no surface matches.
	unmapped []Evidence
	// cuts says what the lists leave out.
	cuts []string
}

func (d *drafter) begin(section document.Section, paragraph string) {
	d.doc.Begin(section, fmt.Sprintf("## %d. %s", section, section.Title()), paragraph)
}

func (d *drafter) writeHeader() {
	d.doc.Begin(document.Header, "# Threat Model — "+document.Quote(d.Name),
		"A draft of where to look, read from tokens and history. It holds no finding. Edit it freely: a refresh keeps your changes and the ids.")
	for _, field := range [][2]string{
		{"Audit #", escape.Markdown(d.Audit)},
		{"Commit", cmp.Or(d.Commit, fmt.Sprintf("%s, sha256 %s)", document.PlainFolder, d.Surface.Digest))},
		{"Built by", "docket threat-model, with no language model"},
		{"Mode", string(d.Mode)},
		{"Triggers", cmp.Or(strings.Join(d.Triggers, "; "), "none")},
		{"Source", document.Quote(d.Source)},
	} {
		d.doc.Add(document.Header, document.Row, field[0], field[:]...)
	}
}

func (d *drafter) writeAssets() {
	d.begin(document.Assets, "What an attacker is after.")
	for _, a := range d.assets {
		lives := a.Holder
		if a.Detail != "" {
			lives += ": " + document.Quote(a.Detail)
		}
		d.doc.Add(document.Assets, document.Row, "asset "+a.Name, assetName(a.Name), string(a.Class), lives, cite(a.At), a.Worst)
	}
}

func (d *drafter) writeInputs() {
	d.begin(document.Inputs, "Everything that the draft read, or could not.")
	seen := map[string]int{}
	for _, in := range d.Inputs {
		name := in.Name
		if seen[in.Name]++; seen[in.Name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, seen[in.Name])
		}
		d.doc.Add(document.Inputs, document.Row, "input "+name, in.Cells(name)...)
	}
}

// Cells returns the input's row, under a name.
func (in Input) Cells(name string) []string {
	reference := cmp.Or(document.QuoteWhole(in.Reference), "—")
	if in.SHA256 != "" {
		reference += ", sha256 " + in.SHA256
	}
	return []string{document.Quote(name), in.Kind, reference, in.Via, document.QuoteWhole(in.Status)}
}

func assetName(name string) string {
	if name == "" {
		return document.Unknown
	}
	return document.Quote(name)
}

func cite(p surface.Place) string { return document.Cite(p.Path, p.Line) }

// some joins the first of some items, and counts the rest.
func some[T any](items []T, most int, separator string, spell func(T) string) string {
	var texts []string
	for _, item := range items[:min(len(items), most)] {
		texts = append(texts, spell(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s (and %d more)", strings.Join(texts, separator), len(items)-most)
	}
	return strings.Join(texts, separator)
}

func same(text string) string { return text }

func entryName(e *surface.Entry) string { return document.Quote(e.Name) }
