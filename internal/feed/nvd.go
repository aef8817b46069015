package feed

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

// An NVDPage is one answer of the NVD CVE API 2.0.
type NVDPage struct {
	Batch vuln.Batch
	// Start is the page's startIndex, and Total its totalResults. Count is the
	// number of entries on it, broken ones too, which NVD calls resultsPerPage:
	// the next page starts at Start+Count.
	Start, Count, Total int
}

// DecodeNVDPage decodes one page, which name stands for in messages. A body
// that is cut off or is no such page is an error; a broken record in a whole
// page is a problem in the batch.
func DecodeNVDPage(name string, body []byte) (NVDPage, error) {
	var envelope struct {
		Start   int         `json:"startIndex"`
		Total   *int        `json:"totalResults"`
		Entries pageEntries `json:"vulnerabilities"`
	}
	err := json.Unmarshal(body, &envelope, lenient())
	if err == nil && (envelope.Total == nil || *envelope.Total < 0 || envelope.Start < 0) {
		err = errors.New("it has no valid startIndex and totalResults")
	}
	if err != nil {
		return NVDPage{}, fmt.Errorf("decode NVD page %s: %w", name, err)
	}
	page := NVDPage{Start: envelope.Start, Count: len(envelope.Entries), Total: *envelope.Total}
	for i, entry := range envelope.Entries {
		at := place{file: name, nth: i + 1}
		if err := checkLimits(entry); err != nil {
			page.Batch.Problems = append(page.Batch.Problems, at.problem(guessID(entry), err))
			continue
		}
		decodeInto(&page.Batch, at, entry, false)
	}
	return page, nil
}

// maxPageEntries is five times what the NVD puts on a page.
const maxPageEntries = 10_000

// pageEntries are the records of a page, still as JSON.
type pageEntries []jsontext.Value

func (p *pageEntries) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, (*[]jsontext.Value)(p))
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != ']' {
		if len(*p) == maxPageEntries {
			return errors.New("the page has more than the limit of 10,000 records")
		}
		entry, err := dec.ReadValue()
		if err != nil {
			return err
		}
		*p = append(*p, entry.Clone())
	}
	_, err := dec.ReadToken()
	return err
}

// checkLimits holds a record that no splitter has cut to the limits of one.
func checkLimits(record jsontext.Value) error {
	switch {
	case record.Kind() != '{':
		return errNotObject
	case len(record) > maxRecordSize:
		return recordTooLarge(maxRecordSize)
	}
	_, err := new(scanner).scan(record, false)
	return err
}

type nvdMembers struct {
	Status       string        `json:"vulnStatus"`
	LastModified date          `json:"lastModified"`
	Descriptions []translation `json:"descriptions"`
	Tags         []struct {
		Tags []string `json:"tags"`
	} `json:"cveTags"`
	Weaknesses []struct {
		Description []translation `json:"description"`
	} `json:"weaknesses"`
	Metrics struct {
		V40 []nvdMetric `json:"cvssMetricV40"`
		V31 []nvdMetric `json:"cvssMetricV31"`
		V30 []nvdMetric `json:"cvssMetricV30"`
		V20 []nvdMetric `json:"cvssMetricV2"`
	} `json:"metrics"`
	Configurations oneOrMany[nvdConfiguration] `json:"configurations"`
	ExploitAdded   date                        `json:"cisaExploitAdd"`
	ExploitAction  string                      `json:"cisaRequiredAction"`
}

type nvdMetric struct {
	Type string   `json:"type"`
	Data cvssData `json:"cvssData"`
}

type nvdConfiguration struct {
	Nodes []struct {
		Matches []struct {
			Vulnerable scalar `json:"vulnerable"`
			CPE        string `json:"criteria"`
		} `json:"cpeMatch"`
	} `json:"nodes"`
}

type nvdAffected struct {
	Products []cve5Product `json:"affectedData"`
}

func (b *builder) fromNVD(doc *document) {
	b.identify(vuln.NVD, doc.ID)
	b.describeCVE(english(doc.Descriptions))
	b.Rejected = b.Rejected || textfile.Keyword(doc.Status) == "rejected"
	for _, weakness := range doc.Weaknesses {
		for _, text := range weakness.Description {
			b.CWEs = appendCWEs(b.CWEs, text.Value)
		}
	}
	if b.textOnly {
		return
	}

	b.Published, b.Modified = b.parseDate(doc.Published), b.parseDate(doc.LastModified)
	b.addReferences(doc.References)
	for _, source := range doc.Tags {
		b.addTags(source.Tags)
	}
	b.offerNVDMetrics("4.0", doc.Metrics.V40)
	b.offerNVDMetrics("3.1", doc.Metrics.V31)
	b.offerNVDMetrics("3.0", doc.Metrics.V30)
	b.offerNVDMetrics("2.0", doc.Metrics.V20)
	for _, affected := range doc.Affected {
		b.addCVE5Products(affected.Products)
	}
	for _, configuration := range doc.Configurations {
		b.addConfiguration(configuration)
	}
	if doc.ExploitAdded != "" {
		b.exploit(doc.ExploitAdded, doc.ExploitAction)
	}
}

func (b *builder) offerNVDMetrics(version string, metrics []nvdMetric) {
	for _, m := range metrics {
		b.offerData(version, m.Data, textfile.Keyword(m.Type) == "primary")
	}
}

// addConfiguration adds the vulnerable products, and not those they run on.
func (b *builder) addConfiguration(configuration nvdConfiguration) {
	for _, node := range configuration.Nodes {
		for _, match := range node.Matches {
			if match.Vulnerable.isSet() {
				b.addCPE(match.CPE)
			}
		}
	}
}
