package threat

import (
	"encoding/csv"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/rank"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// reportWeight puts what people reported before all but the surest commits.
const reportWeight = 90

// A Finding is what a report, a list or an incident record says under one id.
// Only the id reaches a threat model; the text says where it belongs.
type Finding struct{ ID, Text string }

// findingID matches such ids as H-01, OS-AMM-ADV-00 and INC-2.1, at the start of a line.
var findingID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s#*|\[(-]*(?:[\d.]+\s+\[?)?((?:[CHMLI]|[A-Z]{2,8}(?:-[A-Z]{1,8}){0,3})-\d{1,4}(?:\.\d+)?)(?:[^\w-]|$)`)
})

// FindingsInText gives each id the lines up to the next one.
func FindingsInText(text string) []Finding {
	const maxLines = 80
	var findings []Finding
	var open []string
	texts, left := map[string]*strings.Builder{}, 0
	for line := range strings.Lines(text) {
		ids := rank.AdvisoryIDs(line)
		if m := findingID().FindStringSubmatch(line); m != nil && len(ids) == 0 && !isStandard(m[1]) {
			ids = m[1:]
		}
		if len(ids) > 0 {
			open, left = ids, maxLines
		}
		if left--; left < 0 {
			continue
		}
		for _, id := range open {
			if texts[id] == nil {
				texts[id], findings = &strings.Builder{}, append(findings, Finding{ID: id})
			}
			// A line of many ids is a list, and says nothing of any one.
			if len(open) <= 4 {
				texts[id].WriteString(line)
			}
		}
	}
	for i, f := range findings {
		findings[i].Text = texts[f.ID].String()
	}
	return findings
}

func isStandard(id string) bool {
	prefix, _, _ := strings.Cut(id, "-")
	return slices.Contains(strings.Fields("ERC EIP CWE SHA UTF RFC ISO AES BIP SWC TOKEN"), prefix)
}

// FindingsInCSV reads a table that has a column "id", as a spreadsheet saves it.
// Any other is read as text.
func FindingsInCSV(text string) []Finding {
	for _, comma := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = comma, -1, true
		rows, _ := reader.ReadAll() // no rows, with an error
		var findings []Finding
		column := -1
		for _, row := range rows {
			if column < 0 {
				column = slices.IndexFunc(row, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), "id") })
			} else if column < len(row) && document.IsEvidence(strings.TrimSpace(row[column])) {
				findings = append(findings, Finding{strings.TrimSpace(row[column]), strings.Join(row, " ")})
			}
		}
		if findings != nil {
			return findings
		}
	}
	return FindingsInText(text)
}

// FindingsInJSON reads an object that has an id, or a list of them.
func FindingsInJSON(text string) []Finding {
	var entries []jsontext.Value
	if json.Unmarshal([]byte(text), &entries) != nil {
		entries = []jsontext.Value{jsontext.Value(text)}
	}
	var findings []Finding
	for _, entry := range entries {
		var named struct {
			ID string `json:"id,case:ignore"`
		}
		if json.Unmarshal(entry, &named) == nil && document.IsEvidence(named.ID) {
			findings = append(findings, Finding{named.ID, string(entry)})
		} else {
			findings = append(findings, FindingsInText(string(entry))...)
		}
	}
	return findings
}

// Evidence places a finding by the functions, entry points and files that it names.
func (f Finding) Evidence(m *surface.Map, remark string) Evidence {
	ev := Evidence{ID: f.ID, Remark: remark, Class: classOfText(f.Text), Weight: reportWeight}
	if prefix, _, _ := strings.Cut(f.ID, "-"); prefix == "L" || prefix == "I" {
		ev.Weight /= 2 // reports hold dozens of these, which would crowd out the rest
	}
	add := func(file string, functions ...string) {
		if i := slices.IndexFunc(ev.Sites, func(s Site) bool { return s.Path == file }); i >= 0 {
			ev.Sites[i].Functions = append(ev.Sites[i].Functions, functions...)
		} else {
			ev.Sites = append(ev.Sites, Site{Path: file, Functions: functions})
		}
	}
	for _, word := range surface.Identifiers(f.Text) {
		if strings.Contains(surface.Snake(word), "_") {
			for _, file := range m.Defines(word) {
				add(file, word)
			}
		}
	}
	for _, word := range strings.FieldsFunc(f.Text, func(r rune) bool { return strings.ContainsRune(" \t\n,;:#`'\"()[]|", r) }) {
		if word = strings.TrimRight(word, "."); path.Ext(word) != "" {
			for _, file := range m.Named(word) {
				add(file)
			}
		}
	}
	if len(ev.Sites) == 0 {
		for _, e := range mentioned(m, f.Text) {
			file, function := e.Handler()
			add(file, function)
		}
	}
	return ev
}

// classOfText returns the class of weakness that a text speaks of first.
func classOfText(text string) rank.Class {
	text = strings.ReplaceAll(strings.ToLower(text), "_", " ")
	best, earliest := rank.Unknown, len(text)
	for class, terms := range map[rank.Class]string{
		rank.MemorySafety:       "buffer over|heap |use after free|use-after-free|out-of-bounds|out of bounds|double free",
		rank.Arithmetic:         "overflow|underflow|rounding|precision|truncat",
		rank.CrossSiteScripting: "xss|cross-site scripting",
		rank.RequestForgery:     "ssrf|csrf|request forgery|open redirect",
		rank.RequestSmuggling:   "smuggl",
		rank.Injection:          "injection",
		rank.PathTraversal:      "traversal|zip slip|symlink",
		rank.Deserialization:    "deserializ",
		rank.Concurrency:        "reentran|race condition",
		rank.Authentication:     "authenticat|session|password|replay",
		rank.Authorization:      "authoriz|signer|access control|permission|privilege|owner check|idor",
		rank.Economic:           "slippage|price|oracle|drain|liquidat| fee",
		rank.Cryptography:       "signature|certificate|random|timing",
		rank.InformationLeak:    "leak|disclos|exposure",
		rank.DenialOfService:    "denial of service|denial-of-service|panic|exhaust",
		rank.Validation:         "validat|unchecked",
	} {
		for term := range strings.SplitSeq(terms, "|") {
			if at := strings.Index(text, term); at >= 0 && at < earliest {
				best, earliest = class, at
			}
		}
	}
	return best
}
