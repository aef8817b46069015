package feed

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/internal/vuln"
)

const (
	vector2  = "AV:N/AC:L/Au:N/C:C/I:C/A:C"
	vector31 = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"
	vector40 = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"

	nvdRecord = `{
  "id": "CVE-2031-0001", "published": "2031-03-04T00:00:00.000", "lastModified": "2031-03-24T00:00:00.0000000",
  "vulnStatus": "Deferred", "cveTags": [{"tags": ["disputed"]}],
  "descriptions": [{"lang": "es", "value": "Un fallo."}, {"lang": "en", "value": "Kettle\u00a0runs &lt;cmd&gt; from ?a=1&copy=2. "}],
  "affected": [{"affectedData": [{"vendor": "Acme", "product": "Kettle"}]}],
  "metrics": {
    "cvssMetricV2": [{"type": "Primary", "cvssData": {"baseScore": 10.0}}],
    "cvssMetricV31": [
      {"type": "Secondary", "cvssData": {"baseScore": 5.3}},
      {"type": "Primary", "cvssData": {"vectorString": "` + vector31 + `", "baseScore": 9.8}}],
    "ssvcV203": [{"ssvcData": {"options": [{"exploitation": "active"}]}}]},
  "cisaExploitAdd": "2031-03-24", "cisaRequiredAction": "Update.",
  "weaknesses": [{"description": [{"value": "CWE-88"}, {"value": "NVD-CWE-Other"}]}, {"description": [{"value": "CWE-78"}, {"value": "CWE-88"}]}],
  "configurations": [{"nodes": [{"cpeMatch": [
    {"vulnerable": true, "criteria": "cpe:2.3:a:acme:tea\\:pot_server:1.0:*"},
    {"vulnerable": true, "criteria": "cpe:2.3:a:acme:tea\\:pot_server:1.1:*"},
    {"vulnerable": false, "criteria": "cpe:2.3:o:other:system:-:*"}]}]}],
  "references": [{"url": "https://example.com/a"}, {"url": "https://example.com/a"}]
}`

	cve5Record = `{
  "containers": {
    "adp": [{
      "title": "A publisher's container",
      "problemTypes": [{"descriptions": [{"cweId": "CWE-22"}]}],
      "references": [{"url": "https://example.com/b"}],
      "metrics": [{"cvssV3_1": {"baseScore": 9.1}}, {"other": {"type": "kev", "content": {"dateAdded": "2031-03-24"}}}]}],
    "cna": {
      "title": "Traversal in Kettle",
      "descriptions": [{"lang": "de", "value": "Ein Fehler."}, {"lang": "en-US", "value": "Kettle reads&nbsp;any file."}],
      "problemTypes": [{"descriptions": [{"description": "CWE-23: Relative Path Traversal"}, {"description": "Top 10"}]}],
      "affected": [
        {"vendor": "n/a", "product": "n/a"},
        {"vendor": "Acme", "product": "Acme Kettle", "packageName": "kettle", "defaultStatus": "unaffected", "versions": [{"status": "affected"}]},
        {"vendor": "Acme", "product": "Toaster", "defaultStatus": "unaffected"}],
      "metrics": [{"cvssV3_1": {"baseScore": "6.5"}}]}},
  "cveMetadata": {"cveId": "CVE-2031-0002", "state": "PUBLISHED", "datePublished": "2031-03-04T02:00:00+02:00"}
}`

	osvRecord = `{
  "id": "ghsa-AAAA-bbbb-cccc", "modified": "0001-01-01T00:00:00Z", "published": "2031-03-04T00:00:00Z",
  "aliases": ["go-2031-1", "CVE-2031-0003", "GHSA-aaaa-bbbb-cccc", "n/a"], "upstream": ["CVE-2031-9"], "related": ["CVE-2031-8"],
  "summary": "Injection", "details": "Send &lt;b&gt;.",
  "severity": [{"type": "CVSS_V3", "score": "` + vector31 + `"}, {"type": "CVSS_V4", "score": "` + vector40 + `"}],
  "affected": [{"package": {"name": "example.com/kettle"}}, {"package": {"name": "example.com/kettle"}}],
  "database_specific": {"cwe_ids": ["CWE-94"], "severity": "LOW"}
}`

	kevCatalog = `{"title": "Catalog", "vulnerabilities": [
  {"cveID": "CVE-2031-0001", "dateAdded": "2031-03-24", "requiredAction": "Update.", "knownRansomwareCampaignUse": "Known", "cwes": []}
], "count": 1}`

	epssFile = "#model_version:v1,score_date:2031-03-04\ncve,epss,percentile\nCVE-2031-0001,0.25,0.5\n"
)

func march(day int) time.Time { return time.Date(2031, time.March, day, 0, 0, 0, 0, time.UTC) }

func textOf(r vuln.Record) vuln.Record {
	return vuln.Record{ID: r.ID, Format: r.Format, Summary: r.Summary, Description: r.Description, CWEs: r.CWEs, Rejected: r.Rejected}
}

func TestRecords(t *testing.T) {
	for name, tc := range map[string]struct {
		text string
		want vuln.Record
	}{
		"NVD": {nvdRecord, vuln.Record{
			ID: "CVE-2031-0001", Format: vuln.NVD, Description: "Kettle runs <cmd> from ?a=1&copy=2.",
			CWEs: []vuln.CWE{78, 88}, Products: []string{"Acme Kettle", "acme tea:pot server"},
			References: []string{"https://example.com/a"},
			CVSS:       vuln.CVSS{Version: "3.1", Vector: vector31, Score: 9.8}, Severity: vuln.Critical,
			Published: march(4), Modified: march(24), Disputed: true,
			Exploited: vuln.Exploited{ID: "CVE-2031-0001", Added: march(24), Action: "Update."},
		}},
		"NVD rejected": {`{"cve": {"id": "CVE-2031-4", "vulnStatus": "Rejected"}}`, vuln.Record{ID: "CVE-2031-4", Format: vuln.NVD, Rejected: true}},
		"CVE 5": {cve5Record, vuln.Record{
			ID: "CVE-2031-0002", Format: vuln.CVE5, Summary: "Traversal in Kettle", Description: "Kettle reads any file.",
			CWEs: []vuln.CWE{22, 23}, Products: []string{"Acme Kettle", "kettle"}, References: []string{"https://example.com/b"},
			CVSS: vuln.CVSS{Version: "3.1", Score: 6.5}, Severity: vuln.Medium, Published: march(4),
			Exploited: vuln.Exploited{ID: "CVE-2031-0002", Added: march(24)},
		}},
		"CVE 5 rejected": {
			`{"cveMetadata": {"cveId": "CVE-2031-5", "state": "REJECTED"}, "containers": {"cna": {"rejectedReasons": [{"lang": "en", "value": "A duplicate."}]}}}`,
			vuln.Record{ID: "CVE-2031-5", Format: vuln.CVE5, Description: "A duplicate.", Rejected: true},
		},
		"OSV": {osvRecord, vuln.Record{
			ID: "GHSA-aaaa-bbbb-cccc", Aliases: []string{"CVE-2031-0003", "GO-2031-1"}, Format: vuln.OSV,
			Summary: "Injection", Description: "Send &lt;b&gt;.", CWEs: []vuln.CWE{94}, Products: []string{"example.com/kettle"},
			CVSS: vuln.CVSS{Version: "4.0", Vector: vector40, Score: 9.3}, Severity: vuln.Critical, Published: march(4),
		}},
		"OSV withdrawn, rated in a word": {
			`{"id": "X-1", "withdrawn": "2031-03-04T00:00:00Z", "severity": [{"score": "CVSS:3.1/bad"}], "database_specific": {"severity": "MODERATE", "cwe_ids": {}}}`,
			vuln.Record{ID: "X-1", Format: vuln.OSV, Severity: vuln.Medium, Rejected: true},
		},
		"plain as typed": {
			`{"ID": " cve-2031-6 ", "Description": "One.\r\nTwo.", "CWEs": "cwe-88, 78", "severity": "High", "references": ["https://example.com/c"]}`,
			vuln.Record{ID: "CVE-2031-6", Format: vuln.Plain, Description: "One.\nTwo.", CWEs: []vuln.CWE{78, 88}, Severity: vuln.High, References: []string{"https://example.com/c"}},
		},
		"plain with members of other formats": {
			`{"id": "R-1", "description": "A flaw.", "dateAdded": "2031-03-04", "vulnerabilities": []}`,
			vuln.Record{ID: "R-1", Format: vuln.Plain, Description: "A flaw."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			same(t, vuln.Batch{Records: []vuln.Record{tc.want}}, readString(t, tc.text))
			same(t, vuln.Batch{Records: []vuln.Record{textOf(tc.want)}}, readString(t, tc.text, TextOnly()))
		})
	}
}

func TestCWESpellings(t *testing.T) {
	for _, cwes := range []string{
		`[78, 88]`, `["88", "CWE-78", "NVD-CWE-noinfo", null]`, `"CWE 78; CWE 88"`, `"78|88"`, `[78.0, 88.0]`,
		`["CWE-78: Top 25 Injection", "cwe_88"]`,
	} {
		got := readString(t, `{"id":"R-1","description":"","cwes":`+cwes+`}`)
		same(t, vuln.Batch{Records: []vuln.Record{{ID: "R-1", Format: vuln.Plain, CWEs: []vuln.CWE{78, 88}}}}, got)
	}
}

func TestDateSpellings(t *testing.T) {
	for _, text := range []date{
		"2031-03-24", "2031/3/24", "20310324", "24.03.2031", "24/03/2031", "3/24/2031", "24 March 2031", "Mar 24, 2031",
		"2031-03-24 00:00:00+00:00", "2031-03-24t00:00:00z", "2031-03-23T19:00:00-0500", "Mon, 24 Mar 2031 00:00:00 GMT",
	} {
		if got, err := text.parse(); err != nil || !got.Equal(march(24)) {
			t.Errorf("date %q = %v, %v", text, got, err)
		}
	}
}

func TestLesserFlawsKeepTheRecord(t *testing.T) {
	for members, want := range map[string]string{
		`"published":"03/04/2031"`: "the day or the month first",
		`"modified":"soon"`:        `f:1 (R-1): kept, but the date "soon" cannot be read`,
		`"cwes":["injection"]`:     `"injection" is not a weakness id`,
		"\"title\":\"caf\xe9\"":    "save the file as UTF-8",
	} {
		expect(t, readString(t, `{"id":"R-1","description":"A flaw.",`+members+`}`), "R-1", want)
	}
}

func TestListsAreBounded(t *testing.T) {
	var affected, references []string
	for i := range 251 {
		affected = append(affected, fmt.Sprintf(`{"package":{"name":"p%d"}}`, i))
		references = append(references, fmt.Sprintf(`{"url":"https://example.org/%d"}`, i))
	}
	got := readString(t, `{"id":"X-1","affected":[`+strings.Join(affected, ",")+`],"references":[`+strings.Join(references, ",")+`]}`)
	same(t, 250, len(got.Records[0].Products))
	same(t, 250, len(got.Records[0].References))
}

func TestAFileMayUnpackTo256MiBAnd200TimesItsSize(t *testing.T) {
	same(t, int64(256<<20+200*1000), MaxUnpacked(1000))
}

func TestScoreVector(t *testing.T) {
	for vector, want := range map[string]float64{vector2: 10, "CVSS:3.0" + vector31[8:]: 9.8, vector31: 9.8, vector40: 9.3, "CVSS:3.1/AV:N": 0, "": 0} {
		if got, ok := ScoreVector(vector); got.Score != want || ok != (want > 0) {
			t.Errorf("ScoreVector(%q) = %v, %t, want %v", vector, got, ok, want)
		}
	}
}

func TestKEV(t *testing.T) {
	want := vuln.Exploited{ID: "CVE-2031-0001", Added: march(24), Action: "Update.", Ransomware: true}
	same(t, vuln.Batch{Exploited: []vuln.Exploited{want}}, readString(t, kevCatalog))
}

func TestEPSS(t *testing.T) {
	want := []vuln.EPSS{{ID: "CVE-2031-0001", Probability: 0.25, Percentile: 0.5}}
	for _, text := range []string{
		epssFile, gzipped(epssFile), strings.ReplaceAll(epssFile, "\n", "\r"),
		"\ufeffScores\r\n\r\nPercentile;CVE;EPSS\r\n;;\r\n50%;cve-2031-0001;0,25",
		`"cve","epss","percentile"` + "\n" + `"CVE-2031-0001","0,25","0.5",` + "\ncve,epss,percentile\n",
	} {
		same(t, vuln.Batch{Forecasts: want}, readString(t, text))
	}

	got := readString(t, "cve,epss,percentile\nCVE-1-1,7,0\n\"CVE-1-2,0,0\nCVE-1-3,0,1,0,2\nCVE-2031-0001,0.25,0.5\n")
	same(t, want, got.Forecasts)
	expect(t, got, "", `f:2: "7" is not a number from 0 to 1`, "f:3: the row has a stray quote", "f:4: the row has 5 cells")
}

func TestDecodeNVDPage(t *testing.T) {
	body := `{"resultsPerPage":3,"startIndex":10,"totalResults":13,"vulnerabilities":[{"cve":` + nvdRecord +
		`},{"cve":{"id":"CVE-2031-7","descriptions":7}},1]}`
	page, err := DecodeNVDPage("page", []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	same(t, []int{10, 3, 13}, []int{page.Start, page.Count, page.Total})
	same(t, readString(t, nvdRecord).Records, page.Batch.Records)
	expect(t, page.Batch, "CVE-2031-0001", `page, record 2 (CVE-2031-7): "cve/descriptions" cannot be a number`, "record 3: not a record")

	bad := []string{`{"message":"busy"}`, "<html>", "null", body + "x"}
	for cut := range len(body) {
		bad = append(bad, body[:cut])
	}
	for _, body := range bad {
		if _, err := DecodeNVDPage("page", []byte(body)); err == nil {
			t.Fatalf("no error for %q", body)
		}
	}
}

func TestAPageMayHold10000Records(t *testing.T) {
	for records, refused := range map[int]bool{10_000: false, 10_001: true} {
		body := `{"startIndex":0,"totalResults":20000,"vulnerabilities":[` + strings.Repeat("0,", records-1) + "0]}"
		if _, err := DecodeNVDPage("page", []byte(body)); (err != nil) != refused {
			t.Errorf("%d records: %v", records, err)
		}
	}
}
