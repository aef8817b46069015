package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"docket/internal/filetree"
)

// Changes say what a merge did to the rows of a seed, by their ids or names.
type Changes struct {
	Added   []string `json:"added"`
	Retired []string `json:"retired"`
	Recited []string `json:"recited"`
	// Unverified rows cite code that could not be followed.
	Unverified []string `json:"unverified"`
}

// Trees are the code that a merge moves a seed's citations between.
type Trees struct {
	// Earlier is what the seed describes, or nil if that is not at hand.
	Earlier *filetree.Tree
	Current *filetree.Tree
}

// CanSeed says why a document cannot be merged into, if it cannot.
func (d *Document) CanSeed() error {
	for section := Header; section <= Inputs; section++ {
		if section != Header && !slices.Contains(d.headings, section) {
			return fmt.Errorf("it has no section \"## %d. %s\"", section, section.Title())
		}
		head := d.head(section)
		switch columns := section.Columns(); {
		case columns == nil:
		case head == nil:
			return fmt.Errorf("it has no table under %q", section.Title())
		case len(head.Cells) < len(columns):
			return fmt.Errorf("its table under %q lacks a column of: %s", section.Title(), strings.Join(columns, "; "))
		}
	}
	if !slices.IsSorted(d.headings) {
		return errors.New("its sections are out of order")
	}
	return nil
}

func (d *Document) head(section Section) *Block {
	if i := slices.IndexFunc(d.Blocks, func(b Block) bool { return b.head && b.Section == section }); i >= 0 {
		return &d.Blocks[i]
	}
	return nil
}

// Merge brings a seed up to date with a sealed draft, whose ids come from the
// seed's [Register]. What a person wrote, changed or deleted stays so, with its
// citations moved to where the code is now; all else comes from the draft.
func Merge(seed, draft *Document, trees Trees) (*Document, Changes) {
	m := merger{
		seed: seed, draft: draft, out: &Document{drafted: slices.Clone(draft.drafted)},
		earlier: newSource(trees.Earlier), current: newSource(trees.Current),
		fresh: map[string]*Block{}, records: map[string]record{}, used: map[*Block]bool{},
	}
	for i := range draft.Blocks {
		if b := &draft.Blocks[i]; b.Kind != Prose {
			m.fresh[identity(recordOf(b))] = b
		}
	}
	for _, r := range seed.drafted {
		m.records[identity(r)] = r
	}
	for _, b := range seed.Blocks {
		m.keep(b)
	}
	m.addNew()
	m.out.Note(m.notes...)
	m.out.orderGoals()
	m.out.dropOrphanedLeads(m.changes.Retired)
	return m.out, m.changes
}

type merger struct {
	seed, draft, out *Document
	earlier, current *source
	// fresh and records hold the items of this draft and of the last, by identity.
	fresh   map[string]*Block
	records map[string]record
	used    map[*Block]bool
	notes   []string
	changes Changes
}

// identity is what an item is found by in a document: a row's id or name, and
// the whole text of anything else.
func identity(r record) string {
	if r.id != "-" {
		return r.id
	}
	return fmt.Sprint(int(r.section), r.cells[0])
}

// keep carries one block of the seed over.
func (m *merger) keep(b Block) {
	if b.Kind == Prose {
		m.out.Blocks = append(m.out.Blocks, b)
		return
	}
	now := recordOf(&b)
	was, drafted := m.records[identity(now)]
	fresh := m.fresh[identity(now)]
	untouched := drafted && slices.Equal(was.cells, now.cells)
	m.used[fresh] = true
	switch {
	case fresh != nil:
		m.update(&b, was, fresh)
	case untouched && b.Kind == Row && b.Section >= Assets && b.Section <= Goals:
		m.retire(&b, "the draft no longer finds it in the code or the evidence")
		return
	case untouched:
		m.replace(b, was)
		return
	case !m.carry(&b):
		return
	}
	m.out.Blocks = append(m.out.Blocks, b)
}

// replace puts, in place of a drafted item, the one of the same key in the new draft.
func (m *merger) replace(b Block, was record) {
	for _, r := range m.draft.drafted {
		if fresh := m.fresh[identity(r)]; r.key == was.key && r.section == b.Section && !m.used[fresh] {
			m.used[fresh] = true
			m.out.Blocks = append(m.out.Blocks, *fresh)
			return
		}
	}
}

// update takes from the draft the cells of an item that no person changed.
func (m *merger) update(b *Block, was record, fresh *Block) {
	before := Citations(b.String())
	for i, cell := range b.Cells {
		switch {
		case i < len(fresh.Cells) && (b.Section == Header && fresh.Name() != "Audit #" || i < len(was.cells) && was.cells[i] == fingerprint(cell)):
			b.Set(i, fresh.Cells[i])
		case cell != fresh.Cell(i):
			moved, lost, _ := m.move(cell)
			b.Set(i, moved)
			m.doubt(b, lost)
		}
	}
	if b.Kind == Row && b.Section == Goals {
		m.extend(b, was, fresh)
	}
	if b.Kind == Row && !slices.Equal(before, Citations(b.String())) {
		m.changes.Recited = append(m.changes.Recited, b.Name())
	}
}

// extend adds to the cells that a person wrote in a goal what they cannot have
// seen: crossings that are new and, if the goal was never drafted, the evidence.
func (m *merger) extend(goal *Block, was record, fresh *Block) {
	add := func(column int, items []string) {
		if len(items) > 0 {
			goal.Set(column, strings.TrimPrefix(goal.Cell(column)+"<br>"+strings.Join(items, ", "), "<br>"))
		}
	}
	named, crossings := IDs(goal.Cell(EnabledColumn)), m.seed.Items(Boundaries, Row)
	add(EnabledColumn, slices.DeleteFunc(IDs(fresh.Cell(EnabledColumn)), func(id string) bool {
		return slices.Contains(named, id) || was.cells != nil && slices.ContainsFunc(crossings, func(b *Block) bool { return b.Name() == id })
	}))
	if cited := Evidence(goal.Cell(EvidenceColumn)); was.cells == nil {
		add(EvidenceColumn, slices.DeleteFunc(Evidence(fresh.Cell(EvidenceColumn)), func(item string) bool { return slices.Contains(cited, item) }))
	}
}

// carry moves the citations of a person's item, and reports whether it stays.
func (m *merger) carry(b *Block) bool {
	if b.Kind == Diagram {
		return true
	}
	moved := *b
	var lost []Citation
	found := 0
	for i, cell := range b.Cells {
		text, missing, n := m.move(cell)
		moved.Set(i, text)
		lost, found = append(lost, missing...), found+n
	}
	if len(lost) > 0 && found == 0 && b.Kind == Row && b.Section >= Assets && b.Section <= Goals {
		m.retire(b, "the code that it cited is gone. It read: "+QuoteWhole(strings.Join(b.Cells, " / ")))
		return false
	}
	if len(lost) == 0 && b.Kind == Row && !slices.Equal(moved.Cells, b.Cells) {
		m.changes.Recited = append(m.changes.Recited, b.Name())
	}
	*b = moved
	if b.Kind == Row {
		m.doubt(b, lost)
	}
	if m.earlier == nil && found > 0 && b.Kind == Row && len(lost) == 0 && m.seed.Field("Commit") != m.draft.Field("Commit") {
		m.changes.Unverified = append(m.changes.Unverified, b.Name())
		m.notes = append(m.notes, fmt.Sprintf("%s — seed row %s cites lines that exist, but the code that it described is not at hand to compare — needs manual review",
			Unknown, label(b)))
	}
	return true
}

// move returns a cell with its citations followed, those that were lost, and
// the number of the others. A lost one is respelled so that it cites nothing.
func (m *merger) move(cell string) (moved string, lost []Citation, found int) {
	moved = recite(cell, func(c Citation) string {
		now, ok := m.locate(c)
		switch {
		case !ok:
			lost = append(lost, c)
			return fmt.Sprintf("%s, formerly line %d, now %s", c.Path, c.Line, Unknown)
		case now == c:
			found++
			return ""
		}
		found++
		return now.String()
	})
	return moved, lost, found
}

func (m *merger) locate(c Citation) (Citation, bool) {
	if m.earlier != nil {
		if whole, err := m.earlier.verify(c); err == nil {
			now, ok := m.current.follow(m.earlier, whole)
			if now == whole {
				return c, ok
			}
			return now, ok
		}
	}
	_, err := m.current.verify(c)
	return c, err == nil
}

func (m *merger) doubt(b *Block, lost []Citation) {
	if len(lost) == 0 {
		return
	}
	m.changes.Unverified = append(m.changes.Unverified, b.Name())
	m.notes = append(m.notes, fmt.Sprintf("%s — seed row %s cited %s, which is no longer found — needs manual review", Unknown, label(b), Quote(lost[0].String())))
}

func (m *merger) retire(b *Block, reason string) {
	m.changes.Retired = append(m.changes.Retired, b.Name())
	m.notes = append(m.notes, fmt.Sprintf("%s %s — %s", Retired, label(b), reason))
}

// label names a row in a note.
func label(b *Block) string {
	if ids := IDs(b.Name()); len(ids) == 1 && ids[0] == b.Name() {
		return ids[0]
	}
	return Quote(b.Name())
}

// addNew adds the draft's items that the seed lacks, but not those that a person deleted.
func (m *merger) addNew() {
	known := map[string]bool{}
	for _, r := range m.seed.drafted {
		known[r.key] = true
	}
	for i := range m.draft.Blocks {
		b := &m.draft.Blocks[i]
		// The header and the inputs describe this run, whatever became of the last one's.
		if b.Kind == Prose || m.used[b] || known[keyPrint(b.Key)] && b.Section != Header && b.Section != Inputs {
			continue
		}
		m.out.insert(*b)
		if b.Kind == Row && b.Section >= Assets && b.Section <= Goals {
			m.changes.Added = append(m.changes.Added, b.Name())
		}
	}
}

// insert puts an item after the last of its kind in its section. The first row
// follows its table's head, and the first of another kind ends the section.
func (d *Document) insert(item Block) {
	at, end := -1, 0
	for i, b := range d.Blocks {
		if b.Section != item.Section {
			continue
		}
		if b.Kind == item.Kind || item.Kind == Row && b.head {
			at = i + 1
		}
		if strings.TrimSpace(b.String()) != "" {
			end = i + 1
		}
	}
	if at < 0 {
		d.Blocks = slices.Insert(d.Blocks, end, Block{Section: item.Section, Cells: []string{""}}, item)
		return
	}
	d.Blocks = slices.Insert(d.Blocks, at, item)
}

// Note adds to the notes those that they lack. A merge keeps them as a person's.
func (d *Document) Note(notes ...string) {
	for _, note := range notes {
		if !slices.ContainsFunc(d.Items(Notes, Bullet), func(b *Block) bool { return b.Cells[0] == note }) {
			d.insert(Block{Section: Notes, Kind: Bullet, Cells: []string{note}})
		}
	}
}

// Append adds a row to a section's table, unless one has its name. A merge keeps it as a person's.
func (d *Document) Append(section Section, cells ...string) {
	if !slices.ContainsFunc(d.Items(section, Row), func(b *Block) bool { return b.Cells[0] == cells[0] }) {
		d.insert(Block{Section: section, Kind: Row, Cells: cells})
	}
}

// orderGoals puts the goals with evidence first.
func (d *Document) orderGoals() {
	places := d.Items(Goals, Row)
	goals := make([]Block, len(places))
	for i, b := range places {
		goals[i] = *b
	}
	has := func(b Block) int { return min(len(Evidence(b.Cell(EvidenceColumn))), 1) }
	slices.SortStableFunc(goals, func(a, b Block) int { return cmp.Compare(has(b), has(a)) })
	for i, b := range places {
		*b = goals[i]
	}
}

// dropOrphanedLeads removes the drafted leads of goals that a person deleted.
func (d *Document) dropOrphanedLeads(retired []string) {
	goals := slices.Clone(retired)
	for _, b := range d.Items(Goals, Row) {
		goals = append(goals, b.Name())
	}
	drafted := map[string]bool{}
	for _, r := range d.drafted {
		drafted[identity(r)] = true
	}
	d.Blocks = slices.DeleteFunc(d.Blocks, func(b Block) bool {
		ids := IDs(b.Cells[0])
		return b.Section == Goals && b.Kind == Bullet && drafted[identity(recordOf(&b))] && len(ids) > 0 && !slices.Contains(goals, ids[0])
	})
}
