package feed

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

type cve5Members struct {
	Metadata *struct {
		ID        string `json:"cveId"`
		State     string `json:"state"`
		Published date   `json:"datePublished"`
		Updated   date   `json:"dateUpdated"`
	} `json:"cveMetadata"`
	Containers struct {
		CNA cve5Container   `json:"cna"`
		ADP []cve5Container `json:"adp"`
	} `json:"containers"`
}

// A cve5Container is what one party says: the CNA that assigned the id, or a
// later publisher (ADP) such as CISA.
type cve5Container struct {
	Title           string        `json:"title"`
	Descriptions    []translation `json:"descriptions"`
	RejectedReasons []translation `json:"rejectedReasons"`
	Tags            []string      `json:"tags"`
	Affected        []cve5Product `json:"affected"`
	References      []reference   `json:"references"`
	Metrics         []cve5Metric  `json:"metrics"`
	ProblemTypes    []struct {
		Descriptions []struct {
			CWE  string `json:"cweId"`
			Text string `json:"description"`
		} `json:"descriptions"`
	} `json:"problemTypes"`
}

type cve5Metric struct {
	V40   cvssData `json:"cvssV4_0"`
	V31   cvssData `json:"cvssV3_1"`
	V30   cvssData `json:"cvssV3_0"`
	V20   cvssData `json:"cvssV2_0"`
	Other struct {
		Type    string         `json:"type"`
		Content jsontext.Value `json:"content"`
	} `json:"other"`
}

type cve5Product struct {
	Vendor        string        `json:"vendor"`
	Product       string        `json:"product"`
	Package       string        `json:"packageName"`
	DefaultStatus string        `json:"defaultStatus"`
	Versions      []cve5Version `json:"versions"`
}

type cve5Version struct {
	Status  string        `json:"status"`
	Changes []cve5Version `json:"changes"`
}

func (v cve5Version) mayBeAffected() bool {
	return textfile.Keyword(v.Status) != "unaffected" || slices.ContainsFunc(v.Changes, cve5Version.mayBeAffected)
}

func (b *builder) fromCVE5(doc *document) {
	cna := &doc.Containers.CNA
	b.identify(vuln.CVE5, doc.Metadata.ID)
	// An ADP's title names the ADP, not the flaw.
	b.Summary = cleanCVEText(cna.Title)
	description := cmp.Or(english(cna.RejectedReasons), english(cna.Descriptions))
	b.addContainer(cna, true)
	for i := range doc.Containers.ADP {
		adp := &doc.Containers.ADP[i]
		description = cmp.Or(description, english(adp.Descriptions))
		b.addContainer(adp, false)
	}
	b.describeCVE(description)
	b.Rejected = b.Rejected || textfile.Keyword(doc.Metadata.State) == "rejected"
	if !b.textOnly {
		b.Published, b.Modified = b.parseDate(doc.Metadata.Published), b.parseDate(doc.Metadata.Updated)
	}
}

func (b *builder) addContainer(c *cve5Container, isCNA bool) {
	for _, problem := range c.ProblemTypes {
		for _, d := range problem.Descriptions {
			if cwe, ok := vuln.ParseCWE(d.CWE); ok {
				b.CWEs = append(b.CWEs, cwe)
			} else { // older records have the id only in their text
				b.CWEs = appendNamedCWEs(b.CWEs, d.Text)
			}
		}
	}
	if b.textOnly {
		return
	}
	b.addTags(c.Tags)
	b.addCVE5Products(c.Affected)
	b.addReferences(c.References)
	for _, m := range c.Metrics {
		b.offerData("4.0", m.V40, isCNA)
		b.offerData("3.1", m.V31, isCNA)
		b.offerData("3.0", m.V30, isCNA)
		b.offerData("2.0", m.V20, isCNA)
		if textfile.Keyword(m.Other.Type) == "kev" {
			// The content has no schema; the entry counts even without a date.
			var entry kevMembers
			_ = json.Unmarshal(m.Other.Content, &entry, lenient())
			b.exploit(entry.DateAdded, "")
		}
	}
}

// addCVE5Products leaves out the products that are listed only to clear them.
func (b *builder) addCVE5Products(products []cve5Product) {
	for _, p := range products {
		if (cve5Version{Status: p.DefaultStatus, Changes: p.Versions}).mayBeAffected() {
			b.addProduct(p.Vendor, p.Product)
			b.addProduct("", p.Package)
		}
	}
}
