package document

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// The first and last line of the comment that closes a draft.
const (
	recordsStart = "<!-- docket: fingerprints of the draft, by which a refresh tells your edits from its own text"
	recordsEnd   = "-->"
)

// A record is the fingerprint of one drafted item.
type record struct {
	section Section
	key     string
	// id is that of a goal or crossing, and else "-".
	id    string
	cells []string
}

// fingerprint ignores how a cell is spaced, since editors align tables.
func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return hex.EncodeToString(sum[:4])
}

// recordOf fingerprints a drafted item. Its key survives lines that move.
func recordOf(b *Block) record {
	r := record{section: b.Section, key: keyPrint(b.Key), id: "-"}
	if b.Kind == Row && (b.Section == Goals || b.Section == Boundaries) {
		r.id = b.Name()
	}
	for _, cell := range b.Cells {
		r.cells = append(r.cells, fingerprint(cell))
	}
	return r
}

func keyPrint(key string) string { return fingerprint(key) + fingerprint(key + ".")[:4] }

func writeRecords(records []record) string {
	if len(records) == 0 {
		return ""
	}
	text := []byte("\n" + recordsStart + "\n")
	for _, r := range records {
		text = fmt.Appendf(text, "%d %s %s %s\n", r.section, r.key, r.id, strings.Join(r.cells, " "))
	}
	return string(text) + recordsEnd + "\n"
}

func readRecords(lines []string) ([]record, bool) {
	var records []record
	for _, line := range lines {
		words := strings.Fields(strings.ToLower(line))
		if len(words) == 0 {
			continue
		}
		section, err := strconv.Atoi(words[0])
		if err != nil || len(words) < 4 || section < int(Header) || section > int(Inputs) {
			return nil, false
		}
		records = append(records, record{Section(section), words[1], strings.ToUpper(words[2]), words[3:]})
	}
	return records, true
}

// Seal records the items of a draft, so that a later merge can tell what a person changed.
func (d *Document) Seal() {
	d.drafted = nil
	for i := range d.Blocks {
		if b := &d.Blocks[i]; b.Kind != Prose {
			d.drafted = append(d.drafted, recordOf(b))
		}
	}
}

// A Register hands out the ids of goals and crossings. It gives an item the id
// that it had in an earlier model, and never gives an earlier id to another.
type Register struct {
	byKey, byText map[string]string
	last          map[string]int
}

// NewRegister continues the ids of an earlier model, which may be nil.
func NewRegister(earlier *Document) *Register {
	r := &Register{byKey: map[string]string{}, byText: map[string]string{}, last: map[string]int{}}
	if earlier == nil {
		return r
	}
	var used []string
	drafted := map[string]bool{}
	for _, rec := range earlier.drafted {
		if ids := IDs(rec.id); len(ids) == 1 {
			r.byKey[rec.key], drafted[ids[0]], used = ids[0], true, append(used, ids[0])
		}
	}
	for i := range earlier.Blocks {
		b := &earlier.Blocks[i]
		if ids := IDs(b.Cells[0]); b.Kind == Row && len(ids) == 1 && !drafted[ids[0]] {
			r.byText[ids[0][:2]+b.subject()] = ids[0]
		}
		used = append(used, IDs(b.String())...)
	}
	for _, id := range used {
		n, _ := strconv.Atoi(id[3:])
		r.last[id[:2]] = max(r.last[id[:2]], n)
	}
	return r
}

// ID returns the id, with the prefix "AG" or "TB", of the item that has a key.
// What it says finds it in an earlier model that has no fingerprints: a goal's
// wording, or a crossing's title and what crosses.
func (r *Register) ID(prefix, key string, says ...string) string {
	text := strings.Join(says, "|")
	if id, ok := r.byKey[keyPrint(key)]; ok {
		return id
	}
	if id, ok := r.byText[prefix+text]; ok {
		delete(r.byText, prefix+text)
		return id
	}
	r.last[prefix]++
	return fmt.Sprintf("%s-%d", prefix, r.last[prefix])
}

// Knows reports whether an earlier draft had the item of a key.
func (r *Register) Knows(key string) bool { return r.byKey[keyPrint(key)] != "" }

// subject returns what a goal or a crossing says, as [Register.ID] takes it.
func (b *Block) subject() string {
	if b.Section == Boundaries {
		return b.Cell(1) + "|" + b.Cell(crossesColumn)
	}
	return b.Cell(1)
}
