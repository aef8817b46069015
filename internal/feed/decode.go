package feed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

const maxIDLength = 128

var (
	errUnknownShape = errors.New(`not a record: expected NVD 2.0, CVE 5, OSV, KEV, or an object with "id" and "description"`)
	errNotUTF8      = errors.New("the text is not UTF-8, so some letters were replaced: save the file as UTF-8")
)

// A document has the members of every JSON format, so that one pass both
// decodes a record and shows what it is.
type document struct {
	ID         string      `json:"id"`
	Published  date        `json:"published"`
	References []reference `json:"references"`
	CWEs       cweList     `json:"cwes"`
	Affected   []struct {
		osvAffected
		nvdAffected
	} `json:"affected"`

	// Wrapped is where NVD puts the record.
	Wrapped *document `json:"cve"`

	nvdMembers
	cve5Members
	osvMembers
	kevMembers
	plainMembers
}

// lenient forgives what leaves no doubt about a record's meaning.
var lenient = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		json.MatchCaseInsensitiveNames(true),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
	)
})

// decodeInto adds to batch what a JSON object holds, and what is wrong with it.
// A record with a lesser flaw, such as an unreadable date, is kept and named.
func decodeInto(batch *vuln.Batch, at place, text []byte, textOnly bool) {
	doc := new(document)
	if err := json.Unmarshal(text, doc, lenient()); err != nil {
		if bytes.Contains(text, []byte(`"CVE_data_meta"`)) {
			err = errNVD11
		}
		batch.Problems = append(batch.Problems, at.problem(guessID(text), describeJSON(err)))
		return
	}
	if doc.Wrapped != nil {
		doc = doc.Wrapped
	}

	b := builder{textOnly: textOnly}
	isKEV := doc.CVEID != "" && doc.ID == "" && (doc.DateAdded != "" || doc.RequiredAction != "")
	var err error
	if isKEV {
		b.fromKEV(doc)
	} else {
		err = b.fromRecord(doc)
	}
	if err = cmp.Or(err, checkID(b.ID)); err != nil {
		batch.Problems = append(batch.Problems, at.problem(guessID(text), err))
		return
	}

	if isKEV {
		batch.Exploited = append(batch.Exploited, b.Exploited)
	} else {
		batch.Records = append(batch.Records, b.finish())
	}
	if (hasReplacement(b.Summary) || hasReplacement(b.Description)) && !utf8.Valid(text) {
		b.flaw = errNotUTF8
	}
	if b.flaw != nil {
		problem := at.problem(b.ID, fmt.Errorf("kept, but %w", b.flaw))
		problem.Kept = true
		batch.Problems = append(batch.Problems, problem)
	}
}

func (b *builder) fromRecord(doc *document) error {
	switch {
	case doc.Metadata != nil:
		b.fromCVE5(doc)
	case doc.Descriptions != nil || doc.Status != "":
		b.fromNVD(doc)
	case doc.Description != nil:
		b.fromPlain(doc)
	case doc.isOSV():
		b.fromOSV(doc)
	case doc.ID != "":
		return errors.New("the record has no description")
	default:
		return errUnknownShape
	}
	return nil
}

func hasReplacement(s string) bool { return strings.Contains(s, string(utf8.RuneError)) }

func checkID(id string) error {
	switch {
	case id == "":
		return errors.New("the record has no id")
	case len(id) > maxIDLength:
		return fmt.Errorf("the id is longer than %d bytes", maxIDLength)
	case strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }) || hasReplacement(id):
		return fmt.Errorf("the id %q has a character that cannot be printed", id)
	}
	return nil
}

var idMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)"(?:cve_?)?id"\s*:\s*"([\w.:-]{1,128})["\s]`)
})

// guessID finds the id in JSON that did not decode, or returns "".
func guessID(text []byte) string {
	const searched = 64 << 10
	if match := idMember().FindSubmatch(text[:min(len(text), searched)]); match != nil {
		return vuln.CanonicalID(string(match[1]))
	}
	return ""
}

// describeJSON words a decoding error in terms of the file, not of Go's types.
func describeJSON(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if member := strings.TrimPrefix(string(syntax.JSONPointer), "/"); member != "" {
			return fmt.Errorf("invalid JSON near %.80q: %w", member, syntax.Err)
		}
		return fmt.Errorf("invalid JSON: %w", syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	member := strings.TrimPrefix(string(semantic.JSONPointer), "/")
	switch {
	case member == "":
		return errNotObject
	case semantic.Err != nil:
		return fmt.Errorf("cannot read %.80q: %w", member, semantic.Err)
	}
	return fmt.Errorf("%.80q cannot be %s", member, describeKind(semantic.JSONKind))
}

func describeKind(kind jsontext.Kind) string {
	switch kind {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	default:
		return kind.String()
	}
}

// plainMembers belong to the format for records written by hand or by a script.
type plainMembers struct {
	Description *string `json:"description"`
	Title       string  `json:"title"`
	CWE         cweList `json:"cwe"`
}

func (b *builder) fromPlain(doc *document) {
	b.identify(vuln.Plain, cmp.Or(doc.ID, doc.CVEID))
	b.Summary = cleanCVEText(cmp.Or(doc.Summary, doc.Title))
	b.describeCVE(*doc.Description)
	b.CWEs = slices.Concat(doc.CWEs.ids, doc.CWE.ids)
	if unread := cmp.Or(doc.CWEs.unread, doc.CWE.unread); unread != "" {
		b.flaw = fmt.Errorf("%.40q is not a weakness id such as CWE-78", unread)
	}
	if !b.textOnly {
		b.addOSVDetails(doc)
	}
}

// kevMembers belong to an entry of the Known Exploited Vulnerabilities catalog.
type kevMembers struct {
	CVEID          string `json:"cveID"`
	DateAdded      date   `json:"dateAdded"`
	RequiredAction string `json:"requiredAction"`
	Ransomware     string `json:"knownRansomwareCampaignUse"`
}

func (b *builder) fromKEV(doc *document) {
	b.ID = vuln.CanonicalID(doc.CVEID)
	b.exploit(doc.DateAdded, doc.RequiredAction)
	b.Exploited.Ransomware = textfile.Keyword(doc.Ransomware) == "known"
}
