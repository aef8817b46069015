package feed

import (
	"slices"
	"strings"
	"sync"
	"time"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

// maxListed bounds a record's products and its references. Aliases are not
// bounded, since each one left out could split a case in two.
const maxListed = 250

// A builder puts a record together by the rules that all formats share.
type builder struct {
	vuln.Record
	textOnly bool
	// flaw is a fault that the record is worth keeping in spite of.
	flaw error
	// primaryScore says whether CVSS came from the record's primary source.
	primaryScore bool
	// lastCPE is the vendor and product of the latest CPE name.
	lastCPE string
}

func (b *builder) identify(format vuln.Format, id string) {
	b.Format, b.ID = format, vuln.CanonicalID(id)
}

// describeCVE sets a description from the CVE List, whose first words may give
// the record's state.
func (b *builder) describeCVE(text string) {
	b.Description = cleanCVEText(text)
	b.Rejected = b.Rejected || strings.HasPrefix(b.Description, "** REJECT **") || strings.HasPrefix(b.Description, "Rejected reason:")
	b.Disputed = b.Disputed || !b.textOnly && strings.HasPrefix(b.Description, "** DISPUTED **")
}

func (b *builder) addTags(tags []string) {
	b.Disputed = b.Disputed || slices.ContainsFunc(tags, func(tag string) bool { return textfile.Keyword(tag) == "disputed" })
}

func (b *builder) addReferences(references []reference) {
	for _, r := range references {
		b.References = appendNew(b.References, strings.TrimSpace(r.URL))
	}
}

// addProduct names a product after its vendor, unless its name does so already.
func (b *builder) addProduct(vendor, product string) {
	vendor, product = cleanName(vendor), cleanName(product)
	if product != "" && !strings.HasPrefix(strings.ToLower(product), strings.ToLower(vendor)) {
		product = vendor + " " + product
	}
	b.Products = appendNew(b.Products, product)
}

// addCPE adds the product in a name such as cpe:2.3:a:vendor:product:1.0:*.
func (b *builder) addCPE(name string) {
	const prefix = "cpe:2.3:a:"
	if len(name) < len(prefix) || !strings.HasPrefix(name, "cpe:2.3:") {
		return
	}
	name = name[len(prefix):]
	if b.lastCPE != "" && strings.HasPrefix(name, b.lastCPE) {
		return // one more version of the same product, as most are
	}
	vendor, rest := cutCPEField(name)
	product, rest := cutCPEField(rest)
	b.lastCPE = name[:len(name)-len(rest)]
	b.addProduct(vendor, product)
}

// cutCPEField returns the first field as plain words, and the fields after it.
func cutCPEField(fields string) (field, rest string) {
	var words strings.Builder
	for i := 0; i < len(fields); i++ {
		switch c := fields[i]; {
		case c == ':':
			return words.String(), fields[i+1:]
		case c == '\\' && i+1 < len(fields):
			i++
			words.WriteByte(fields[i])
		case c == '_':
			words.WriteByte(' ')
		default:
			words.WriteByte(c)
		}
	}
	return words.String(), ""
}

func (b *builder) exploit(added date, action string) {
	b.Exploited = vuln.Exploited{ID: b.ID, Added: b.parseDate(added), Action: cleanText(action)}
}

func (b *builder) parseDate(d date) time.Time {
	t, err := d.parse()
	if err != nil {
		b.flaw = err
	}
	return t
}

func (b *builder) finish() vuln.Record {
	slices.Sort(b.CWEs)
	b.CWEs = slices.Compact(b.CWEs)
	if b.CVSS.Version != "" {
		b.Severity = b.CVSS.Severity()
	}
	return b.Record
}

// appendNew appends s unless it is empty or listed, or the list is full.
func appendNew(list []string, s string) []string {
	if s == "" || len(list) == maxListed || slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}

// cleanName trims a vendor's or product's name, and drops a placeholder.
func cleanName(name string) string {
	name = cleanText(name)
	switch strings.ToLower(name) {
	case "n/a", "unknown", "unspecified", "-", "*":
		return ""
	}
	return name
}

// cleanText gives text plain spaces and line ends, and trims it.
func cleanText(text string) string {
	text = strings.ReplaceAll(text, "\u00a0", " ")
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}

// entities are the ones that editors leave in the CVE List. Others, and these
// without a semicolon, are part of a quoted URL or payload and must stay.
var entities = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"&amp;", "&", "&lt;", "<", "&gt;", ">",
		"&quot;", `"`, "&#34;", `"`,
		"&apos;", "'", "&#39;", "'", "&#039;", "'", "&#x27;", "'",
		"&nbsp;", " ", "&#160;", " ", "&#xa0;", " ", "&#xA0;", " ",
	)
})

// cleanCVEText is cleanText for text that may have passed through HTML.
func cleanCVEText(text string) string {
	if strings.Contains(text, "&") {
		text = entities().Replace(text)
	}
	return cleanText(text)
}
