// Package document reads, writes, merges and checks threat-model.md, whoever wrote it.
//
// A [Document] keeps every line that it was read from, so that writing it again
// changes only what a merge meant to change.
package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/internal/textfile"
)

// MaxSize is the size of the largest document, in bytes.
const MaxSize = 8 << 20

// A Section is one of a document's parts, by its number.
type Section int

// The sections.
const (
	Header Section = iota // the title and the table below it
	Assets
	Actors
	Boundaries
	Goals
	Notes
	Inputs
)

// Title returns the heading of a section, without its number.
func (s Section) Title() string {
	return [...]string{"Threat Model", "Asset Inventory (Crown Jewels)", "Actor × Capability Table", "Trust-Boundary Map",
		"Attacker Goals to Test", "Notes & Unknowns", "Provenance & Inputs"}[s]
}

// Columns returns the head of a section's table.
func (s Section) Columns() []string {
	return [...][]string{
		{"Field", "Value"},
		{"Asset", "Class", "Where it lives", "Defined / held @", "Worst-case if compromised"},
		{"Actor", "Trust level", "Can do (privileges) → instruction @", "Must NOT be able to", "Trust assumption"},
		{"#", "Boundary crossing", "Kind", "@ file:line", "What crosses", "Validated?"},
		{"ID", "Goal (attacker wants to…)", "Target asset (§1)", "Enabled by (§2 must-not / §3 crossing)", "Maps to", "Evidence"},
		nil,
		{"Input", "Kind", "Reference", "Read via", "Status"},
	}[s]
}

// The columns that have rules of their own.
const (
	ClassColumn     = 1 // of Assets
	TrustColumn     = 1 // of Actors
	MustNotColumn   = 3
	KindColumn      = 2 // of Boundaries
	crossesColumn   = 4
	ValidatedColumn = 5
	EnabledColumn   = 3 // of Goals
	EvidenceColumn  = 5
	InputKindColumn = 1 // of Inputs
)

// The words with a fixed meaning.
const (
	Unknown     = "UNKNOWN"
	Unmapped    = "UNMAPPED"
	OwnerStated = "owner-stated, unverified"
	Retired     = "retired seed row"
	Unvalidated = "✗"
	// NotCloned is the status of a parent that the target only mentions.
	NotCloned = "parent detected, not cloned"
	// PlainFolder starts the Commit of a model of a folder that has no history.
	PlainFolder = "none (plain folder"
)

// TrustLevels lists the levels of trust in an actor, the longer of two that start alike first.
func TrustLevels() []string {
	return []string{"Untrusted", "Semi-trusted", "Trusted-external", "Trusted"}
}

// A Kind is the sort of a block.
type Kind uint8

// The kinds of block. All but prose are items, which a merge tells apart.
const (
	Prose  Kind = iota
	Row         // of the first table in its section
	Bullet      // a lead or a note
	Diagram
)

// A Block is a line of a document, or several that belong together.
type Block struct {
	Section Section
	Kind    Kind
	// Cells hold Markdown. Only a row has more than one.
	Cells []string
	// Key identifies a drafted item from one draft to the next.
	Key string
	// Line is where a block that was read starts.
	Line int

	// raw is the text that it was read from, until its cells change.
	raw string
	// head marks the head of a section's table.
	head bool
}

// A Document is a threat model.
type Document struct {
	Blocks []Block
	// drafted is what the last draft held, as its closing comment records.
	drafted []record
	// headings lists the sections in the order in which they were met.
	headings []Section
}

// Add appends a block.
func (d *Document) Add(section Section, kind Kind, key string, cells ...string) {
	d.Blocks = append(d.Blocks, Block{Section: section, Kind: kind, Key: key, Cells: cells})
}

// Say appends a paragraph, or any other Markdown, and a blank line.
func (d *Document) Say(section Section, text string) {
	if n := len(d.Blocks); n > 0 && d.Blocks[n-1].Cells[0] != "" {
		d.Add(d.Blocks[n-1].Section, Prose, "", "")
	}
	d.Add(section, Prose, "", text)
	d.Add(section, Prose, "", "")
}

// Begin appends a section's heading, a paragraph and the head of its table.
func (d *Document) Begin(section Section, heading, paragraph string) {
	d.Say(section, heading)
	d.Say(section, paragraph)
	if columns := section.Columns(); columns != nil {
		d.Add(section, Prose, "", "| "+strings.Join(columns, " | ")+" |\n|"+strings.Repeat("---|", len(columns)))
	}
}

// Items returns the blocks of one kind in a section.
func (d *Document) Items(section Section, kind Kind) []*Block {
	var items []*Block
	for i := range d.Blocks {
		if b := &d.Blocks[i]; b.Section == section && b.Kind == kind {
			items = append(items, b)
		}
	}
	return items
}

// Field returns a value of the header's table, without its markup.
func (d *Document) Field(name string) string {
	for _, row := range d.Items(Header, Row) {
		if strings.EqualFold(row.Name(), name) {
			return Plain(row.Cell(1))
		}
	}
	return ""
}

// Cell returns a cell, or "" if the row is too short.
func (b *Block) Cell(column int) string {
	if column >= len(b.Cells) {
		return ""
	}
	return b.Cells[column]
}

// Set replaces a cell that the row has.
func (b *Block) Set(column int, text string) {
	if column < len(b.Cells) && b.Cells[column] != text {
		b.Cells, b.raw = slices.Clone(b.Cells), ""
		b.Cells[column] = text
	}
}

// Name returns the first cell of a row, without its markup.
func (b *Block) Name() string { return Plain(b.Cells[0]) }

// Plain removes emphasis and code marks.
func Plain(cell string) string {
	return strings.TrimSpace(strings.NewReplacer("`", "", "**", "").Replace(cell))
}

func (b *Block) String() string {
	switch {
	case b.raw != "":
		return b.raw
	case b.Kind == Row:
		return "| " + strings.Join(b.Cells, " | ") + " |"
	case b.Kind == Bullet:
		return "- " + b.Cells[0]
	}
	return b.Cells[0]
}

// Bytes renders the document for its file.
func (d *Document) Bytes() []byte { return []byte(d.Markdown() + writeRecords(d.drafted)) }

// Markdown renders the document for a reader, without its fingerprints.
func (d *Document) Markdown() string {
	var text strings.Builder
	for i := range d.Blocks {
		text.WriteString(d.Blocks[i].String() + "\n")
	}
	return strings.TrimRight(text.String(), "\n") + "\n"
}

// Text decodes a file as people save it: with or without a byte order mark, and
// with any line endings.
func Text(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", fmt.Errorf("it is larger than %d MiB", MaxSize>>20)
	}
	if text := textfile.Text(data); utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, nil
	}
	return "", errors.New("it is not UTF-8 text; save it as UTF-8")
}
