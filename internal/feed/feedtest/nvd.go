package feedtest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/vuln"
)

const (
	nvdTime = "2006-01-02T15:04:05.000"
	day     = 24 * time.Hour
)

// A CVE is a record of the NVD.
type CVE struct {
	ID          string
	Description string
	CWEs        []vuln.CWE
	// CVSS is of version 3.1, if it has a score.
	CVSS     vuln.CVSS
	Rejected bool
	// Modified defaults to the fake's time, and Published to Modified.
	Published, Modified time.Time
	// JSON, if set, is served as the "cve" object in place of all the above.
	JSON jsontext.Value
}

// PutCVEs adds records, or replaces those of the same id in their place.
func (s *Server) PutCVEs(cves ...CVE) {
	s.mu.Lock()
	defer s.mu.Unlock()
	places := make(map[string]int, len(s.cves))
	for i, cve := range s.cves {
		places[cve.ID] = i
	}
	for _, cve := range cves {
		cve.Modified = cmp.Or(cve.Modified, s.options.Now()).UTC().Truncate(time.Millisecond)
		cve.Published = cmp.Or(cve.Published, cve.Modified).UTC()
		if i, ok := places[cve.ID]; ok {
			s.cves[i] = cve
		} else {
			places[cve.ID], s.cves = len(s.cves), append(s.cves, cve)
		}
	}
}

func (c CVE) entry() object {
	if c.JSON != nil {
		return object{"cve": c.JSON}
	}
	const source = "cna@example.test"
	record := object{
		"id": c.ID, "sourceIdentifier": source, "vulnStatus": "Received",
		"published": c.Published.Format(nvdTime), "lastModified": c.Modified.Format(nvdTime),
		"descriptions": []object{{"lang": "en", "value": c.Description}},
		"metrics":      object{}, "references": []object{},
	}
	if c.Rejected {
		record["vulnStatus"] = "Rejected"
	}
	if c.CVSS.Score > 0 {
		record["metrics"] = object{"cvssMetricV31": []object{{"source": source, "type": "Primary", "cvssData": object{
			"version": "3.1", "vectorString": c.CVSS.Vector, "baseScore": c.CVSS.Score,
			"baseSeverity": strings.ToUpper(vuln.CVSS{Version: "3.1", Score: c.CVSS.Score}.Severity().String()),
		}}}}
	}
	var weaknesses []object
	for _, cwe := range c.CWEs {
		weaknesses = append(weaknesses, object{"lang": "en", "value": cwe.String()})
	}
	if weaknesses != nil {
		record["weaknesses"] = []object{{"source": source, "type": "Primary", "description": weaknesses}}
	}
	return object{"cve": record}
}

func envelope(cves []CVE, start, total int, made time.Time) []byte {
	entries := make([]object, len(cves))
	for i, cve := range cves {
		entries[i] = cve.entry()
	}
	return object{
		"resultsPerPage": len(cves), "startIndex": start, "totalResults": total,
		"format": "NVD_CVE", "version": "2.0", "timestamp": made.UTC().Format(nvdTime), "vulnerabilities": entries,
	}.encode()
}

func (s *Server) cvesWhere(keep func(CVE) bool) []CVE {
	return slices.DeleteFunc(slices.Clone(s.cves), func(c CVE) bool { return !keep(c) })
}

func (s *Server) serveNVD(w http.ResponseWriter, r *http.Request) {
	keys := r.Header.Values("apiKey")
	if s.overRate(keys != nil) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	q, err := parseQuery(r.URL.Query())
	if keys != nil && (keys[0] == "" || keys[0] != s.options.APIKey) {
		err = errors.New("invalid apiKey")
	}
	if err != nil {
		w.Header().Set("Message", err.Error())
		w.WriteHeader(http.StatusNotFound)
		return
	}
	found := s.cvesWhere(func(c CVE) bool { return q.modified.holds(c.Modified) && q.published.holds(c.Published) })
	page := found[min(q.start, len(found)):]
	page = page[:min(len(page), q.size, cmp.Or(s.options.PageSize, q.size))]
	w.Header().Set("Content-Type", "application/json")
	send(w, envelope(page, q.start, len(found), s.options.Now()))
}

// overRate counts a request against the rolling window.
func (s *Server) overRate(keyed bool) bool {
	now, allowed := s.options.Now(), 5
	if keyed {
		allowed = 50
	}
	s.nvdCalls = append(slices.DeleteFunc(s.nvdCalls, func(t time.Time) bool { return now.Sub(t) > 30*time.Second }), now)
	return s.options.RateLimit && len(s.nvdCalls) > allowed
}

type query struct {
	modified, published period
	start, size         int
}

// parseQuery refuses the filters that the fake lacks, so that none is taken to
// have worked.
func parseQuery(values url.Values) (q query, err error) {
	known := []string{"lastModStartDate", "lastModEndDate", "pubStartDate", "pubEndDate", "startIndex", "resultsPerPage"}
	for name := range values {
		if !slices.Contains(known, name) {
			return q, fmt.Errorf("invalid parameter: %s", name)
		}
	}
	var errs [4]error
	q.modified, errs[0] = parsePeriod(values, "lastMod")
	q.published, errs[1] = parsePeriod(values, "pub")
	q.start, errs[2] = parseCount(cmp.Or(values.Get("startIndex"), "0"), 0, math.MaxInt32)
	q.size, errs[3] = parseCount(cmp.Or(values.Get("resultsPerPage"), "2000"), 1, 2000)
	return q, cmp.Or(errs[:]...)
}

func parseCount(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%q is not a number from %d to %d", text, least, most)
	}
	return n, nil
}

// A period includes both its ends. The zero period holds every time.
type period struct{ start, end time.Time }

func (p period) holds(t time.Time) bool {
	return p.end.IsZero() || !t.Before(p.start) && !t.After(p.end)
}

func parsePeriod(values url.Values, prefix string) (period, error) {
	if !values.Has(prefix+"StartDate") && !values.Has(prefix+"EndDate") {
		return period{}, nil
	}
	start, startErr := parseTime(values.Get(prefix + "StartDate"))
	end, endErr := parseTime(values.Get(prefix + "EndDate"))
	switch {
	case startErr != nil || endErr != nil || end.Before(start):
		return period{}, fmt.Errorf("%[1]sStartDate and %[1]sEndDate must both be ISO 8601 times, in order", prefix)
	case end.Sub(start) > 120*day:
		return period{}, errors.New("date range cannot exceed 120 days")
	}
	return period{start, end}, nil
}

func parseTime(text string) (time.Time, error) {
	if t, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		return t, nil
	}
	return time.Parse(time.RFC3339, text)
}

// serveBulk dates a file by its latest record, so that it stays the same until
// one changes.
func (s *Server) serveBulk(w http.ResponseWriter, r *http.Request) {
	stem, isBulk := strings.CutPrefix(r.PathValue("file"), "nvdcve-2.0-")
	which, extension, _ := strings.Cut(stem, ".")
	year, err := strconv.Atoi(which)
	if !isBulk || which != "recent" && which != "modified" && (err != nil || year < 2002 || year > s.options.Now().Year()) {
		http.NotFound(w, r)
		return
	}
	lately := s.options.Now().Add(-8 * day)
	cves := s.cvesWhere(func(c CVE) bool {
		return which == "recent" && c.Published.After(lately) || which == "modified" && c.Modified.After(lately) ||
			strings.HasPrefix(c.ID, "CVE-"+which+"-") || which == "2002" && c.ID < "CVE-2002"
	})
	modified := time.Unix(0, 0)
	if len(cves) > 0 {
		latest := slices.MaxFunc(cves, func(a, b CVE) int { return a.Modified.Compare(b.Modified) })
		modified = latest.Modified.Add(time.Second - 1).Truncate(time.Second)
	}
	content := envelope(cves, 0, len(cves), modified)
	switch extension {
	case "json.gz":
		send(w, pack(content))
	case "meta":
		eastern := time.FixedZone("", -4*60*60)
		send(w, fmt.Appendf(nil, "lastModifiedDate:%s\r\nsize:%d\r\ngzSize:%d\r\nsha256:%X\r\n",
			modified.In(eastern).Format(time.RFC3339), len(content), len(pack(content)), sha256.Sum256(content)))
	default:
		http.NotFound(w, r)
	}
}
